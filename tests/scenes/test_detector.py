import json
import subprocess
import sys
import threading
from concurrent.futures import wait

import cv2
import numpy as np
import pytest

from edge.detect.detector import DetectorAcquirer, LiveDetectorAcquirer
from edge.detect.second_look import second_look
from edge.detections import Detection
from edge.geometry import iou


class Scripted:
    """A detector that answers only when it is let."""

    size = 64, 64

    def __init__(self, box):
        self.box, self.go, self.frames = box, threading.Event(), []

    def detect(self, frame):
        assert self.go.wait(60)
        self.frames.append(frame.copy())
        if self.box is None:
            raise RuntimeError("out of memory")
        return [Detection(self.box, "person")]

    def abort(self):
        self.go.set()


def test_a_slow_detector_holds_no_frame_up_and_its_box_is_caught_up(stage):
    path = [(10 + 5 * i, 90, 40, 60) for i in range(45)]
    model = Scripted(path[0])
    acquirer, buffer = LiveDetectorAcquirer(model, every_s=60, idle_fps=0), stage.draw()
    for i, box in enumerate(path):
        if i == 30:
            model.go.set()
            wait([acquirer._job[0]], 60)
        buffer[:] = stage.draw({1: box})  # as a camera that reuses its memory
        boxes = stage.step(buffer, acquirer)
        assert not boxes or iou(boxes[1], box) > 0.6
    acquirer.close()
    assert list(boxes) == [1]
    assert np.array_equal(model.frames, [stage.draw({1: path[0]})])


def test_a_failing_detector_is_a_problem_and_not_the_end(stage):
    model = Scripted(None)
    model.go.set()
    acquirer = DetectorAcquirer(model, every_s=0, idle_fps=0)
    assert stage.step(stage.draw(), acquirer) == {}
    assert acquirer.problem == "out of memory"
    model.box = 10, 10, 40, 40
    assert list(stage.step(stage.draw(), acquirer)) == [1]
    assert acquirer.problem is None


class UprightOnly:
    """Finds a green body whose red head is at the top."""

    size = 200, 240

    def detect(self, frame):
        count, labels, boxes, _ = cv2.connectedComponentsWithStats((frame[..., 0] < 30).astype(np.uint8))
        heads = [np.nonzero((labels == i) & (frame[..., 2] > 200))[0].mean() for i in range(1, count)]
        return [
            Detection((x, y, w, h), "person")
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
    found = second_look(UprightOnly(), frame, (25, 80, 50, 110))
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
