"""Zones and event models over all targets. It sees only what is logged, so a replay gives the same messages."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from edge import native
from edge.errors import InputError
from edge.events.channels import box_first
from edge.events.compiled import Compiled, outline
from edge.events.detector import Watch
from edge.events.model import MAX_EVENTS, Model
from edge.events.steps import STEP_CHANNELS, step_units
from edge.events.subjects import Subjects
from edge.events.zone_watch import ZoneWatch
from edge.geometry import Box, Size, centre
from edge.messages import Event, Findings
from edge.settings.zones import MAX_ZONES, Zone


class ModelWatch:
    """One model and every target."""

    def __init__(self, model: Model) -> None:
        if foreign := [name for name in model.inputs if name not in STEP_CHANNELS]:
            raise InputError(
                f"the model of {model.events[0].name!r} needs the channel {foreign[0]!r}, which a camera does not give:"
                " run it with edge.EventDetector"
            )
        self.model = model
        self.watches: dict[int, list[Watch]] = {}
        self._compiled = [(event, Compiled.of(model.inputs, event)) for event in model.events]
        self._columns = np.array([STEP_CHANNELS.index(name) for name in box_first(model.inputs)])
        self._units = np.zeros(len(model.inputs))

    def resize(self, size: Size) -> None:
        self._units = step_units(self.model.size or size)[self._columns]

    def update(self, time: float, steps: Mapping[int, bytes]) -> list[Event]:
        messages = []
        for target in [target for target in self.watches if target not in steps]:
            messages += [message for watch in self.watches.pop(target) for message in watch.finish(time)]
        for target, step in steps.items():
            if target not in self.watches:
                self.watches[target] = [Watch(event, compiled, target) for event, compiled in self._compiled]
            values = np.frombuffer(step, "<i2")[self._columns] * self._units
            for watch in self.watches[target]:
                messages += watch.update(time, values)
        return messages


class Monitor:
    def __init__(self, zones: Sequence[Zone] = (), models: Sequence[Model] = ()) -> None:
        self.zones: tuple[Zone, ...] = ()  # in the pixels of the newest frame
        self._given: tuple[Zone, ...] = ()
        self._zones: list[ZoneWatch] = []
        self._ignored: list[Any] = []
        self._models: list[ModelWatch] = []
        self._pending: list[Event] = []
        self._first_size: Size | None = None
        self.size: Size | None = None
        self._time = 0.0
        self._subjects = Subjects()
        self.problems: list[str] = []
        self.reconfigure(zones, models)

    def reconfigure(self, zones: Sequence[Zone], models: Sequence[Model]) -> None:
        """Take new zones and models. Those that are unchanged carry on; after an error, all do."""
        _check_names("zones", [zone.name for zone in zones], MAX_ZONES)
        _check_names("events", [event.name for model in models for event in model.events], MAX_EVENTS)
        old = self._models
        self._models = [next((w for w in old if w.model == model), None) or ModelWatch(model) for model in models]
        for watch in old:
            if watch not in self._models:
                self._pending += watch.update(self._time, {})
        self.zones = self._given = tuple(zones)
        if self.size:
            self.fit(self.size)

    def update(
        self, time: float, size: Size, targets: Iterable[Mapping[str, Any]], steps: Mapping[int, bytes]
    ) -> tuple[Findings, list[Event]]:
        """Give the frame message's `zones`, `events` and `scores`, and the event messages."""
        self._time = time
        if size != self.size:
            self.fit(size)
        messages, self._pending = self._pending, []
        fields: Findings = {"zones": {}, "events": []}
        if self._zones or self._models:
            self._subjects.update(targets)
        for zone in self._zones:
            messages += zone.update(time, self._subjects.now)
            fields["zones"][zone.zone.name] = zone.state
            fields["events"] += zone.under_way()
        if self._models:
            messages += self._update_models(time, steps, fields)
        return fields, self._subjects.describe(messages)

    def finish(self) -> list[Event]:
        """End every event that is under way."""
        messages, self._pending = self._pending, []
        for zone in self._zones:
            messages += zone.finish(self._time)
        for model in self._models:
            messages += model.update(self._time, {})
        return self._subjects.describe(messages)

    @property
    def has_models(self) -> bool:
        return bool(self._models)

    def counts(self) -> dict[str, dict[str, int]]:
        return {zone.zone.name: dict(zone.counts) for zone in self._zones}

    def states(self, is_blind: bool) -> dict[str, str]:
        """As of the last frame. Nothing is known of a zone while no picture comes."""
        known = {} if is_blind else {zone.zone.name: zone.state for zone in self._zones}
        return {zone.name: known.get(zone.name, "unknown") for zone in self.zones if not zone.ignore}

    def distance(self, box: Box) -> float:
        """In pixels, to the nearest zone that gives events."""
        return min((zone.distance(box) for zone in self._zones), default=math.inf)

    def ignores(self, box: Box) -> bool:
        return any(not native.load("events").distance(zone, *centre(box), 0, 0) for zone in self._ignored)

    def _update_models(self, time: float, steps: Mapping[int, bytes], fields: Findings) -> list[Event]:
        messages = []
        scores = fields["scores"] = []
        for model in self._models:
            messages += model.update(time, steps)
            for target, watches in model.watches.items():
                for watch in watches:
                    if watch.alert.under_way:
                        fields["events"].append(watch.alert.under_way)
                    if watch.score > -math.inf:
                        scores.append({"name": watch.event.name, "target": target, "score": round(watch.score, 3)})
        return messages

    def fit(self, size: Size) -> None:
        """Scale zones and models to a picture of this size. `update` does so by itself."""
        self._first_size = self._first_size or size
        drawn = [zone if zone.size else zone.fitted(self._first_size) for zone in self._given]
        old = {watch.zone: watch for watch in self._zones}
        for watch in old.values() if size != self.size else ():
            watch.resize(size)
        self._zones = [old.pop(zone) if zone in old else ZoneWatch(zone, size) for zone in drawn if not zone.ignore]
        for watch in old.values():
            self._pending += watch.finish(self._time)
        self.problems = [problem for zone in self._given if (problem := zone.misfit(self._first_size))]
        for model in self._models:
            model.resize(size)
        self.zones, self.size = tuple(zone.fitted(size) for zone in drawn), size
        self._ignored = [outline(zone) for zone in self.zones if zone.ignore]


def _check_names(kind: str, names: list[str], limit: int) -> None:
    if len(names) > limit:
        raise InputError(f"there are {len(names)} {kind}, and the limit is {limit}")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two {kind} are named {repeated[0]!r}")
