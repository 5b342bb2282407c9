"""Makes docs/demo.webp: the real page in Chromium, on the generated demo."""

import io
import os
import tempfile
import time
from pathlib import Path

from PIL import Image
from selenium.webdriver.common.actions.action_builder import ActionBuilder

import edge
from edge.page.feed import PICTURE_GAP_S
from edge.sources.demo import MODEL, Demo, Scene
from tests import browsers

OUT = Path(__file__).with_name("demo.webp")
VIEWPORT = 900, 498
EVERY = 3  # frames of the scene for each one of the picture
DRAG_STEPS = 8
# Controls are of no use in a picture.
STYLE = """
const sheet = new CSSStyleSheet();
sheet.replaceSync(`:root { --side: 284px; scrollbar-gutter: auto; } #screen { max-height: none; }
.bar, footer, nav, .head :is(button, label), #rate, #counts { display: none !important; }`);
document.adoptedStyleSheets = [sheet];
"""
SHOWN_FRAME = """const done = arguments[0];
import("./live/feed.js").then(({ feed }) => done(feed.view?.picturedFrame));"""


def main() -> None:
    scene, shots, driver = Scene(), [], browsers.start("chromium")
    config = {"socket": False, "log": False, "models": [str(MODEL)], "page": {"enabled": True}}
    with edge.Runtime(config, source=Demo()) as runtime, driver:
        page = browsers.Tab(driver, runtime.status()["page"], size=VIEWPORT)
        page.run(STYLE)
        page.sees("#veil", "Waiting")
        indexes = [0] * EVERY * (DRAG_STEPS + 2) + list(range(scene.count))  # the scene waits for the drag
        for step, first in enumerate(range(0, len(indexes), EVERY)):
            images = [scene.render(index) for index in indexes[first : first + EVERY]]
            time.sleep(PICTURE_GAP_S)
            for count, image in enumerate(images, first):
                runtime.step(image, count / scene.fps)
            page.until(lambda first=first: (driver.execute_async_script(SHOWN_FRAME) or 0) >= first)
            drag(page, scene, step)
            shots.append(Image.open(io.BytesIO(driver.get_screenshot_as_png())).convert("RGB"))
    shots[0].save(OUT, save_all=True, append_images=shots[1:], duration=1000 * EVERY // scene.fps, quality=60, method=6)
    print(f"{OUT}: {len(shots)} pictures, {OUT.stat().st_size / 1e3:.0f} kB")


def drag(page: browsers.Tab, scene: Scene, step: int) -> None:
    """This step's part of drawing a box around the red balloon."""
    if step > DRAG_STEPS + 1:
        return
    (x, y, w, h), share, actions = scene.box, min(step / DRAG_STEPS, 1), ActionBuilder(page.driver, duration=0)
    actions.pointer_action.move_to_location(*map(round, page.on_picture(scene.size, x + share * w, y + share * h)))
    if step == 0:
        actions.pointer_action.pointer_down()
    elif step > DRAG_STEPS:
        actions.pointer_action.pointer_up()
    actions.perform()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:  # where the page keeps its address
        main()
