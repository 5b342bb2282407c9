"""From frames at any rate to ticks at the model's rate, each a row of channels.

`edge.events.channels` names the channels, in this order.
"""

import numpy as np

from kernels.aot.language import inline, kernel
from kernels.aot.maths import clamp, exp, log
from kernels.aot.vectors import sqrt
from kernels.events.geometry import Outline, distance
from kernels.events.records import DERIVED, EXTRAS, MAX_INPUTS, MAX_TICKS, VIEWS, Model, State

HUGE, TINY = 1e15, 1e-9
SNAP = 0.1  # a frame this close to a tick, as a share of the interval, is the tick: the grid follows a camera's jitter
NEAR = 0.25  # box heights from a zone, at which nearness is a half
X, Y, SHAPE, SIZE = range(4)  # a box's signals: its feet, log(w / h) and log h
LEVEL, FAST, SLOW, ACTIVITY = range(VIEWS)


@inline
def input_count(model: Model) -> int:
    return max(0, min(model.inputs, MAX_INPUTS))


@inline
def channel_count(model: Model) -> int:
    return EXTRAS + VIEWS * (input_count(model) + DERIVED)


@kernel
def take_frame(model: Model, zone: Outline, state: State, time: float) -> None:
    """Make signals of `state.frame`. Then call `next_tick` until it says no."""
    count, signals = input_count(model), state.signals
    for i in range(count + DERIVED):
        state.signals_before[i] = signals[i]
    for i in range(count):
        signals[i] = clamp(state.frame[i], -HUGE, HUGE)
    if model.boxed:
        x, y, w, h = signals[0], signals[1], max(signals[2], TINY), max(signals[3], TINY)
        signals[X], signals[Y], signals[SHAPE], signals[SIZE] = x + w / 2, y + h, log(w / h), log(h)
        # In its own heights, this is how far to the side a thing really is, however near the camera comes.
        signals[count + 1] = log(1 + abs(signals[X] - model.middle_x) / h)
        if zone.count:
            signals[count] = distance(zone, x, y, w, h)
            state.inside = signals[count] == 0
    state.time_before, state.time = state.time, time
    if not (state.started and 0 <= time - state.time_before <= model.gap_s):
        state.started, state.ticks, state.score = 1, 0, -np.inf
        state.time_before = time
        for i in range(count + DERIVED):
            state.fast[i] = state.slow[i] = signals[i]
            state.activity[i] = 0


@kernel
def next_tick(model: Model, state: State) -> bool:
    """If a tick is due by the newest frame, work out its channels."""
    interval = state.time - state.time_before
    due = state.tick_time + model.period_s if state.ticks else state.time
    if abs(due - state.time) <= SNAP * min(interval, model.period_s):
        due = state.time
    if not (due <= state.time and (due > state.tick_time or not state.ticks)):
        return False
    state.tick_time = due
    state.ticks = 1 if state.inside else min(state.ticks + 1, MAX_TICKS)  # no segment reaches back into a zone
    back = (state.time - due) / interval if interval else 0.0
    for i in range(input_count(model) + DERIVED):
        level = state.signals[i] + back * (state.signals_before[i] - state.signals[i])
        change, at = level - state.fast[i], EXTRAS + VIEWS * i
        state.activity[i] += model.slow * (abs(change) - state.activity[i])
        state.activity[i] = (state.activity[i] + TINY) - TINY  # or it would fade into slow, denormal numbers
        state.channels[at + LEVEL], state.channels[at + ACTIVITY] = level, state.activity[i]
        state.channels[at + FAST], state.channels[at + SLOW] = change, level - state.slow[i]
        state.fast[i] = _follow(state.fast[i], level, model.fast)
        state.slow[i] = _follow(state.slow[i], level, model.slow)
    if model.boxed:
        _describe_motion(model, state)
    return True


@inline
def _follow(mean: float, level: float, share: float) -> float:
    return level if abs(level - mean) < TINY * TINY else mean + share * (level - mean)


@inline
def _describe_motion(model: Model, state: State) -> None:
    """Measure movement in the box's own heights, and add the channels that are not linear in it."""
    out = state.channels
    x, y, zone = EXTRAS + VIEWS * X, EXTRAS + VIEWS * Y, EXTRAS + VIEWS * input_count(model)
    height = exp(out[EXTRAS + VIEWS * SIZE + LEVEL])
    out[0] = 1 / (1 + out[zone + LEVEL] / (NEAR * height))
    for view in range(FAST, VIEWS):
        out[x + view] /= height
        out[y + view] /= height
    for view in range(FAST, SLOW + 1):
        at = 1 + 4 * (view - FAST)
        closing, speed = -out[zone + view], sqrt(out[x + view] ** 2 + out[y + view] ** 2)
        out[at] = abs(out[x + view])
        out[at + 1] = speed
        out[at + 2] = closing / (height * (speed + 0.01))  # heading: 1 straight at the zone, -1 straight away
        out[at + 3] = max(closing, 0.0) / (max(closing, 0.0) + out[zone + LEVEL] + 0.01 * height)  # 1 on arrival
