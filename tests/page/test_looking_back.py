"""The live page's Look back tab in real browsers."""

import re

from selenium.webdriver import Keys

import edge

CLIPS = {"enabled": True, "before_s": 3, "after_s": 3}


def frame_shown(page, walk):
    """The walk's frames have their number along the top."""
    bits = (page.colour("#stage", page.on_picture(walk.size, 16 * bit + 8, 5)) for bit in range(9))
    return sum(1 << at for at, colour in enumerate(bits) if min(colour) > 160)


def test_events_of_an_earlier_run_are_listed_with_pictures_and_a_tap_plays_one(camera, visit, walk, tmp_path):
    walk.record(tmp_path / "log", 220, clips=CLIPS)
    live = camera(walk.image)
    page = visit(f"{live.url}#tab=history", phone=True)
    assert re.search(r"\d:\d\d:\d\d", page.sees(".entry.event", "enter · door"))
    page.sees(".entry.outage", "Not running")
    page.reach(".entry.event button", "enter")
    page.counts(".thumbnail.drawn", 2)

    page.press(".entry.event button", "enter")
    page.sees("#link", "Playback")
    page.sees("#alerts", "enter · door")
    page.press("#play", "Pause")
    page.press("#step-on")
    page.until(lambda: frame_shown(page, walk) >= 120, "a picture of the event")
    assert page.is_in_view("#stage") and page.is_in_view("#go-live")
    page.press("#go-live")
    page.sees("#link", "Live")
    page.until(lambda: frame_shown(page, walk) == 0)

    page.type("#filter-words", "LEAVE door")
    page.counts(".entry", 1)
    page.type("#filter-words", "")
    page.choose("#filter-kind", "outage")
    page.until(lambda: [text[:13] for text in page.texts(".entry")] == ["! Not running"])


def test_a_mark_of_an_earlier_run_is_edited_removed_and_brought_back(camera, visit, pair, tmp_path):
    log, mark = tmp_path / "log", {"command": "mark", "name": "wave", "target": 1}
    pair.record(log, 100, {30: mark | {"name": "nod"}, 90: mark}, boxes=[pair.box(0), pair.other_box(0)])
    page = visit(f"{camera(pair.image).url}#tab=history&kind=mark", phone=True)

    def stand(*expected):
        def logged():
            return [(it["name"], it["target"], it["start"]) for it in edge.read_log(log, types={"mark"})]

        page.until(lambda: logged() == [("nod", 1, 0), *expected], expected)

    page.press(".entry.mark .actions button")
    page.sees("#notices", "No picture: clips were off")
    page.type("#editor-name", "jump")
    page.choose("#editor-target", 2)
    page.type("#editor-start", "0:01,5", Keys.ENTER)
    page.sees(".entry.mark", "jump", "#2")
    stand(("jump", 2, 1.5))

    page.press(".entry.mark .actions button")
    page.press("#editor-remove", times=2)
    page.sees("#toast", "Took back “jump”")
    stand()
    page.sees(".entry.struck", "taken back")
    page.press("#undo")
    stand(("jump", 2, 1.5))
    page.sees(".entry.mark:not(.struck)", "jump")


def test_new_entries_wait_while_the_person_is_in_the_list(camera, visit, walk):
    live = camera(walk.image, boxes=[walk.box(0)])
    page = visit(f"{live.url}#tab=history", phone=True)
    page.sees("#history-more", "Nothing has happened")
    for number in range(12):
        live.tell("mark", name=f"old {number}")
    page.counts(".entry", 12)
    page.run("scrollTo(0, 120)")
    before = page.texts(".entry .name"), page.box(".entry")
    live.tell("mark", name="fresh")
    page.sees("#history-new", "1 new")
    assert (page.texts(".entry .name"), page.box(".entry")) == before
    page.press("#history-new")
    page.sees(".entry", "fresh")


def test_with_the_log_off_the_latest_events_are_still_listed(camera, visit, walk):
    live = camera(
        walk.image, boxes=[walk.box(0)], log=False, zones=[{"name": "all", "polygon": [[0, 0], [1, 0], [0, 1]]}]
    )
    page = visit(live.url)
    page.press("#latest", "enter")
    page.sees("#history-note", "The log is off")
    page.sees(".entry", "enter · all")
    page.sees("#veil", "nothing to play")
