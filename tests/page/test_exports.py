"""What replay writes and shows: the CSV, the video, and the pictures of the viewer."""

import csv
import os
import shutil
from contextlib import closing
from pathlib import Path
from unittest.mock import Mock

import cv2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.history.footage import Footage
from edge.outputs import pictures
from edge.sources.video import Video
from edge_tools.replay.movie import COLOURS
from edge_tools.replay.selection import Selection
from tests.page.test_labels import overview, viewer_of


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def filmed(walk, tmp_path_factory):
    """The walk as a video with few key frames, as a folder of images, and as a log of each."""
    folder = tmp_path_factory.mktemp("filmed")
    (folder / "images").mkdir()
    writer = cv2.VideoWriter(str(folder / "walk.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 30, walk.size)
    for index in range(300):
        writer.write(walk.image(index))
        cv2.imwrite(str(folder / "images" / f"{index}.jpg"), walk.image(index))
    writer.release()
    walk.record(folder / "log", source=str(folder / "walk.mp4"))
    walk.record(folder / "images-log", 1, source=str(folder / "images"))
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
    footage = Footage(Selection(filmed / ("log" if name == "walk.mp4" else "images-log")).runs()[0])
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


def picture_at(fetch, viewer, run, time):
    _, view, jpeg = fetch(viewer.url, f"moment?run={run.full_key}&time={time}")
    return pictures.decode(jpeg) if jpeg else view["notice"]


def test_each_run_gets_its_own_video_or_the_reason_why_there_is_none(walk, filmed, fetch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(filmed / "walk.mp4", "a.mp4")
    writer = cv2.VideoWriter("b.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, walk.size)
    for index in range(20):
        writer.write(walk.image(100 + index))
    writer.release()
    for source in ("a.mp4", "b.mp4", "picamera"):
        walk.record(tmp_path / "log", 20, source=source)
    runs = Selection(tmp_path / "log").runs()

    def shown(**options):
        with viewer_of(tmp_path / "log", **options) as viewer:
            found = [picture_at(fetch, viewer, run, 10 / 30) for run in runs]
        return [one if isinstance(one, str) else walk.index_of(one) for one in found]

    monkeypatch.chdir(tmp_path / "log")
    assert shown() == [10, 110, "No picture: clips were off; [clips] in the config turns them on."]
    (tmp_path / "a.mp4").rename(tmp_path / "moved.mp4")
    assert f"no video or folder of images at {tmp_path}/a.mp4; give the right one with --source" in shown()[0]
    shutil.copy(tmp_path / "b.mp4", tmp_path / "a.mp4")
    assert "a.mp4 is not what run 1 was made from" in shown()[0]
    assert shown(source=tmp_path / "moved.mp4")[:2] == [10, 110] and "clips" in shown(source=tmp_path / "moved.mp4")[2]
    with pytest.raises(ValueError, match="is not what run"):
        shown(source=filmed / "images")


def test_a_log_without_fingerprints_goes_by_the_video_s_name_and_date(walk, filmed, fetch, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.runtime.runtime.described", lambda _: None)
    videos = [shutil.copy(filmed / "walk.mp4", tmp_path / name) for name in ("a.mp4", "b.mp4")]
    for video in videos:
        walk.record(tmp_path / "log", 20, source=str(video))
        os.utime(video, (video.stat().st_mtime + 60,) * 2)
    first, second = Selection(tmp_path / "log").runs()
    with viewer_of(tmp_path / "log", source=videos[0]) as viewer:
        assert walk.index_of(picture_at(fetch, viewer, first, 10 / 30)) == 10
        assert "b.mp4 has been changed since this run" in picture_at(fetch, viewer, second, 0.1)
        assert [fetch(viewer.url, f"moment?{bad}")[0] for bad in ("run=x", f"run={first.full_key}&time=nan")] == [
            400
        ] * 2
    with pytest.raises(ValueError, match="choose the one that was with --run"):
        viewer_of(tmp_path / "log", source=filmed / "walk.mp4")


def test_the_viewer_grows_with_a_log_being_written(camera, walk, fetch, until, tmp_path):
    camera(walk.image, boxes=[walk.box(0)])
    until(lambda: any(file.stat().st_size for file in (tmp_path / "log").glob("*.mcap")))
    with viewer_of(tmp_path / "log") as viewer:
        first = until(lambda: overview(fetch, viewer)["tracks"])
        later = until(lambda: (tracks := overview(fetch, viewer)["tracks"]) != first and tracks)
    assert len(later) == 1 and later[0][1] > first[0][1]
