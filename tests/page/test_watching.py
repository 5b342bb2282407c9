"""The live page's Watch tab in real browsers: health, following, marking and dropping."""

import shlex
from unittest.mock import Mock

import numpy as np
import pytest
from selenium.webdriver import Keys

import edge
from edge.page.view import view_of
from edge.sources.demo import MODEL, Scene
from edge_tools import cli
from edge_tools.replay.movie import draw
from tests.runtime.rig import of_type

MARKUP = "<b>=1+1</b>"


def distance(box, other):
    return max(abs(box[axis] + box[axis + 2] / 2 - other[axis] - other[axis + 2] / 2) for axis in (0, 1))


def marks(log):
    return [(mark["name"], mark["target"]) for mark in edge.read_log(log, types={"mark"})]


def test_a_box_dragged_on_the_demo_follows_what_was_under_it_though_that_has_moved_on(camera, visit):
    scene = Scene()
    live = camera(scene.render, models=[str(MODEL)])
    page = visit(live.url)
    page.sees("#link", "Live")
    x, y, w, h = scene.box
    middle = page.on_picture(scene.size, x + w / 2, y + h / 3)
    before = page.colour("#stage", middle)

    def let_it_fly():
        live.go_to(70)
        assert page.colour("#stage", middle) == before, "the picture holds still under a drag"

    page.drag(page.on_picture(scene.size, x, y), page.on_picture(scene.size, x + w, y + h), let_it_fly)
    assert scene.true_box(70)[0] > x + w
    page.sees("#targets li", "tracking", "chosen")
    live.go_to(100)
    assert distance(live.targets[0]["box"], scene.true_box(100)) < 10
    page.until(lambda: "–" not in page.sees(".gauge.score", "dive"))
    page.press("#drop", "Drop #1")
    page.counts("#targets li:not(.gone)", 0)


def test_a_target_leaves_a_trail_and_an_angle_is_a_needle_also_in_the_video(camera, visit, walk):
    hello = {"type": "hello", "size": (200, 200)}
    target = {"id": 1, "state": "tracking", "box": [50, 50, 100, 100], "confidence": 1, "angle": 90}
    drawn = draw(np.zeros((200, 200, 3), np.uint8), view_of(hello, {"time": 0, "targets": [target]}, {}))
    assert drawn[100, 125].any() and not drawn[100, 75].any()

    live = camera(walk.image, boxes=[walk.box(0)], method="tensor")
    page = visit(live.url)
    page.sees("#link", "Live")
    live.goal = 200

    def is_green(dx, dy):
        x, y, w, h = live.targets[0]["box"]
        around = (page.on_picture(walk.size, x + w / 2 + dx + at, y + h / 2 + dy + at) for at in (-2, -1, 0, 1, 2))
        return any(
            green > red + 50 and green > blue + 20 for red, green, blue in (page.colour("#stage", p) for p in around)
        )

    page.until(lambda: live.index > 40 and is_green(-28, 0), "the trail")
    live.goal = live.index
    page.until(lambda: is_green(0, -10), "the needle")


def test_on_a_phone_a_swipe_scrolls_and_follows_nothing_until_follow_is_pressed(camera, visit, walk):
    live = camera(walk.image, zones=[{**walk.door, "name": f"door {at}"} for at in range(14)])
    page = visit(live.url, phone=True)
    page.sees("#link", "Live")
    swipe = page.on_picture(walk.size, 300, 150), page.on_picture(walk.size, 305, 10)
    page.drag(*swipe)
    if visit.browser == "chromium":  # Firefox's WebDriver sends a swipe to the page, and never scrolls by it
        page.until(lambda: page.run("return scrollY") > 30, "the page to scroll")
    page.run("scrollTo(0, 9999)")
    assert page.is_in_view("#stage") and page.is_in_view("#mark")
    assert page.run("return document.documentElement.scrollWidth") <= 360

    page.press("#follow")
    page.drag(*swipe)
    page.sees("#toast", "too thin for a box")
    assert not live.targets
    x, y, w, h = walk.box(0)
    page.drag(page.on_picture(walk.size, x, y), page.on_picture(walk.size, x + w, y + h))
    page.sees("#toast", "Following #1")
    assert distance(live.targets[0]["box"], walk.box(0)) < 4


def test_the_keyboard_alone_follows_marks_and_undoes(camera, visit, walk, tmp_path):
    live = camera(walk.image)
    page = visit(live.url)
    page.sees("#link", "Live")
    page.tab_to("#follow")
    page.keys(Keys.ENTER)
    page.keys(*[Keys.ARROW_LEFT] * 8, holding=Keys.SHIFT)
    page.keys(Keys.ENTER)
    page.sees("#toast", "Following #1")
    assert distance(live.targets[0]["box"], walk.box(0)) < 8
    page.tab_to("#mark-name")
    page.keys("wave", Keys.ENTER)
    page.sees("#toast", "Marked", "wave", "#1")
    page.tab_to("#undo")
    page.keys(Keys.ENTER)
    page.sees("#toast", "Took back")
    live.stop()
    assert marks(tmp_path / "log") == [] and of_type("unmark", live.messages)


def test_a_mark_is_made_once_on_the_picked_target_or_not_at_all(camera, visit, pair, tmp_path):
    live = camera(pair.image, boxes=[pair.box(0), pair.other_box(0)])
    page = visit(live.url, phone=True)
    page.counts("#targets li", 2)
    page.type("#mark-name", "   ")
    page.press("#mark")
    page.sees("#toast", "First type what happened")
    page.type("#mark-name", MARKUP)
    page.press("#mark")
    page.sees("#toast", "First tap the target")

    page.tap(page.on_picture(pair.size, 366, 132))
    page.sees("#drop", "Drop #2")
    page.press("#mark", times=2)
    page.sees("#toast", MARKUP, "#2")
    page.sees("#latest", MARKUP)
    assert page.run("return document.querySelectorAll('#toast b, #latest b').length") == 0

    live.tell("drop", target=2)
    live.wait(3)
    page.press("#mark")
    page.sees("#toast", "Target 2 had already gone")
    live.stop()
    assert marks(tmp_path / "log") == [(MARKUP, 2)]


@pytest.mark.parametrize("phone", [False, True], ids=["desk", "phone"])
def test_nothing_moves_under_a_finger_and_a_double_tap_drops_one(camera, visit, pair, phone):
    live = camera(pair.image, boxes=[pair.box(0), pair.other_box(0)], zones=[pair.door | {"approach_s": 9}])
    page = visit(live.url, phone)
    page.sees("#counts", "door")

    def places():
        return [page.box(control) for control in ("#stage", "#mark", "#drop", "#pick-up", "#targets li:nth-child(2)")]

    page.press("#targets button", "Target 1")
    page.sees("#drop", "Drop #1")
    before = places()
    live.goal = 30
    live.runtime.outputs.add(Mock(problems=["the disk is nearly full"], loss=None))
    page.sees("#notices", "nearly full")
    page.sees("#alerts", "approach")
    page.press("#targets button", "Target 1")
    page.press("#drop", times=2)
    page.sees("#targets li.gone", "Target 1")
    assert places() == before
    live.wait(0.5)
    assert [target["id"] for target in live.targets] == [2]


def test_a_dropped_walker_stays_dropped_and_pick_up_has_a_switch(camera, visit, walk):
    empty = walk.image(0)
    empty[64:96, 20:52] = empty[64:96, 60:92]

    def render(index):
        return np.vstack([empty[:16], walk.image(index)[16:]]) if index else empty

    live = camera(render, acquire={"method": "motion"})
    page = visit(live.url)
    page.sees("#hint", "picks up whatever moves")
    live.goal = 340
    page.sees("#targets li", "it moved")
    page.press("#drop", "Drop #1")
    page.sees("#toast", "Dropped #1")
    live.wait(2.5)
    assert not live.targets and live.index < 340
    page.press("#pick-up")
    page.sees("#hint", "pick-up is off")
    assert not live.runtime.status()["acquiring"]
    page.press("#pick-up")
    page.sees("#targets li", "Target 2", "it moved")


def test_an_outage_looks_stale_counts_on_and_is_in_the_history(camera, visit, walk):
    live = camera(walk.image, boxes=[walk.box(0)], zones=[walk.door | {"polygon": [[0, 50], [90, 50], [40, 120]]}])
    page = visit(live.url, phone=True)
    page.sees("#alerts", "enter")
    page.sees("#counts", "1 entered", "occupied")
    live.source.problem = "the camera is <b>unplugged</b>"
    first = page.sees("#veil", "No picture for", live.source.problem), page.sees("#latest", "ago")
    assert page.texts("#link") == ["No picture"] and page.texts("#alerts span") == []
    assert "unknown" in page.sees("#counts") and "%" not in page.sees("#targets li", "unknown")
    assert page.run("return document.getElementById('mark').disabled")
    page.until(lambda: page.sees("#veil") != first[0] and page.sees("#latest") != first[1], "the ages to count on")

    page.press("nav button", "Look back")
    page.sees(".entry.outage", "No picture", "so far", "unplugged")
    live.source.problem = None
    page.sees("#link", "Live")
    page.until(lambda: "so far" not in page.sees(".entry.outage", "No picture", " s", "unplugged"))


def test_the_open_page_and_a_bookmark_outlast_a_restart_but_not_a_new_address(camera, visit, walk):
    door = walk.door | {"polygon": [[0, 50], [90, 50], [40, 120]]}
    live = camera(walk.image, boxes=[walk.box(0)], zones=[door])
    page = visit(live.url, phone=True)
    page.press("#targets button", "Target 1")
    live.stop()
    page.sees("#veil", "This page goes on when it is back")

    again = camera(walk.image, boxes=[walk.box(0)], zones=[door])
    assert again.url == live.url
    page.sees("#link", "Live")
    page.sees("#counts", "2 entered")
    page = visit(live.url, phone=True)
    page.sees("#link", "Live")

    fresh = again.tell("new-address")["page"]
    page.sees("#veil", "This address has been replaced", "edgetrack ctl status")
    page = visit(live.url, phone=True)
    page.sees("h2", "has been replaced")
    assert page.box("h2")[3] > 40, "it is in type that a phone can read"
    visit(fresh).sees("#link", "Live")


def test_the_end_of_the_demo_is_finished_with_a_command_that_works(launch, visit, capfd, tmp_path):
    process, url = launch("run", "demo", "--view", "--socket", "off", "--log", "my log", "--fps", 4)
    page = visit(url)
    page.sees("#link", "Live")
    process.terminate()
    page.sees("#link", "Finished")
    assert process.wait() == 0
    page.sees("#veil", "Finished")
    _, *words = shlex.split(page.sees("#veil code", "--view"))
    assert cli.main(words[:-1]) == 0 and "Run 1" in capfd.readouterr().out
    visit(launch(*words)[1]).sees("#link", "Replay")
