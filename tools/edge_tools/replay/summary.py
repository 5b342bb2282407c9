"""What happened in a run, gathered in one pass and in memory that does not grow with its frames."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from edge.messages import Message
from edge.outputs.log import Damage
from edge.outputs.log.names import size_of
from edge_tools.replay.selection import Run, Span
from edge_tools.replay.wording import clock, counted, event_name

PAUSE_S = 2.0  # this long without a frame is a gap
LISTED = 10  # of each kind; the rest are counted


@dataclass(slots=True)
class Track:
    start: float
    end: float
    label: str | None
    found: bool = True
    losses: int = 0


@dataclass(slots=True)
class Episode:
    """An event or a mark."""

    name: str
    target: int | None
    began: float
    fired: float | None  # None for a mark
    ended: float | None = None


class Summary:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.hello: Message = {}
        self.frames = 0
        self.start = self.end = 0.0
        self.tracks: dict[int, Track] = {}
        self.episodes: list[Episode] = []
        self.seq = -1
        self._open: dict[tuple[str, int], Episode] = {}
        self._pauses: list[Span] = []
        self._missing = self._dropped = 0
        self._statuses: list[Message] = []  # the first and the last
        self._busy_ms = self._timed = self._worst_ms = 0.0
        self._frames_at_status = 0
        self._problems: Counter[str] = Counter()
        self.damage: dict[Damage, None] = {}

    def read(self) -> "Summary":
        for span in self.run.spans:
            self.seq = -1  # what lies between spans was left out, not lost
            self.add(self.run.between(*span, on_damage=self.damage.setdefault))
        return self

    def add(self, messages: Iterable[Message]) -> None:
        """Messages that were added before are skipped, so a growing log can be read on from `end`."""
        tracks, continuing = self.tracks, self.seq >= 0
        for message in messages:
            kind = message["type"]
            if kind == "hello":
                self.hello = message
                continue
            seq = message["seq"]
            if seq != self.seq + 1:
                if seq <= self.seq:
                    continue
                self._missing += seq - self.seq - 1 if self.seq >= 0 else 0
            self.seq = seq
            if kind != "frame":
                self._add_status(message) if kind == "status" else self._add_episode(message)
                continue
            time = message["time"]
            if not self.frames:
                self.start = time
            elif time - self.end > PAUSE_S and continuing:
                self._pauses.append((self.end, time))
            self.frames, self.end, continuing = self.frames + 1, time, True
            for target in message["targets"]:
                track = tracks.get(target["id"]) or tracks.setdefault(
                    target["id"], Track(time, time, target.get("class"))
                )
                track.end = time
                if track.found != (target["box"] is not None):
                    track.losses += track.found
                    track.found = not track.found

    def _add_status(self, status: Message) -> None:
        if self._statuses or self.run.spans[0][0] > 0:  # the count is a total for the whole run
            self._dropped += status["dropped"] - (self._statuses or [status])[-1]["dropped"]
        else:
            self._dropped = status["dropped"]
        self._statuses = [*(self._statuses[:1] or [status]), status]
        frames, self._frames_at_status = self.frames - self._frames_at_status, self.frames
        self._busy_ms += status["frame_ms"] * frames
        self._timed += frames
        self._worst_ms = max(self._worst_ms, status["worst_ms"])
        if status["problems"] and len(self._problems) < 1000:
            self._problems.update(status["problems"])

    def _add_episode(self, message: Message) -> None:
        name, target = event_name(message), message["target"]
        if message["type"] == "mark":
            self.episodes.append(Episode(name, target, message["start"], None, message["end"]))
        elif message["phase"] == "start":
            self._open[name, target] = Episode(name, target, message["began"], message["time"])
            self.episodes.append(self._open[name, target])
        elif episode := self._open.pop((name, target), None):
            episode.ended = message["time"]

    def lines(self) -> Iterator[str]:
        size = "x".join(map(str, self.hello.get("size") or ()))
        about = ", ".join(filter(None, [self.hello.get("source"), size])) or "source unknown"
        yield f"Run {self.run.number} of board {self.run.board}: {about}"
        events = [episode for episode in self.episodes if episode.fired is not None]
        marks = [episode for episode in self.episodes if episode.fired is None]
        losses = sum(track.losses for track in self.tracks.values())
        gaps = [counted(len(self._pauses), "pause") + " in the frames"] if self._pauses else []
        gaps += [counted(self._missing, "message") + " missing from the log"] if self._missing else []
        clip_mb = sum(size_of(clip) for clip in self.run.clips) / 1e6
        sections: list[tuple[str, str, list[str]]] = [
            ("Frames", self._frames_line(), []),
            (
                "Frame time",
                self._timed and f"{self._busy_ms / self._timed:.2f} ms, at worst {self._worst_ms:.1f} ms" or "",
                [],
            ),
            ("Drops", counted(self._dropped, "frame") if self._dropped else "none", []),
            ("Gaps", ", ".join(gaps) or "none", [f"{clock(a)} to {clock(b)}" for a, b in self._pauses]),
            (
                "Tracks",
                f"{len(self.tracks):,}, lost {counted(losses, 'time')}",
                [_track_line(*item) for item in self.tracks.items()],
            ),
            ("Events", _tally(events) or "none", [_episode_line(event) for event in events]),
            ("Marks", _tally(marks), [_episode_line(mark) for mark in marks]),
            ("Clips", f"{counted(len(self.run.clips), 'file')}, {clip_mb:.1f} MB" if self.run.clips else "", []),
            (
                "Problems",
                str(len(self._problems) or ""),
                [f"{text} (about {n:,} s)" for text, n in self._problems.most_common()],
            ),
            ("Damage", counted(len(self.damage), "place") if self.damage else "none", [str(d) for d in self.damage]),
        ]
        for title, text, details in sections:
            if text:
                yield f"  {title:12}{text}"
                yield from (f"{'':16}{detail}" for detail in details[:LISTED])
                if len(details) > LISTED:
                    yield f"{'':16}and {len(details) - LISTED:,} more"

    def _frames_line(self) -> str:
        if not self.frames:
            return "none"
        line = f"{self.frames:,}, from {clock(self.start)} to {clock(self.end)}"
        if self._statuses:
            line += (
                f" (the board's clock said {datetime.fromtimestamp(self._statuses[0]['wall'], UTC):%Y-%m-%d %H:%M} UTC)"
            )
        return line


def _tally(episodes: list[Episode]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in Counter(e.name for e in episodes).most_common())


def _track_line(number: int, track: Track) -> str:
    lost = f", lost {counted(track.losses, 'time')}" if track.losses else ""
    return f"{clock(track.start)} to {clock(track.end)}  {track.label or 'target'} {number}{lost}"


def _episode_line(episode: Episode) -> str:
    start = episode.began if episode.fired is None else episode.fired
    end = "the end" if episode.ended is None else clock(episode.ended)
    target = "" if episode.target is None else f", target {episode.target}"
    began = f", began at {clock(episode.began)}" if episode.began < start else ""
    return f"{clock(start)} to {end}  {episode.name}{target}{began}"
