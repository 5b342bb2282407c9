"""A segment boiled down to the few messages that its history needs. Most frames are never decoded."""

import re
from contextlib import suppress
from operator import itemgetter

import msgspec

from edge.history.wall import clock_jump_s
from edge.messages import EVENT_TYPES, Message, kind_of
from edge.outputs.log import Damage, Segment, read_records
from edge.outputs.log.reader import idle_frames

PAUSE_S = 2.0  # this long without a frame is a gap
DRIFT_S = 0.5  # between the wall clock and the source's, after which another status is kept

_LOST = re.compile(rb'"id":(\d+),"state":"lost"')
_decode = msgspec.json.Decoder(Message).decode
_NOT_OURS = (ValueError, LookupError, TypeError, ArithmeticError, RecursionError)


def read_notes(segment: Segment) -> list[Message]:
    """In order: its events and marks, the statuses around each change, and a `first` and a `last` for each stretch.

    A stretch is of frames with no gap and no damage between them, and with the same targets lost.
    """
    notes: list[Message] = []
    stretches, statuses = _Stretches(notes), _Statuses(notes)
    for topic, time, content in read_records(segment, on_damage=stretches.note_damage):
        try:
            if topic == "frame" or topic == "idle":
                stretches.add(topic, time, content)
            elif topic == "status":
                statuses.add(status := _decode(content))
                if not status["fps"]:  # a source's clock may stand still meanwhile
                    stretches.close()
            elif topic == "mark" or topic in EVENT_TYPES:
                notes.append(_decode(content))
        except _NOT_OURS:
            continue  # `replay` reports it
    with suppress(*_NOT_OURS):
        stretches.close()
    statuses.close()
    return sorted((note for note in notes if "seq" in note), key=itemgetter("seq"))


class _Stretches:
    def __init__(self, notes: list[Message]) -> None:
        self._notes = notes
        self._latest: tuple[str, float, bytes] | None = None
        self._lost: list[bytes] | None = None
        self._after_damage = False

    def note_damage(self, _: Damage) -> None:
        self._after_damage = True

    def add(self, topic: str, time: float, content: bytes) -> None:
        lost = _LOST.findall(content) if b'"lost"' in content else None
        if not self._latest or time - self._latest[1] > PAUSE_S or lost != self._lost or self._after_damage:
            self.close()
            self._keep("first", _frames(topic, content)[0])
            self._lost, self._after_damage = lost, False
        self._latest = topic, time, content

    def close(self) -> None:
        latest, self._latest = self._latest, None
        if latest:
            self._keep("last", _frames(latest[0], latest[2])[-1])

    def _keep(self, kind: str, frame: Message) -> None:
        self._notes.append(
            {
                "type": kind,
                **{key: frame[key] for key in ("seq", "frame", "time")},
                "tracking": [target["id"] for target in frame["targets"] if target["box"]],
                "lost": {target["id"]: target for target in frame["targets"] if not target["box"]},
                "after_damage": self._after_damage,
            }
        )


class _Statuses:
    """One that is kept says whether it `follows` the last one kept, with none left out between."""

    def __init__(self, notes: list[Message]) -> None:
        self._notes = notes
        self._kept: Message = {}
        self._latest: Message = {}

    def add(self, status: Message) -> None:
        if not self._kept or self._differs(status):
            self.close()
            self._keep(status, follows=True)
        self._latest = status

    def close(self) -> None:
        if self._latest and self._latest is not self._kept:
            self._keep(self._latest, follows=False)

    def _differs(self, status: Message) -> bool:
        kept, latest = self._kept, self._latest
        if status["problems"] != latest["problems"] and _kinds(status) != _kinds(latest):
            return True
        drift_s = (status["wall"] - status["time"]) - (kept["wall"] - kept["time"]) if status["fps"] else 0.0
        return (
            bool(status["fps"]) != bool(latest["fps"]) or abs(drift_s) > DRIFT_S or bool(clock_jump_s(latest, status))
        )

    def _keep(self, status: Message, follows: bool) -> None:
        status["follows"], self._kept = follows, status
        self._notes.append(status)


def _frames(topic: str, content: bytes) -> list[Message]:
    return list(idle_frames(content)) if topic == "idle" else [_decode(content)]


def _kinds(status: Message) -> list[str]:
    return [kind_of(problem) for problem in status["problems"]]
