import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edge
from edge.follow.tensor import Tensor
from edge.geometry import iou

BOX = 120, 95, 80, 50


@pytest.fixture(params=[False, True], ids=["plain", "with transfer"])
def tracker(request, monkeypatch):
    monkeypatch.setattr(Tensor, "transfers", request.param)
    return edge.Tracker("tensor")


def turned(stage, degrees, x=160, y=120, zoom=1):
    """Clockwise, with its centre at x, y."""
    to_frame = cv2.getRotationMatrix2D((39.5, 24.5), -degrees, zoom)
    to_frame[:, 2] += x - 40, y - 25
    thing = stage.texture(80, 50, seed=5)
    return cv2.warpAffine(thing, to_frame, (320, 240), stage.draw(), borderMode=cv2.BORDER_TRANSPARENT)


@pytest.mark.parametrize("rate", [3, -5])
def test_it_follows_a_full_turn_to_within_ten_degrees(stage, tracker, rate):
    tracker.init(turned(stage, 0), BOX)
    for i in range(1, 360 // abs(rate) + 1):
        x = 160 + 50 * np.sin(i / 20)
        assert tracker.update(turned(stage, rate * i, x))[0]
        assert abs((tracker.angle - rate * i + 180) % 360 - 180) < 10
        assert abs(tracker.angle) <= 180
        if abs(rate * i) == 90:
            assert iou(tracker.box, (x - 25, 80, 50, 80)) > 0.75


def test_it_follows_a_zoom_and_then_does_not_creep(stage, tracker):
    dice = np.random.default_rng(0)
    tracker.init(turned(stage, 0), BOX)
    for zoom in np.geomspace(1, 1.8, 60):
        tracker.update(still := turned(stage, 0, zoom=zoom))
    noisy = [np.clip(still + dice.normal(0, 5, still.shape), 0, 255).astype(np.uint8) for _ in range(7)]
    assert all(tracker.update(noisy[i % 7])[0] for i in range(300))
    assert iou(tracker.box, (88, 75, 144, 90)) > 0.75
    assert abs(tracker.angle) < 5


@pytest.mark.parametrize("cover", [None, 0, 255], ids=["gone", "black", "white"])
def test_it_says_lost_and_finds_the_thing_elsewhere(stage, tracker, cover):
    tracker.init(turned(stage, 0), BOX)
    for _ in range(10):
        tracker.update(turned(stage, 0))
    empty = stage.draw() if cover is None else np.full((240, 320), cover, np.uint8)
    assert not any(tracker.update(empty)[0] for _ in range(30))
    assert 0 <= tracker.confidence < 0.5
    assert any(tracker.update(turned(stage, 0, 60, 190))[0] for _ in range(30))
    assert iou(tracker.box, (20, 165, 80, 50)) > 0.7


def test_a_run_repeats_and_init_forgets(stage, tracker):
    runs = []
    for box in BOX, (10, 10, 30, 90), BOX:
        tracker.init(turned(stage, 0), box)
        runs.append([(tracker.update(turned(stage, 4 * i)), tracker.box, tracker.angle) for i in range(15)])
    assert runs[0] == runs[2]


def test_a_correction_and_a_change_of_frame_size_keep_the_angle(stage, tracker):
    tracker.init(turned(stage, 0), BOX)
    for i in range(19):
        tracker.update(frame := turned(stage, 5 * i))
    tracker.correct(frame, (135, 80, 50, 80))
    assert tracker.box == (135, 80, 50, 80)
    tracker.rescale(2, 1.5)
    assert tracker.update(cv2.resize(frame, None, fx=2, fy=1.5))[0]
    assert iou(tracker.box, (270, 120, 100, 120)) > 0.8
    assert tracker.angle == pytest.approx(90, abs=10)


def test_the_angle_is_in_the_messages(stage):
    with edge.Runtime({"method": "tensor", "socket": False, "log": False}) as runtime:
        runtime.track(BOX)
        for i in range(11):
            messages = runtime.step(turned(stage, 3 * i), i / 30)
    [target] = next(message["targets"] for message in messages if message["type"] == "frame")
    assert target["angle"] == pytest.approx(30, abs=5)


@settings(max_examples=25)
@given(st.floats(-50, 90), st.floats(-50, 60), st.floats(1, 380), st.floats(1, 250), st.sampled_from([0, 3, 255]))
def test_any_box_on_any_picture_gives_finite_results(x, y, w, h, contrast):
    dice, tracker = np.random.default_rng(0), edge.Tracker("tensor")
    frames = dice.integers(0, contrast + 1, (4, 64, 96, 3), np.uint8)
    tracker.init(frames[0], (max(x, 0.5 - w), max(y, 0.5 - h), w, h))
    for frame in frames:
        tracker.update(frame)
        assert np.isfinite([*tracker.box, tracker.angle]).all()
        assert 0 <= tracker.confidence <= 1
        assert tracker.look.shape == (12,)
        assert ((tracker.look >= 0) & (tracker.look <= 1)).all()
