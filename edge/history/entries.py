"""A run's history as entries, newest first, so that the latest are there at once however long the log is.

Going backwards, the end of each thing is met before its start, and a clock is set before the times that it corrects.

Every entry has a `kind` (event, mark, loss, outage or problem), a `name`, a `time` on the source's clock and a `run`.
It has `wall` where that is known, and `end` or `lasted_s` where it has a length.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from edge.history.notes import PAUSE_S
from edge.history.wall import JITTER_S, clock_jump_s, is_from_file
from edge.messages import Message, kind_of, marked
from edge.outputs.log import LoggedRun, Segment

LEAST_LOSS_S = 1.0  # in a crowd, shorter ones come every second
SECOND_MESSAGES = 1000  # more than are said between two statuses
Position = tuple[int, int]  # a run's number, and a `seq` in it
AFTER_ALL = 2**53 - 1  # as a `seq`, and the largest that a browser holds exactly
NotesOf = Callable[[Segment], list[Message]]


class Batch(NamedTuple):
    """The entries at one position. One with none ends each segment, so that a search can say how far it has come."""

    position: Position
    entries: list[Message]
    reached: float | None = None  # the Unix time at the start of that segment


def entry_of(message: Message) -> Message:
    """Of a mark, or of an event's start."""
    if message["type"] == "mark":
        mark = marked(message)
        return {"kind": "mark", **mark, "began": mark["start"], "time": mark["end"], "mark": mark}
    kept = ("name", "target", "time", "began", "wall", "zone", "direction", "class", "box")
    return {"kind": "event", "muted": message["type"] == "muted", **{k: message[k] for k in kept if k in message}}


def gap_between(last: Message, first: Message, is_file: bool) -> tuple[str, str] | None:
    """What lies between two frames that are neighbours in the log, if anything: its name, and the cause."""
    if first["frame"] > last["frame"] + 1:
        is_damage = first.get("after_damage")
        return "Gap in the log", "this part is damaged" if is_damage else "this part was deleted, or never written"
    return ("No picture", "") if not is_file and first["time"] - last["time"] > PAUSE_S else None


def history(runs: Sequence[LoggedRun], notes_of: NotesOf, running: str | None = None) -> Iterator[Batch]:
    """Of one camera's runs, which are in order. `running` is the key of the one that is still being written."""
    resumed: float | None = None
    for run in reversed(runs):
        walk = _Walk(run, notes_of, run.full_key == running)
        yield from walk.batches(resumed)
        resumed = walk.began or resumed


class _Walk:
    """Through one run, backwards. What it holds is about the moments after the one that it has come to."""

    def __init__(self, run: LoggedRun, notes_of: NotesOf, is_running: bool) -> None:
        self._run, self._notes_of, self._is_running = run, notes_of, is_running
        self._is_file = is_from_file(run.heading())
        self.began: float | None = None  # Unix times, corrected for any later jump of the clock
        self._ended: float | None = None
        self._offset_s: float | None = None  # from the source's time to that
        self._said_at: float | None = None  # of the latest status met
        self._jumped_s = 0.0
        self._status: Message = {}
        self._first: Message = {}  # frame of the next stretch
        self._blind_for: str | None = None  # the cause, if the statuses since the last frame had none
        self._event_ends: dict[tuple[object, ...], float] = {}
        self._loss_ends: dict[int, Message] = {}
        self._problems: dict[str, Message] = {}  # by kind: the entry, as if it had begun with the last status met

    def batches(self, resumed: float | None) -> Iterator[Batch]:
        """`resumed` is when the next run began."""
        number, segments = self._run.name.number, self._run.segments[::-1]
        if last := self._find_end(segments):
            self._ended = last["wall"]
            if resumed is not None:
                stop = {"kind": "outage", "name": "Not running", "time": last["time"], "wall": last["wall"]}
                yield self._batch(AFTER_ALL, [stop | {"lasted_s": max(resumed - last["wall"], 0)}])
        for segment in segments:
            notes = self._notes_of(segment)
            for note in reversed(notes):
                if entries := self._read(note):
                    yield self._batch(note["seq"], entries)
            if notes:
                yield Batch((number, notes[0]["seq"]), [], self.began)
        at_start = self._blind_since(0.0, self.began) if self._blind_for else []
        yield self._batch(-1, at_start + self._problems_begun(but=()))

    def _batch(self, seq: int, entries: list[Message]) -> Batch:
        position = self._run.name.number, seq
        pictured = self._is_file or bool(self._run.clips)
        own = {"run": self._run.full_key, "position": position, "pictured": pictured}
        return Batch(position, [{**entry, **own} for entry in entries])

    def _find_end(self, segments: list[Segment]) -> Message | None:
        """The last status. It also dates what was said after the last one that had frames."""
        notes = chain.from_iterable(reversed(self._notes_of(segment)) for segment in segments)
        statuses = (note for note in notes if note["type"] == "status")
        last = next(statuses, None)
        if last and (dating := next((it for it in chain([last], statuses) if it["fps"]), None)):
            self._offset_s = dating["wall"] - dating["time"]
        return last

    def _wall(self, time: float, said: float | None = None) -> float | None:
        """`said` is a message's own, which is more exact if the clock was right."""
        if self._offset_s is None:
            return said
        wall = time + self._offset_s
        return said if said and abs(said - wall) < JITTER_S else round(wall, 3)

    def _read(self, note: Message) -> list[Message]:
        match note["type"]:
            case "status":
                return self._read_status(note)
            case "first":
                self._first = {**note, "wall": self._wall(note["time"])}
                self.began = self._first["wall"]
                return []
            case "last":
                return self._losses_after(note) + self._outage_after(note)
            case "mark":
                mark = self._run.unmarks.applied_to(note)
                return [entry_of(mark) | {"wall": self._wall(mark["end"])}] if mark else []
        key = note["name"], note.get("zone"), note["target"]
        if note["phase"] == "end":
            self._event_ends[key] = note["time"]
            return []
        wall = self._wall(note["time"], note.get("wall"))
        return [entry_of(note) | {"wall": wall, "end": self._event_ends.pop(key, None)}]

    def _read_status(self, status: Message) -> list[Message]:
        later, self._status = self._status, status
        if later.get("follows") and _are_comparable(status, later):
            self._jumped_s += clock_jump_s(status, later)
        later_wall, wall = self._said_at, status["wall"] + self._jumped_s
        self.began = self._said_at = wall
        if status["fps"]:
            self._offset_s = wall - status["time"]
        elif not self._is_file:
            self._blind_for = self._blind_for or "; ".join(status["problems"])
        present = {kind_of(problem): problem for problem in status["problems"]}
        begun = self._problems_begun(but=present)
        for kind, problem in present.items():
            entry = self._problems.setdefault(kind, {"kind": "problem", "name": problem, "until": later_wall})
            is_of_outage = not self._is_file and not (status["fps"] and later.get("fps", True))
            entry.update(time=status["time"], wall=wall, is_of_outage=is_of_outage)
        return begun

    def _problems_begun(self, but: Collection[str]) -> list[Message]:
        """One that began with an outage is told as its cause."""
        begun = [self._problems.pop(kind) for kind in list(self._problems) if kind not in but]
        told = [entry for entry in begun if not entry.pop("is_of_outage")]
        return [entry | self._length(entry["wall"], entry.pop("until")) for entry in told]

    def _losses_after(self, last: Message) -> list[Message]:
        first = self._first or {"time": last["time"], "lost": {}, "tracking": ()}
        for id in last["lost"].keys() - first["lost"].keys():
            is_open = self._is_running and not self._first
            outcome = "not found yet" if is_open else "found again" if id in first["tracking"] else "not found again"
            self._loss_ends[id] = {"end": first["time"], "detail": outcome, "ongoing": is_open}
        losses = []
        for id in sorted(first["lost"].keys() - last["lost"].keys(), reverse=True):
            target, ending = first["lost"][id], self._loss_ends.pop(id, None)
            if ending and ending["end"] - first["time"] >= LEAST_LOSS_S and not target.get("left"):
                loss = {"kind": "loss", "name": "lost", "target": id, "time": first["time"], "wall": first["wall"]}
                losses.append(loss | ending | {"class": target.get("class"), "box": target.get("last_box")})
        return losses

    def _outage_after(self, last: Message) -> list[Message]:
        first, wall = self._first, self._wall(last["time"])
        gap = gap_between(last, first, self._is_file) if first else None
        if gap and gap[1]:
            hole = {"kind": "outage", "name": gap[0], "detail": gap[1], "time": last["time"], "end": first["time"]}
            self._blind_for = None
            return [hole | {"wall": wall}]
        return self._blind_since(last["time"], wall) if gap or self._blind_for is not None else []

    def _blind_since(self, time: float, wall: float | None) -> list[Message]:
        cause, self._blind_for = self._blind_for, None
        outage: Message = {"kind": "outage", "name": "No picture", "detail": cause, "time": time, "wall": wall}
        outage |= {"end": self._first.get("time"), **self._length(wall, self._first.get("wall"))}
        return [outage] if max(outage["lasted_s"], self._first.get("time", time) - time) > PAUSE_S else []

    def _length(self, wall: float | None, until: float | None) -> Message:
        """With no `until`, it lasted to the end of the run."""
        lasted_s = (until or self._ended or 0) - wall if wall else 0.0
        return {"lasted_s": round(max(lasted_s, 0), 1), "ongoing": self._is_running and until is None}


def _are_comparable(status: Message, later: Message) -> bool:
    """Across a part of the log that is missing, a camera's outage would pass for a jump of the clock."""
    return bool(status["fps"] and later["fps"]) or later["seq"] - status["seq"] < SECOND_MESSAGES
