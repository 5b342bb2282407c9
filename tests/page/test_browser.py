"""The page in real Chromium."""

import csv
from contextlib import closing

import numpy as np
import pytest

import edge
from edge.outputs.page.live import Page
from edge.outputs.page.view import view_of
from edge.settings.outputs import PageConfig
from edge.sources import Source
from edge.sources.demo import MODEL, Scene
from edge_tools.replay.movie import draw

expect = pytest.importorskip("playwright.sync_api").expect
MARKUP = "<b>=1+1</b>"


def on_screen(page, size, x, y):
    stage = page.locator("#stage").bounding_box()
    scale = min(stage["width"] / size[0], stage["height"] / size[1])
    middle = stage["x"] + stage["width"] / 2, stage["y"] + stage["height"] / 2
    return middle[0] + (x - size[0] / 2) * scale, middle[1] + (y - size[1] / 2) * scale


def on_timeline(page, share, row=0):
    box = page.locator("#timeline").bounding_box()
    return box["x"] + 62 + share * (box["width"] - 62), box["y"] + 37 + 26 * row


def drag(page, start, end, meanwhile=lambda: None):
    page.mouse.move(*start)
    page.mouse.down()
    meanwhile()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def colour_at(page, size, x, y):
    return page.locator("#stage").evaluate(
        """(canvas, [x, y]) => {
            const { left, top } = canvas.getBoundingClientRect();
            return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
        }""",
        on_screen(page, size, x, y),
    )


def distance(box, other):
    return max(abs(box[axis] + box[axis + 2] / 2 - other[axis] - other[axis + 2] / 2) for axis in (0, 1))


def test_a_box_dragged_on_the_demo_follows_what_was_under_it_though_that_has_moved_on(camera, visit, until):
    scene = Scene()
    live = camera(scene.render, models=[str(MODEL)])
    page = visit(live.url)
    expect(page.locator("#link")).to_have_text("Live")
    x, y, w, h = scene.box
    before = colour_at(page, scene.size, x + w / 2, y + h / 3)

    def let_it_fly():
        live.goal = 70
        until(lambda: live.index == 70)
        assert colour_at(page, scene.size, x + w / 2, y + h / 3) == before, "the picture holds still under a drag"

    drag(page, on_screen(page, scene.size, x, y), on_screen(page, scene.size, x + w, y + h), let_it_fly)
    assert scene.true_box(70)[0] > x + w
    expect(page.locator("#targets li")).to_contain_text("tracking")
    live.goal = 100
    until(lambda: live.index == 100)
    assert distance(live.targets[0]["box"], scene.true_box(100)) < 10
    expect(page.locator(".gauge.score")).to_contain_text("dive")
    expect(page.locator(".gauge.score")).not_to_contain_text("–")

    page.get_by_label("Drop target 1").click()
    expect(page.locator("#targets li")).to_have_count(0)
    live.stop()
    expect(page.locator("#stopped")).to_be_visible()


def test_on_a_phone_a_drawn_zone_fires_and_is_kept_and_names_stay_text(camera, visit, walk, tmp_path):
    live = camera(walk.image, boxes=[walk.box(0)])
    page = visit(live.url, phone=True)
    expect(page.locator("#link")).to_have_text("Live")
    page.get_by_label("Draw zone").tap()
    corners = [(60, 40), (120, 40), (120, 120), (60, 120)]
    for corner in corners:
        page.touchscreen.tap(*on_screen(page, walk.size, *corner))
    page.locator("#zone-name").press_sequentially(MARKUP)
    page.tap("#zone-save")
    expect(page.locator("#zones li")).to_contain_text([f"{MARKUP}clear"])
    live.goal = 30
    expect(page.locator("#alerts")).to_contain_text(f"enter · {MARKUP}")
    page.fill("#mark-name", MARKUP)
    page.press("#mark-name", "Enter")
    expect(page.locator("#events li").first).to_contain_text(f"{MARKUP}marked")
    assert page.locator("b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    live.stop()
    assert [mark["name"] for mark in edge.read_log(tmp_path / "log", types={"mark"})] == [MARKUP]

    again = camera(walk.image)
    page = visit(again.url, phone=True)
    expect(page.locator("#zones li")).to_contain_text([MARKUP])
    (zone,) = again.runtime.status()["zones"]
    assert zone["polygon"] == [pytest.approx(corner, abs=2) for corner in corners]
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Remove zone").tap()
    expect(page.locator("#zones li")).to_have_count(0)


def test_a_problem_shows_while_no_picture_comes(visit, until):
    source = Source()
    source.name, source.live, source.problem = "picamera", True, "no camera is <b>attached</b>"
    with edge.Runtime({"socket": False, "log": False, "page": {"enabled": True}}, source=source) as runtime:
        until(runtime.idle)
        page = visit(runtime.status()["page"])
        expect(page.locator("#problems")).to_have_text(source.problem)
        expect(page.locator("#link")).to_have_text("No frames")


def test_an_angle_is_a_needle_on_the_page_and_in_the_video(visit, until):
    size, black = (200, 200), np.zeros((200, 200, 3), np.uint8)
    hello = {"type": "hello", "size": size}
    target = {"id": 1, "state": "tracking", "box": [50, 50, 100, 100], "confidence": 1, "angle": 90}
    frame = {"type": "frame", "frame": 0, "time": 0, "targets": [target]}
    drawn = draw(black.copy(), view_of(hello, frame, {}, ()))
    assert drawn[100, 125].any() and not drawn[100, 75].any()
    with closing(Page(PageConfig(), submit=None)) as output:
        page = visit(output.url)
        until(lambda: output.publish([frame, hello], black) or page.locator("#link").text_content() == "Live")
        assert colour_at(page, size, 125, 100)[1] > 100 > colour_at(page, size, 75, 100)[1]


def test_the_demo_prints_an_address_and_refuses_a_browser_without_its_token(launch, visit):
    _, url = launch("run", "demo", "--view", "--socket", "off")
    page = visit(url.rsplit("/", 2)[0])
    expect(page.locator("body")).to_contain_text("The token is missing")
    assert page.locator("canvas").count() == 0


def test_scrubbing_a_log_shows_clips_and_trails_and_saves_labels(launch, visit, walk, walked, tmp_path):
    page = visit(launch("replay", walked[0], "--view")[1])
    expect(page.locator("#events li")).to_contain_text(["leave:door", "enter:door"])

    drag(page, on_timeline(page, 0.1), on_timeline(page, 0.45))
    expect(page.locator("#zones li")).to_contain_text(["occupied"])
    assert page.input_value("#clock").startswith("0:04.")
    assert min(colour_at(page, walk.size, 16 * 7 + 8, 4)[:3]) > 200, "frames 128 to 255 are white here"

    page.fill("#clock", "0:02")
    page.press("#clock", "Enter")
    expect(page.locator("#zones li")).to_contain_text(["clear"])
    red, green, _, _ = colour_at(page, walk.size, 60, 80)
    assert green > red + 40, "with no picture, a trail shows where the target has been"

    page.locator("#events li").last.click()
    expect(page.locator("#alerts")).to_contain_text("enter · door")
    page.click("#play")
    expect(page.locator("#alerts")).not_to_contain_text("enter")

    page.locator("#label-name").press_sequentially("=1+1")
    drag(page, on_timeline(page, 0.2, row=3), on_timeline(page, 0.3, row=3))
    expect(page.locator("#labels li")).to_contain_text(["=1+1"])
    _, (stream, name, start, end) = csv.reader((tmp_path / "labels.csv").read_text("utf-8-sig").splitlines())
    assert (stream, name) == (f"{walked[1][0]['board']}-1-{walked[1][0]['run_id']}/1", "'=1+1")
    assert (float(start), float(end)) == pytest.approx((2, 3), abs=0.05)
    page.get_by_label("Remove label").click()
    expect(page.locator("#labels li")).to_have_count(0)
