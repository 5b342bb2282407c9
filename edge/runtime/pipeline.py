"""One frame in, messages out: track, describe, then zones and events. It knows no clock, thread, socket or disk."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from edge.events.monitor import Monitor
from edge.events.steps import Describer
from edge.messages import Frame, Message, Published, Steps, reply
from edge.runtime.commands import Acquire, Command, Drop, Track
from edge.tracks.multi import MultiTracker

if TYPE_CHECKING:
    from edge.config import Config
    from edge.detections import Detections
    from edge.events.model import Model
    from edge.follow.recovery import Recovery
    from edge.geometry import Image


class Pipeline:
    def __init__(self, config: Config, models: Sequence[Model] = (), keeps_steps: bool = True) -> None:
        """Steps are made only for event models, unless the caller `keeps_steps`."""
        acquire = config.acquire
        self.monitor = Monitor(config.zones, models)
        self.tracks = MultiTracker(
            config.method,
            max_targets=config.max_targets,
            min_score=acquire.min_score,
            forget_s=acquire.forget_s,
            motion=acquire.method == "motion",
            idle_fps=acquire.idle_fps,
        )
        self.tracks.heed(self.monitor.distance, self.monitor.ignores)
        self.frames = 0
        self.acquire_by = acquire.method or "caller"  # "off" only until it is switched on, and then "motion"
        self.is_acquiring = acquire.method != "off"
        self._describer, self._keeps_steps = Describer(), keeps_steps

    def step(
        self,
        image: Image,
        time: float,
        commands: Sequence[tuple[Command, Recovery | None]] = (),
        detections: Detections | None = None,
    ) -> tuple[list[Published], Steps, list[Message]]:
        """Of a checked frame: its message followed by its events, each target's step, and a reply to each command."""
        tracks, size = self.tracks, (image.shape[1], image.shape[0])
        if size != self.monitor.size:
            self.monitor.fit(size)
        if self.monitor.zones:
            tracks.learn_background()
        tracks.advance(image, time)
        replies = [self.obey(*command) for command in commands] if commands else []
        tracks.observe(detections)
        targets = [target.message() for target in tracks.targets()]
        wanted = self._keeps_steps or self.monitor.has_models
        steps = self._describer.describe(time, size, targets, tracks.looks()) if wanted else {}
        fields, events = self.monitor.update(time, size, targets, steps)
        frame: Frame = {"type": "frame", "seq": 0, "frame": self.frames, "time": time, "targets": targets, **fields}
        self.frames += 1
        return [frame, *events], steps, replies

    def obey(self, command: Command, handover: Recovery | None = None) -> Message:
        """A box belongs to the current frame, unless a follower that is on it is handed over."""
        try:
            match command:
                case Track(box):
                    return reply(target=self.tracks.track(box, handover))
                case Drop(target):
                    self.tracks.drop(target)
                case Acquire(on):
                    self.is_acquiring = on
                    self.acquire_by = "motion" if on and self.acquire_by == "off" else self.acquire_by
                    self.tracks.acquire(on, by_motion=self.acquire_by == "motion")
        except ValueError as error:
            return reply(error)
        return reply()
