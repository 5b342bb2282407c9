"""Made-up footage, and a stand-in for the frame loop."""

import cv2
import numpy as np
import pytest

from edge.tracks.targets import Targets


def texture(width, height, seed, grain=8, low=20, high=235):
    coarse = np.random.default_rng(seed).integers(low, high, (height // grain + 2, width // grain + 2, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


class Stage:
    """A 320×240 view at 10 fps. A thing is its seed and its box."""

    texture = staticmethod(texture)

    def __init__(self):
        self.ground = texture(320, 240, seed=0, grain=12, low=70, high=170)
        self.targets = Targets()
        self.frames = 0

    @property
    def time(self):
        return self.frames / 10

    def draw(self, things=None):
        margin = 100
        frame = np.pad(self.ground, ((margin, margin), (margin, margin), (0, 0)))
        for seed, box in (things or {}).items():
            x, y, w, h = map(round, box)
            frame[margin + y : margin + y + h, margin + x : margin + x + w] = cv2.resize(texture(40, 40, seed), (w, h))
        return frame[margin:-margin, margin:-margin].copy()

    def step(self, frame, acquirer=None):
        self.frames += 1
        detections = acquirer and acquirer.look(frame, self.time, self.targets)
        self.targets.update(frame, self.time)
        if detections is not None:
            self.targets.observe(detections)
        return self.boxes()

    def boxes(self):
        return {target["id"]: target["box"] for target in self.targets.published()}


@pytest.fixture
def stage():
    return Stage()
