"""More things than `max_targets`."""

import pytest

import edge

A, B, C = (30, 30, 40, 60), (140, 120, 40, 60), (240, 40, 40, 60)


@pytest.fixture
def stage(stage):
    stage.tracks = edge.MultiTracker(max_targets=1)
    return stage


def test_a_persons_box_takes_the_slot_of_an_acquired_target_but_not_of_a_chosen_one(stage):
    stage.see({1: A, 2: B})
    stage.tracks.track(B)
    assert stage.boxes() == {2: B}
    with pytest.raises(ValueError, match="max_targets is 1"):
        stage.tracks.track(A)


def test_with_one_slot_it_stays_on_one_thing_and_says_so(stage):
    stage.see({1: A})
    assert stage.tracks.problem is None
    for i in range(80):
        boxes = stage.see({1: A, 2: B}, [B, A] if i % 10 < 3 else [B])
    assert boxes == {1: pytest.approx(A, abs=3)}
    assert "max_targets (1)" in stage.tracks.problem


def test_a_lost_target_takes_no_place_from_a_visible_one(stage):
    for i in range(20):
        boxes = stage.see({1: A} if i < 10 else {})
    assert boxes == {1: None}
    assert list(stage.see({2: (200, 150, 90, 40)}, label="car")) == [2]
    assert stage.tracks.problem is None


def test_a_chosen_target_waits_for_its_thing_until_the_slot_is_needed(stage):
    stage.step(stage.draw({1: A}))
    stage.tracks.track(A)
    for i in range(100):
        boxes = stage.see({1: A} if i < 10 else {})
    assert boxes == {1: None}
    assert list(stage.see({2: (200, 150, 90, 40)})) == [2]


@pytest.mark.parametrize("by_motion", [True, False])
def test_one_who_walks_into_a_zone_comes_before_those_who_stand_elsewhere(stage, by_motion):
    zone = {"name": "door", "polygon": [[200, 100], [260, 100], [260, 230], [200, 230]]}
    acquire, said = {"method": "motion" if by_motion else "off"}, []
    with edge.Runtime(
        {"socket": "off", "log": "off", "max_targets": 1, "zones": [zone], "acquire": acquire}
    ) as runtime:
        for i in range(70):
            things = {1: (min(5 * i - 45, 40), 30, 40, 60), 2: (min(max(500 - 5 * i, 210), 330), 150, 40, 60)}
            rows = None if by_motion else [(*box, 0.9) for box in things.values() if 0 <= box[0] <= 280]
            said += runtime.step(stage.draw(things), i / 10, rows)
    assert [message["name"] for message in said if message.get("phase") == "start"] == ["enter"]
    assert any("max_targets" in problem for message in said for problem in message.get("problems", ()))
