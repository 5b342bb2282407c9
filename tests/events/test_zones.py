import cv2
import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.events.compiled import distances
from edge.settings.zones import Zone
from edge_tools.training.entries import label_entries
from edge_tools.training.streams import Recordings, Stream
from tests.events.walks import DOOR, GATE, IN, OUT, SIZE, SQUARE, Walk, across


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


def test_a_target_lost_inside_makes_the_zone_unknown_until_it_is_seen_outside():
    walk = Walk(DOOR).go([IN] + [None] * 500)
    assert (walk.state, walk.starts, len(walk.fields["events"])) == ("unknown", ["enter"], 1)
    assert walk.go([IN]).state == "occupied"
    assert (walk.go([None] * 20 + [OUT]).state, walk.starts) == ("clear", ["enter", "leave"])


def test_a_lost_target_that_is_given_up_has_left_and_one_that_is_dropped_has_not():
    walk = Walk(DOOR).go([IN, None, False])
    assert (walk.state, walk.starts, walk.fields["events"]) == ("clear", ["enter", "leave"], [])
    assert Walk(DOOR).go([IN, False]).starts == ["enter"]


def test_going_out_of_the_picture_is_a_leave_and_coming_back_an_enter():
    walk = Walk(DOOR).go([IN]).go([None] * 50, left=True)
    assert (walk.state, walk.starts) == ("clear", ["enter", "leave"])
    assert walk.go([IN]).starts == ["enter", "leave", "enter"]
    assert walk.monitor.counts() == {"door": {"enter": 2, "present": 1}}


def test_one_who_sways_on_the_edge_enters_once_and_one_who_stays_just_outside_has_left():
    walk = Walk(DOOR).go([[280 + 2 * np.sin(frame / 10), 120, 20, 40] for frame in range(600)])
    assert walk.starts == ["enter"]
    assert walk.go([[278, 120, 20, 40]] * 100).starts == ["enter", "leave"]


@pytest.mark.parametrize("bottom", [480, 474])
@pytest.mark.parametrize("height", [180, 179.9, 260])
def test_feet_that_the_picture_cuts_off_are_on_the_floor(bottom, height):
    floor = Zone("floor", polygon=((100, 400), (500, 400), (500, bottom), (100, bottom)), feet=True)
    assert Walk(floor).go([[300, 300, 60, height]]).state == "occupied"


def test_one_who_hesitates_approaches_once_until_he_has_drawn_back():
    steps = np.cumsum([1.5 * (frame % 60 < 25) for frame in range(420)])
    walk = Walk(Zone("door", polygon=SQUARE, approach_s=3)).go([[x, 120, 20, 40] for x in steps])
    assert walk.starts == ["approach"]
    assert walk.go(across(100)[:78][::-1] + across(100)[:78]).starts == ["approach"] * 2


def test_a_stay_lingers_once():
    walk = Walk(Zone("door", polygon=SQUARE, linger_s=2)).go([IN] * 50 + [OUT] * 20 + [IN] * 200 + [OUT] * 20)
    assert walk.starts == ["enter", "leave", "enter", "linger", "leave"]
    start, end = (event for event in walk.events if event["name"] == "linger")
    assert (start["began"], start["time"], end["time"]) == pytest.approx((70 / 30, 130 / 30, 9.3), abs=0.05)


def test_a_cooldown_mutes_alerts_and_not_counts():
    walk = Walk(Zone("door", polygon=SQUARE, cooldown_s=5)).go(([IN] * 30 + [OUT] * 30) * 4)
    kinds = [event["type"] for event in walk.events if (event["name"], event["phase"]) == ("enter", "start")]
    assert kinds == ["event", "muted", "muted", "event"]
    assert walk.monitor.counts()["door"]["enter"] == 4
    assert walk.go([IN]).fields == {"zones": {"door": "occupied"}, "events": []}


def test_a_zone_heeds_only_its_classes_and_an_event_says_what_it_is_about():
    walk = Walk(Zone("door", polygon=SQUARE, classes=("Dog",))).go([IN], **{"class": "cat"}).go([IN], target=2)
    assert (walk.state, walk.starts) == ("clear", [])
    [event] = walk.go([IN], target=3, **{"class": "dog"}).events
    assert (event["class"], event["box"], event["target"]) == ("dog", IN, 3)


def test_an_event_says_whether_its_thing_was_in_the_zone_from_the_start():
    def flags(first):
        walk = Walk(DOOR).go([first], at_start=True).go([IN] + [OUT] * 20 + [IN])
        return [event.get("at_start", False) for event in walk.events if event["phase"] == "start"]

    assert flags(IN) == [True, True, False]
    assert flags(OUT) == [False, False, False]


@pytest.mark.parametrize(
    "polygon",
    [tuple((x / 640, y / 480) for x, y in SQUARE), tuple(SQUARE[i] for i in (0, 1, 3, 2))],
    ids=["in fractions", "crossing itself"],
)
def test_a_zone_typed_another_way_is_the_same_zone(polygon):
    walk = Walk(Zone("door", polygon=polygon, feet=True)).go([[295, 110, 20, 40]])
    assert (walk.state, walk.monitor.problems) == ("occupied", [])
    assert sorted(walk.monitor.zones[0].polygon) == pytest.approx(np.array(sorted(SQUARE)))


@given(st.lists(st.tuples(st.floats(2, 600), st.floats(2, 400)), min_size=4, max_size=9, unique=True))
def test_no_edges_of_a_fitted_polygon_cross(points):
    fitted = Zone("z", polygon=tuple(points)).fitted(SIZE)
    assert sorted(fitted.polygon) == sorted(points)
    assert fitted.fitted(SIZE) == fitted


def test_a_zone_outside_the_picture_is_a_problem_and_never_clear():
    walk = Walk(Zone("door", polygon=((960, 540), (1700, 540), (1700, 1000)))).go([IN])
    assert walk.state == "unknown"
    assert "'door' lies outside the 640×480 picture" in walk.monitor.problems[0]
    assert "mostly" in Walk(Zone("door", polygon=((600, 400), (1700, 400), (1700, 1000)))).go([IN]).monitor.problems[0]
    assert Walk(Zone("all", polygon=((-900, -900), (5000, -900), (0, 5000)))).go([IN]).monitor.problems == []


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
        ({"line": [[0, 0], [0, 9]], "inward": "up"}, "crossed left or right"),
        ({"line": [[0, 0], [0, 9]], "linger_s": 3}, "only a polygon"),
        ({"polygon": SQUARE, "inward": "up"}, "only a line"),
        ({"polygon": [[n, n * n] for n in range(65)]}, "length <= 64"),
    ],
)
def test_a_bad_zone_is_refused_with_its_cause(fields, cause):
    with pytest.raises(msgspec.ValidationError, match=cause):
        msgspec.convert({"name": "z", **fields}, Zone)
