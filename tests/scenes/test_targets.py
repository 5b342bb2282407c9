import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.detect.backlog import MAX_BYTES, MAX_FRAMES, Backlog
from edge.detections import Detection, Detections
from edge.geometry import iou
from edge.tracks.targets import Targets

A, B, C = (30, 30, 40, 60), (140, 120, 40, 60), (240, 40, 40, 60)


def see(stage, things, detected=None, label="person"):
    """One frame, in which a detector finds all the things, or the boxes given."""
    stage.step(stage.draw(things))
    boxes = things.values() if detected is None else detected
    stage.targets.observe(Detections(stage.time, [Detection(box, label) for box in boxes]))
    return stage.boxes()


def test_ids_are_never_reused(stage):
    stage.step(stage.draw({1: A, 2: B}))
    assert [stage.targets.track(A), stage.targets.track(B)] == [1, 2]
    stage.targets.drop(2)
    assert stage.targets.track(B) == 3
    assert json.loads(json.dumps(stage.targets.published()))[0] == {
        "id": 1,
        "state": "tracking",
        "box": list(A),
        "confidence": 1.0,
    }
    stage.targets.drop(None)
    assert stage.boxes() == {}


def test_a_refused_command_changes_nothing(stage):
    stage.targets.max_targets = 1
    with pytest.raises(ValueError, match="no frame"):
        stage.targets.track(A)
    before = see(stage, {1: A})
    with pytest.raises(ValueError, match="outside"):
        stage.targets.track((900, 0, 10, 10))
    with pytest.raises(ValueError, match="ids in use are 1"):
        stage.targets.drop(7)
    assert stage.boxes() == before


def test_a_persons_box_takes_the_slot_of_an_acquired_target_but_not_of_a_chosen_one(stage):
    stage.targets.max_targets = 1
    see(stage, {1: A, 2: B})
    stage.targets.track(B)
    assert stage.boxes() == {2: list(B)}
    with pytest.raises(ValueError, match="max_targets is 1"):
        stage.targets.track(A)


def test_new_things_get_ids_up_to_the_limit_and_carry_their_class(stage):
    stage.targets.max_targets = 2
    for _ in range(5):
        boxes = see(stage, {1: A, 2: B, 3: C}, label="dog")
    assert list(boxes) == [1, 2]
    assert {target["class"] for target in stage.targets.published()} == {"dog"}


def test_with_one_slot_it_stays_on_one_thing(stage):
    stage.targets.max_targets = 1
    see(stage, {1: A})
    for i in range(80):
        boxes = see(stage, {1: A, 2: B}, detected=[B, A] if i % 10 < 3 else [B])
    assert list(boxes) == [1]
    assert iou(boxes[1], A) > 0.8


def test_a_part_or_another_class_of_a_tracked_thing_starts_nothing(stage):
    see(stage, {1: A})
    assert list(see(stage, {1: A}, detected=[A, (32, 30, 34, 25)])) == [1]
    assert list(see(stage, {1: A}, label="statue")) == [1]


def test_a_second_track_on_one_thing_is_never_shown_and_then_dropped(stage):
    see(stage, {1: A})
    stage.targets.track(A)
    for _ in range(55):
        boxes = see(stage, {1: A})
        assert [id for id, box in boxes.items() if box] == [2]
    assert list(boxes) == [2]


def test_the_detector_corrects_the_shape_of_one_who_lies_down(stage):
    for w, h in zip(np.linspace(30, 90, 8), np.linspace(90, 30, 8), strict=True):
        box = 100, 180 - h, w, h
        boxes = see(stage, {1: box})
    assert list(boxes) == [1]
    assert iou(boxes[1], box) > 0.7


def test_a_chosen_part_does_not_grow_into_the_whole(stage):
    body, face = (100, 40, 60, 160), (115, 45, 30, 30)
    stage.step(stage.draw({1: body}))
    stage.targets.track(face)
    for _ in range(5):
        boxes = see(stage, {1: body})
    assert list(boxes) == [1]
    assert iou(boxes[1], face) > 0.7


def test_what_the_detector_no_longer_sees_is_dropped_but_not_what_only_stands_still(stage):
    see(stage, {1: A, 2: B})
    for _ in range(60):
        boxes = see(stage, {1: A, 2: B}, detected=[B])
    assert list(boxes) == [2]


def test_a_lost_target_gives_up_its_slot_in_time(stage):
    stage.targets.max_targets = 1
    for _ in range(10):
        see(stage, {1: A})
    seen = [see(stage, {2: (200, 150, 90, 40)}, label="car") for _ in range(65)]
    assert seen[20] == {1: None}
    assert list(seen[-1]) == [2]


def test_a_chosen_target_waits_for_its_thing_until_the_slot_is_needed(stage):
    stage.targets.max_targets = 1
    stage.step(stage.draw({1: A}))
    stage.targets.track(A)
    for i in range(100):
        boxes = see(stage, {1: A} if i < 10 else {})
    assert boxes == {1: None}
    assert list(see(stage, {2: (200, 150, 90, 40)})) == [2]


def test_a_lost_target_keeps_its_id_when_it_is_detected_nearby_in_another_guise(stage):
    for i in range(20):
        boxes = see(stage, {1: A} if i < 10 else {})
    assert boxes == {1: None}
    assert see(stage, {2: (75, 30, 40, 60)}) == {1: [75, 30, 40, 60]}


@pytest.mark.parametrize("drawn_scale", [1, 0.5])
def test_a_box_drawn_on_an_earlier_frame_catches_up(stage, drawn_scale):
    path = [(10 + 5 * i, 90, 40, 60) for i in range(45)]
    earlier = [cv2.resize(stage.draw({1: box}), None, fx=drawn_scale, fy=drawn_scale) for box in path[:30]]
    stage.step(stage.draw({1: path[30]}))
    stage.targets.track(np.multiply(path[0], drawn_scale), earlier)
    for box in path[31:]:
        boxes = stage.step(stage.draw({1: box}))
        assert not boxes or iou(boxes[1], box) > 0.6  # never shown where it was in the past
    assert boxes


def test_a_late_correction_is_moved_to_where_the_target_is_now(stage):
    path = [(10 + 6 * i, 90, 40, 60) for i in range(12)]
    see(stage, {1: path[0]})
    frames = [stage.draw({1: box}) for box in path]
    for frame in frames[1:]:
        stage.step(frame)
    x, y, w, h = path[2]
    stage.targets.observe(Detections(0.3, [Detection((x, y - 15, w, h + 30), "person")], frames[2:-1]))
    assert stage.boxes() == {1: pytest.approx([path[-1][0], y - 15, w, h + 30], abs=3)}


@given(st.integers(0, 300), st.sampled_from([1, 4 << 20, 30 << 20]))
def test_a_backlog_is_bounded_and_evenly_spaced(count, frame_bytes):
    class Numbered(int):
        nbytes = frame_bytes

        def copy(self):
            return self

    backlog = Backlog(Numbered(0))
    for number in range(1, count + 1):
        backlog.add(Numbered(number))
    assert len(backlog.frames) <= min(MAX_FRAMES, max(2, MAX_BYTES // frame_bytes))
    gaps = set(np.diff(backlog.frames).tolist())
    assert backlog.frames[0] == 0
    assert len(gaps) <= 1
    assert count - backlog.frames[-1] < max(gaps, default=1)


BOXES = st.tuples(st.floats(0, 90), st.floats(0, 60), st.floats(0.5, 90), st.floats(0.5, 60))
SEEN = st.builds(Detection, BOXES, st.sampled_from([None, "person", "car"]), st.booleans())


@given(st.lists(st.lists(SEEN, max_size=5), max_size=6))
def test_whatever_is_detected_the_limit_holds_and_nothing_is_shown_twice(looks):
    targets, frame = Targets(max_targets=3), np.random.default_rng(0).integers(0, 255, (72, 96), np.uint8)
    for time, found in enumerate(looks):
        targets.update(frame, time)
        targets.observe(Detections(time, found))
        boxes = [target.box for target in targets if target.found]
        assert len(targets) <= 3
        assert all(iou(a, b) < 0.7 for i, a in enumerate(boxes) for b in boxes[:i])
