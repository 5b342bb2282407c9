"""The replay page in real browsers."""

import csv
import re
import shutil

import pytest
from selenium.webdriver import Keys

from tests.page.test_history import zero_out
from tests.report.logs import DOOR, Recording, unix
from tests.runtime.rig import segments

TRACKS, LABELS = 47, 97  # from the timeline's top


def on_timeline(page, seconds, row, length_s=299 / 30):
    left, top, width, _ = page.box("#timeline")
    return left + 54 + seconds / length_s * (width - 54), top + row


def saved(log):
    """The target, the name, the start and the end of each label."""
    rows = list(csv.reader((log / "labels.csv").read_text("utf-8-sig").splitlines()))[1:]
    return [(stream.partition("/")[2], name, *(round(float(at), 1) for at in span)) for stream, name, *span in rows]


@pytest.fixture
def view(launch, visit):
    def start(*arguments, phone=False, place=""):
        page = visit(launch("replay", *arguments, "--view")[1] + place, phone)
        page.sees("#hint", "frame")
        page.until(lambda: "Reading" not in page.sees("#link"))
        return page

    return start


@pytest.fixture(scope="module")
def joined_at_5_s(pair, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    pair.record(folder, commands={150: {"command": "track", "box": pair.other_box(150)}})
    return folder


@pytest.fixture
def log(joined_at_5_s, tmp_path):
    return shutil.copytree(joined_at_5_s, tmp_path / "log")


def test_scrubbing_shows_clips_and_trails_and_the_place_is_kept(view, walk, walked):
    page = view(walked[0])
    page.sees("#history-title", "2")
    page.press("nav button", "Targets")
    page.drag(on_timeline(page, 1, TRACKS), on_timeline(page, 4.5, TRACKS))
    page.sees("#zones li", "occupied")
    assert min(page.colour("#stage", page.on_picture(walk.size, 16 * 7 + 8, 4))) > 200, "frames from 128 are white here"

    page.type("#clock", "0:02", Keys.ENTER)
    page.sees("#notices", "No picture: no clip of this moment")
    red, green, _ = page.colour("#stage", page.on_picture(walk.size, 60, 80))
    assert green > red + 40, "a trail shows where the target has been"
    page.until(lambda: re.search(r"time=2(\.0*)?(&|$)", page.driver.current_url))
    page.driver.refresh()
    page.sees("#hint", "frame 60")
    page.sees("#zones li", "clear")

    page.press("nav button", "Look back")
    page.press(".entry button", "enter")
    page.sees("#alerts", "enter · door")
    page.keys(" ")
    page.counts("#alerts span", 0)


@pytest.mark.parametrize("phone", [False, True], ids=["desk", "phone"])
def test_a_label_goes_to_the_chosen_target_and_can_be_changed_removed_and_undone(view, log, phone):
    page = view(log, phone=phone, place="#tab=label&time=7")

    def drag(start_s, end_s):
        page.drag(on_timeline(page, start_s, LABELS), on_timeline(page, end_s, LABELS))

    page.choose("#label-target", 2)
    page.type("#label-name", "=1+1")
    drag(1, 3)
    page.sees("#toast.bad", "#2 was not there")
    drag(4, 6)
    page.sees("#labels li", "=1+1")
    assert saved(log) == [("2", "'=1+1", 4, 6)]

    page.type("#label-name", "other")
    drag(6, 7)
    page.sees("#labels li", "0:07.0")
    assert saved(log) == [("2", "'=1+1", 4, 7)]
    drag(8.5, 9.5)
    page.counts("#labels li", 2)
    page.press("#labels button", "=1+1")
    page.type("#editor-name", "fall")
    page.choose("#editor-target", 1)
    page.type("#editor-start", "3.5", Keys.ENTER)
    page.sees("#labels li", "fall")
    both = [("1", "fall", 3.5, 7), ("2", "other", 8.5, 9.5)]
    assert saved(log) == both

    page.press("#labels button", "fall")
    page.press("#editor-remove", times=2)
    page.counts("#labels li", 1)
    assert saved(log) == both[1:]
    page.press("#undo")
    page.counts("#labels li", 2)
    assert sorted(saved(log)) == both


def test_with_several_targets_and_none_chosen_it_asks_and_the_keyboard_is_enough(view, log):
    page = view(log, place="#tab=label&time=6")
    page.tab_to("#new-label")
    page.keys(Keys.ENTER)
    page.keys("fall", Keys.ENTER)
    page.sees("#toast.bad", "Choose the target")
    page.keys(Keys.TAB, *[Keys.ARROW_DOWN] * 3, Keys.TAB, Keys.TAB)
    page.keys(Keys.ARROW_RIGHT, holding=Keys.SHIFT)
    page.sees("#hint", "frame 210")
    page.keys(Keys.ENTER)
    page.tab_to("#editor-save", back=True)
    page.keys(Keys.ENTER)
    page.sees("#labels li", "fall")
    assert saved(log) == [("2", "fall", 7, 8)]
    page.keys("z", holding=Keys.CONTROL)
    page.counts("#labels li", 0)


def test_on_a_phone_a_swipe_from_the_labels_row_scrolls_and_saves_nothing(view, visit, log):
    page = view(log, phone=True, place="#tab=label&target=1")
    page.type("#label-name", "fall")
    page.run("scrollTo(0, 0)")
    x, y = on_timeline(page, 3, LABELS)
    page.drag((x, y), (x + 25, y - 200))
    if visit.browser == "chromium":  # Firefox's WebDriver sends a swipe to the page, and never scrolls by it
        page.until(lambda: page.run("return scrollY") > 10, "the page to scroll")
    page.press("#step-on")
    page.sees("#hint", "frame 1")
    assert not (log / "labels.csv").exists() and not page.texts("#editor")
    assert page.run("return document.documentElement.scrollWidth") <= 360


def test_a_hole_in_the_log_is_drawn_and_named_and_nothing_old_is_shown_in_it(view, log):
    zero_out(segments(log)[0].path, 2, 8)
    page = view(log, place="#time=1")
    page.sees(".entry.outage", "Gap in the log", "6 s", "damaged")
    red, _, blue = page.colour("#timeline", on_timeline(page, 7, TRACKS))
    assert red > blue + 30
    page.press("nav button", "Targets")
    page.sees("#targets li", "tracking")
    page.tap(on_timeline(page, 2.5, TRACKS))
    page.sees("#notices", "Gap in the log: this part is damaged")
    assert not page.texts("#targets li") and "unknown" in page.sees("#zones li")
    page.keys(Keys.ARROW_RIGHT)
    page.sees("#hint", "frame 240")


@pytest.mark.parametrize(("rate", "phone"), [(15, False), (60, True)])
def test_each_step_is_one_frame_by_key_and_by_button(view, walk, tmp_path, rate, phone):
    walk.record(tmp_path / "log", 250, rate=rate, clips={"enabled": True})
    page = view("log", phone=phone)
    page.press("#play")
    page.until(lambda: page.sees("#hint") != "frame 0")
    page.press("#play")
    page.keys(Keys.ARROW_RIGHT)
    page.type("#clock", str(120 / rate), Keys.ENTER)
    page.until(lambda: 114 <= int(page.sees("#hint").split()[-1]) <= 120)
    page.press("#step-on")
    page.until(lambda: float(page.run("return timeline.ariaValueNow")) != 120 / rate)
    frame = round(float(page.run("return timeline.ariaValueNow")) * rate)
    page.keys(*[Keys.ARROW_RIGHT] * 5, Keys.ARROW_LEFT)
    page.sees("#hint", f"frame {frame + 4}")
    page.press("#step-back", times=2)
    page.sees("#hint", f"frame {frame + 2}")
    page.press("#play")
    page.press("#play", "Pause")
    paused_at = float(page.run("return timeline.ariaValueNow"))
    page.keys(*[Keys.ARROW_LEFT] * 9)
    page.until(lambda: float(page.run("return timeline.ariaValueNow")) < paused_at, "keys to work after a click")


def test_all_of_73_events_are_counted_and_found_by_name_and_time_of_day(view, tmp_path):
    with Recording(tmp_path / "log", "2025-06-01 10:00", zones=[DOOR]) as run:
        for number in range(73):
            run.wait(30).event("fall" if number == 3 else "wave")
        run.wait(2)
    page = view("log")
    page.sees("#history-title", "73")
    page.until(lambda: page.run("scrollTo(0, 1e6)") or len(page.texts(".entry")) == 73, "all to be listed")
    point, before = page.reach(".entry button", "fall"), page.texts(".entry")
    scrolled = page.run("return scrollY")
    page.tap(point)
    page.sees("#hint", "frame")
    page.sees(".entry [aria-current=true]", "fall")
    assert (page.texts(".entry"), page.run("return scrollY")) == (before, scrolled)

    page.type("#filter-words", "fall")
    page.sees("#history-title", "· 1")
    page.counts(".entry", 1)
    in_browser = page.run("return new Date(arguments[0] * 1000).toLocaleTimeString()", unix("2025-06-01 10:00") + 120)
    assert re.sub(r"\s", " ", in_browser) in page.sees(".entry")
    page.type("#filter-words", "")
    until = page.run(
        "const at = new Date(arguments[0] * 1000); return at - at.getTimezoneOffset() * 6e4",
        unix("2025-06-01 10:00") + 600,
    )
    script = (
        "const field = document.getElementById('filter-until'); field.valueAsNumber = arguments[0]; field.oninput()"
    )
    page.run(script, until)
    page.sees("#history-title", "· 21")


def test_what_if_marks_what_is_new_gone_earlier_and_later_and_obeys_the_page_s_address(view, walk, tmp_path):
    def zone(name, left):
        return {"name": name, "line": [[left, 0], [left, 160]]}

    walk.record(tmp_path / "log", zones=[zone("a", 80), zone("b", 150), zone("c", 220)])
    zones = [zone("a", 65), zone("b", 165), zone("d", 280)]
    tables = "".join(f"[[zones]]\nname = '{it['name']}'\nline = {it['line']}\n" for it in zones)
    (tmp_path / "c.toml").write_text(f"[page]\naddress = '127.0.0.2'\n{tables}")
    page = view("log", "--config", "c.toml")
    assert page.url.startswith("http://127.0.0.2:")
    page.sees("#link", "What if")
    page.sees("#history-note", "1 new, 1 gone, 1 earlier, 1 later")
    for name, change in zip("abcd", ("s earlier", "s later", "gone", "new"), strict=True):
        page.sees(".entry", f"cross · {name}", change)
    page.choose("#filter-kind", "changed")
    page.type("#filter-words", "gone")
    page.counts(".entry.struck", 1)
    page.counts(".entry", 1)


def test_a_new_run_is_listed_and_a_deleted_one_is_said_to_be(view, walk, tmp_path):
    walk.record(tmp_path / "log", 30)
    (tmp_path / "c.toml").write_text("log = 'log'\n[page]\naddress = '127.0.0.2'")
    page = view("--config", "c.toml")
    assert page.url.startswith("http://127.0.0.2:") and page.texts("#link") == ["Replay"]
    first = segments(tmp_path / "log")
    walk.record(tmp_path / "log", 60)
    page.until(lambda: page.run("return run.options[1]?.text.startsWith('Run 2')"), "the new run")
    for segment in first:
        segment.path.unlink()
    page.sees("#veil", "Run 1 has been deleted from the log")
    page.choose("#run", segments(tmp_path / "log")[0].run.full_key)
    page.sees("#length", "0:02.0")
    assert not page.texts("#veil")
    page.until(lambda: "-2-" in page.driver.current_url)
