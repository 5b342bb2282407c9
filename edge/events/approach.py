"""Warn, once, that a target will soon be at a zone."""

import math

SETTLE_S = 0.3  # for as long, a change is taken for the trembling of a box
PATH_S = 1.0  # across a longer loss, the path between two sightings is not known
SPEED_S = 0.25  # closing speed is smoothed over this: longer is steadier, but later
CALL_OFF = 1.5  # an approach ends when the target is this many times `approach_s` away
RETREAT = 1.0  # sizes that it must draw back before it can approach again


class Closing:
    """How soon a distance will be nothing, at the rate at which it has been shrinking."""

    def __init__(self) -> None:
        self._time = -math.inf
        self._distance = self._speed = self._age_s = 0.0

    def eta_s(self, time: float, distance: float) -> float:
        interval = time - self._time
        if interval > PATH_S or not (distance and self._distance):
            self._speed = self._age_s = 0.0
        elif interval > 0:  # a plain mean at first, so that a new target is not taken to start from rest
            memory_s = min(self._age_s, SPEED_S)
            self._speed = (self._speed * memory_s + self._distance - distance) / (memory_s + interval)
            self._age_s += interval
        self._time, self._distance = time, distance
        return distance / self._speed if self._speed > 0 and self._age_s >= SPEED_S else math.inf


class Approach:
    """One who hesitates on the way, or waits just outside, is still making the same approach."""

    def __init__(self, ahead_s: float) -> None:
        self._ahead_s, self._closing = ahead_s, Closing()
        self._near_at = -math.inf
        self._nearest: float | None = None  # since the last warning, while there may be no other

    def is_on(self, time: float, distance: float, size: float, was_on: bool) -> bool:
        eta_s = self._closing.eta_s(time, distance)
        if eta_s < self._ahead_s * CALL_OFF:
            self._near_at = time
        if self._nearest is not None:
            self._nearest = None if distance > self._nearest + RETREAT * size else min(self._nearest, distance)
        if was_on:
            return distance > 0 and time - self._near_at < SETTLE_S
        starts = eta_s < self._ahead_s and self._nearest is None
        if starts or not distance:
            self._nearest = distance
        return starts
