"""Makes docs/demo.webp: the real page in Chromium, on the generated demo. Needs `chromium` on the PATH."""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

import edge
from edge.outputs.page.live import PICTURE_GAP_S
from edge.sources.demo import MODEL, Demo, Scene

OUT = Path(__file__).with_name("demo.webp")
VIEWPORT = {"width": 900, "height": 498}
EVERY = 3  # frames of the scene for each one of the picture
DRAG_STEPS = 8
FLAGS = ["--disable-gpu", "--no-first-run", "--disable-background-networking", "--disable-component-update"]
# Controls are of no use in a picture.
STYLE = """
main { grid-template-columns: 562px minmax(0, 1fr) !important; }
#stage { max-height: none !important; }
.bar, form, li button, #rate, section:has(#zones) { display: none !important; }
"""


def main() -> None:
    scene, shots = Scene(), []
    config = {"socket": False, "log": False, "models": [str(MODEL)], "page": {"enabled": True}}
    with edge.Runtime(config, source=Demo()) as runtime, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        page = browser.new_page(viewport=VIEWPORT, bypass_csp=True)
        page.goto(runtime.status()["page"])
        page.add_style_tag(content=STYLE)

        page.wait_for_timeout(1000)
        indexes = [0] * EVERY * (DRAG_STEPS + 2) + list(range(scene.count))  # the scene waits for the drag
        for step, first in enumerate(range(0, len(indexes), EVERY)):
            images = [scene.render(index) for index in indexes[first : first + EVERY]]
            page.wait_for_timeout(1000 * PICTURE_GAP_S)
            with page.expect_request("**/view?after=*"):  # the browser has drawn it, and asks for the next
                for count, image in enumerate(images, first):
                    runtime.step(image, count / scene.fps)
            drag(page, scene, step)
            shots.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
    shots[0].save(OUT, save_all=True, append_images=shots[1:], duration=1000 * EVERY // scene.fps, quality=60, method=6)
    print(f"{OUT}: {len(shots)} pictures, {OUT.stat().st_size / 1e3:.0f} kB")


def drag(page: Page, scene: Scene, step: int) -> None:
    """This step's part of drawing a box around the red balloon."""
    if step > DRAG_STEPS + 1:
        return
    stage, (x, y, w, h) = page.locator("#stage").bounding_box(), scene.box
    scale, share = stage["width"] / scene.size[0], min(step / DRAG_STEPS, 1)
    page.mouse.move(stage["x"] + (x + share * w) * scale, stage["y"] + (y + share * h) * scale)
    if step == 0:
        page.mouse.down()
    elif step > DRAG_STEPS:
        page.mouse.up()


if __name__ == "__main__":
    main()
