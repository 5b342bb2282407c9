"""What one target does at one zone: approach it, enter, linger in and leave a polygon, or cross a line."""

import math
from collections.abc import Callable
from functools import partial

from edge.events.alert import Alert
from edge.events.approach import PATH_S, SETTLE_S, Approach
from edge.events.passage import Crossing, Line, Passage
from edge.geometry import Box, size_of
from edge.messages import Event
from edge.settings.zones import Point, Zone

CLEAR_OF = 0.1  # sizes from a polygon; one who stays nearer is only swaying on its edge...
HOVER_S = 3.0  # ...unless that lasts


class Visit:
    def __init__(self, zone: Zone, target: int, alert: Callable[[int, str], Alert], at_start: bool) -> None:
        self._zone, self._new_alert = zone, partial(alert, target)
        self.stay, self.approach, self.linger = map(self._new_alert, ("enter", "approach", "linger"))
        self.box: Box | None = None  # where it was last seen, if the path from there may be known
        self.seen_at = self._inside_at = self._entered_at = -math.inf
        self.at_start = at_start  # it was in the zone when the run began, and has not left since
        self._approach = Approach(zone.approach_s)
        self._passage: Passage | None = None

    def see(self, time: float, box: Box, distance: float, passed_through: bool) -> list[Event]:
        """`passed_through` says that the path from the last box cut the zone."""
        touches = passed_through or not distance
        self._inside_at = time if touches else self._inside_at
        self.at_start = self.at_start and (self.stay.is_on or not distance)
        events = self._foresee(time, box, 0.0 if touches or self.stay.is_on else distance)
        if self._zone.polygon:
            events += self._be_inside(time) if touches else self._be_outside(time, box, distance)
        self.box, self.seen_at = box, time
        return events

    def follow(self, time: float, line: Line, box: Box, first_box: Box | None, at_start: bool) -> list[Event]:
        self._passage = self._passage or Passage(line, first_box or box, at_start)
        return self._cross(time, self._passage.move(time, box))

    def is_inside(self, time: float) -> bool:
        """In a polygon, seen or not; or seen on a line."""
        return self.stay.is_on if self._zone.polygon else self.seen_at == time and time - self._inside_at < SETTLE_S

    def lose(self, time: float) -> list[Event]:
        return self.approach.end(time) if time - self.seen_at > PATH_S else []

    def go_away(self, time: float, velocity: Point | None = None) -> list[Event]:
        """It has left, with a `velocity` if that was out of the picture."""
        crossing = self._passage.leave(time, velocity) if self._passage and velocity else None
        return self._cross(time, crossing) + self.approach.end(time) + (self._leave(time) if self.stay.is_on else [])

    def finish(self, time: float) -> list[Event]:
        return self.approach.end(time) + self.linger.end(time) + self.stay.end(time)

    def forget_path(self) -> None:
        self.box, self._passage, self._approach = None, None, Approach(self._zone.approach_s)

    def _foresee(self, time: float, box: Box, distance: float) -> list[Event]:
        if not self._zone.approach_s:
            return []
        if not self._approach.is_on(time, distance, size_of(box), self.approach.is_on):
            return self.approach.end(time)
        return [] if self.approach.is_on else [self.approach.start(time, time)]

    def _be_inside(self, time: float) -> list[Event]:
        if not self.stay.is_on:
            self._entered_at = time
            return [self.stay.start(time, time)]
        if self._zone.linger_s and not self.linger.is_on and time - self._entered_at >= self._zone.linger_s:
            return [self.linger.start(time, self._entered_at)]
        return []

    def _be_outside(self, time: float, box: Box, distance: float) -> list[Event]:
        out_s = time - self._inside_at
        has_left = out_s >= HOVER_S or (out_s >= SETTLE_S and distance > CLEAR_OF * size_of(box))
        return self._leave(time) if has_left and self.stay.is_on else []

    def _leave(self, time: float) -> list[Event]:
        leave = self._new_alert("leave")
        return [*self.linger.end(time), *self.stay.end(time), leave.start(time, self._inside_at), *leave.end(time)]

    def _cross(self, time: float, crossing: Crossing | None) -> list[Event]:
        if not crossing:
            return []
        cross = self._new_alert("cross")
        return [cross.start(time, crossing.began, direction=crossing.direction), *cross.end(time)]
