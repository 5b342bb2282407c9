"""The history of a log: its entries, their times of day, searching it, and playing a moment of it."""

import os
import re
import signal
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edge
from edge.history import search
from edge.history.entries import history
from edge.history.footage import Footage
from edge.history.notes import read_notes
from edge.history.playback import Playback
from edge.history.search import Search
from edge.outputs import pictures
from edge.outputs.log import find_runs, layout, writer
from edge.page import archive_client
from edge.page.archive import Archive
from tests.report.logs import Recording, unix
from tests.runtime.rig import ROOT, segments


def zero_out(path, start_s, end_s):
    """The chunks that begin in this stretch."""
    data = bytearray(path.read_bytes())
    starts = [found.start() - layout.ZSTD_OFFSET for found in re.finditer(layout.ZSTD, data)]
    heads = {at: layout.CHUNK.unpack_from(data, at) for at in starts}
    chosen = [at for at, (opcode, _, time_ns, *_) in heads.items() if opcode == 6 and start_s <= time_ns / 1e9 <= end_s]
    data[chosen[0] : chosen[-1]] = bytes(chosen[-1] - chosen[0])
    path.write_bytes(data)


def entries_of(log, running=None):
    return [entry for batch in history(find_runs([log]), read_notes, running) for entry in batch.entries]


def told(log):
    """Oldest first: each one's name, time of day, and length if it has one."""
    return [
        (entry["name"], f"{datetime.fromtimestamp(entry['wall']):%H:%M:%S}", entry.get("lasted_s"))
        for entry in reversed(entries_of(log))
    ]


@pytest.fixture(params=[600, 7], ids=["one segment", "many"])
def log(request, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SEGMENT_S", request.param)
    return tmp_path / "log"


@pytest.mark.parametrize("steady", [True, False])
def test_outages_problems_and_stops_have_their_times_and_lengths(log, steady):
    with Recording(log, "2025-06-01 10:00") as run:
        run.wait(10).event("fall").wait(10).blind(45, steady).wait(10).wait(20, problems=["1 disk is full"]).wait(5)
    with Recording(log, "2025-06-01 11:00") as run:
        run.blind(9).wait(5).event("wave").wait(1).blind(30)
    assert told(log) == [
        ("fall", "10:00:10", None),
        ("No picture", "10:00:20", 46),
        ("1 disk is full", "10:01:16", 20),
        ("Not running", "10:01:40", 3501),
        ("No picture", "11:00:01", 9),
        ("wave", "11:00:14", None),
        ("No picture", "11:00:15", 30),
    ]
    latest, *_ = entries_of(log, running=find_runs([log])[-1].full_key)
    assert latest["ongoing"] and latest["detail"] == "camera picamera: no picture"


def test_a_clock_that_is_set_after_a_power_cut_corrects_what_came_before(log):
    with Recording(log, "2025-06-01 22:00") as run:
        run.wait(10)
    with Recording(log, "2025-06-01 22:00:05") as run:
        run.wait(5).event("fall").wait(15).set_clock("2025-06-02 07:00:20").wait(10).event("wave").wait(1)
    assert told(log) == [("Not running", "22:00:10", 32391), ("fall", "07:00:05", None), ("wave", "07:00:30", None)]


def test_a_loss_is_listed_unless_it_is_brief_and_a_deleted_segment_is_a_gap(walk, log):
    hidden = type(walk)()
    hidden.image = lambda index: walk.image(0) * (not (30 <= index < 45 or 150 <= index < 270))
    hidden.record(log, 700)
    (loss,) = entries_of(log)
    assert (loss["kind"], loss["target"], loss["detail"]) == ("loss", 1, "found again")
    assert (loss["time"], loss["end"]) == pytest.approx((5, 9), abs=0.7)
    if len(segments(log)) > 3:
        segments(log)[2].path.unlink()
        gap = entries_of(log)[0]
        assert (gap["name"], gap["end"] - gap["time"]) == ("Gap in the log", pytest.approx(7.5, abs=0.6))
        assert "deleted" in gap["detail"]


@settings(max_examples=15)
@given(
    names=st.lists(st.lists(st.sampled_from(["fall", "wave"]), max_size=12), min_size=1, max_size=3),
    words=st.sampled_from(["", "FALL", "wa #1", "#2"]),
    forgetful=st.booleans(),
)
def test_paging_gives_each_entry_that_fits_once_and_in_order(tmp_path_factory, names, words, forgetful):
    """Also from a process that has started afresh since the last page."""
    log, expected = tmp_path_factory.mktemp("paged"), []
    with pytest.MonkeyPatch.context() as patch:
        for module, name, value in (writer, "SEGMENT_S", 5), (search, "PAGE", 3):
            patch.setattr(module, name, value)
        for hour, own in enumerate(names):
            with Recording(log, f"2025-06-01 1{hour}:00") as run:
                for name in own:
                    expected += [(name, run.wait(2).event(name).wall)]
                run.wait(1)
        archive, query, found = Archive(log, "0000000a-9", None), {"kind": "event", "words": words}, []
        while query:
            page, _ = (Archive(log, "0000000a-9", None) if forgetful else archive).history(query)
            found += [(entry["name"], entry["wall"]) for entry in page["entries"]]
            query = page["before"] and query | dict(zip(("before_run", "before_seq"), page["before"], strict=True))
    wanted = {"": ("fall", "wave"), "FALL": ("fall",), "wa #1": ("wave",), "#2": ()}[words]
    assert found == [one for one in reversed(expected) if one[0] in wanted]


def test_a_search_goes_by_kind_direction_and_time():
    cross = {"kind": "event", "name": "cross", "zone": "bins", "direction": "out", "wall": unix("2025-06-01 10:00")}
    assert Search("cross:bins out").fits(cross) and not Search("in").fits(cross)
    assert Search(until=cross["wall"]).fits(cross) and not Search(until=cross["wall"] - 1).fits(cross)
    assert Search(kind="outage").fits({"kind": "problem", "name": "full"}) and not Search(kind="mark").fits(cross)


def test_a_camera_s_history_leaves_out_files_and_other_cameras(tmp_path):
    for folder, source, name in ("log", "picamera", "own"), ("log", "demo", "file"), ("log/door", "picamera", "other"):
        with Recording(tmp_path / folder, "2025-06-01 10:00", source=source) as run:
            run.wait(1).event(name).wait(1)
    for file, name in (None, "own"), ("demo", "file"):
        page, _ = Archive(tmp_path / "log", "0000000a-9", file).history({})
        assert [entry["name"] for entry in page["entries"]] == [name]


@settings(max_examples=20)
@given(start=st.floats(0, 9.9), steps=st.lists(st.sampled_from([-1, 1]), max_size=8))
def test_from_any_moment_each_step_is_one_frame_with_the_picture_that_stands_for_it(walk, walked, start, steps):
    playback = Playback(Footage(find_runs([walked[0]])[0]), 960)
    moment = playback.at(start)
    if moment.jpeg:
        assert walk.index_of(pictures.decode(moment.jpeg)) == moment.frames[-1]["frame"]
    for step in steps:
        frame, moment = moment.frames[-1], playback.at(moment.frames[-1]["time"], step)
        assert moment.frames[-1]["frame"] == min(max(frame["frame"] + step, 0), 299)


def children():
    found = []
    for task in Path("/proc/self/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):  # a thread or a child may end meanwhile
            pids = (task / "children").read_text().split()
            found += [int(pid) for pid in pids if b"edge.page.archive" in Path(f"/proc/{pid}/cmdline").read_bytes()]
    return found


def test_the_log_is_read_by_a_process_that_comes_when_asked_and_goes_again(camera, walk, fetch, until, monkeypatch):
    monkeypatch.setattr(archive_client, "IDLE_S", 1.5)
    live = camera(walk.image, boxes=[walk.box(0)])
    until(lambda: fetch(live.url, "view")[2])
    live.tell("mark", name="wave")
    assert not children()
    until(lambda: fetch(live.url, "history")[1]["entries"])
    (reader,) = children()
    assert os.getpriority(os.PRIO_PROCESS, reader) > os.getpriority(os.PRIO_PROCESS, 0)
    assert "cv2" not in Path(f"/proc/{reader}/maps").read_text()
    os.kill(reader, signal.SIGKILL)
    assert fetch(live.url, "history")[1]["entries"][0]["name"] == "wave"
    until(lambda: not children())
    for bad in ("history?kind=x", "history?before_run=a", "moment?run=x", "view?after=x"):
        assert fetch(live.url, bad)[0] == 400
    live.stop()
    until(lambda: not children())


def test_today_s_counts_take_in_earlier_runs_and_leave_out_yesterday(camera, walk, fetch, until, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.places.board_id", lambda: "0000000a")
    midnight = (time.time() - 7200) // 900 * 900
    with Recording(tmp_path / "log", datetime.fromtimestamp(midnight - 20).isoformat()) as run:
        run.wait(10).cross("left").wait(20).cross("left").cross("right", type="muted").event("enter", "till").wait(1)
    live = camera(walk.image, boxes=[walk.box(0)], zones=[{"name": "till", "polygon": [[0, 0], [1, 0], [0, 1]]}])
    until(lambda: live.messages)
    view = until(lambda: (view := fetch(live.url, f"view?midnight={midnight}")[1])["is_counted"] and view)
    assert view["counts"] == {"door": {"left": 1, "right": 1}, "till": {"enter": 2}}


@pytest.mark.parametrize("version", ["version-1", "version-2"])
def test_a_log_of_each_released_format_has_its_history_and_plays(version):
    log = ROOT / "tests/runtime" / version / "log"
    said = [it for it in edge.read_log(log, types={"event", "mark"}) if it.get("phase") != "end"]
    entries = [entry for entry in reversed(entries_of(log)) if entry["kind"] in ("event", "mark")]
    assert said and [entry["name"] for entry in entries] == [message["name"] for message in said]
    assert all(entry["wall"] > unix("2020-01-01") for entry in entries)
    assert Playback(Footage(find_runs([log])[0]), 960).at(entries[0]["time"]).frames[-1]["targets"]


def test_while_the_camera_is_down_its_last_picture_can_be_played(camera, walk, fetch, until):
    live = camera(walk.image, boxes=[walk.box(0)], clips={"enabled": True, "after_s": 300})
    live.wait(0.1)
    live.tell("mark", name="wave")
    live.go_to(50)
    live.source.problem = "unplugged"
    outage = until(lambda: fetch(live.url, "history?kind=outage")[1]["entries"])[0]
    jpeg = until(lambda: fetch(live.url, f"moment?run={outage['run']}&time={outage['time']}")[2])
    assert walk.index_of(pictures.decode(jpeg)) >= 47
