import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.settings.zones import Zone
from tests.events.walks import GATE, IN, OUT, Walk, across


def along(*xs, y=120, step=3):
    """A walk from one place to the next, by the box's middle."""
    legs = [np.linspace(a, b, int(abs(b - a) / step) + 2) for a, b in itertools.pairwise(xs)]
    return [[x - 10, y, 20, 40] for x in np.concatenate(legs).tolist()]


@pytest.mark.parametrize("speed", [100, 4000])
def test_a_line_is_crossed_once_even_between_two_frames(speed):
    assert Walk(GATE).go(across(speed)).starts == ["cross"]
    assert Walk(GATE).go(across(speed, y=350)).starts == []


def test_each_passage_has_its_direction_and_is_counted():
    walk = Walk(GATE).go(along(200, 400, 200, 400))
    assert walk.directions == ["right", "left", "right"]
    assert walk.monitor.counts() == {"gate": {"left": 1, "right": 2}}
    assert walk.fields["events"] == []


@pytest.mark.parametrize(
    ("line", "inward", "direction"),
    [
        (((0, 200), (640, 240)), None, "down"),
        (((640, 240), (0, 200)), None, "down"),
        (((0, 200), (640, 240)), "up", "out"),
        (((0, 200), (640, 240)), "down", "in"),
        (((0, 0.4), (1, 0.5)), None, "down"),
        (((200, 0), (400, 400)), None, "left"),
    ],
)
def test_directions_are_named_by_the_lines_slope_or_its_inward_side(line, inward, direction):
    assert Walk(Zone("z", line=line, inward=inward)).go([[290, y, 20, 40] for y in range(0, 400, 4)]).directions == [
        direction
    ]


def test_touching_and_turning_back_is_no_crossing():
    assert Walk(GATE).go(along(200, 303, 200)).starts == []


@pytest.mark.parametrize("feet", [False, True])
def test_swaying_on_the_line_and_going_on_is_one(feet):
    gate = Zone("gate", line=GATE.line, feet=feet)
    assert Walk(gate).go(along(200, *[297, 303] * 20, 400)).directions == ["right"]


def test_going_round_the_end_is_none():
    walk = Walk(GATE).go(along(200, 250) + along(250, 400, y=400) + along(400, 200))
    assert walk.directions == ["left"]


def test_a_crossing_behind_an_occluder_counts():
    assert Walk(GATE).go([OUT] + [None] * 60 + [IN]).directions == ["right"]


def test_a_crossing_just_before_the_pick_up_counts():
    assert Walk(GATE).go([IN], first_box=[270, 120, 20, 40]).directions == ["right"]


def test_one_who_stood_on_the_line_from_the_start_has_not_crossed():
    assert Walk(GATE).go(along(298, 299)[:1], at_start=True).go(along(299, 400)).starts == []


def test_a_line_at_the_pictures_edge_counts_both_ways():
    door = Zone("door", line=((632, 0), (632, 480)))
    walk = Walk(door).go(along(620, 500, 625), velocity=[90, 0]).go([None], left=True)
    assert walk.directions == ["left", "right"]
    assert Walk(door).go(along(500, 625, 500), velocity=[90, 0]).starts == []


def test_a_chosen_target_that_left_on_one_side_and_is_back_on_the_other_has_not_crossed():
    assert Walk(GATE).go(along(100, 10), velocity=[-90, 0]).go([None] * 9, left=True).go(along(620, 500)).starts == []


@given(st.lists(st.floats(100, 500), max_size=12))
def test_directions_alternate_and_add_up_to_the_whole_way(places):
    ways = Walk(GATE).go(along(100, *places, 500, step=25)).directions
    assert ways == ["right", "left"] * (len(ways) // 2) + ["right"]


@pytest.mark.parametrize("first_x", [298, 302])
def test_one_who_comes_through_a_doorway_on_the_line_has_crossed(first_x):
    assert Walk(GATE).go(along(first_x, 400)).directions == ["right"]


def test_inward_is_read_in_any_letter_case_and_another_word_is_refused():
    assert Zone("gate", line=((5, 0), (5, 9)), inward="Right ").inward == "right"
    with pytest.raises(ValueError, match="one of left, right, up, down"):
        Zone("gate", line=((5, 0), (5, 9)), inward="east")
