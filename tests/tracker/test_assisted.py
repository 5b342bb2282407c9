"""`dlcs-assisted`, with the real network."""

import threading
from itertools import islice

import numpy as np
import pytest

import edge
from edge.follow import nanotrack
from edge.geometry import iou
from edge.sources.video import Video
from edge_tools.tracking.truth import read_truth


@pytest.fixture
def footage(data, monkeypatch):
    monkeypatch.setenv("EDGETRACK_MODELS", str(data / "models"))

    def read(name, count=None):
        frames = [image for image, _ in islice(Video(data / f"tracking/{name}.mp4"), count)]
        return frames, read_truth(data / f"tracking/{name}.txt")[:count]

    return read


def overlap(method, frames, truth):
    tracker = edge.Tracker(method)
    tracker.init(frames[0], truth[0])
    return np.mean([tracker.update(frame)[0] * iou(tracker.box, box) for frame, box in zip(frames, truth, strict=True)])


def test_it_keeps_to_a_bag_in_the_wind_better_than_dlcs_alone(footage):
    bag = footage("other/vot-bag")
    assert overlap("dlcs-assisted", *bag) > overlap("dlcs", *bag) + 0.1


def test_it_seldom_asks_about_a_rigid_thing_and_says_lost_when_that_is_gone(footage, monkeypatch):
    (frames, truth), asked, find = footage("otb/Coupon", 40), [], nanotrack.Subject.find
    monkeypatch.setattr(nanotrack.Subject, "find", lambda *arguments: asked.append(1) or find(*arguments))
    tracker = edge.Tracker("dlcs-assisted")
    tracker.init(frames[0], truth[0])
    assert all(tracker.update(frame)[0] for frame in frames) and len(asked) <= 4
    elsewhere = [frame[: frames[0].shape[0], : frames[0].shape[1]] for frame in footage("otb/Jumping", 100)[0]]
    assert not any(tracker.update(frame)[0] for frame in elsewhere) and 4 < len(asked) < 12


def test_on_a_live_source_no_frame_waits_for_the_network_and_its_late_box_counts(footage, monkeypatch):
    (frames, truth), may_answer = footage("otb/Coupon", 1), threading.Event()

    def find(_, crop):
        may_answer.wait(60)
        return nanotrack.Found(1.0, (200, 100, *truth[0, 2:]), crop.box)

    monkeypatch.setattr(nanotrack.Subject, "find", find)
    with edge.Runtime({"socket": False, "log": False, "method": "dlcs-assisted", "boxes": [truth[0]]}) as runtime:
        runtime.step(frames[0], 0)
        blank = np.zeros_like(frames[0])
        assert not any(runtime.step(blank, n / 30)[0]["targets"][0]["box"] for n in range(1, 6))
        may_answer.set()
        runtime._pipeline.tracks.worker.submit(int).result()
        assert runtime.step(blank, 0.2)[0]["targets"][0]["box"][:2] == pytest.approx([200, 100], abs=0.1)


def test_without_its_model_it_says_how_to_get_that(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGETRACK_MODELS", str(tmp_path))
    monkeypatch.setattr("edge.places.SERVICE_MODELS", tmp_path)
    with pytest.raises(ValueError, match="edgetrack get nanotrack"):
        edge.Tracker("dlcs-assisted")
