"""What replay writes and shows: the CSV, the video, the pictures of the viewer, and labels."""

import csv
import os
from contextlib import closing
from pathlib import Path
from unicodedata import normalize
from unittest.mock import Mock

import cv2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge import Config
from edge.outputs import pictures
from edge.sources.video import Video
from edge_tools.replay.footage import Footage
from edge_tools.replay.labels import Label, LabelSheet
from edge_tools.replay.movie import COLOURS
from edge_tools.replay.selection import Selection
from edge_tools.replay.viewer import Viewer
from edge_tools.training.labels import apply_labels, read_labels
from edge_tools.training.recordings import read_recordings


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def filmed(walk, tmp_path_factory):
    """The walk as a video with few key frames, as a folder of images, and as the log of the video."""
    folder = tmp_path_factory.mktemp("filmed")
    (folder / "images").mkdir()
    writer = cv2.VideoWriter(str(folder / "walk.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, walk.size)
    for index in range(300):
        writer.write(walk.image(index))
        cv2.imwrite(str(folder / "images" / f"{index}.jpg"), walk.image(index))
    writer.release()
    walk.record(folder / "log", source=str(folder / "walk.mp4"))
    return folder


def test_the_csv_has_each_box_and_names_stay_text(replay, walk, tmp_path):
    commands = {20: {"command": "mark", "name": "=1+1", "start": 0.1, "end": 0.2}}
    messages = walk.record(tmp_path / "log", 130, commands, zones=[{**walk.door, "name": '@Tür, "x"'}])
    replay("log", "--csv", "out.csv")
    rows = rows_of(tmp_path / "out.csv")
    logged = [(m["time"], *m["targets"][0]["box"]) for m in messages if m["type"] == "frame"]
    assert [tuple(float(row[key]) for key in ("time", "x", "y", "w", "h")) for row in rows] == logged
    assert {row["frame"]: row["marks"] for row in rows if row["marks"]} == dict.fromkeys("3456", "'=1+1")
    assert (rows[0]["events"], rows[-1]["events"]) == ("", 'enter:@Tür, "x"')


def test_no_output_takes_the_place_of_an_input(replay, walk, tmp_path):
    (tmp_path / "shed.webm").write_text("the only copy")
    (tmp_path / "labels.csv").write_text("an afternoon's work")
    (tmp_path / "c.toml").write_text("")
    walk.record(tmp_path / "log", 5, source="shed.webm")
    (tmp_path / "alias.csv").symlink_to(segment := next((tmp_path / "log").glob("*.mcap")))
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    for flags in (
        ["--video", "shed.webm"],
        ["--csv", "labels.csv"],
        ["--csv", segment],
        ["--csv", "alias.csv"],
        ["--csv", "c.toml", "--config", "c.toml"],
    ):
        replay("log", *flags, fails=True)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


@pytest.mark.parametrize("kind", ["source", "clips"])
def test_the_video_has_the_boxes_on_the_right_pictures_at_the_speed_of_life(replay, walk, walked, filmed, kind):
    replay(filmed / "log" if kind == "source" else walked[0], "--video", "out.webm", "--from", 3.3, "--to", 3.9)
    assert b"webm" in Path("out.webm").read_bytes()[:64]
    with closing(Video(Path("out.webm"))) as video:
        played = list(video)
    assert len(played) == (19 if kind == "source" else 7)
    assert played[-1][1] == pytest.approx(0.6, abs=0.01)
    for image, time in played:
        x, y, _, h = walk.box(99 + round(time * 30))
        edge = image[y + h // 2, x - 3 : x + 4].astype(int)
        assert abs(edge - COLOURS[0]).sum(axis=1).min() < 90
        assert image[1, 16 * 6 + 8].min() > 200 and (image[1, 8].min() > 128) == (99 + round(time * 30)) % 2


@pytest.mark.parametrize(("name", "signature"), [("out.mp4", b"ftyp"), ("OUT.AVI", b"RIFF")])
def test_the_name_of_the_video_chooses_its_format(replay, filmed, name, signature):
    replay(filmed / "log", "--video", name, "--from", 3.3, "--to", 3.9)
    assert signature in Path(name).read_bytes()[:16]
    with closing(Video(Path(name))) as video:
        assert len(list(video)) == 19


def test_a_video_of_an_unknown_format_is_refused(replay, filmed):
    assert "must end in one of .webm, .mp4, .avi" in replay(filmed / "log", "--video", "out.gif", fails=True)


@settings(max_examples=10)
@given(order=st.lists(st.integers(0, 299), min_size=4, max_size=8), name=st.sampled_from(["walk.mp4", "images"]))
def test_scrubbing_in_any_order_finds_the_very_frame(walk, filmed, order, name):
    footage = Footage(Selection(filmed / "log").runs()[0], filmed / name)
    assert [walk.index_of(footage.image({"frame": index, "time": index / 30})) for index in order] == order


def test_a_video_without_pictures_is_refused(replay, walked, tmp_path):
    assert "no pictures to draw on" in replay(walked[0], "--video", "new.webm", "--to", 1, fails=True)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_no_half_of_a_video(replay, walked, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", Mock(return_value=Mock(free=0)))
    assert "the disk is full" in replay(walked[0], "--video", "new.webm", "--from", 4, "--to", 4.3, fails=True)
    assert not list(tmp_path.iterdir())


def test_a_source_of_another_size_is_refused(replay, filmed, tmp_path):
    (tmp_path / "other").mkdir()
    cv2.imwrite("other/1.jpg", cv2.imread(str(filmed / "images" / "1.jpg"))[:100])
    assert "is 400x100" in replay(filmed / "log", "--view", "--source", "other", fails=True)


def test_the_viewer_shows_the_source_and_grows_with_a_log_being_written(filmed, camera, walk, fetch, until, tmp_path):
    with closing(Viewer(Selection(filmed / "log").runs, None, tmp_path / "labels.csv")) as viewer:
        key = fetch(viewer.url, "about")[1]["runs"][0]["key"]
        _, view, jpeg = fetch(viewer.url, f"view?run={key}&time=7.01")
        assert view["time"] == 7 and walk.index_of(pictures.decode(jpeg)) == 210
        assert [fetch(viewer.url, f"view?{bad}")[0] for bad in ("run=x", f"run={key}&time=nan")] == [400, 400]

    camera(walk.image, boxes=[walk.box(0)])
    until(lambda: any(file.stat().st_size for file in (tmp_path / "log").glob("*.mcap")))
    with closing(Viewer(Selection(tmp_path / "log").runs, None, tmp_path / "labels.csv")) as viewer:
        key = fetch(viewer.url, "about")[1]["runs"][0]["key"]
        first = until(lambda: fetch(viewer.url, f"overview?run={key}")[1]["tracks"])
        later = until(lambda: (tracks := fetch(viewer.url, f"overview?run={key}")[1]["tracks"]) != first and tracks)
    assert len(later) == 1 and later[0][1] > first[0][1]


@settings(max_examples=25)
@given(st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=20))
def test_any_name_comes_back_from_the_sheet_and_is_no_formula(tmp_path_factory, name):
    sheet = LabelSheet(tmp_path_factory.mktemp("labels") / "labels.csv")
    kept, other = Label("0000000a-1", 2, normalize("NFC", name), 1.5, 2.25), Label("0000000a-1", None, "other", 3, 4)
    sheet.add(kept), sheet.add(other), sheet.add(kept), sheet.remove(other)
    assert sheet.read() == [kept] or name.startswith("'")
    assert rows_of(sheet.path)[0]["event"][0] not in "=+-@"


@pytest.mark.parametrize(
    "typed",
    ["stream,event,start,end,notes\n1,fall,1,2,dog\n", "Monday\nstream,event,start,end\n", "time,x\n1,2\n"],
)
def test_a_sheet_with_a_layout_of_its_own_is_left_alone(tmp_path, typed):
    (path := tmp_path / "labels.csv").write_text(typed)
    with pytest.raises(ValueError, match=r"labels\.csv"):
        LabelSheet(path).add(Label("1", None, "fall", 5, 6))
    assert path.read_text() == typed


def test_train_finds_the_target_of_a_saved_label(walked, tmp_path):
    LabelSheet(tmp_path / "labels.csv").add(Label(Selection(walked[0]).runs()[0].key, 1, "=1+1", 2, 3))
    recordings = read_recordings([walked[0]], Config())
    apply_labels(recordings, read_labels(tmp_path / "labels.csv"))
    assert [stream.spans for stream in recordings.streams] == [[("=1+1", 2, 3)]]


def test_typed_rows_are_kept_as_typed_and_a_failed_save_loses_nothing(tmp_path, monkeypatch):
    (path := tmp_path / "labels.csv").write_text("stream,event,start,end\n1,fall,0:10,0:12\n")
    LabelSheet(path).add(Label("1", None, "fall", 5, 6))
    assert [row["start"] for row in rows_of(path)] == ["0:10", "5.000"]
    saved = path.read_bytes()
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError("No space left on device")))
    with pytest.raises(OSError, match="No space"):
        LabelSheet(path).add(Label("1", None, "fall", 7, 8))
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [saved]
