"""Real Chromium and Firefox over WebDriver, worked as a person would: by mouse at a desk, by finger on a phone."""

import math
import os
import shutil
import time
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput

from tests.runtime.rig import ROOT

PROGRAMS = {"chromium": (["chromium"], "chromedriver"), "firefox": (["firefox-esr", "firefox"], "geckodriver")}
CHROMIUM_FLAGS = [
    "--headless",
    "--hide-scrollbars",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
FIREFOX_SETTINGS = {"dom.w3c_touch_events.enabled": 1, "media.gmp-manager.updateEnabled": False}
DESK, PHONE = (1200, 800), (360, 740)
DOUBLE_TAP_S, DOUBLE_TAP_PX = 0.65, 30  # a little over the page's own
PATIENCE_S = 60

SHOWN = "[...document.querySelectorAll(arguments[0])].filter((node) => node.checkVisibility())"
# Where it can be pressed, once it is scrolled clear of all that stays in view.
REACH = f"""
const node = {SHOWN}.filter((node) => !node.disabled && node.textContent.includes(arguments[1]))[0];
for (const block of node ? [null, "end", "center"] : []) {{
  if (block) node.scrollIntoView({{ block }});
  const {{ x, y, width, height }} = node.getBoundingClientRect();
  const middle = [x + width / 2, y + height / 2];
  if (node.contains(document.elementFromPoint(...middle))) return middle;
}}
"""


def start(name):
    """None if the browser or its driver is not installed."""
    browsers, driver = PROGRAMS[name]
    browser = next(filter(None, map(shutil.which, browsers)), None)
    driver = shutil.which(driver, path=f"{ROOT}/build/geckodriver/bin{os.pathsep}{os.environ['PATH']}")
    if not (browser and driver):
        return None
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = browser, True
    if name == "chromium":
        for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options.add_argument("-headless")
    for setting in FIREFOX_SETTINGS.items():
        options.set_preference(*setting)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def stop(driver):
    driver._websocket_connection.response_wait_timeout = 0  # or Selenium waits 10 s for a thread that has no work
    driver.quit()


class Tab:
    """Selectors match only what is shown. Whatever reads or presses something waits for it."""

    def __init__(self, driver, url, phone=False, size=None):
        self.driver, self.url, self.phone = driver, url, phone
        self.size = size or (PHONE if phone else DESK)
        self._pressed = (-99, -99), 0.0
        driver.get("about:blank")
        viewport = dict(zip(("width", "height"), self.size, strict=True))
        driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=viewport)
        driver.get(url)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run(f"return {SHOWN}.map((node) => node.innerText.replace(/\\s+/g, ' ').trim())", selector)

    def value(self, selector):
        return self.run("return document.querySelector(arguments[0]).value", selector)

    def box(self, selector):
        script = f"const box = {SHOWN}[0]?.getBoundingClientRect(); return box && [box.x, box.y, box.width, box.height]"
        return self.until(lambda: self.run(script, selector), selector)

    def until(self, condition, what=""):
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            assert time.monotonic() < deadline, f"waited in vain for {what} on a page that says {self.texts('body')}"
            time.sleep(0.03)
        return value

    def sees(self, selector, *parts):
        """Gives the text of the first match that has them all."""

        def found():
            return [text for text in self.texts(selector) if all(part in text for part in parts)]

        return self.until(found, f"{selector} with {parts}")[0]

    def counts(self, selector, count):
        self.until(lambda: len(self.texts(selector)) == count, f"{count} of {selector}")

    def reach(self, selector, text=""):
        point = self.until(lambda: self.run(REACH, selector, text), f"{selector} {text} to be pressable")
        if self.phone:  # a finger lands on what has been painted
            self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        return point

    def press(self, selector, text="", times=1):
        self.tap(self.reach(selector, text), times)

    def tap(self, point, times=1):
        """Several times is a double tap. Otherwise it is slow enough not to be one."""
        last, then = self._pressed
        if math.dist(point, last) < DOUBLE_TAP_PX:
            time.sleep(max(then + DOUBLE_TAP_S - time.monotonic(), 0))
        actions = self._pointer()
        actions.pointer_action.move_to_location(*map(round, point))
        for _ in range(times):
            actions.pointer_action.pointer_down().pointer_up().pause(0.08 * (times > 1))
        actions.perform()
        self._pressed = point, time.monotonic()

    def drag(self, start, end, meanwhile=None):
        """`meanwhile` is called while the mouse's button is down."""
        actions = self._pointer()
        actions.pointer_action.move_to_location(*map(round, start)).pointer_down()
        if meanwhile:
            actions.perform()
            meanwhile()
            actions = self._pointer()
        for share in (0.25, 0.5, 0.75, 1):
            place = (round(a + share * (b - a)) for a, b in zip(start, end, strict=True))
            actions.pointer_action.move_to_location(*place).pause(0.02)
        actions.pointer_action.pause(0.15).pointer_up()  # at rest, or the next tap would only end a fling
        actions.perform()

    def keys(self, *keys, holding=None):
        chain = webdriver.ActionChains(self.driver)
        (chain.key_down(holding).send_keys(*keys).key_up(holding) if holding else chain.send_keys(*keys)).perform()

    def type(self, selector, *keys):
        """In place of what is there."""
        self.press(selector)
        self.until(lambda: self.has_focus(selector), f"the focus on {selector}")
        self.keys("a", holding=webdriver.Keys.CONTROL)
        self.keys(webdriver.Keys.BACKSPACE, *keys)

    def choose(self, selector, value):
        """The list that a select opens is the browser's own, and no part of the page."""
        option = f'{selector} option[value="{value}"]'
        self.until(lambda: self.driver.find_elements("css selector", option), option)[0].click()
        self.run("document.activeElement.blur()")

    def has_focus(self, selector):
        return self.run("return document.activeElement.matches(arguments[0])", selector)

    def tab_to(self, selector, back=False):
        for _ in range(80):
            if self.has_focus(selector):
                return
            self.keys(webdriver.Keys.TAB, holding=back and webdriver.Keys.SHIFT)
        raise AssertionError(f"the Tab key does not reach {selector}")

    def on_picture(self, size, x, y):
        """The place on the screen of a pixel of a source of this size."""
        left, top, width, height = self.box("#stage")
        scale = min(width / size[0], height / size[1])
        return left + width / 2 + (x - size[0] / 2) * scale, top + height / 2 + (y - size[1] / 2) * scale

    def colour(self, canvas, point):
        script = """
        const canvas = document.querySelector(arguments[0]), { x, y } = canvas.getBoundingClientRect();
        return [...canvas.getContext("2d").getImageData(arguments[1][0] - x, arguments[1][1] - y, 1, 1).data];"""
        return self.run(script, canvas, list(point))[:3]

    def is_in_view(self, selector):
        _, top, _, height = self.box(selector)
        return top >= 0 and top + height <= self.size[1]

    def strangers(self):
        """What it has fetched from any other host."""
        fetched = self.run("return performance.getEntriesByType('resource').map((entry) => entry.name)")
        return [url for url in fetched if urlsplit(url).netloc not in ("", urlsplit(self.url).netloc)]

    def _pointer(self):
        kind = ("touch", "finger") if self.phone else ("mouse", "mouse")
        return ActionBuilder(self.driver, mouse=PointerInput(*kind), duration=0)
