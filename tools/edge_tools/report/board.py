"""One board's runs, joined."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from edge.messages import Message
from edge.outputs.log import Damage, first_time
from edge.settings.zones import Zone
from edge_tools.replay.selection import Run, Span
from edge_tools.report.calendar import by_hour, hour_of
from edge_tools.report.survey import GAP_S, LATEST, Survey
from edge_tools.report.tally import Stays, Tally, Ways, add_ways
from edge_tools.report.traffic import Traffic

CAUSES = {
    "camera": "the camera gave no pictures",
    "service": "edgetrack was not running",
    "clock": "a run from then has no time of day",
    "log": "the log does not cover it",
}


class Outage(NamedTuple):
    start: float
    end: float
    cause: str


class Sighting(NamedTuple):
    """An event, and the run that has its picture."""

    run: Run
    event: Message
    size: list[int] | None  # of the picture that its box is in

    @property
    def wall(self) -> float | None:
        return None if self.run.wall.unknown else self.run.wall.at(self.event["time"])

    @property
    def order(self) -> tuple[int, float]:
        return self.run.number, self.event["time"]


class Undated(NamedTuple):
    """A run without times of day, counted by its own time."""

    run: Run
    source: str
    step_s: int
    steps: dict[int, Tally]


@dataclass
class Scene:
    """What one source looks at."""

    size: list[int]
    zones: list[Zone] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    traffic: Traffic = field(default_factory=Traffic)


class Board:
    def __init__(self, runs: list[Run]) -> None:
        """`runs` are all that the log has of it, chosen or not."""
        self.name, self.runs = runs[0].whose, runs
        self.ways: Ways = {}
        self.total = Tally()
        self.hours: dict[int, Tally] = defaultdict(Tally)
        self.stays: dict[str, Stays] = defaultdict(Stays)
        self.scenes: dict[str, Scene] = {}
        self.latest: dict[str, list[Sighting]] = defaultdict(list)
        self.undated: list[Undated] = []
        self.recounted: list[int] = []
        self.problem_seconds: Counter[str] = Counter()  # while pictures were coming
        self.damage: list[Damage] = []
        self.watched: list[Span] = []

    def add(self, survey: Survey) -> None:
        run, source, size = survey.run, survey.hello.get("source", "unknown"), survey.hello.get("size")
        add_ways(self.ways, survey.ways)
        self.damage += survey.damage
        self.problem_seconds.update(survey.problem_seconds)
        self.recounted += [run.number] * survey.recounted
        self.total.add(Tally.sum(survey.steps.values()))
        self.total.watched_s += sum(end - start for start, end in survey.watched)
        for zone, stays in survey.stays.items():
            self.stays[zone].add(stays)
        for name, events in survey.latest.items():
            self.latest[name] = [*self.latest[name], *(Sighting(run, event, size) for event in events)][-LATEST:]
        if survey.watched and size:
            scene = self.scenes.setdefault(source, Scene(size))
            scene.size, scene.zones = size, survey.zones
            scene.runs.append(run)
            scene.traffic.add(survey.traffic)
        if not run.wall.unknown:
            self._add_hours(survey)
        elif survey.steps:
            starts = range(min(survey.steps), max(survey.steps) + 1, survey.step_s)
            self.undated.append(Undated(run, source, survey.step_s, {start: survey.steps[start] for start in starts}))

    @property
    def sightings(self) -> list[Sighting]:
        return sorted((one for kind in self.latest.values() for one in kind), key=lambda one: one.order)

    def outages(self, period: Span) -> list[Outage]:
        """What was not watched, cut wherever its cause changes."""
        if all(run.wall.unknown for run in self.runs):
            return []
        gaps, reached = [], period[0]
        for start, end in [*sorted(self.watched), (period[1], period[1])]:
            if start - reached >= GAP_S:
                gaps.append((reached, start))
            reached = max(reached, end)
        found: list[Outage] = []
        causes = self._causes()
        for gap in gaps:
            parts = [Outage(max(one.start, gap[0]), min(one.end, gap[1]), one.cause) for one in causes]
            parts = [part for part in parts if part.end - part.start >= GAP_S]
            found += [part._replace(cause=self._cause_within_run(part)) for part in parts]
        return found

    def _add_hours(self, survey: Survey) -> None:
        for quarter, tally in survey.steps.items():
            self.hours[hour_of(quarter)].add(tally)
        for start, end in survey.watched:
            self.watched.append((start, end))
            for hour, seconds in by_hour((start, end)):
                self.hours[hour].watched_s += seconds

    def _causes(self) -> list[Outage]:
        """All of time, with what a gap at each moment would be put down to."""
        causes, reached, between, number = [], -math.inf, "log", 0
        for run in self.runs:
            if run.number != number + 1 or run.segments[0].number > 1:  # the quota has taken some
                between = "log"
            number = run.number
            if run.wall.unknown:
                between = "clock"
                continue
            causes += [Outage(reached, run.wall.began, between), Outage(run.wall.began, run.wall.ended, "camera")]
            reached, between = run.wall.ended, "service"
        return [*causes, Outage(reached, math.inf, "clock" if between == "clock" else "log")]

    def _cause_within_run(self, outage: Outage) -> str:
        """The camera is not to blame for a gap that ends with the segment after a missing one."""
        if outage.cause == "camera":
            run = next(run for run in self.runs if run.wall.began <= outage.start < run.wall.ended)
            for before, after in pairwise(run.segments):
                if after.number > before.number + 1:
                    hole = (run.wall.at(first_time(segment) or 0.0) for segment in (before, after))
                    if next(hole) < outage.start and outage.end < next(hole) + GAP_S:
                        return "log"
        return outage.cause
