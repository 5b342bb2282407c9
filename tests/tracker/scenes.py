"""Made-up footage with known boxes."""

import cv2
import numpy as np

import edge
from edge.geometry import iou


def landscape(seed, width=320, height=240):
    """Coloured clutter at every scale."""
    dice = np.random.default_rng([seed, 1])
    picture = np.full((height, width, 3), 120, np.float32)
    for grain, strength in ((64, 26), (20, 16), (7, 11), (3, 7)):
        shape = (height // grain + 2, width // grain + 2)
        coarse = dice.normal(0, strength, (*shape, 1)) + dice.normal(0, strength / 3, (*shape, 3))
        picture += cv2.resize(coarse.astype(np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
    return picture.clip(0, 255).astype(np.uint8)


def thing(seed, side=192):
    """An object of coloured discs and bars."""
    dice = np.random.default_rng([seed, 2])
    sprite = np.full((side, side, 3), dice.integers(30, 225, 3), np.uint8)
    for _ in range(8):
        a, b = dice.integers(0, side, (2, 2)).tolist()
        cv2.circle(sprite, a, int(dice.integers(side // 12, side // 4)), dice.integers(0, 255, 3).tolist(), -1)
        cv2.line(sprite, a, b, dice.integers(0, 255, 3).tolist(), side // 14)
    return sprite


def paste(frame, sprite, box):
    x, y, w, h = (round(value) for value in box)
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + w, frame.shape[1]), min(y + h, frame.shape[0])
    frame = frame.copy()
    if left < right and top < bottom:
        scaled = cv2.resize(sprite, (w, h), interpolation=cv2.INTER_AREA)
        frame[top:bottom, left:right] = scaled[top - y : bottom - y, left - x : right - x]
    return frame


class Sensor:
    """Adds noise that differs from frame to frame."""

    def __init__(self, sigma=3.0, seed=0):
        self.dice = np.random.default_rng([seed, 3])
        self.noise = self.dice.normal(0, sigma, 500_000).round().astype(np.int16)

    def __call__(self, frame):
        if frame.size > len(self.noise) // 2:
            self.noise = np.resize(self.noise, 2 * frame.size)
        start = self.dice.integers(len(self.noise) - frame.size)
        return cv2.add(frame, self.noise[start : start + frame.size].reshape(frame.shape), dtype=cv2.CV_8U)


def started(frame, box, method="dlcs"):
    tracker = edge.Tracker(method)
    tracker.init(frame, box)
    return tracker


class Stage:
    """A thing on a landscape, filmed by a noisy camera, with a tracker started on it."""

    def __init__(self, seed, box, size=(320, 240), method="dlcs", sprite=None, start=None, effect=lambda frame: frame):
        self.ground, self.sprite = landscape(seed, *size), thing(seed) if sprite is None else sprite
        self.sensor, self.effect = Sensor(seed=seed), effect
        self.tracker = started(self.film(box), start or box, method)

    def film(self, box):
        return self.sensor(self.effect(self.ground if box is None else paste(self.ground, self.sprite, box)))

    def show(self, box):
        """Whether the tracker says found."""
        return self.tracker.update(self.film(box))[0]

    def follows(self, boxes, least=0.6):
        """For each box, whether the tracker says found and is on it."""
        return [self.show(box) and iou(self.tracker.box, box) > least for box in boxes]


def walk(start, end, frames):
    return [tuple(box) for box in np.linspace(start, end, frames + 1)[1:]]
