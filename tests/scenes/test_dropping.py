"""What a person drops stays dropped, and picking up can be switched off."""

import numpy as np
import pytest

import edge

_random = np.random.default_rng(3)
GROUND = _random.integers(90, 110, (160, 480, 3), np.uint8)
WALKER = np.kron(_random.integers(0, 255, (8, 4, 3), np.uint8), np.ones((6, 6, 1), np.uint8))


class Street:
    """A walker comes in after a second, and takes ten to cross. A second one follows five seconds behind."""

    def __init__(self, method):
        config = {"socket": False, "log": False, "acquire": {"method": None if method == "detections" else method}}
        self.runtime, self.index, self._detects = edge.Runtime(config), 0, method == "detections"

    def boxes(self):
        lefts = (round(1.5 * (self.index - start)) for start in (30, 180))
        return [[x, 60, 24, 48] for x in lefts if 0 <= x <= 456]

    def ids_until(self, index):
        seen = set()
        while self.index < index:
            image, boxes = GROUND.copy(), self.boxes()
            for x, y, w, h in boxes:
                image[y : y + h, x : x + w] = WALKER
            detections = [[*box, 0.9] for box in boxes] if self._detects else None
            seen |= {target["id"] for target in self.runtime.step(image, self.index / 30, detections)[0]["targets"]}
            self.index += 1
        return seen

    def tell(self, command, **fields):
        self.runtime.submit({"command": command, **fields}, lambda answer: answer["ok"] or pytest.fail(str(answer)))


either_way = pytest.mark.parametrize("method", ["motion", "detections"])


@either_way
@pytest.mark.parametrize("was_chosen", [False, True])
def test_a_dropped_walker_stays_dropped_and_the_next_is_picked_up(method, was_chosen):
    street = Street(method)
    assert street.ids_until(70) == {1}
    if was_chosen:
        street.tell("track", box=street.boxes()[0])
        assert street.ids_until(76) == {2}
    street.tell("drop")
    assert street.ids_until(180) == set()
    assert len(street.ids_until(340)) == 1


@either_way
def test_a_dropped_box_on_the_background_hides_nobody(method):
    street = Street(method)
    street.tell("track", box=[0, 20, 200, 130])
    assert street.ids_until(15) == {1}
    street.tell("drop")
    assert street.ids_until(70) == {2}


@either_way
def test_a_box_or_the_switch_brings_a_dropped_walker_back(method):
    street = Street(method)
    street.ids_until(70)
    street.tell("drop", target=1)
    street.tell("acquire", on=True)
    assert street.ids_until(120) == {2}
    street.tell("drop", target=2)
    assert street.ids_until(130) == set()
    street.tell("track", box=street.boxes()[0])
    assert street.ids_until(170) == {3}


@either_way
def test_with_pick_up_off_targets_stay_and_no_new_one_starts(method):
    street = Street(method)
    street.ids_until(70)
    street.tell("acquire", on=False)
    assert street.ids_until(240) == {1} and not street.runtime.status()["acquiring"]
    street.tell("acquire", on=True)
    assert street.ids_until(290) == {1, 2}


def test_switched_on_where_it_was_off_it_picks_up_by_motion():
    street = Street("off")
    assert street.ids_until(10) == set()
    street.tell("acquire", on=True)
    assert street.ids_until(90) == {1}
