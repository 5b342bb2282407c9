import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge
from edge import native
from edge.detect.motion import Motion
from edge.geometry import iou


@pytest.fixture
def stage(stage):
    stage.tracks = edge.MultiTracker(motion=True)
    return stage


def noisy(frame, seed, sigma=3):
    return np.clip(frame + np.random.default_rng(seed).normal(0, sigma, frame.shape), 0, 255).astype(np.uint8)


def shifted(frame, dx, dy):
    return cv2.warpAffine(frame, np.float32([[1, 0, dx], [0, 1, dy]]), (320, 240), borderMode=cv2.BORDER_REFLECT)


def lit(frame, gain, offset=0):
    return np.clip(frame * np.asarray(gain, float) + offset, 0, 255).astype(np.uint8)


def blinking(frame, i):
    frame[60:100, 80:130] = 255 * (i // 2 % 2)
    return frame


def cloud(frame, i):
    depth = np.clip(2 - np.hypot(COLUMNS - 12 * i + 60, 1.5 * (ROWS - 120)) / 45, 0, 1)
    return lit(frame, 1 - depth * (0.38, 0.46, 0.52))


def snow(frame, i):
    layer = np.zeros(frame.shape, np.uint8)
    for x, y, near in np.random.default_rng(3).uniform(0, 1, (30, 3)):
        place = int(x * 320 + 2 * i) % 320, int(y * 240 + i * (4 + 8 * near)) % 240
        cv2.circle(layer, place, round(1 + 2 * near**3), (200, 200, 200), -1, cv2.LINE_AA)
    return cv2.add(frame // 3, cv2.GaussianBlur(layer, (0, 0), 0.7))


def moth(frame, i):
    x, y = 160 + 90 * np.sin(0.15 * i) + 35 * np.sin(0.9 * i), 120 + 60 * np.sin(0.2 * i) + 30 * np.cos(1.1 * i)
    layer = cv2.ellipse(np.zeros(frame.shape, np.uint8), (int(x), int(y)), (10, 6), 40 * i, 0, 360, (170,) * 3, -1)
    return cv2.add(frame // 3, cv2.GaussianBlur(layer, (0, 0), 1.5))


def clock(frame, i):
    return cv2.putText(frame, f"12:{(i + 585) // 600:02}:{(i + 585) % 600 / 10:04.1f}", (5, 25), 0, 0.8, (255,) * 3, 2)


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
    "a cloud's shadow": cloud,
    "snow": snow,
    "a moth": moth,
    "a burnt-in clock": clock,
    "a slow pan": lambda frame, i: shifted(frame, 0.5 * i, 0),
    "a fast pan": lambda frame, i: shifted(frame, 9 * i, 2 * i),
    "shake": lambda frame, i: shifted(frame, 2 * np.sin(2.1 * i), 2 * np.cos(1.7 * i)),
    "a covered lens": lambda frame, i: frame * (i // 10 % 2),
}


@pytest.mark.parametrize("change", NOTHING)
def test_nothing_is_picked_up_from(stage, change):
    for i in range(35):
        assert not stage.step(noisy(NOTHING[change](stage.draw(), i), i))


@pytest.mark.parametrize("start_x", [-45, 40], ids=["entering", "there from the start"])
@pytest.mark.parametrize("change", [None, "flicker", "snow"])
def test_a_moving_thing_is_followed_under_one_id(stage, start_x, change):
    for i in range(40):
        box = start_x + 5 * i, 90, 40, 60
        frame = stage.draw({1: box})
        boxes = stage.step(noisy(NOTHING[change](frame, i) if change else frame, i))
        assert list(boxes) == [1] or (not boxes and i < 15)
    assert iou(boxes[1], box) > 0.65


def test_a_plain_thing_that_was_there_from_the_start_is_taken_whole(stage):
    for i in range(15):
        frame = np.full((240, 320), 128, np.uint8)
        frame[80:140, 30 + 4 * i : 90 + 4 * i] = 30
        boxes = stage.step(frame)
    assert list(boxes) == [1]
    assert iou(boxes[1], (30 + 4 * i, 80, 60, 60)) > 0.7


def test_each_thing_gets_its_own_id(stage):
    for i in range(25):
        things = {1: (20 + 5 * i, 30, 40, 40), 2: (260 - 6 * i, 150, 30, 50)}
        boxes = stage.step(stage.draw(things))
    assert sorted(boxes) == [1, 2]
    assert all(max(iou(box, thing) for box in boxes.values()) > 0.6 for thing in things.values())


def test_an_ignored_zone_starts_nothing_until_the_thing_leaves_it(stage):
    stage.tracks.heed(lambda box: 0, lambda box: box[0] + box[2] / 2 < 160)
    for i in range(40):
        boxes = stage.step(stage.draw({1: (10 + 5 * i, 90, 40, 60)}))
        assert not boxes or 30 + 5 * i >= 155
    assert list(boxes) == [1]


def test_one_who_stands_still_is_kept_even_through_a_knock_to_the_camera(stage):
    for i in range(260):
        box = 20 + 5 * min(i, 25), 90, 40, 60
        frame = stage.draw({1: box})
        boxes = stage.step(shifted(frame, 6, 4) if i > 130 else frame)
    assert list(boxes) == [1]
    assert iou(boxes[1], box) > 0.4


def test_nothing_stays_where_a_thing_stood_from_the_start(stage):
    ids = set()
    for i in range(90):
        boxes = stage.step(noisy(stage.draw({1: (40 + min(0.3 * max(i - 25, 0) ** 2, 285), 120, 80, 40)}), i))
        ids |= boxes.keys()
    assert (ids, boxes) == ({1}, {})


def test_two_cars_side_by_side_are_two_while_the_exposure_swings(stage):
    for i in range(32):
        things = {1: (90, 6 * i - 80, 50, 80), 2: (152, 6 * i - 90, 50, 80)}
        boxes = stage.step(noisy(lit(stage.draw(things), 1 + 0.3 * np.sin(i / 3)), i))
    assert sorted(boxes) == [1, 2]
    assert all(max(iou(box, thing) for box in boxes.values()) > 0.7 for thing in things.values())


def test_two_people_who_touch_are_told_apart_by_their_heads(stage):
    for i in range(-30, 30):
        frame = stage.draw()
        for x, colour in (5 * i - 10, (20, 20, 220)), (5 * i - 40, (220, 30, 20)):
            cv2.rectangle(frame, (x, 100), (x + 30, 190), colour, -1)
            cv2.circle(frame, (x + 15, 90), 10, colour, -1)
        boxes = stage.step(frame)
    assert sorted(box[2] for box in boxes.values()) == pytest.approx([30, 30], abs=5)


def test_thirty_things_each_keep_an_id(stage):
    stage.ground = stage.texture(960, 540, seed=0, grain=12, low=70, high=170)
    for i in range(40):
        things = {n: (20 + 130 * (n % 6) + 4 * i, 15 + 105 * (n // 6), 36, 60) for n in range(30)}
        boxes = stage.step(stage.draw({n + 1: box for n, box in things.items()}))
    assert sorted(boxes) == list(range(1, 31))
    assert all(max(iou(box, thing) for box in boxes.values()) > 0.6 for thing in things.values())


def test_it_goes_on_when_the_frames_change_size(stage):
    for i in range(45):
        box = 20 + 5 * i, 90, 40, 60
        boxes = stage.step(cv2.resize(stage.draw({1: box}), (640, 360) if i > 20 else (320, 240)))
    assert list(boxes) == [1]
    assert iou(boxes[1], np.multiply(box, (2, 1.5, 2, 1.5))) > 0.6


def test_idle_fps_slows_the_looks_only_while_nothing_moves(stage):
    motion = Motion(idle_fps=1)
    assert 9 <= sum(motion.look(stage.draw(), i / 30, []) for i in range(300)) <= 12
    stage.tracks = edge.MultiTracker(motion=True, idle_fps=1)
    for i in range(30):
        boxes = stage.step(stage.draw({1: (20 + 5 * i, 90, 40, 60)}))
    assert list(boxes) == [1]


@pytest.mark.parametrize("step", [(3, 0), (-11, 5), (0.6, -1.4)])
def test_a_pan_is_measured(stage, step):
    motion = Motion()
    for i in range(15):
        frame = shifted(stage.draw(), step[0] * i, step[1] * i)
        pan = motion.pan(frame, i / 10)
        motion.look(frame, i / 10, [])
    assert pan == pytest.approx(step, abs=0.6)


@given(st.integers(32, 3000), st.integers(1, 3000), st.sampled_from([1, 3, 4]), st.integers(0, 99))
def test_patches_lie_inside_a_frame_of_any_shape(width, height, channels, seed):
    height, dice, motion = min(height, 300_000 // width), np.random.default_rng(seed), Motion()
    for i in range(4):
        frame = np.full((height, width, channels), 90, np.uint8)
        frame[dice.integers(height) :, dice.integers(width) :][: height // 3 + 1, : width // 4] = dice.integers(256)
        motion.look(frame, i / 10, [tuple(dice.uniform(-2, 2, 4) ** 2 * width)])
        for x, y, w, h in (patch.box for patch in motion.patches or ()):
            assert 0 <= x < x + w <= width + 1e-6
            assert 0 <= y < y + h <= height + 1e-6


def test_every_cpu_variant_finds_the_same(stage, monkeypatch):
    frames = [noisy(lit(stage.draw({1: (20 + 5 * i, 90, 40, 60)}), 1 + i / 40), i) for i in range(15)]
    results = []
    for variant in native.runnable_variants():
        monkeypatch.setattr(native, "load", lambda unit, v=variant: native.Library(native.FOLDER / f"{unit}-{v}.so"))
        tracks = edge.MultiTracker(motion=True)
        results.append([tracks.update(frame, i / 10) for i, frame in enumerate(frames)])
    assert results[0][-1]
    assert all(result == results[0] for result in results)
