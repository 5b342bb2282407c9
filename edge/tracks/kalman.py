"""Where a box is going: a constant-velocity Kalman filter on its centre, and another on its size.

Errors are in sizes of the box, √(wh), and times in seconds, so one set of constants suits any camera and rate.
"""

import math

from edge.geometry import Box

ACCELERATION = 0.45  # how far a velocity wanders in a second, in sizes a second
FIRST_SPEED = 1.5  # the spread of a new thing's speed
GROWTH_CHANGE, FIRST_GROWTH = 0.1, 0.15  # the same two for its relative growth
RESHAPING = 0.06  # how far its width and height wander in a second beside that
BENT = 0.4  # a box whose sides change this differently has changed its shape, and has not come nearer


class Variance:
    """Of a value and its rate of change."""

    __slots__ = ("both", "rate", "value")

    def __init__(self, error: float, rate_error: float) -> None:
        self.value, self.both, self.rate = error * error, 0.0, rate_error * rate_error

    def predict(self, elapsed_s: float, wander: float) -> None:
        added = wander * wander * elapsed_s
        self.value += elapsed_s * (2 * self.both + elapsed_s * (self.rate + added / 3))
        self.both += elapsed_s * (self.rate + added / 2)
        self.rate += added

    def update(self, error: float) -> tuple[float, float]:
        """Take in a measurement with this error, and give the gains for the value and the rate."""
        total = self.value + error * error
        gain, rate_gain = self.value / total, self.both / total
        self.rate -= rate_gain * self.both
        self.value, self.both = self.value * (1 - gain), self.both * (1 - gain)
        return gain, rate_gain


class Kalman:
    def __init__(self, box: Box, error: float, acceleration: float = ACCELERATION) -> None:
        left, top, self.w, self.h = box
        self.x, self.y = left + self.w / 2, top + self.h / 2
        self.vx = self.vy = self.growth = 0.0
        self.acceleration = acceleration
        self.place, self.shape = Variance(error, FIRST_SPEED), Variance(2 * error, FIRST_GROWTH)

    @property
    def box(self) -> Box:
        return self.x - self.w / 2, self.y - self.h / 2, self.w, self.h

    @property
    def size(self) -> float:
        return math.sqrt(self.w * self.h)

    def predict(self, elapsed_s: float) -> None:
        self.x += self.vx * elapsed_s
        self.y += self.vy * elapsed_s
        factor = 1 + min(max(self.growth * elapsed_s, -0.2), 0.2)
        self.w, self.h, self.vx, self.vy = self.w * factor, self.h * factor, self.vx * factor, self.vy * factor
        self.place.predict(elapsed_s, self.acceleration)
        self.shape.predict(elapsed_s, GROWTH_CHANGE)
        self.shape.value += RESHAPING * RESHAPING * elapsed_s

    def update_centre(self, x: float, y: float, error: float) -> None:
        (gain, rate_gain), dx, dy = self.place.update(error), x - self.x, y - self.y
        self.x, self.y = self.x + gain * dx, self.y + gain * dy
        self.vx, self.vy = self.vx + rate_gain * dx, self.vy + rate_gain * dy

    def update_size(self, w: float, h: float, error: float) -> None:
        gain, rate_gain = self.shape.update(error)
        wider, higher = 2 * (w - self.w) / (w + self.w), 2 * (h - self.h) / (h + self.h)
        if abs(wider - higher) < BENT:
            self.growth += rate_gain * (wider + higher) / 2
        self.w, self.h = self.w + gain * (w - self.w), self.h + gain * (h - self.h)

    def rescale(self, x_factor: float, y_factor: float) -> None:
        self.x, self.vx, self.w = self.x * x_factor, self.vx * x_factor, self.w * x_factor
        self.y, self.vy, self.h = self.y * y_factor, self.vy * y_factor, self.h * y_factor
