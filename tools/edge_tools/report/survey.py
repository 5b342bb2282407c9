"""One run, read once into all that a report needs of it. This is the work that cores or a cluster share."""

from __future__ import annotations

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from edge.messages import EVENT_TYPES, Message, kind_of
from edge.outputs.log import Damage, read_records
from edge.outputs.log.reader import OnDamage, spanning
from edge.settings.zones import Zone
from edge_tools.narrator import event_name
from edge_tools.replay.selection import Run
from edge_tools.report.tally import IN_VIEW, Kind, Stays, Tally, Ways, add_ways
from edge_tools.report.traffic import Traffic

if TYPE_CHECKING:
    from edge.events.model import Model

SAMPLE_S = 0.45  # between the frames that are decoded, for the heat map and paths; counts come from events
GAP_S = 5.0  # this long without a frame is downtime
QUARTER_S = 900  # every time zone's hours are made of these
UNDATED_STEPS_S = (5, 10, 30, 60, 300, 900, 3600)  # for a run without times of day; each divides the next
MOST_STEPS = 48
LATEST = 50  # events of each name and zone that are kept one by one

_decode = msgspec.json.Decoder(Message).decode


class WhatIf(NamedTuple):
    zones: tuple[Zone, ...] | None = None  # None for those that were in force
    models: tuple[Model, ...] = ()


class Survey:
    """Its moments are Unix times, or the run's own if it has no time of day. A run without spans gives only zones."""

    def __init__(self, run: Run, recounted: bool = False) -> None:
        self.run, self.recounted = run, recounted
        self.hello: Message = {}
        self.zones: list[Zone] = []  # the last in force
        self.ways: Ways = {}
        self.step_s = UNDATED_STEPS_S[0] if run.wall.unknown else QUARTER_S
        self.steps: dict[int, Tally] = defaultdict(Tally)  # by the moment at which each starts
        self.stays: dict[str, Stays] = defaultdict(Stays)
        self.watched: list[list[float]] = []  # from and to
        self.latest: dict[str, deque[Message]] = defaultdict(partial(deque, maxlen=LATEST))
        self.traffic = Traffic()
        self.problem_seconds: Counter[str] = Counter()  # by the first wording of each kind
        self._wordings: dict[str, str] = {}
        self.damage: dict[Damage, None] = {}
        self._inside: dict[str, dict[int, float]] = defaultdict(dict)  # zone, target: since when
        self._knows_inside = False

    def read(self, messages: Iterable[Message]) -> bool:
        """False, at once, if the events are of release 0.1.0 and have to be made again."""
        (start, end), due = self.run.spans[0], -math.inf
        for message in messages:
            kind = message["type"]
            if kind == "hello":
                self.greet(message)
            elif not start <= message["time"] <= end:
                continue
            elif kind == "frame" and message["time"] >= due:
                due = message["time"] + SAMPLE_S
                self._frame(message)
            elif kind == "status" and message["fps"]:
                self._watch(message["time"])
                for problem in message["problems"]:
                    self.problem_seconds[self._wordings.setdefault(kind_of(problem), problem)] += 1
            elif kind in EVENT_TYPES:
                if _is_old(message) and not self.recounted:
                    return False
                self._event(message)
        self.traffic.see([], [1, 1])
        return True

    def greet(self, hello: Message) -> None:
        self.hello = hello
        zones = msgspec.convert(msgspec.to_builtins(hello.get("zones", ())), list[Zone])
        self.zones = [zone for zone in zones if not zone.ignore]
        add_ways(self.ways, {zone.name: zone.directions if zone.line else ("enter",) for zone in self.zones})

    def _frame(self, frame: Message) -> None:
        most = self._watch(frame["time"]).most
        if not self._knows_inside:  # after a start or a gap, the events that began or ended a stay may be missing
            self._inside, self._knows_inside = defaultdict(dict), True
            for event in frame.get("events", ()):
                if Kind.of(event).way:
                    self._inside[event["zone"]][event["target"]] = event["began"]
        most[IN_VIEW] = max(most[IN_VIEW], sum(1 for target in frame["targets"] if target["box"]))
        if self.hello.get("size"):
            self.traffic.see(frame["targets"], self.hello["size"])

    def _event(self, event: Message) -> None:
        kind, time = Kind.of(event), event["time"]
        if kind.zone and kind.way == "enter":
            inside = self._inside[kind.zone]
            if event["phase"] == "start":
                inside[event["target"]] = time
            else:
                self.stays[kind.zone].add(Stays.one(time - inside.pop(event["target"], event["began"])))
        if event["phase"] == "start":
            self._watch(time).events[kind] += 1
            if not (kind.zone and kind.name == "leave"):
                self.latest[event_name(event)].append(event)

    def _watch(self, time: float) -> Tally:
        """Note that the camera was at work, and give the tally of that moment."""
        moment = self.run.wall.at(time)
        if self.watched and moment - self.watched[-1][1] < GAP_S:
            self.watched[-1][1] = max(moment, self.watched[-1][1])
        else:
            self.watched.append([moment, moment])
            self._knows_inside = False
        while self.run.wall.unknown and moment - self.watched[0][0] > self.step_s * MOST_STEPS:
            self._widen_steps()
        tally = self.steps[int(moment // self.step_s) * self.step_s]
        for zone, inside in self._inside.items():
            if len(inside) > tally.most[zone]:
                tally.most[zone] = len(inside)
        return tally

    def _widen_steps(self) -> None:
        self.step_s = next((step_s for step_s in UNDATED_STEPS_S if step_s > self.step_s), 2 * self.step_s)
        narrow, self.steps = self.steps, defaultdict(Tally)
        for start, tally in narrow.items():
            self.steps[start // self.step_s * self.step_s].add(tally)


def survey(run: Run, what_if: WhatIf | None = None) -> Survey:
    found = Survey(run)
    if not run.spans:
        hello = run.heading().get("hello", {})
        if what_if and what_if.zones is not None:
            hello["zones"] = [zone.fitted(tuple(hello["size"])) for zone in what_if.zones if hello.get("size")]
        found.greet(hello)
    elif what_if or not found.read(_thinned(run, found.damage.setdefault)):
        from edge_tools.replay.rerun import Rerun  # needs a kernel

        found = Survey(run, recounted=True)
        again = Rerun(run, *(what_if or WhatIf()), found.damage.setdefault)
        try:
            found.read(again)
        except ValueError as error:  # one spoilt run must not cost the report of all the others
            found.damage[Damage(run.segments[0].path, 0, f"not counted from here on: {error}")] = None
    return found


def _is_old(event: Message) -> bool:
    newer = ("direction",) if event["name"] == "cross" else ("wall", "box")
    return "zone" in event and event.keys().isdisjoint(newer)


def _thinned(run: Run, on_damage: OnDamage) -> Iterator[Message]:
    """The run with only a few frames a second, since decoding them all would be most of the work."""
    (start, end), due = run.spans[0], -math.inf
    for segment in spanning(run.segments, start, end):
        for topic, time, content in read_records(segment, start, end, on_damage):
            if topic in ("frame", "idle"):
                if time < due:
                    continue
                due = time + SAMPLE_S
            elif topic not in ("status", "hello", *EVENT_TYPES):
                continue
            try:
                message = _decode(content)
            except msgspec.DecodeError:
                on_damage(Damage(segment.path, 0, f"a {topic} record is not in edgetrack's format"))
            else:
                yield message["first"] if topic == "idle" else message
