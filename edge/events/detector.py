"""Run an event model on a stream of vectors."""

import math
from collections.abc import Mapping
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from edge import native
from edge.errors import InputError
from edge.events.alert import Alert
from edge.events.channels import box_first
from edge.events.compiled import Compiled, Doubles
from edge.events.model import Event, Model, load_model
from edge.messages import Event as EventMessage


class Watch:
    """One event's detector on one stream. It alerts once when the score passes the threshold, and then re-arms."""

    def __init__(self, event: Event, compiled: Compiled, target: int | None) -> None:
        self.event, self.alert = event, Alert(event.name, target)
        self.score = -math.inf
        self._compiled, self._state = compiled, compiled.new_state()
        self._frame = native.view(self._state.frame)[: compiled.model.inputs]
        self._fired_at = self._peak = -math.inf

    def update(self, time: float, values: Doubles) -> list[EventMessage]:
        compiled = self._compiled
        self._frame[:] = values
        self.score = compiled.library.score_frame(compiled.model, compiled.outline, self._state, time)
        messages = self.finish(time) if self.alert.under_way and time - self._fired_at > self.event.hold_s else []
        if self.score > self.event.threshold:
            if not self.alert.under_way:
                messages.append(self.alert.start(time, self._state.began, self.score))
            self._fired_at, self._peak = time, max(self._peak, self.score)
        return messages

    def finish(self, time: float) -> list[EventMessage]:
        """End the alert, if there is one, with its highest score."""
        peak, self._peak = self._peak, -math.inf
        return self.alert.end(time, peak)


class EventDetector:
    """A trained model on your own stream.

    detector = edge.EventDetector("wave.json")
    for time, values in stream:  # seconds, and a number for each of detector.channels
        for message in detector.update(time, values):
            print(message["name"], message["phase"])
    """

    _time: float

    def __init__(self, model: str | PathLike[str] | Model) -> None:
        model = model if isinstance(model, Model) else load_model(model)
        self.channels = model.inputs
        self._order = np.array([model.inputs.index(name) for name in box_first(model.inputs)])
        self.thresholds = {event.name: event.threshold for event in model.events}
        self._events = [(event, Compiled.of(model.inputs, event)) for event in model.events]
        self._begin()

    @property
    def scores(self) -> dict[str, float]:
        """Each event's newest score; -inf until enough has been seen."""
        return {watch.event.name: watch.score for watch in self._watches}

    def update(self, time: float, values: ArrayLike | Mapping[str, float]) -> list[EventMessage]:
        """Take the values, in the order of `channels` or by name, and give the `event` messages that they cause."""
        time, row = float(time), self._checked(values)
        if not math.isfinite(time):
            raise InputError(f"the time must be a finite number of seconds, not {time}")
        if time < self._time:
            raise InputError(f"the time went back from {self._time} to {time}: call finish() between streams")
        self._time = time
        return [message for watch in self._watches for message in watch.update(time, row)]

    def finish(self) -> list[EventMessage]:
        """End the events under way, and get ready for another stream."""
        messages = [message for watch in self._watches for message in watch.finish(self._time)]
        self._begin()
        return messages

    def _begin(self) -> None:
        self._watches = [Watch(event, compiled, None) for event, compiled in self._events]
        self._time = -math.inf

    def _checked(self, values: ArrayLike | Mapping[str, float]) -> Doubles:
        if isinstance(values, Mapping):
            named = {name.lower(): value for name, value in values.items()}
            try:
                values = [named[name] for name in self.channels]
            except KeyError as error:
                raise InputError(f"there is no value for the channel {error}") from None
        row = np.asarray(values, np.float64)
        if row.shape != (len(self.channels),):
            raise InputError(f"the model takes one value for each of {self.channels}, not shape {row.shape}")
        if not np.isfinite(row).all():
            raise InputError(f"the values must be finite, not {row.tolist()}: leave out a frame that has none")
        return row.take(self._order)
