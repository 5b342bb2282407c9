"""What training and evaluation work on: streams of vectors, with stretches of time that are labelled."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.settings.zones import Zone

EPSILON_S = 1e-6  # labels are inclusive, and their times were rounded
GRACE = 1.0  # a score may stay high for this many event lengths after an event, at no cost
Doubles = NDArray[np.float64]


class Span(NamedTuple):
    name: str | None  # None: not known to be an event, nor to be quiet
    start: float
    end: float

    def doubtful(self) -> "Span":
        """The time to leave out if this may or may not be an event."""
        return Span(None, self.start, self.end + GRACE * (self.end - self.start))


@dataclass
class Stream:
    name: str
    board: str  # streams of one board, or else of one run, are kept in one fold
    run: str
    times: Doubles
    values: Doubles  # a row a frame, in the order of `box_first`
    spans: list[Span] = field(default_factory=list)
    zero: float = 0.0  # the Unix time from which `times` count, if the file gave dates

    @property
    def duration_s(self) -> float:
        return float(self.times[-1] - self.times[0])

    def events(self, name: str | None) -> list[Span]:
        return sorted(span for span in self.spans if span.name == name)

    def part(self, start: float, end: float) -> "Stream":
        """The frames from `start` up to `end`, which may be none, with the spans that touch them."""
        first, stop = np.searchsorted(self.times, (start, end))
        spans = [span for span in self.spans if span.start < end and span.end >= start]
        return replace(self, times=self.times[first:stop], values=self.values[first:stop], spans=spans)


class Label(NamedTuple):
    stream: str
    event: str
    start: float
    end: float
    where: str  # for messages
    could_be_time_of_day: bool = False
    day: float = 0.0  # in Unix time, if `start` and `end` are times of day beside a date


@dataclass
class Recordings:
    inputs: tuple[str, ...]
    streams: list[Stream]
    size: tuple[int, int] | None = None  # of the pictures, in whose pixels the boxes are
    runs: dict[str, str] = field(default_factory=dict)  # of logs and videos: the run that each name stands for
    doubtful: dict[str, list[str]] = field(default_factory=dict)  # names that fit several runs
    ends_s: dict[str, float] = field(default_factory=dict)  # the time of each run's last frame
    videos: set[str] = field(default_factory=set)  # the runs that were tracked just now
    zones: list[Zone] = field(default_factory=list)  # those that were in force
    marks: list[Label] = field(default_factory=list)
    unseen: list[Label] = field(default_factory=list)  # events during which nothing was tracked


def within(times: Doubles, start: float, end: float) -> tuple[int, int]:
    """The first of the times from start to end, and the one after the last."""
    return int(np.searchsorted(times, start - EPSILON_S)), int(np.searchsorted(times, end + EPSILON_S))
