"""Zones and event models in the form that the kernels take. Array sizes are checked here, since kernels cannot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.errors import InputError
from edge.events.channels import channel_names, is_boxed
from edge.events.model import CODES, MAX_INPUTS, Clock, Encoder, Event, Scorer
from edge.settings.zones import Zone

Doubles = NDArray[np.float64]


def outline(zone: Zone | None) -> Any:
    record = native.load("events").new("Outline")
    if zone:
        record.count, record.feet = len(zone.points), zone.feet
        record.x[: record.count], record.y[: record.count] = zip(*zone.points, strict=True)
    return record


def distances(zone: Zone, boxes: Doubles) -> Doubles:
    """From each box to the zone; 0 where they touch."""
    return _each_box(native.load("events").distances, zone, boxes)


def crossings(zone: Zone, boxes: Doubles) -> NDArray[np.bool_]:
    """Whether the path from each box to the next cuts the zone's outline."""
    return _each_box(native.load("events").crossings, zone, boxes)[1:].astype(bool)


def _each_box(kernel: Any, zone: Zone, boxes: Doubles) -> Doubles:
    boxes, out = _rows(boxes, 4), np.empty(len(boxes))
    kernel(outline(zone), boxes.ctypes.data, len(boxes), out.ctypes.data)
    return out


class Compiled:
    """One event's detector. Training builds it a stage at a time, and so runs the very code that a camera will.

    Frames are in the order of `box_first`.
    """

    def __init__(self, inputs: Sequence[str], clock: Clock, zone: Zone | None = None) -> None:
        if len(inputs) > MAX_INPUTS:
            raise InputError(f"there are {len(inputs)} channels, and the limit is {MAX_INPUTS}")
        self.library = native.load("events")
        self.channels = channel_names(inputs)
        self.outline = outline(zone)
        self.model = model = self.library.new("Model")
        model.inputs, model.boxed, model.middle_x = len(inputs), is_boxed(inputs), clock.middle_x
        model.period_s, model.gap_s, model.fast, model.slow = clock.period_s, clock.gap_s, clock.fast, clock.slow

    @classmethod
    def of(cls, inputs: Sequence[str], event: Event) -> "Compiled":
        compiled = cls(inputs, event.clock, event.zone)
        compiled.set_encoder(event.encoder)
        compiled.set_scorer(event.scorer)
        return compiled

    def set_encoder(self, encoder: Encoder) -> None:
        model = self.model
        model.width, model.bumps = len(encoder.channels), encoder.bumps
        for row, channel in enumerate(encoder.channels):
            model.picks[row] = self.channels.index(channel.name)
            model.mean[row], model.scale[row] = channel.mean, channel.scale
            model.centres[row][:], model.sharpness[row][:] = channel.centres, channel.sharpness

    def set_scorer(self, scorer: Scorer) -> None:
        model = self.model
        model.shortest, model.longest, model.offsets[:] = scorer.shortest, scorer.longest, scorer.offsets
        for row, weights in zip(model.weights, scorer.weights, strict=True):
            row[: len(weights)] = weights

    def new_state(self) -> Any:
        return self.library.new("State")

    def describe(self, times: Doubles, frames: Doubles) -> tuple[Doubles, Doubles]:
        """A recording's ticks: their times, and a row of channels for each."""
        room = len(times) + int(np.diff(times).clip(0, self.model.gap_s).sum() / self.model.period_s) + 1
        out = np.empty((room, 1 + len(self.channels)))
        count = self._run(self.library.describe_all, times, frames, out.ctypes.data, room)
        return out[:count, 0], out[:count, 1:]

    def encode(self, channels: Doubles) -> NDArray[np.float32]:
        rows, out = _rows(channels, len(self.channels)), np.empty((len(channels), CODES + self.model.width), np.float32)
        self.library.encode_all(self.model, self.new_state(), rows.ctypes.data, len(rows), out.ctypes.data)
        return out

    def score(self, times: Doubles, frames: Doubles) -> tuple[Doubles, Doubles]:
        """The score at each frame of a recording, and when the segment that has it began."""
        out = np.empty((len(times), 2))
        self._run(self.library.score_all, times, frames, out.ctypes.data)
        return out[:, 0], out[:, 1]

    def _run(self, kernel: Any, times: Doubles, frames: Doubles, *output: int) -> Any:
        times, frames = np.ascontiguousarray(times, np.float64), _rows(frames, self.model.inputs)
        if times.shape != (len(frames),):
            raise InputError(f"there are {len(frames)} frames for times of shape {times.shape}")
        state = self.new_state()
        return kernel(self.model, self.outline, state, times.ctypes.data, frames.ctypes.data, len(times), *output)


def _rows(values: Doubles, width: int) -> Doubles:
    if values.shape[1:] != (width,):
        raise InputError(f"rows of {width} numbers are needed, not an array of shape {values.shape}")
    return np.ascontiguousarray(values, np.float64)
