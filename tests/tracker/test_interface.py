"""`edge.Tracker` as a program meets it."""

import math
import subprocess
import sys
import threading
import tracemalloc

import numpy as np
import pytest

import edge
from edge.follow.follower import LOOK_SIZE
from edge.geometry import iou
from tests.tracker.scenes import Stage, landscape, paste, started, thing, walk

BOX = (60, 90, 40, 50)
FRAME = paste(landscape(0), thing(0), BOX)
methods = pytest.mark.parametrize("method", ["dlcs", "dlcs-paper", "scale-dlcs-paper"])


@methods
def test_it_answers_as_opencv_does_and_more(method):
    stage = Stage(0, BOX, method=method)
    assert stage.tracker.box == BOX
    assert all(stage.follows(walk(BOX, (200, 40, 40, 50), 30)))
    found, box = stage.tracker.update(stage.film((200, 40, 40, 50)))
    assert found is True
    assert [type(value) for value in box + stage.tracker.box] == [int] * 4 + [float] * 4
    assert 0.5 <= stage.tracker.confidence <= 1
    assert stage.tracker.look.shape == (LOOK_SIZE,)
    assert 0 <= stage.tracker.look.min() < stage.tracker.look.max() <= 1


@pytest.mark.parametrize(
    ("frame", "box", "words"),
    [
        (FRAME, (10, 10, 0, 5), "at least 1 px"),
        (FRAME, (10, 10, 20, -5), "at least 1 px"),
        (FRAME, (math.nan, 10, 20, 20), "finite"),
        (FRAME, (10, 10, 10**400, 20), "finite"),
        (FRAME, (320, 10, 20, 20), "outside the 320×240 frame"),
        (FRAME, (-30, 10, 30, 20), "outside"),
        (FRAME, (0, 0, 1e6, 20), "far larger"),
        (FRAME, (1, 2, 3), "four numbers"),
        (FRAME, "1234", "four numbers"),
        (FRAME, None, "four numbers"),
        (FRAME, np.array(3), "four numbers"),
        (None, BOX, "numpy array"),
        (FRAME.astype(float), BOX, "uint8"),
        (FRAME[:, :, :2], BOX, "grey, BGR or BGRA"),
        (FRAME[:0], BOX, "320×0"),
        (np.zeros((2, 9000), np.uint8), BOX, "8192"),
    ],
)
def test_a_bad_argument_is_named_and_a_running_track_goes_on(frame, box, words):
    tracker, untouched = started(FRAME, BOX), started(FRAME, BOX)
    for call in tracker.init, tracker.correct:
        with pytest.raises((ValueError, TypeError), match=words):
            call(frame, box)
    moved = np.roll(FRAME, 5, axis=1)
    assert (tracker.update(moved), tracker.box) == (untouched.update(moved), untouched.box)


def test_mistakes_of_order_and_name():
    with pytest.raises(ValueError, match="call init first"):
        edge.Tracker().update(FRAME)
    with pytest.raises(ValueError, match="choose from dlcs"):
        edge.Tracker("kcf")


def test_a_correction_takes_a_new_shape_and_ends_a_loss():
    stage = Stage(1, BOX)
    assert not any(stage.show(None) for _ in range(5))
    stage.sprite, lying = np.rot90(stage.sprite), (150, 140, 80, 30)
    stage.tracker.correct(stage.film(lying), lying)
    assert all(stage.follows(walk(lying, (200, 150, 80, 30), 20), least=0.7))


def test_it_goes_on_when_the_source_changes_size():
    tracker = started(FRAME, BOX)
    tracker.rescale(2, 2)
    assert tracker.update(FRAME.repeat(2, 0).repeat(2, 1))[0]
    assert iou(tracker.box, (120, 180, 80, 100)) > 0.85


@methods
def test_a_target_holds_under_8_mb_and_all_of_it_from_init(method):
    stage = Stage(0, BOX, method=method)  # loads the code
    clip = [stage.film(box) for box in [*walk(BOX, (200, 40, 60, 75), 40), None, None]]
    tracemalloc.start()
    tracker = started(FRAME, BOX, method)
    at_init = tracemalloc.get_traced_memory()[0]
    for frame in clip * 3:
        tracker.update(frame)
    later = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert 1e6 < at_init < 8 << 20
    assert later - at_init < 50_000


def test_trackers_on_threads_do_not_disturb_each_other():
    stage = Stage(0, BOX)
    clip, results = [stage.film(box) for box in walk(BOX, (200, 40, 60, 75), 60)], []

    def work():
        tracker = started(FRAME, BOX)
        results.append([tracker.update(frame) for frame in clip])

    work()
    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [results[0]] * 4


def test_it_imports_numpy_and_nothing_else():
    program = """
import sys, numpy
before = set(sys.modules)
import edge
tracker, frame = edge.Tracker(), numpy.zeros((64, 64), "uint8")
tracker.init(frame, (9, 9, 20, 20)); tracker.update(frame)
print(sorted({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names - {"numpy"}))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "['edge']"
