"""The thing apart from its background: its colours, its shape, and the kernels that find them."""

from itertools import islice

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge import native
from edge.geometry import iou
from edge.sources.video import Video
from tests.tracker.scenes import Sensor, Stage, landscape, paste, started, thing, walk

BOX = (60, 90, 40, 50)


def tilted(ground, sprite, degrees):
    """A figure 30 px wide and 90 high that turns about its feet, and its upright box."""
    layer = np.zeros((*ground.shape[:2], 4), np.uint8)
    layer[100:190, 105:135] = cv2.cvtColor(cv2.resize(sprite, (30, 90)), cv2.COLOR_BGR2BGRA)
    layer = cv2.warpAffine(layer, cv2.getRotationMatrix2D((120, 180), -degrees, 1), ground.shape[1::-1])
    covered = layer[:, :, 3:] > 200
    return np.where(covered, layer[:, :, :3], ground), cv2.boundingRect(covered.astype(np.uint8))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("grey", [False, True], ids=["colour", "grey"])
def test_the_box_lies_down_with_a_figure_and_stands_up_again(seed, grey):
    ground, sprite, sensor = landscape(seed) // 2 + 110, thing(seed) // 3, Sensor(seed=seed)

    def film(degrees):
        frame, box = tilted(ground, sprite, degrees)
        return sensor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) if grey else frame), box

    tracker = started(*film(0))
    for start, end in (0, 0), (0, 90), (90, 0):
        found = [tracker.update(film(degrees)[0])[0] for degrees in [*np.linspace(start, end, 45), *[end] * 30]]
        assert sum(found) > 70 and all(found[-30:]) and iou(tracker.box, film(end)[1]) > 0.5
        assert (tracker.box[2] > tracker.box[3]) == (end == 90)


@pytest.mark.parametrize("seed", range(3))
def test_a_rigid_thing_keeps_its_shape(seed):
    stage = Stage(seed, BOX)
    assert all(stage.follows(walk(BOX, (250, 150, 40, 50), 200)))
    assert stage.tracker.box[2] / stage.tracker.box[3] == pytest.approx(40 / 50, rel=0.15)


@pytest.mark.parametrize(
    ("clip", "start_s", "box"), [("person1-fall13", 0, (243, 2, 159, 478)), ("person4-fall01", 0.8, (271, 0, 96, 274))]
)
def test_the_box_lies_down_with_a_real_person(data, clip, start_s, box):
    """The start boxes are model-labelled."""
    frames = (image for image, time in Video(data / f"events/falls/{clip}.mp4") if time >= start_s)
    tracker = started(next(frames), box)
    found, (_, y, w, h) = [tracker.update(frame) for frame in islice(frames, 120)][-1]
    assert found and w > h and y > box[1] + box[3] / 3


def follower_on_a_red_square():
    frame = paste(landscape(0), np.full((8, 8, 3), (30, 30, 220), np.uint8), (140, 100, 40, 40))
    return started(frame, (140, 100, 40, 40))._recovery.follower


def cells_of(scene):
    return native.view(scene.cells)[: scene.rows * scene.columns * 16].reshape(scene.rows, scene.columns, 16)


def test_contrast_is_highest_on_the_thing_and_little_beside_it():
    dlcs = follower_on_a_red_square()
    across = [dlcs.kernels.contrast(dlcs.scene, x, dlcs.reach_y) for x in range(2 * dlcs.reach_x + 1)]
    assert abs(np.argmax(across) - dlcs.reach_x) <= 1
    assert max(across) > 0.8 and across[0] < 0.1


@given(st.floats(1, 26), st.floats(1, 26))
def test_a_view_that_is_cut_from_a_map_lies_between_its_cells(x, y):
    dlcs = follower_on_a_red_square()
    dlcs.kernels.cut_view(dlcs.scene, x, y, dlcs.view)
    (left, right), (top, below) = (divmod(round(16 * (at - 1)) / 16, 1) for at in (x, y))
    cells = cells_of(dlcs.scene)[int(top) : int(top) + 15, int(left) : int(left) + 15].astype(float)
    cells = cells[:, :-1] * (1 - right) + cells[:, 1:] * right
    assert np.abs(cells_of(dlcs.view) - (cells[:-1] * (1 - below) + cells[1:] * below)).max() < 9
