"""What happened in a run, gathered in one pass and in memory that does not grow with its frames."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from edge.history.notes import PAUSE_S
from edge.messages import Message, kind_of
from edge.outputs.log import Damage
from edge.outputs.log.unmarks import Unmarks
from edge_tools.narrator import event_name
from edge_tools.replay.selection import Run, Span
from edge_tools.replay.wording import with_progress


@dataclass(slots=True)
class Track:
    start: float
    end: float
    label: str | None
    found: bool = True
    turns: list[float] = field(default_factory=list)  # when it was lost, found, lost, ...

    @property
    def losses(self) -> list[Span]:
        return list(zip(self.turns[::2], [*self.turns[1::2], self.end], strict=False))


@dataclass(slots=True)
class Episode:
    """An event or a mark."""

    name: str
    target: int | None
    began: float
    fired: float | None  # None for a mark
    ended: float | None = None


class Summary:
    def __init__(self, unmarks: Unmarks | None = None) -> None:
        self._unmarks = unmarks
        self.hello: Message = {}
        self.frames = self.dropped = self.missing = 0
        self.start = self.end = 0.0
        self.tracks: dict[int, Track] = {}
        self.episodes: list[Episode] = []
        self.pauses: list[Span] = []
        self.worst_ms = 0.0
        self.problems: dict[str, str] = {}  # the latest wording of each kind
        self.problem_seconds: Counter[str] = Counter()
        self.damage: dict[Damage, None] = {}
        self._seq = -1
        self._open: dict[tuple[str, int], Episode] = {}
        self._dropped_before: int | None = None
        self._busy_ms, self._timed = 0.0, 0

    @classmethod
    def of(cls, run: Run) -> "Summary":
        summary = cls(run.unmarks)
        for span in run.spans:
            summary._seq, summary._dropped_before = -1, None  # what lies between spans was left out, not lost
            messages = run.between(*span, on_damage=summary.damage.setdefault)
            summary.add(with_progress(messages, f"Reading run {run.number}"))
        return summary

    @property
    def frame_ms(self) -> float | None:
        return self._busy_ms / self._timed if self._timed else None

    def add(self, messages: Iterable[Message]) -> None:
        """Messages that were added before are skipped, so a growing log can be read on from `end`."""
        tracks, continuing = self.tracks, self._seq >= 0
        for message in messages:
            kind = message["type"]
            if kind == "hello":
                self.hello = message
                continue
            skipped = message["seq"] - self._seq - 1
            if skipped < 0:
                continue
            if skipped and self._seq >= 0:
                self.missing += skipped
            self._seq += skipped + 1
            if kind == "frame":
                time = message["time"]
                if not self.frames:
                    self.start = time
                    self._dropped_before = None if message["frame"] else 0
                elif time - self.end > PAUSE_S and continuing:
                    self.pauses.append((self.end, time))
                self.frames, self.end, continuing = self.frames + 1, time, True
                for target in message["targets"]:
                    track = tracks.get(target["id"])
                    if track is None:
                        track = tracks[target["id"]] = Track(time, time, target.get("class"))
                    track.end = time
                    if track.found == (target["box"] is None):
                        track.turns.append(time)
                        track.found = not track.found
            elif kind == "status":
                self._add_status(message)
            elif kind == "mark":
                if mark := self._unmarks.applied_to(message) if self._unmarks else message:
                    self.episodes.append(Episode(mark["name"], mark["target"], mark["start"], None, mark["end"]))
            elif kind != "unmark":
                self._add_event(message)

    def _add_status(self, status: Message) -> None:
        if self._dropped_before is not None:  # a status counts drops from the start of the run
            self.dropped += status["dropped"] - self._dropped_before
        self._dropped_before = status["dropped"]
        self._busy_ms += status["frame_ms"] * (self.frames - self._timed)
        self._timed = self.frames
        self.worst_ms = max(self.worst_ms, status["worst_ms"])
        for problem in status["problems"]:
            self.problems[kind_of(problem)] = problem
            self.problem_seconds[kind_of(problem)] += 1

    def _add_event(self, message: Message) -> None:
        name, target = event_name(message), message["target"]
        if message["phase"] == "start":
            self._open[name, target] = Episode(name, target, message["began"], message["time"])
            self.episodes.append(self._open[name, target])
        elif episode := self._open.pop((name, target), None):
            episode.ended = message["time"]
