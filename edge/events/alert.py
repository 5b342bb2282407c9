"""One event of one target: a `start` message, a time under way, and an `end` message."""

from typing import Literal

from edge.messages import Event, UnderWay


class Alert:
    def __init__(self, name: str, target: int | None, zone: str | None = None) -> None:
        self._name, self._target, self._zone = name, target, zone
        self.under_way: UnderWay | None = None  # what a frame message says of it

    def start(self, time: float, began: float, score: float = 1.0) -> Event:
        self.under_way = {"name": self._name, "target": self._target, "began": min(round(began, 3), time)}
        if self._zone:
            self.under_way["zone"] = self._zone
        return _message(self.under_way, "start", time, score)

    def end(self, time: float, score: float = 1.0) -> list[Event]:
        """The `end` message, if the event is under way."""
        ended, self.under_way = self.under_way, None
        return [_message(ended, "end", time, score)] if ended else []


def _message(event: UnderWay, phase: Literal["start", "end"], time: float, score: float) -> Event:
    return {"type": "event", **event, "phase": phase, "time": time, "score": round(score, 3)}  # type: ignore[typeddict-item]  # no `seq` yet
