import cv2
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.events.compiled import distances
from edge.events.monitor import Monitor
from edge.settings.zones import Zone
from edge_tools.training.entries import label_entries
from edge_tools.training.streams import Recordings, Stream

SIZE = (640, 480)
SQUARE = ((300, 100), (400, 100), (400, 200), (300, 200))
DOOR = Zone("door", polygon=SQUARE)
GATE = Zone("gate", line=((300, 0), (300, 300)))
OUT, IN = [100, 120, 20, 40], [340, 120, 20, 40]


class Walk:
    def __init__(self, *zones, fps=30):
        self.monitor, self.fps, self.frames, self.events = Monitor(zones), fps, 0, []

    def go(self, boxes, target=1, size=SIZE):
        """None is a lost target, and False none at all."""
        for box in boxes:
            targets = [] if box is False else [{"id": target, "box": box}]
            self.fields, events = self.monitor.update(self.frames / self.fps, size, targets, {})
            self.events += events
            self.frames += 1
        return self

    @property
    def starts(self):
        return [event["name"] for event in self.events if event["phase"] == "start"]

    @property
    def state(self):
        (state,) = self.fields["zones"].values()
        return state


def across(speed, fps=30, y=120):
    return [[float(x), y, 20, 40] for x in np.arange(0, 600, speed / fps)]


@pytest.mark.parametrize("fps", [10, 30])
def test_a_walk_through_gives_approach_enter_and_leave_on_time(fps):
    walk = Walk(Zone("door", polygon=SQUARE, approach_s=1.5), fps=fps).go(across(100, fps))
    assert walk.starts == ["approach", "enter", "leave"]
    began = {event["name"]: event["began"] for event in walk.events}
    assert began == pytest.approx({"approach": 1.3, "enter": 2.8, "leave": 4.0}, abs=0.11)
    assert [event["phase"] for event in walk.events] == ["start", "end"] * 3
    assert walk.fields == {"zones": {"door": "clear"}, "events": []}


def test_nothing_approaches_that_stands_still_walks_away_or_passes_far_off():
    zone = Zone("door", polygon=SQUARE, approach_s=1)
    trembling = ([250 + jitter, 120, 20, 40] for jitter in np.random.default_rng(0).normal(0, 1, 900))
    for boxes in trembling, across(100)[130:], across(100, y=400):
        assert Walk(zone).go(boxes).starts == []


def test_any_overlap_counts_unless_the_zone_goes_by_feet():
    head_in = [[340, 190, 20, 40]]
    assert Walk(DOOR).go(head_in).starts == ["enter"]
    assert Walk(DOOR).go([[0, 0, 640, 480]]).starts == ["enter"]
    assert Walk(Zone("door", polygon=SQUARE, feet=True)).go(head_in).starts == []


def test_a_box_that_trembles_on_the_edge_enters_once():
    assert Walk(DOOR).go([[279 + 2 * (frame % 2), 120, 20, 40] for frame in range(200)]).starts == ["enter"]


@pytest.mark.parametrize("speed", [100, 4000])
def test_a_line_is_crossed_once_even_between_two_frames(speed):
    assert Walk(GATE).go(across(speed)).starts == ["cross"]
    assert Walk(GATE).go(across(speed, y=350)).starts == []


def test_a_target_found_on_the_other_side_long_after_has_not_crossed():
    assert Walk(GATE).go([OUT] + [None] * 60 + [IN]).starts == []


def test_a_target_lost_inside_makes_the_zone_unknown_until_it_is_seen_outside():
    walk = Walk(DOOR).go([IN] + [None] * 500)
    assert (walk.state, walk.starts, len(walk.fields["events"])) == ("unknown", ["enter"], 1)
    assert walk.go([IN]).state == "occupied"
    assert (walk.go([None] * 20 + [OUT]).state, walk.starts) == ("clear", ["enter", "leave"])


def test_a_zone_stays_unknown_when_the_lost_target_is_dropped_until_it_may_have_left():
    walk = Walk(DOOR).go([IN, None] + [False] * 500)
    assert (walk.state, walk.fields["events"]) == ("unknown", [])
    assert walk.go([OUT, IN] + [OUT] * 50, target=2).state == "unknown"
    assert walk.go([IN] + [OUT] * 20, target=3).state == "clear"


def test_zones_follow_a_change_of_picture_size():
    walk = Walk(DOOR).go([IN]).go([[2 * side for side in IN]] * 30, size=(1280, 960))
    assert (walk.starts, walk.state) == (["enter"], "occupied")
    assert walk.monitor.zones[0].polygon[0] == (600, 200)


def test_a_reload_keeps_unchanged_zones_and_ends_the_events_of_removed_ones():
    other = Zone("other", polygon=SQUARE)
    walk = Walk(DOOR, other).go([IN])
    with pytest.raises(ValueError, match="two zones are named 'door'"):
        walk.monitor.reconfigure([DOOR, DOOR], [])
    walk.monitor.reconfigure([DOOR, Zone("bush", polygon=SQUARE, ignore=True)], [])
    said = [(event["zone"], event["phase"]) for event in walk.go([IN] * 5).events]
    assert said == [("door", "start"), ("other", "start"), ("other", "end")]
    assert [(event["zone"], event["phase"]) for event in walk.monitor.finish()] == [("door", "end")]


@given(st.lists(st.tuples(st.sampled_from([IN, OUT, [270, 120, 20, 40], None, False]), st.integers(1, 40))))
def test_every_event_starts_once_and_ends_once(stays):
    walk = Walk(Zone("door", polygon=SQUARE, approach_s=2), GATE).go([box for box, n in stays for _ in range(n)])
    under_way = set()
    for event in walk.events + walk.monitor.finish():
        key = event["name"], event["zone"], event["began"]
        assert (key in under_way) == (event["phase"] == "end") and event["began"] <= event["time"]
        under_way ^= {key}
    assert not under_way


points = st.tuples(st.integers(0, 60), st.integers(0, 60))


@given(st.lists(points, min_size=3, max_size=7, unique=True), points, st.tuples(st.integers(1, 30), st.integers(1, 30)))
def test_distances_agree_with_opencv(polygon, corner, size):
    (x, y), (w, h), contour = corner, size, np.array(polygon, np.float32)
    grid = [(x + i / 2, y + j / 2) for i in range(2 * w + 1) for j in range(2 * h + 1)]
    expected = max(0, min(-cv2.pointPolygonTest(contour, point, True) for point in grid))
    (found,) = distances(Zone("z", polygon=tuple(polygon)), np.array([[x, y, w, h]], float))
    assert expected - 0.36 <= found <= expected + 1e-4


def test_training_finds_the_entries_that_the_runtime_announces():
    times = np.arange(3000) / 30
    boxes = np.array([[200 + 150 * np.sin(t / 1.5), 120, 20, 40] for t in times])
    stream = Stream("s", "s", "s", times, boxes)
    label_entries(Recordings(("x", "y", "w", "h"), [stream]), DOOR, lead_s=2)
    events = Walk(DOOR).go(boxes.tolist()).events
    announced = [event["time"] for event in events if (event["name"], event["phase"]) == ("enter", "start")]
    learned = stream.events("entering-door")
    assert [span.end + 1 / 30 for span in learned] == pytest.approx(announced[1:])  # the first has too short a lead
    assert [span.end - span.start for span in learned] == pytest.approx([2 - 1 / 30] * 10)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "either a `polygon` or a `line`"),
        ({"polygon": [[0, 0], [1, 1], [0, 0]]}, "three different points"),
        ({"line": [[0, 0], [0, 0]]}, "two different points"),
        ({"line": [[0, 0], [1, float("nan")]]}, r"line\[1\]\[1\]"),
        ({"line": [[0, 0], [1, 1]], "ignore": True}, "only a polygon"),
        ({"polygon": [[n, n * n] for n in range(65)]}, "length <= 64"),
    ],
)
def test_a_bad_zone_is_refused_with_its_cause(fields, cause):
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.convert({"name": "z", **fields}, Zone)
