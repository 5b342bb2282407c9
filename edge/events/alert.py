"""One event of one target: a `start` message, a time under way, and an `end` message."""

from edge.messages import Message


class Alert:
    def __init__(self, name: str, target: int | None, zone: str | None = None) -> None:
        self._subject: Message = {"name": name, "target": target} | ({"zone": zone} if zone else {})
        self.under_way: Message | None = None  # what a frame message says of it

    def start(self, time: float, began: float, score: float = 1.0) -> Message:
        self.under_way = {**self._subject, "began": min(round(began, 3), time)}
        return {"type": "event", **self.under_way, "phase": "start", "time": time, "score": round(score, 3)}

    def end(self, time: float, score: float = 1.0) -> list[Message]:
        """The `end` message, if the event is under way."""
        ended, self.under_way = self.under_way, None
        return [{"type": "event", **ended, "phase": "end", "time": time, "score": round(score, 3)}] if ended else []
