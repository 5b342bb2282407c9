"""Zones and event models, run again on the logged boxes and steps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from time import sleep

import msgspec

from edge.errors import InputError
from edge.events.model import Model
from edge.events.monitor import Monitor
from edge.events.steps import STEP_VERSION
from edge.messages import EVENT_TYPES, Message
from edge.outputs.log import find_runs
from edge.outputs.log.reader import PUBLISHED, OnDamage
from edge.outputs.log.writer import LogWriter
from edge.settings.zones import Zone
from edge_tools.replay.selection import Run
from edge_tools.replay.wording import with_progress


class Rerun:
    """What one run would have said. `zones` of None means those that were in force.

    The log holds no model files, so events that none of `models` gives stay as they were logged.
    """

    def __init__(self, run: Run, zones: Sequence[Zone] | None, models: Sequence[Model], on_damage: OnDamage) -> None:
        self._run, self._zones, self._models, self._on_damage = run, zones, models, on_damage
        self._thresholds = {event.name: event.threshold for model in models for event in model.events}
        self._monitor = Monitor(zones or (), models)
        self._hello: Message = {}
        self._settings: Message = {}
        self._about_source: Message = {}
        self._wall_zero: float | None = None
        self._shift = 0  # events gained less events lost, by which every later `seq` moves
        self.kept: set[str] = set()  # the names of logged events that are not run again

    def __iter__(self) -> Iterator[Message]:
        """From the start of the run whatever the selection, since zones and models remember."""
        logged = self._run.between(-math.inf, self._run.spans[-1][1], {*PUBLISHED, "config", "steps"}, self._on_damage)
        turn: list[Message] = []  # a frame, and what was said before the next one
        for message in with_progress(logged, f"Running run {self._run.number} again"):
            if message["type"] == "frame":
                yield from self._redo(turn, last=False)
                turn = []
            turn.append(message)
        yield from self._redo(turn, last=True)

    def as_log(self, folder: Path) -> Run:
        """Written out, it can be selected from, viewed and exported like any other run."""
        writer = LogWriter(folder, self._run.name.board, quota_bytes=1 << 60)
        try:
            for message in self:
                if message["type"] == "hello":
                    writer.head(message, {"config": self._settings, **self._about_source})
                else:
                    writer.publish([message], None)
                while writer.congested:
                    sleep(0.002)
        finally:
            writer.close()
        if writer.unlogged:
            raise OSError(f"cannot keep the result: {'; '.join(writer.problems)}")
        return replace(
            self._run, segments=[one._replace(run=self._run.name) for one in find_runs([folder])[0].segments]
        )

    def _redo(self, turn: list[Message], last: bool) -> Iterator[Message]:
        if turn and turn[0]["type"] == "frame":
            frame, logged = turn[0], [message for message in turn if self._is_redone(message)]
            under_way = frame.get("events", [])
            events = self._update(frame)
            closed = last and self._run.spans[-1][1] == math.inf
            if closed and not (_alike(events, logged) and frame["events"] == under_way):  # as in a log cut short
                events += map(dict, self._monitor.finish())
            if not _alike(events, logged):
                frame["seq"] += self._shift
                yield frame
                dated = {} if self._wall_zero is None else {"wall": round(self._wall_zero + frame["time"], 3)}
                yield from ({**event, **dated, "seq": seq} for seq, event in enumerate(events, frame["seq"] + 1))
                self._shift += len(events)
                yield from self._pass_on(turn[1:], without_redone=True)
                return
        yield from self._pass_on(turn, without_redone=False)

    def _pass_on(self, messages: list[Message], without_redone: bool) -> Iterator[Message]:
        for at, message in enumerate(messages):
            if message["type"] == "hello":
                self._hello = message
            if message["type"] == "status":
                self._wall_zero = message["wall"] - message["time"]
                if "counts" in message:
                    message["counts"] = self._monitor.counts()
                    message["zones"] = self._monitor.states(
                        is_blind=not message["fps"] and "unknown" in message["zones"].values()
                    )
            if message["type"] == "config":
                self._configure(message)
            if message["type"] in ("hello", "config"):
                if not any(following["type"] == "config" for following in messages[at + 1 : at + 2]):
                    yield self._greeting()
            elif without_redone and self._is_redone(message):
                self._shift -= 1
            else:
                message["seq"] += self._shift
                yield message

    def _update(self, frame: Message) -> list[Message]:
        if not self._hello.get("size"):
            raise InputError(f"the heading of run {self._run.number} is damaged, so its frame size is unknown")
        size, steps = tuple(self._hello["size"]), frame.pop("steps", {})
        found, events = self._monitor.update(frame["time"], size, frame["targets"], steps)
        fields: Message = dict(found)
        frame["zones"] = fields["zones"]
        for key in ("events", "scores"):
            if key in frame or key in fields:
                logged = frame.get(key, [])
                now = fields.get(key, []) + [entry for entry in logged if not self._gives(entry)]
                frame[key] = logged if _alike(now, logged) else now
        return [dict(event) for event in events]

    def _configure(self, logged: Message) -> None:
        if self._models and logged["steps"]["version"] != STEP_VERSION:
            raise InputError(f"run {self._run.number} logged steps of another version, which no model can run on")
        self._settings = logged["config"]
        self._about_source = {key: value for key, value in logged.items() if key == "source_file"}
        zones = msgspec.convert(self._settings["zones"], list[Zone])
        if self._zones is not None:  # as on the board, zones drawn on the page are added to the config's
            drawn = [zone for zone in zones if zone.name in logged.get("drawn", ())]
            zones = list({zone.name: zone for zone in (*self._zones, *drawn)}.values())
        self._monitor.reconfigure(zones, self._models)

    def _greeting(self) -> Message:
        if self._hello.get("size"):
            self._monitor.fit(tuple(self._hello["size"]))
        thresholds = {model["name"]: model["threshold"] for model in self._hello.get("models", ())}
        self.kept |= thresholds.keys() - self._thresholds.keys()
        models = [{"name": name, "threshold": value} for name, value in (thresholds | self._thresholds).items()]
        return {**self._hello, "zones": self._monitor.zones, "models": models}

    def _gives(self, entry: Message) -> bool:
        return "zone" in entry or entry["name"] in self._thresholds

    def _is_redone(self, message: Message) -> bool:
        return message["type"] in EVENT_TYPES and self._gives(message)


def _alike(made: list[Message], logged: list[Message]) -> bool:
    """The same but for order and numbering."""
    return made == logged or (
        len(made) == len(logged) and all(any(one.items() <= other.items() for other in logged) for one in made)
    )
