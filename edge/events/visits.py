"""What targets do at a zone: approach, enter and leave a polygon, or cross a line."""

import math
from collections.abc import Sequence

from edge import native
from edge.events.alert import Alert
from edge.events.compiled import outline
from edge.messages import Event
from edge.settings.zones import Zone

SETTLE_S = 0.3  # a target has left when it has been out this long, so that a box trembling on the edge enters once
PATH_S = 1.0  # across a longer loss, the path between two sightings is not known
SPEED_S = 0.25  # closing speed is smoothed over this: longer is steadier, but later
CALL_OFF = 1.5  # an approach ends when the target is this many times `approach_s` away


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


class Visit:
    """One target at one zone."""

    def __init__(self, zone: Zone, target: int) -> None:
        self.zone, self.target = zone, target
        self.inside = Alert("enter" if zone.polygon else "cross", target, zone.name)
        self.approach = Alert("approach", target, zone.name)
        self.seen_at = self._touched_at = self._near_at = -math.inf
        self.box: Sequence[float] = ()
        self.lost_inside = self.appeared_inside = False
        self._closing = Closing()

    def update(self, time: float, distance: float, touching: bool) -> list[Event]:
        messages = []
        if touching:
            self._touched_at = time
            if not self.inside.under_way:
                messages = [*self.approach.end(time), self.inside.start(time, time)]
        elif self.inside.under_way and time - self._touched_at >= SETTLE_S:
            messages = self.inside.end(time)
            if self.zone.polygon:
                leave = Alert("leave", self.target, self.zone.name)
                messages += [leave.start(time, self._touched_at), *leave.end(time)]
        if self.zone.approach_s:
            messages += self._foresee(time, distance)
        self.seen_at = time
        return messages

    def forget_path(self) -> None:
        self.seen_at, self._closing = -math.inf, Closing()

    def finish(self, time: float) -> list[Event]:
        return self.approach.end(time) + self.inside.end(time)

    def _foresee(self, time: float, distance: float) -> list[Event]:
        eta_s = self._closing.eta_s(time, 0.0 if self.inside.under_way else distance)
        if eta_s < self.zone.approach_s * CALL_OFF:
            self._near_at = time
        if eta_s < self.zone.approach_s and not self.approach.under_way:
            return [self.approach.start(time, time)]
        return self.approach.end(time) if time - self._near_at >= SETTLE_S else []


class ZoneWatch:
    """One zone and every target. Its `state` is `occupied`, `clear`, or `unknown` once a target was lost inside."""

    def __init__(self, zone: Zone) -> None:
        self.zone, self.state = zone, "clear"
        self.visits: dict[int, Visit] = {}
        self._library, self._outline = native.load("events"), outline(zone)
        self._unaccounted = False  # a target was lost inside, and dropped before it was found

    def resize(self, size: tuple[int, int]) -> None:
        self._outline = outline(self.zone.fitted(size))
        for visit in self.visits.values():
            visit.forget_path()  # it was in other pixels

    def distance(self, box: Sequence[float]) -> float:
        return float(self._library.distance(self._outline, *box))

    def update(self, time: float, boxes: dict[int, Sequence[float] | None]) -> list[Event]:
        messages, occupied, unknown = [], False, False
        for target in [target for target in self.visits if target not in boxes]:
            visit = self.visits.pop(target)
            self._unaccounted |= visit.lost_inside
            messages += visit.finish(time)
        for target, box in boxes.items():
            visit = self.visits.get(target) or self.visits.setdefault(target, Visit(self.zone, target))
            visit.lost_inside = bool(not box and visit.inside.under_way and self.zone.polygon)
            if box:
                messages += self._see(visit, time, box)
                if visit.inside.under_way:
                    occupied = True
                elif visit.appeared_inside:  # a dropped target comes back under a new id, so this is taken to be it
                    self._unaccounted = visit.appeared_inside = False
            elif visit.lost_inside:
                unknown = True
            elif time - visit.seen_at > PATH_S:
                messages += visit.finish(time)
        self.state = "occupied" if occupied else "unknown" if unknown or self._unaccounted else "clear"
        return messages

    def _see(self, visit: Visit, time: float, box: Sequence[float]) -> list[Event]:
        distance = self.distance(box)
        before, visit.box = visit.box, box
        if not before:
            visit.appeared_inside = not distance
        jumped = (
            distance
            and not visit.inside.under_way
            and time - visit.seen_at <= PATH_S
            and self._library.crossed(self._outline, *before, *box)
        )
        return visit.update(time, distance, touching=bool(jumped) or not distance)
