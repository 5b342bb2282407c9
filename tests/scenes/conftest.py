"""Made-up footage, and a stand-in for the frame loop."""

import cv2
import numpy as np
import pytest

import edge


def texture(width, height, seed, grain=8, low=20, high=235):
    coarse = np.random.default_rng(seed).integers(low, high, (height // grain + 2, width // grain + 2, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


class Stage:
    """A 320×240 view at 10 fps. A thing is its seed and its box."""

    texture = staticmethod(texture)

    def __init__(self):
        self.ground = texture(320, 240, seed=0, grain=12, low=70, high=170)
        self.tracks = edge.MultiTracker()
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

    def step(self, frame, detections=None):
        self.frames += 1
        self.tracks.update(frame, self.time, detections)
        return self.boxes()

    def see(self, things, detected=None, label="person", score=0.9):
        """One frame, in which a detector finds all the things, or the boxes given."""
        boxes = things.values() if detected is None else detected
        return self.step(self.draw(things), [(*box, score, label) for box in boxes])

    def look(self, frame, detector):
        self.frames += 1
        detections = detector.look(frame, self.time, self.tracks.focus)
        self.tracks.advance(frame, self.time)
        self.tracks.observe(detections)
        return self.boxes()

    def boxes(self):
        return {target.id: target.box for target in self.tracks.targets()}


@pytest.fixture
def stage():
    return Stage()
