import json
import math
import subprocess
import sys
import threading
from concurrent.futures import wait
from contextlib import closing

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.detect.backlog import MAX_BYTES, MAX_FRAMES, Backlog
from edge.detect.detector import Detector, LiveDetector
from edge.detect.second_look import second_look
from edge.detections import Detection
from edge.geometry import iou
from edge.runtime.runtime import Runtime
from edge.sources.video import Video


class Scripted:
    """A detector of one size that answers only when it is let."""

    size, min_score = (320, 240), 0.5

    def __init__(self, box):
        self.box, self.go, self.frames = box, threading.Event(), []

    def input_size(self, width, height):
        return self.size

    def detect(self, frame, scale):
        assert self.go.wait(60)
        self.frames.append(frame.copy())
        if self.box is None:
            raise RuntimeError("out of memory")
        return [Detection(self.box, 0.9, "person")]

    def abort(self):
        self.go.set()


class Reds:
    """A detector of any size that finds red things, if it sees them at least 20 px high. It counts its pixels."""

    size, min_score, pixels = (160, 160), 0.5, 0

    def input_size(self, width, height):
        return 32 * math.ceil(width / 32 - 0.01), 32 * math.ceil(height / 32 - 0.01)

    def detect(self, frame, scale):
        self.pixels += math.prod(self.input_size(frame.shape[1] * scale, frame.shape[0] * scale))
        boxes = cv2.connectedComponentsWithStats((frame[..., 2] == 255).astype(np.uint8))[2][1:, :4].tolist()
        return [Detection(tuple(box), 0.9, "person") for box in boxes if box[3] * scale >= 20]


def with_red(stage, box):
    frame = stage.draw({1: box})
    x, y, w, h = box
    frame[y : y + h, max(x, 0) : max(x + w, 0), 2] = 255
    return frame


def test_an_empty_still_scene_gets_a_look_only_now_and_then(stage):
    detector = Detector(Reds(), every_s=0.2)
    for _ in range(600):
        stage.look(stage.draw(), detector)
    assert 0 < detector.model.pixels <= 7 * 160 * 128


def test_what_is_new_is_looked_at_at_once_and_what_is_small_closely(stage):
    detector = Detector(Reds(), every_s=1)
    for _ in range(25):
        stage.look(stage.draw(), detector)
    seen = [stage.look(with_red(stage, (100 + 3 * i, 100, 14, 28)), detector) for i in range(3)]
    assert iou(seen[-1][1], (106, 100, 14, 28)) > 0.7  # in the whole picture it would be 14 px high


@pytest.mark.parametrize("every_s", [0.2, 1])
def test_however_much_moves_the_budget_holds(stage, every_s):
    detector = Detector(Reds(), every_s)
    for i in range(100):
        stage.look(stage.draw({n: ((40 * n + 4 * i) % 280, 30 * n - 20, 30, 40) for n in range(1, 8)}), detector)
    assert 0.4 < detector.model.pixels / (160 * 128 * 10 / every_s) < 1.2


def test_a_slow_detector_holds_no_frame_up_and_its_box_is_caught_up(stage):
    path = [(10 + 5 * i, 90, 40, 60) for i in range(45)]
    model = Scripted(path[0])
    detector, buffer = LiveDetector(model, every_s=0.2), stage.draw()
    for i, box in enumerate(path):
        if i == 24:
            model.go.set()
            wait([detector._job[0]], 60)
        buffer[:] = stage.draw({1: box})  # as a camera that reuses its memory
        boxes = stage.look(buffer, detector)
        assert not boxes or iou(boxes[1], box) > 0.6
    detector.close()
    assert list(boxes) == [1]
    assert np.array_equal(model.frames, [stage.draw({1: path[0]})]), "it rests for as long as the look took"


def test_a_failing_detector_is_a_problem_and_not_the_end(stage):
    model = Scripted(None)
    model.go.set()
    detector = Detector(model, every_s=0)
    assert stage.look(stage.draw(), detector) == {}
    assert detector.problem == "out of memory"
    model.box = 10, 10, 40, 40
    assert list(stage.look(stage.draw(), detector)) == [1]
    assert detector.problem is None


@given(st.integers(0, 300), st.sampled_from([1, 4 << 20, 30 << 20]))
def test_a_backlog_is_bounded_and_evenly_spaced(count, frame_bytes):
    class Frame:
        nbytes = frame_bytes

        def copy(self):
            return self

    backlog = Backlog(0, Frame())
    for time in range(1, count + 1):
        backlog.add(time, Frame())
    times = [time for time, _ in backlog.frames]
    gaps = set(np.diff(times).tolist())
    assert len(times) <= min(MAX_FRAMES, max(2, MAX_BYTES // frame_bytes))
    assert times[0] == 0
    assert len(gaps) <= 1
    assert count - times[-1] < max(gaps, default=1)


class UprightOnly:
    """Finds a green body whose red head is at the top."""

    def input_size(self, width, height):
        return 240, 200

    def detect(self, frame, scale):
        count, labels, boxes, _ = cv2.connectedComponentsWithStats((frame[..., 0] < 30).astype(np.uint8))
        heads = [np.nonzero((labels == i) & (frame[..., 2] > 200))[0].mean() for i in range(1, count)]
        return [
            Detection((x, y, w, h), 0.9, "person")
            for (x, y, w, h, _), head_y in zip(boxes[1:].tolist(), heads, strict=True)
            if h > w and head_y < y + h / 2
        ]


@pytest.mark.parametrize("turns", range(4))
def test_a_second_look_finds_a_body_whichever_way_it_lies(turns):
    body = np.full((90, 30, 3), (0, 200, 0), np.uint8)
    body[:20] = 0, 0, 255
    body, frame = np.rot90(body, turns), np.full((240, 320, 3), 120, np.uint8)
    height, width = body.shape[:2]
    frame[110 : 110 + height, 30 : 30 + width] = body
    [found] = second_look(UprightOnly(), frame, (25, 80, 50, 110))
    assert found.box == pytest.approx((30, 110, width, height), abs=3)


def run(data, clip, method):
    flags = ["--acquire", method, "--json", "--socket", "off", "--log", "off"]
    output = subprocess.check_output([sys.executable, "-m", "edge_tools", "run", data / clip, *flags], timeout=300)
    return [message["targets"] for message in map(json.loads, output.splitlines()) if message["type"] == "frame"]


def test_a_person_who_falls_keeps_one_id_and_a_file_repeats(data):
    pytest.importorskip("onnxruntime")
    arguments = data, "events/falls/person3-fall20.mp4", str(data / "models/yolox_nano.onnx")
    frames = run(*arguments)
    assert {(target["id"], target["class"]) for targets in frames for target in targets} == {(1, "person")}
    (_, _, w, h), (_, _, fallen_w, fallen_h) = frames[0][0]["box"], frames[-1][0]["box"]
    assert h > 1.5 * w
    assert fallen_w > 1.5 * fallen_h
    assert run(*arguments) == frames


def test_motion_picks_up_a_person_who_walks_in(data):
    frames = run(data, "events/falls/person4-daily19.mp4", "motion")
    assert sum(any(target["box"] for target in targets) for targets in frames) > 0.7 * len(frames)
    assert max(sum(bool(target["box"]) for target in targets) for targets in frames) == 1


@pytest.mark.parametrize("method", ["motion", "models/yolox_nano.onnx"])
@pytest.mark.parametrize("clip", ["person2-fall13", "person3-fall20"])
def test_one_who_falls_and_stays_down_is_still_there(data, clip, method):
    room = {"name": "room", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]]}
    acquire = {"method": method if method == "motion" else data / method}
    with closing(Video(data / f"events/falls/{clip}.mp4")) as video:
        frames = [(cv2.resize(image, (640, 360), interpolation=cv2.INTER_AREA), time) for image, time in video]
        frames += [(frames[-1][0], frames[-1][1] + tick / 10) for tick in range(1, 200)]
        with Runtime({"socket": "off", "log": "off", "zones": [room], "acquire": acquire}, source=video) as runtime:
            last = [runtime.step(*frame)[0] for frame in frames][-1]
    assert last["zones"] == {"room": "occupied"}


def test_the_summary_says_what_was_seen_in_place_of_what_was_wanted(data, capfd, monkeypatch):
    monkeypatch.setenv("EDGETRACK_MODELS", str(data / "models"))
    flags = ["--acquire", "YOLOX-nano", "--class", "giraffe", "--socket", "off", "--log", "off"]
    subprocess.run([sys.executable, "-m", "edge_tools", "run", data / "scenes/TUD-Campus.mp4", *flags], check=True)
    assert "The detector found no giraffe. It saw: person" in capfd.readouterr().out
