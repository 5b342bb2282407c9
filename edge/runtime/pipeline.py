"""One frame in, messages out: track, describe, then zones and events. It knows no clock, thread, socket or disk."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from edge.events.monitor import Monitor
from edge.events.steps import Describer
from edge.messages import Message, Steps, reply
from edge.runtime.commands import Command, Drop, Track
from edge.tracks.targets import Targets

if TYPE_CHECKING:
    from edge.config import Config
    from edge.detections import Detections
    from edge.events.model import Model
    from edge.geometry import Image


class Pipeline:
    def __init__(self, config: Config, models: Sequence[Model] = ()) -> None:
        self.targets = Targets(config.method, config.max_targets, config.acquire.forget_s)
        self.monitor = Monitor(config.zones, models)
        self.frames = 0
        self._describer = Describer()

    def step(
        self,
        image: Image,
        time: float,
        commands: Sequence[tuple[Command, Mapping[str, Any]]] = (),
        detections: Detections | None = None,
    ) -> tuple[list[Message], Steps, list[Message]]:
        """The frame's message followed by its events, each target's step, and a reply to each command."""
        targets, size = self.targets, (image.shape[1], image.shape[0])
        targets.update(image, time)
        replies = [self.obey(*command) for command in commands] if commands else []
        if detections is not None:
            targets.observe(detections)
        published = targets.published()
        steps = self._describer.describe(time, size, published, {target.id: target.tracker.look for target in targets})
        fields, events = self.monitor.update(time, size, published, steps)
        frame = {"type": "frame", "seq": 0, "frame": self.frames, "time": time, "targets": published, **fields}
        self.frames += 1
        return [frame, *events], steps, replies

    def obey(self, command: Command, past: Mapping[str, Any]) -> Message:
        """Track or drop. A box belongs to the current frame, unless `past` says otherwise."""
        try:
            match command:
                case Track(box):
                    return reply(target=self.targets.track(box, **past))
                case Drop(target):
                    self.targets.drop(target)
        except ValueError as error:
            return reply(error)
        return reply()
