"""The runs of a log, and the stretches of them that were asked for."""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from edge.errors import InputError
from edge.history.wall import WallClock, read_clock, reconciled
from edge.messages import EVENT_TYPES, Message
from edge.outputs import log
from edge.outputs.log.reader import PUBLISHED, OnDamage, ignore
from edge_tools.narrator import event_name
from edge_tools.replay.period import local
from edge_tools.replay.wording import clock

AROUND_EVENT_S = 5.0
PAST_STATUS_S = 60.0  # a log that was cut short has messages after its last status
Span = tuple[float, float]
ALWAYS: Span = (-math.inf, math.inf)
Map = Callable[..., Iterator[Any]]  # the built-in, or an executor's


@dataclass(frozen=True)
class Run(log.LoggedRun):
    spans: tuple[Span, ...] = (ALWAYS,)  # in order, and apart
    wall: WallClock = field(default_factory=WallClock)  # unknown until `with_clocks`

    @property
    def number(self) -> int:
        return self.name.number

    def during(self, period: Span) -> "Run | None":
        """The part from one Unix time up to another, if there is any."""
        if period == ALWAYS:
            return self
        ended = self.wall.ended + PAST_STATUS_S
        if self.wall.unknown or period[1] <= self.wall.began or ended < period[0]:
            return None
        start = self.wall.time_of(period[0])
        end = self.wall.time_of(period[1]) - 1e-6 if period[1] <= ended else math.inf
        spans = _merged([(max(start, first), min(end, last)) for first, last in self.spans])
        return replace(self, spans=spans) if spans else None

    def messages(self, types: Collection[str] = PUBLISHED, on_damage: OnDamage = ignore) -> Iterator[Message]:
        if len(self.spans) == 1:  # spares a day of log 2.6 million passes through the loop below
            return self.between(*self.spans[0], types, on_damage)
        return self._stitched(types, on_damage)

    def _stitched(self, types: Collection[str], on_damage: OnDamage) -> Iterator[Message]:
        said: dict[str, Message] = {}
        for span in self.spans:
            for message in self.between(*span, types, on_damage):
                if message["type"] in ("hello", "config"):
                    if said.get(message["type"]) == message:
                        continue
                    said[message["type"]] = message
                yield message


@dataclass(frozen=True)
class Selection:
    path: Path
    board: str | None = None
    camera: str | None = None
    run: str | None = None  # a number, an id, or "last" for each camera's last
    span: Span = ALWAYS
    event: str | None = None
    period: Span = ALWAYS  # in Unix time
    dated: bool = False  # whether the runs need their times of day, even with no period

    def runs(self) -> list[Run]:
        """Looks at the folder afresh, since it may still be written. Says what there is if nothing fits."""
        runs = [replace(run, spans=(self.span,)) for run in runs_in([self.path], self.camera)]
        if self.board is not None:
            boards = ", ".join(sorted({run.name.board for run in runs}))
            runs = [run for run in runs if run.name.board.startswith(self.board.lower())]
            if not runs:
                raise InputError(f"{self.path} has no board {self.board}; it has {boards}")
        if self.dated or self.period != ALWAYS:
            runs = with_clocks(runs)
        if self.run == "last":
            runs = list({run.whose: run for run in runs}.values())
        elif self.run is not None:
            numbers = [run.number for run in runs]
            runs = [run for run in runs if self.run in run.aliases]
            if not runs:
                raise InputError(f"{self.path} has no run {self.run}; its runs are {min(numbers)} to {max(numbers)}")
        if self.period != ALWAYS:
            runs = self._during_period(runs)
        if self.span != ALWAYS:
            runs = [run for run in runs if any(run.messages({"frame", "status"}))]
            if not runs:
                until = "the end" if self.span[1] == math.inf else clock(self.span[1])
                raise InputError(f"{self.path} has nothing from {clock(self.span[0])} to {until}")
        return runs if self.event is None else self._around_events(runs, self.event)

    def _during_period(self, runs: list[Run]) -> list[Run]:
        parts = [part for run in runs if (part := run.during(self.period)) and any(part.messages({"frame", "status"}))]
        if parts:
            return parts
        if not (known := [run.wall for run in runs if not run.wall.unknown]):
            raise InputError(f"{self.path} has no times of day, since {runs[-1].wall.unknown}; use --from and --to")
        asked = [
            f"{word} {local(at)}" for word, at in zip(("since", "until"), self.period, strict=True) if math.isfinite(at)
        ]
        has = f"{local(min(wall.began for wall in known))} to {local(max(wall.ended for wall in known))}"
        raise InputError(f"{self.path} has nothing {' '.join(asked)}; it runs from {has}")

    def _around_events(self, runs: list[Run], wanted: str) -> list[Run]:
        chosen, names = [], set()
        for run in runs:
            spans = []
            for message in run.messages({*EVENT_TYPES, "mark"}):
                names.add(event_name(message))
                if wanted.casefold() in (message["name"].casefold(), event_name(message).casefold()):
                    start, end = ("start", "end") if message["type"] == "mark" else ("began", "time")
                    around = message[start] - AROUND_EVENT_S, message[end] + AROUND_EVENT_S
                    spans.append((max(around[0], run.spans[0][0]), min(around[1], run.spans[0][1])))
            if merged := _merged(spans):
                chosen.append(replace(run, spans=merged))
        if not chosen:
            has = ", ".join(sorted(names)) or "none"
            raise InputError(f"there is no event {wanted!r} in {self.path}; it has {has}")
        return chosen


def runs_in(paths: list[Path], camera: str | None = None) -> list[Run]:
    runs = [Run(**vars(run)) for run in log.find_runs(paths)]
    for run in runs:
        if not run.name.board and not any("seq" in message for message in run.messages()):
            raise InputError(f"{run.segments[0].path} is not an edgetrack log, or nothing in it is intact")
    chosen = [run for run in runs if camera in (None, run.camera_name)]
    if not chosen:
        has = ", ".join(sorted({run.camera_name for run in runs} - {""})) or "none with a name"
        raise InputError(f"{' or '.join(map(str, paths))} has no camera {camera}; it has {has}")
    return chosen


def with_clocks(runs: list[Run], each: Map = map) -> list[Run]:
    """Give each run its time of day. They are all of their cameras' runs, in order."""
    clocks = each(read_clock, [run.segments for run in runs])
    dated = []
    for _, group in groupby(runs, lambda run: run.whose):
        own = list(group)
        walls = reconciled([next(clocks) for _ in own])
        dated += [replace(run, wall=wall) for run, wall in zip(own, walls, strict=True)]
    return dated


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(span for span in spans if span[0] <= span[1]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return tuple(merged)
