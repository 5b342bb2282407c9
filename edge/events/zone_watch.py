"""One zone and every target: its events, its state and its running counts."""

import math
from collections.abc import Mapping

from edge import native
from edge.events.alert import Alert
from edge.events.approach import PATH_S
from edge.events.compiled import outline
from edge.events.passage import Line
from edge.events.subjects import Subject
from edge.events.visits import Visit
from edge.geometry import Box, Size, clipped
from edge.messages import Event, UnderWay
from edge.settings.zones import Zone, plain_class

CUT_OFF = 0.03  # of the picture's height: feet this near its lower edge may be anywhere from there down


class ZoneWatch:
    """Its `state` is `occupied`, `clear`, or `unknown` while a target is lost inside."""

    def __init__(self, zone: Zone, size: Size) -> None:
        self.zone, self.state = zone, "clear"
        self.counts: dict[str, int] = {} if zone.line else {"enter": 0, "present": 0}
        self._visits: dict[int, Visit] = {}
        self._classes = {plain_class(name) for name in zone.classes}
        self._alerted_at: dict[tuple[str, str | None], float] = {}
        self._time = -math.inf
        self._library = native.load("events")
        self.resize(size)

    def resize(self, size: Size) -> None:
        self._size, self._outline = size, outline(self.zone.fitted(size))
        self._line = Line(self.zone, size) if self.zone.line else None
        self._is_blind = self.zone.is_outside(size)
        for direction in self._line.directions if self._line else ():
            self.counts.setdefault(direction, 0)
        for visit in self._visits.values():
            visit.forget_path()  # it was in other pixels

    def distance(self, box: Box) -> float:
        """Feet that the picture cuts off are taken to be at its edge."""
        if not self.zone.feet:
            return float(self._library.distance(self._outline, *box))
        (x, y, w, h), height = clipped(box, self._size), self._size[1]
        feet = (y + h,) if y + h < (1 - CUT_OFF) * height else (height - 0.5, (1 - CUT_OFF) * height)
        return min(float(self._library.distance(self._outline, x, foot, w, 0.0)) for foot in feet)

    def update(self, time: float, subjects: Mapping[int, Subject]) -> list[Event]:
        events = []
        for target in [target for target in self._visits if target not in subjects]:
            visit = self._visits.pop(target)  # one that was lost has been given up, and the picture shows nothing there
            events += _marked(visit, visit.finish(time) if visit.seen_at == self._time else visit.go_away(time))
        for target, subject in subjects.items():
            events += self._watch(time, target, subject)
        inside = [visit for visit in self._visits.values() if visit.is_inside(time)]
        occupied = any(visit.seen_at == time for visit in inside)
        self.state, self._time = "occupied" if occupied else "unknown" if inside or self._is_blind else "clear", time
        if not self._line:
            self.counts["present"] = len(inside)
        for event in events:
            if event["phase"] == "start" and (counted := event.get("direction", event["name"])) in self.counts:
                self.counts[counted] += 1
        return events

    def under_way(self) -> list[UnderWay]:
        alerts = (alert for visit in self._visits.values() for alert in (visit.stay, visit.approach, visit.linger))
        return [alert.under_way for alert in alerts if alert.under_way]

    def finish(self, time: float) -> list[Event]:
        visits, self._visits = self._visits.values(), {}
        return [event for visit in visits for event in _marked(visit, visit.finish(time))]

    def _watch(self, time: float, target: int, subject: Subject) -> list[Event]:
        visit = self._visits.get(target)
        if not subject.visible:
            if visit and subject.left:
                return _marked(visit, self._visits.pop(target).go_away(time, subject.velocity))
            return visit.lose(time) if visit else []
        if visit is None:
            if self._classes and plain_class(subject.label or "") not in self._classes:
                return []
            visit = self._visits[target] = Visit(self.zone, target, self._alert, subject.at_start and not self._line)
        box, distance = subject.box, self.distance(subject.box)
        before = visit.box if time - visit.seen_at <= PATH_S else subject.first_box
        passed = distance and before and not visit.stay.is_on and self._library.crossed(self._outline, *before, *box)
        events = visit.see(time, box, distance, bool(passed))
        if self._line:
            events += visit.follow(time, self._line, box, subject.first_box, subject.at_start)
        return _marked(visit, events)

    def _alert(self, target: int, name: str) -> Alert:
        return Alert(name, target, self.zone.name, self._is_cooling_down)

    def _is_cooling_down(self, time: float, name: str, direction: str | None) -> bool:
        if time - self._alerted_at.get((name, direction), -math.inf) < self.zone.cooldown_s:
            return True
        self._alerted_at[name, direction] = time
        return False


def _marked(visit: Visit, events: list[Event]) -> list[Event]:
    for event in events if visit.at_start else ():
        event["at_start"] = True
    return events
