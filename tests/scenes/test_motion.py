import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge import native
from edge.detect.motion import MotionAcquirer
from edge.geometry import iou
from edge.tracks.targets import Targets


@pytest.fixture
def motion():
    return MotionAcquirer(idle_fps=0)


def noisy(frame, seed, sigma=3):
    return np.clip(frame + np.random.default_rng(seed).normal(0, sigma, frame.shape), 0, 255).astype(np.uint8)


def shifted(frame, dx, dy):
    return cv2.warpAffine(frame, np.float32([[1, 0, dx], [0, 1, dy]]), (320, 240), borderMode=cv2.BORDER_REFLECT)


def lit(frame, gain, offset=0):
    return np.clip(frame * np.asarray(gain, float) + offset, 0, 255).astype(np.uint8)


def blinking(frame, i):
    frame[60:100, 80:130] = 255 * (i // 2 % 2)
    return frame


ROWS, COLUMNS = np.mgrid[:240, :320][..., None]
NOTHING = {
    "noise": lambda frame, i: noisy(frame, i + 1000, sigma=25),
    "flicker": lambda frame, i: lit(frame, 1 + 0.35 * np.sin(1.3 * i)),
    "haze": lambda frame, i: lit(frame, 1, 50 * np.sin(0.7 * i)),
    "exposure steps": lambda frame, i: lit(frame, (1, 0.4, 2)[i // 8 % 3]),
    "white balance": lambda frame, i: lit(frame, (1 + 0.3 * (i // 5 % 2), 1, 0.9)),
    "rolling bands": lambda frame, i: lit(frame, 1 + 0.25 * np.sin(ROWS / 15 + 0.7 * i)),
    "a spotlight": lambda frame, i: lit(frame, 1 + 0.6 * np.exp(-((COLUMNS - 8 * i) ** 2 + (ROWS - 99) ** 2) / 2500)),
    "a blinking lamp": blinking,
    "a slow pan": lambda frame, i: shifted(frame, 0.5 * i, 0),
    "a fast pan": lambda frame, i: shifted(frame, 9 * i, 2 * i),
    "shake": lambda frame, i: shifted(frame, 2 * np.sin(2.1 * i), 2 * np.cos(1.7 * i)),
    "a covered lens": lambda frame, i: frame * (i // 10 % 2),
}


@pytest.mark.parametrize("change", NOTHING)
def test_nothing_is_picked_up_from(stage, motion, change):
    for i in range(35):
        assert not stage.step(noisy(NOTHING[change](stage.draw(), i), i), motion)


@pytest.mark.parametrize("start_x", [-45, 40], ids=["entering", "there from the start"])
@pytest.mark.parametrize("change", [None, "flicker"])
def test_a_moving_thing_is_followed_under_one_id(stage, motion, start_x, change):
    for i in range(40):
        box = start_x + 5 * i, 90, 40, 60
        frame = stage.draw({1: box})
        boxes = stage.step(noisy(NOTHING[change](frame, i) if change else frame, i), motion)
        assert list(boxes) == [1] or (not boxes and i < 15)
    assert iou(boxes[1], box) > 0.65


def test_a_plain_thing_that_was_there_from_the_start_is_taken_whole(stage, motion):
    for i in range(15):
        frame = np.full((240, 320), 128, np.uint8)
        frame[80:140, 30 + 4 * i : 90 + 4 * i] = 30
        boxes = stage.step(frame, motion)
    assert list(boxes) == [1]
    assert iou(boxes[1], (30 + 4 * i, 80, 60, 60)) > 0.7


def test_each_thing_gets_its_own_id(stage, motion):
    for i in range(25):
        things = {1: (20 + 5 * i, 30, 40, 40), 2: (260 - 6 * i, 150, 30, 50)}
        boxes = stage.step(stage.draw(things), motion)
    assert sorted(boxes) == [1, 2]
    assert all(max(iou(box, thing) for box in boxes.values()) > 0.6 for thing in things.values())


def test_an_ignored_zone_starts_nothing_until_the_thing_leaves_it(stage, motion):
    motion.ignore([[(0, 0), (160, 0), (160, 240), (0, 240)]])
    for i in range(40):
        boxes = stage.step(stage.draw({1: (10 + 5 * i, 90, 40, 60)}), motion)
        assert not boxes or 30 + 5 * i >= 155
    assert list(boxes) == [1]


def test_one_who_stands_still_is_kept_even_through_a_knock_to_the_camera(stage, motion):
    for i in range(260):
        box = 20 + 5 * min(i, 25), 90, 40, 60
        frame = stage.draw({1: box})
        boxes = stage.step(shifted(frame, 6, 4) if i > 130 else frame, motion)
    assert list(boxes) == [1]
    assert iou(boxes[1], box) > 0.4


def test_a_target_stuck_on_the_background_is_dropped(stage, motion):
    for _ in range(3):
        stage.step(stage.draw(), motion)
    stage.targets.track((100, 100, 50, 50))
    next(iter(stage.targets)).chosen = False
    kept = [bool(stage.step(stage.draw(), motion)) for _ in range(60)]
    assert all(kept[:45])
    assert not kept[-1]


def test_it_goes_on_when_the_frames_change_size(stage, motion):
    for i in range(45):
        box = 20 + 5 * i, 90, 40, 60
        boxes = stage.step(cv2.resize(stage.draw({1: box}), (640, 360) if i > 20 else (320, 240)), motion)
    assert list(boxes) == [1]
    assert iou(boxes[1], np.multiply(box, (2, 1.5, 2, 1.5))) > 0.6


def test_idle_fps_slows_the_looks_only_while_nothing_moves(stage):
    motion, targets = MotionAcquirer(idle_fps=1), Targets()
    looks = [motion.look(stage.draw(), i / 30, targets) for i in range(300)]
    assert 9 <= sum(look is not None for look in looks) <= 12
    stage.frames = 100
    for i in range(25):
        boxes = stage.step(stage.draw({1: (20 + 5 * i, 90, 40, 60)}), motion)
    assert list(boxes) == [1]


@given(st.integers(32, 3000), st.integers(1, 3000), st.sampled_from([1, 3, 4]), st.integers(0, 99))
def test_blobs_lie_inside_a_frame_of_any_shape(width, height, channels, seed):
    height, dice, motion = min(height, 300_000 // width), np.random.default_rng(seed), MotionAcquirer(0)
    for i in range(4):
        frame = np.full((height, width, channels), 90, np.uint8)
        frame[dice.integers(height) :, dice.integers(width) :][: height // 3 + 1, : width // 4] = dice.integers(256)
        detections = motion.look(frame, i / 10, Targets())
        for x, y, w, h in (each.box for each in detections.found) if detections else ():
            assert 0 <= x < x + w <= width + 1e-6
            assert 0 <= y < y + h <= height + 1e-6


def test_every_cpu_variant_finds_the_same(stage, monkeypatch):
    frames = [noisy(lit(stage.draw({1: (20 + 5 * i, 90, 40, 60)}), 1 + i / 40), i) for i in range(12)]
    results = []
    for variant in native.runnable_variants():
        monkeypatch.setattr(native, "load", lambda unit, v=variant: native.Library(native.FOLDER / f"{unit}-{v}.so"))
        motion = MotionAcquirer(0)
        looks = [motion.look(frame, i / 10, Targets()) for i, frame in enumerate(frames)]
        results.append((looks, bytes(motion._scene.background)))
    assert results[0][0][-1].found
    assert all(result == results[0] for result in results)
