"""One event of one target: a `start` message, a time under way, and an `end` message."""

from collections.abc import Callable
from typing import Literal

from edge.messages import Event, UnderWay

IsMuted = Callable[[float, str, str | None], bool]  # of a time, an event's name and its direction


class Alert:
    def __init__(self, name: str, target: int | None, zone: str | None = None, is_muted: IsMuted | None = None) -> None:
        self._name, self._target, self._zone, self._is_muted = name, target, zone, is_muted
        self._start: Event | None = None
        self.under_way: UnderWay | None = None  # what a frame message says of it

    @property
    def is_on(self) -> bool:
        return self._start is not None

    def start(self, time: float, began: float, score: float = 1.0, direction: str | None = None) -> Event:
        """A muted event is counted and logged, under another type, and alerts nobody."""
        name, target, began = self._name, self._target, min(round(began, 3), time)
        muted = self._is_muted and self._is_muted(time, name, direction)
        kind: Literal["event", "muted"] = "muted" if muted else "event"
        under_way: UnderWay = {"name": name, "target": target, "began": began}
        event: Event = {
            "type": kind,
            "name": name,
            "target": target,
            "began": began,
            "phase": "start",
            "time": time,
            "score": round(score, 3),
        }
        if self._zone:
            event["zone"] = under_way["zone"] = self._zone
        if direction:
            event["direction"] = direction
        self._start, self.under_way = event.copy(), None if muted else under_way
        return event

    def end(self, time: float, score: float = 1.0) -> list[Event]:
        """The `end` message, if the event is on."""
        if (event := self._start) is None:
            return []
        self._start = self.under_way = None
        event["phase"], event["time"], event["score"] = "end", time, round(score, 3)
        return [event]
