"""The report as a page."""

import base64
import re
from pathlib import Path

import pytest

from edge.outputs.pictures import decode
from tests.page.conftest import Walk
from tests.report.logs import DOOR, TILL, Recording

HOSTILE = '<img src=x onerror="alert(1)">\x1b[2J&amp;'


@pytest.mark.parametrize("phone", [False, True], ids=["desk", "phone"])
def test_the_page_shows_counts_and_downtime_and_names_stay_text(log, edgetrack, visit, phone):
    for start in ("2025-06-01 10:59", "2025-06-01 12:00"):
        with Recording(log, start, zones=[DOOR, {**TILL, "name": HOSTILE}]) as run:
            run.wait(9, lambda second: {1: [60 * second, 200, 40, 100]}).cross("right", label=HOSTILE)
            run.event("enter", HOSTILE).event(HOSTILE).wait(1)
    edgetrack("report", log, "--out", "r.html")
    page = visit(Path("r.html").absolute().as_uri(), phone)

    def each(selector, key):
        return page.run(
            "return [...document.querySelectorAll(arguments[0])].map((it) => it[arguments[1]])", selector, key
        )

    assert each("article h2", "textContent") == ["door", HOSTILE, "Whole picture"]
    assert each(".big b", "textContent") == ["0", "2", "2", "1"]
    assert each(".bars > div", "title")[1] == "Sun 11:00: not watching"
    page.sees("body", "10:59 to 12:00 (1 h): edgetrack was not running")
    assert (len(each("img", "id")), len(each(".route", "id"))) == (0, 1)
    assert each("html", "scrollWidth")[0] <= page.size[0]
    assert "\x1b" not in edgetrack("report", log)


def test_an_event_has_its_own_picture_from_the_clips(log, edgetrack):
    walk = Walk()
    messages = walk.record(log, 150, clips={"enabled": True, "before_s": 1, "after_s": 1})
    edgetrack("report", log, "--out", "r.html")
    html = Path("r.html").read_text()
    [picture] = re.findall(r'<img src="data:image/jpeg;base64,([^"]+)', html)
    [entered] = [one["time"] for one in messages if one.get("phase") == "start"]
    assert walk.index_of(decode(base64.b64decode(picture))) == round(entered * 30)
    assert "--scene:url(data:image/jpeg" in html


@pytest.mark.parametrize(("last", "bars"), [("2025-06-05", "Crossings by day"), ("2025-10-30", "Crossings by week")])
def test_a_longer_report_of_many_boards_is_told_in_longer_steps(log, edgetrack, last, bars):
    for board, start in ("0000000a", "2025-06-01"), ("0000000b", last):
        with Recording(log, start, board) as run:
            run.wait(5).cross("left")
    edgetrack("report", log, "--out", "r.html")
    assert all(words in Path("r.html").read_text() for words in (bars, "By time of day", "Board 0000000b"))


def test_the_page_never_takes_the_place_of_an_input(log, edgetrack):
    with Recording(log, "2025-06-01") as run:
        run.wait(2)
    before = (segment := next(log.glob("*.mcap"))).read_bytes()
    Path("alias.html").symlink_to(segment)
    Path("c.html").write_text("")
    for flags in ([segment], ["alias.html"], ["c.html", "--config", "c.html"], ["shed.mp4"], ["no/r.html"]):
        edgetrack("report", log, "--out", *flags, fails=True)
    assert (segment.read_bytes(), Path("c.html").read_text()) == (before, "")
