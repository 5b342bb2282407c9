import errno
import json
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mcap.reader import make_reader

from edge.outputs import clips as clips_module
from edge.outputs import pictures
from edge.outputs.clip_file import read_clip
from edge.outputs.clips import Clips
from edge.outputs.log import RunName
from edge.settings.outputs import ClipsConfig
from tests.runtime.rig import clips

CONFIG = ClipsConfig(enabled=True, before_s=1, after_s=1)
BLANK = np.zeros((16, 16, 3), np.uint8)


def times_in(folder):
    return [time for clip in clips(folder) for time, _ in read_clip(clip.path)]


def feed(output, indexes, events=(), lost=(), image=BLANK):
    for index in indexes:
        target = {"id": 1, "box": None if index in lost else [0, 0, 4, 4]}
        frame = {"type": "frame", "time": index / 10, "targets": [target]}
        output.publish([frame] + [{"type": "event", "time": index / 10}] * (index in events), image)


def test_no_picture_is_kept_unless_asked_for(walk, tmp_path):
    assert any(message["type"] == "event" for message in walk.record(tmp_path, 130))
    assert not clips(tmp_path)


def test_the_seconds_around_events_are_kept_and_each_picture_is_of_its_time(walk, walked):
    folder, messages = walked
    events = [message["time"] for message in messages if message["type"] == "event"]
    kept = [picture for clip in clips(folder) for picture in read_clip(clip.path)]
    assert kept[0][0] == pytest.approx(events[0] - 1, abs=0.11)
    assert kept[-1][0] == pytest.approx(events[-1] + 1, abs=0.11)
    assert set(events) <= {time for time, _ in kept}
    assert all(walk.index_of(pictures.decode(jpeg)) == round(time * 30) for time, jpeg in kept)


def test_a_closed_clip_opens_in_the_mcap_library(walked):
    with clips(walked[0])[0].path.open("rb") as file:
        schema, _, message = next(make_reader(file, validate_crcs=True).iter_messages(["picture"]))
    assert schema.name == "foxglove.CompressedImage"
    assert json.loads(message.data).keys() == json.loads(schema.data)["properties"].keys()
    assert json.loads(message.data)["data"].startswith("/9j/")  # a JPEG in base64


@settings(max_examples=20)
@given(events=st.sets(st.integers(0, 299), max_size=12), loss=st.integers(1, 299))
def test_all_that_is_near_an_event_or_a_loss_is_kept_once_and_nothing_else(tmp_path_factory, events, loss):
    folder = tmp_path_factory.mktemp("clips")
    output = Clips(CONFIG, folder, RunName("0000000a", 1), lambda _: True, lossless=True)
    feed(output, range(300), events, lost=range(loss, 300))
    output.close()
    kept = [round(time * 10) for time in times_in(folder)]
    nearest = {index: min(abs(index - moment) for moment in {*events, loss}) for index in range(300)}
    assert kept == sorted(set(kept))
    assert {index for index in nearest if nearest[index] < 10} <= set(kept)
    assert all(nearest[index] <= 10 for index in kept)


def test_a_clip_that_is_cut_gives_the_pictures_before_the_cut(walked, tmp_path):
    clip = clips(walked[0])[0].path
    whole = list(read_clip(clip))
    (tmp_path / clip.name).write_bytes(clip.read_bytes()[: clip.stat().st_size * 3 // 4])
    part = list(read_clip(tmp_path / clip.name))
    assert 0 < len(part) < len(whole) and part == whole[: len(part)]


def test_clips_stay_within_the_quota_and_go_before_the_events(walk, tmp_path):
    chance = np.random.default_rng(0)
    noisy = type(walk)()
    noisy.image = lambda index: np.vstack([walk.image(0)[:100], chance.integers(0, 256, (60, 400, 3), np.uint8)])
    marks = {index: {"command": "mark", "name": "m"} for index in range(10, 900, 70)}
    config = {"clips": {"enabled": True, "before_s": 0.5, "after_s": 0.5}, "log_quota_mb": 1, "boxes": []}
    messages = noisy.record(tmp_path, 900, marks, **config)
    assert sum(file.stat().st_size for file in tmp_path.glob("*.mcap")) <= 1e6
    assert times_in(tmp_path)[0] > 5 and times_in(tmp_path)[-1] > 28
    assert sum(message["type"] == "mark" for message in messages) == len(marks)


def test_a_stalled_disk_holds_up_no_frame_and_is_reported(tmp_path, until):
    stalled, freed = threading.Event(), threading.Event()
    output = Clips(CONFIG, tmp_path, RunName("0000000a", 1), lambda _: stalled.set() or freed.wait(60))
    frames = iter(range(10**6))
    until(lambda: feed(output, [next(frames)], events=range(10**6)) or stalled.is_set())
    feed(output, [next(frames) for _ in range(1000)], events=range(10**6))
    assert "missing pictures" in output.problems[0]
    freed.set()
    until(lambda: feed(output, [next(frames)]) or not output.problems)
    output.close()


def test_a_full_disk_is_reported_and_clips_resume(tmp_path, until, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    output = Clips(CONFIG, tmp_path, RunName("0000000a", 1), lambda _: True, lossless=True)
    with monkeypatch.context() as patch:
        patch.setattr(clips_module, "ClipFile", full)
        feed(output, range(60), events=[10])
        assert until(lambda: output.problems) == ["clips are not being saved: No space left on device"]
    feed(output, range(60, 120), events=[100])
    output.close()
    later = [time for time in times_in(tmp_path) if time > 6]  # the first clip's end may have come after the room did
    assert not output.problems and later[0] == pytest.approx(9)


def test_the_recent_pictures_are_bounded_in_bytes_though_time_stands_still():
    recent = pictures.Recent(5)
    for _ in range(100):
        recent.add(pictures.Picture({"time": 0}, bytes(1 << 20)))
    assert len(recent.take()) == 12
