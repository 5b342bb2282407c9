import subprocess
import sys

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

import edge
from edge.detections import Detection, Detections
from edge.geometry import iou
from edge.tracks.assignment import assign

A, B, C = (30, 30, 40, 60), (140, 120, 40, 60), (240, 40, 40, 60)


def dressed(stage, *people):
    """Each is a box and a colour. The last is in front."""
    frame = stage.draw()
    for (x, y, w, h), colour in people:
        patch = stage.texture(w, h, sum(colour), low=0, high=60) + np.uint8(colour)
        left, right = np.clip([x, x + w], 0, 320)
        frame[y : y + h, left:right] = patch[:, left - x : right - x]
    return frame


RED, BLUE = (0, 0, 190), (180, 20, 0)


def test_ids_are_never_reused(stage):
    stage.step(stage.draw({1: A, 2: B}))
    assert [stage.tracks.track(A), stage.tracks.track(B)] == [1, 2]
    stage.tracks.drop(2)
    assert stage.tracks.track(B) == 3
    first = {"id": 1, "state": "tracking", "box": list(A), "confidence": 1.0, "velocity": [0, 0], "at_start": True}
    assert stage.tracks.targets()[0].message() == first
    stage.tracks.drop()
    assert stage.boxes() == {}


def test_a_refused_command_changes_nothing(stage):
    with pytest.raises(ValueError, match="no frame"):
        stage.tracks.track(A)
    before = stage.see({1: A})
    with pytest.raises(ValueError, match="outside"):
        stage.tracks.track((900, 0, 10, 10))
    with pytest.raises(ValueError, match="ids in use are 1"):
        stage.tracks.drop(7)
    assert stage.boxes() == before


@pytest.mark.parametrize("look_every", [1, 5])
def test_ids_stay_with_their_things_through_a_crossing(stage, look_every):
    for i in range(50):
        far, near = (20 + 5 * i, 90, 30, 70), (270 - 5 * i, 95, 34, 76)
        seen = [(*box, 0.9) for box in (near, far) if box is near or iou(near, far) < 0.2]
        boxes = stage.step(dressed(stage, (far, RED), (near, BLUE)), seen if i % look_every == 0 else None)
    assert list(boxes) == [1, 2]
    assert min(iou(boxes[1], near), iou(boxes[2], far)) > 0.7
    assert [target.velocity[0] for target in stage.tracks.targets()] == pytest.approx([-50, 50], abs=8)


@pytest.mark.parametrize(("second", "ids"), [(RED, [1]), (BLUE, [2])], ids=["the same", "a stranger"])
def test_one_who_comes_out_from_behind_a_wall_keeps_his_id_only_if_it_is_he(stage, second, ids):
    for i in range(45):
        box = 20 + 5 * i, 90, 30, 70
        frame = dressed(stage, (box, RED if i < 25 else second))
        frame[:, 120:190] = 128
        boxes = stage.step(frame, [] if 105 < box[0] < 180 else [(*box, 0.9)])
        if i == 27:
            [target] = stage.tracks.targets()
            assert (target.box, target.left) == (None, False)
            assert target.confidence < 0.5
            assert 80 < target.last_box[0] < 140
    assert [id for id, box in boxes.items() if box] == ids


def test_one_who_walks_out_has_left_at_once(stage):
    told = []
    for i in range(30):
        x = 220 + 6 * i
        stage.step(dressed(stage, ((x, 90, 30, 70), RED)), [(x, 90, min(30, 320 - x), 70, 0.9)] if x < 310 else [])
        told += [(i, target.left) for target in stage.tracks.targets() if not target.box]
    [(when, left)] = told
    assert left
    assert 14 <= when <= 20


@pytest.mark.parametrize("walks_in", [True, False])
def test_one_who_stands_still_is_there_although_the_detector_no_longer_knows_him(stage, walks_in):
    for i in range(400):
        box = 20 + 5 * min(i, 20) * walks_in, 90, 40, 60
        boxes = stage.see({1: box}, None if i < 25 else [])
    assert iou(boxes[1], box) > 0.7
    assert stage.tracks.targets()[0].velocity == pytest.approx((0, 0), abs=4)


def test_nothing_stays_where_a_thing_has_vanished(stage):
    for i in range(80):
        boxes = stage.see({1: (20 + 5 * i, 90, 40, 60)} if i < 20 else {})
        assert i < 24 or not any(boxes.values())
    assert boxes == {}


@pytest.mark.parametrize("seen", [lambda i: i % 90 < 10, lambda i: True], ids=["now and then", "always"])
def test_a_coat_on_a_hook_is_a_person_only_once(stage, seen):
    ids = set()
    for i in range(500):
        boxes = stage.see({1: A}, [A] * seen(i), score=0.62)
        ids |= boxes.keys()
    assert (ids, boxes) == ({1}, {})
    for i in range(10):
        boxes = stage.see({1: A, 2: (30 + 2 * i, 32, 40, 60)}, [(30 + 2 * i, 32, 40, 60)], score=0.9)
    assert list(boxes) == [2], "a real one in its place still counts"


def test_a_parked_car_stays(stage):
    for _ in range(400):
        boxes = stage.see({1: A}, label="car", score=0.62)
    assert list(boxes) == [1]


def test_a_weak_box_keeps_a_target_and_starts_none(stage):
    stage.see({1: A, 2: B}, [A])
    for _ in range(5):
        stage.see({1: A, 2: B}, score=0.3)
    assert [(target.id, target.score) for target in stage.tracks.targets()] == [(1, 0.3)]


def test_a_part_or_another_class_of_a_tracked_thing_starts_nothing(stage):
    stage.see({1: A})
    assert list(stage.see({1: A}, [A, (32, 30, 34, 25)], score=0.6)) == [1]
    assert list(stage.see({1: A}, label="statue", score=0.6)) == [1]
    assert stage.tracks.targets()[0].label == "person"


@pytest.mark.parametrize(("looks", "ids"), [(1, {1}), (2, {1, 2})])
def test_a_box_that_sticks_out_of_a_tracked_thing_must_be_seen_twice(stage, looks, ids):
    head, seen = (55, 25, 30, 25), set()
    for i in range(8):
        seen |= stage.see({1: A}, [A] + [head] * (3 <= i < 3 + looks), score=0.65).keys()
    assert seen == ids


def test_one_poor_look_does_not_make_a_fixed_object_of_someone_who_has_just_been_seen(stage):
    for _ in range(3):
        stage.see({1: A}, [])
    for score in 0.62, 0.2, 0.7, 0.7:
        boxes = stage.see({1: A}, score=score)
    assert list(boxes) == [1]


def test_the_detector_corrects_the_shape_of_one_who_lies_down(stage):
    for w, h in zip(np.linspace(30, 90, 8), np.linspace(90, 30, 8), strict=True):
        box = 100, 180 - h, w, h
        boxes = stage.see({1: box})
    assert list(boxes) == [1]
    assert iou(boxes[1], box) > 0.7


def test_boxes_alone_are_enough_on_blank_frames(stage):
    for i in range(30):
        rows = np.array([[10 + 9 * i, 20, 30, 60, 0.9, 0], [280 - 9 * i, 120, 30, 60, 0.8, 2]], np.float32)
        boxes = stage.step(np.zeros((240, 320), np.uint8), rows)
    assert [(target.id, target.label) for target in stage.tracks.targets()] == [(1, "0"), (2, "2")]
    assert iou(boxes[1], rows[0, :4]) > 0.9


def test_a_quick_thing_is_followed_between_rare_frames(stage):
    path = [(10 + 28 * i, 90, 30, 40) for i in range(10)]
    for i, box in enumerate(path):
        stage.frames += 2
        boxes = stage.step(stage.draw({1: box}), None if i else [(*box, 0.9)])
    assert iou(boxes[1], box) > 0.6


def test_a_still_thing_keeps_its_id_over_an_outage(stage):
    for _ in range(5):
        stage.see({1: A})
    stage.frames += 600
    stage.step(stage.draw({1: A}))
    assert list(stage.see({1: A})) == [1]


def test_a_chosen_box_takes_over_from_an_acquired_target_on_the_same_thing(stage):
    stage.see({1: A})
    stage.tracks.track(A)
    for _ in range(10):
        assert list(stage.see({1: A})) == [2]


def test_a_chosen_part_does_not_grow_into_the_whole(stage):
    body, face = (100, 40, 60, 160), (115, 45, 30, 30)
    stage.step(stage.draw({1: body}))
    stage.tracks.track(face)
    for _ in range(5):
        boxes = stage.see({1: body})
    assert list(boxes) == [1]
    assert iou(boxes[1], face) > 0.7


def test_a_tracker_that_began_on_smaller_frames_is_handed_over(stage):
    tracker = edge.Tracker()
    tracker.init(cv2.resize(stage.draw({1: A}), None, fx=0.5, fy=0.5), np.multiply(A, 0.5))
    stage.step(stage.draw({1: (36, 32, 40, 60)}))
    stage.tracks.track(A, tracker.hand_over())
    assert iou(stage.step(stage.draw({1: (40, 34, 40, 60)}))[1], (40, 34, 40, 60)) > 0.8


def test_a_late_correction_is_moved_to_where_the_target_is_now(stage):
    path = [(10 + 6 * i, 90, 40, 60) for i in range(12)]
    frames = [((i + 1) / 10, stage.draw({1: box})) for i, box in enumerate(path)]
    stage.see({1: path[0]})
    for _, frame in frames[1:-1]:
        stage.step(frame)
    x, y, w, h = path[2]
    stage.tracks.advance(frames[-1][1], frames[-1][0])
    stage.tracks.observe(Detections(0.3, [Detection((x, y - 8, w, h + 16), 0.95)], None, frames[2:-1]))
    assert stage.boxes() == {1: pytest.approx([path[-1][0], y - 8, w, h + 16], abs=3)}


@pytest.mark.parametrize("method", ["dlcs-paper", "tensor"])
def test_other_methods_follow_acquired_things_too(stage, method):
    stage.tracks = edge.MultiTracker(method)
    for i in range(20):
        box = 20 + 4 * i, 90, 40, 60
        boxes = stage.step(stage.draw({1: box}), None if i else [(*box, 0.9)])
    assert iou(boxes[1], box) > 0.7


@pytest.mark.parametrize(
    ("time", "detections", "said"),
    [
        (0, None, "went back"),
        (float("nan"), None, "finite"),
        (1, [A], "x, y, w, h, score"),
        (1, [*A, 0.9], "x, y, w, h, score"),
        (1, "cat", "rows of"),
        (1, [(*A, 90)], "from 0 to 1"),
        (1, [(1, 1, -5, 5, 0.9)], "negative"),
        (1, [(1, float("inf"), 5, 5, 0.9)], "finite"),
        (1, [(0.1, 0.2, 0.3, 0.4, 0.9)], "fractions"),
        (1, [(*A, 0.9)] * 1001, "at most 1000"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(stage, time, detections, said):
    before = stage.see({1: A})
    with pytest.raises((ValueError, TypeError), match=said):
        stage.tracks.update(stage.draw(), time, detections)
    assert stage.boxes() == before
    assert list(stage.see({1: A})) == [1]


def test_it_imports_only_numpy():
    program = """
import sys, numpy, edge
edge.MultiTracker().update(numpy.zeros((99, 99), "uint8"), 0, [(1, 1, 20, 20, 1)])
print(*{name.partition(".")[0] for name in sys.modules} - sys.stdlib_module_names)"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {name for name in loaded if not name.startswith("_")} <= {"edge", "numpy", "sitecustomize"}


def test_the_runtime_takes_the_callers_detections_and_says_the_same(stage):
    with edge.Runtime({"socket": "off", "log": "off"}) as runtime:
        for i in range(20):
            box = 20 + 5 * i, 90, 40, 60
            frame, rows = stage.draw({1: box}), None if i % 4 else [(*box, 0.9, "dog")]
            stage.step(frame, rows)
            [target] = runtime.step(frame, stage.time, detections=rows)[0]["targets"]
            assert [target] == [target.message() for target in stage.tracks.targets()]
    assert (target["class"], target["score"], target["velocity"][0]) == ("dog", 0.9, pytest.approx(50, abs=6))


@given(st.integers(0, 10_000))
def test_the_assignment_is_the_best(seed):
    dice = np.random.default_rng(seed)
    gains = dice.uniform(-3, 5, dice.integers(1, 9, 2)).clip(0)
    pairs = assign([{column: gain for column, gain in enumerate(row) if gain} for row in gains])
    assert len(set(pairs.values())) == len(pairs)
    best = gains[linear_sum_assignment(gains, maximize=True)].sum()
    assert sum(gains[row, column] for row, column in pairs.items()) == pytest.approx(best)


ROWS = st.tuples(
    st.floats(-200, 200), st.floats(-200, 200), st.floats(0, 400), st.floats(1, 400), st.floats(0, 1), st.integers(0, 1)
)


@given(st.lists(st.tuples(st.floats(0, 3), st.none() | st.lists(ROWS, max_size=6)), max_size=12), st.booleans())
def test_whatever_is_detected_the_limit_holds_and_confidence_agrees_with_state(looks, motion):
    tracks, dice, time = edge.MultiTracker(max_targets=3, motion=motion), np.random.default_rng(0), 0
    frame = dice.integers(0, 255, (72, 96), np.uint8)
    for gap, rows in looks:
        time += gap
        targets = tracks.update(np.roll(frame, dice.integers(3), 1), time, rows)
        assert len({target.id for target in targets}) == len(targets) <= 3
        for target in targets:
            assert (target.confidence >= 0.5) == (target.box is not None)
            assert np.isfinite([*target.last_box, *target.velocity]).all()


@pytest.mark.parametrize("by_motion", [False, True])
@pytest.mark.parametrize("blocked_frames", [0, 100])
def test_a_parked_car_does_not_alert_again_when_another_passes(stage, by_motion, blocked_frames):
    bay = {"name": "bay", "polygon": [[130, 100], [190, 100], [190, 125], [130, 125]], "feet": True}
    config, said = {"socket": "off", "log": "off", "zones": [bay], "acquire": {"method": "motion" * by_motion}}, []
    with edge.Runtime(config) as runtime:
        for i in range(-10, 130 + blocked_frames):
            car = min(max(6 * i - 70, -70), 130), 85, 60, 30
            van = (
                int(np.interp(i, [60, 90, 90.1 + blocked_frames, 122 + blocked_frames], [-95, 115, 115, 325])),
                75,
                90,
                70,
            )
            seen = [box for box in (car, van) if 0 <= box[0] <= 320 - box[2] and (box is van or not iou(car, van))]
            rows = None if by_motion else [(*box, 0.9, "car") for box in seen]
            said += runtime.step(stage.draw({1: car, 2: van}), (i + 10) / 10, rows)
        assert runtime.status()["states"] == {"bay": "occupied"}
    assert [(message["name"], message["target"]) for message in said if message.get("phase") == "start"] == [
        ("enter", 1)
    ]


def test_a_chosen_target_that_vanishes_leaves_its_zone_once_the_picture_shows_it_empty(stage):
    room = {"name": "room", "polygon": [[150, 50], [300, 50], [300, 200], [150, 200]]}
    with edge.Runtime({"socket": "off", "log": "off", "zones": [room], "boxes": [(20, 90, 40, 60)]}) as runtime:
        frames = (stage.draw({1: (20 + 5 * i, 90, 40, 60)} if i < 40 else {}) for i in range(120))
        states = [runtime.step(frame, i / 10)[0]["zones"]["room"] for i, frame in enumerate(frames)]
    assert [states[i] for i in (5, 38, 50, 119)] == ["clear", "occupied", "unknown", "clear"]


@pytest.mark.parametrize("colour", [RED, BLUE])
def test_who_lies_where_someone_just_stood_is_the_same_if_the_colours_are(stage, colour):
    standing, lying = (140, 60, 30, 120), (125, 150, 130, 30)
    for _ in range(10):
        stage.step(dressed(stage, (standing, RED)), [(*standing, 0.9)])
    halfway = (135, 125, 55, 55)
    for box in halfway, halfway, halfway, lying, lying, lying:
        boxes = stage.step(dressed(stage, (box, colour)), [(*box, 0.9)])
    [there] = [target for target, box in boxes.items() if box and iou(box, lying) > 0.7]
    assert (there == 1) == (colour == RED)


def test_a_late_detection_does_not_bring_back_a_chosen_thing_that_has_gone_since(stage):
    stage.step(seen := stage.draw({1: B}))
    stage.tracks.track(B)
    stage.step(seen)
    late = Detections(stage.time, [Detection(B, 0.9, "person")], earlier=[(stage.time, seen)])
    stage.step(stage.draw())
    stage.tracks.advance(stage.draw(), stage.time + 0.05)
    stage.tracks.observe(late)
    assert stage.boxes() == {1: None}


def test_a_chosen_box_that_has_strayed_onto_the_background_is_lost_and_goes_back_to_its_own(stage):
    tracker = edge.Tracker()
    for _ in range(5):
        stage.step(dressed(stage), [])
    stage.step(there := dressed(stage, (B, RED)), [])
    tracker.init(there, B)
    stage.tracks.track(B, recovery := tracker.hand_over())
    for _ in range(10):
        stage.step(there, [(*B, 0.9)])
    stage.step(dressed(stage), [])
    recovery.suggest(C)
    recovery._trust()  # it is sure of the background there
    assert [stage.step(dressed(stage), [])[1] is None for _ in range(40)][9:] == [True] * 31
    assert iou([stage.step(there, []) for _ in range(5)][-1][1], B) > 0.6
