"""One frame at a time for a camera, or a whole recording at once for training: the same code either way."""

import numpy as np

from kernels.aot.language import Doubles, Floats, export
from kernels.events.channels import channel_count, input_count, next_tick, take_frame
from kernels.events.geometry import Outline, crossed, crossings, distance, distances
from kernels.events.records import Model, State
from kernels.events.scoring import best_segment, encode, feature_count

__all__ = ["crossed", "crossings", "describe_all", "distance", "distances", "encode_all", "score_all", "score_frame"]


@export
def score_frame(model: Model, zone: Outline, state: State, time: float) -> float:
    """The best score of the ticks that `state.frame` completes, or else the last score again."""
    take_frame(model, zone, state, time)
    first = True
    while next_tick(model, state):
        encode(model, state)
        score, length = best_segment(model, state)
        if first or score > state.score:
            state.score, state.began = score, state.tick_time - (length - 1) * model.period_s
        first = False
    return -np.inf if state.inside else state.score  # it is too late to warn of a target that is in the zone


@export
def score_all(
    model: Model, zone: Outline, state: State, times: Doubles, frames: Doubles, count: int, out: Doubles
) -> None:
    """Write a row of score and beginning for each frame."""
    inputs = input_count(model)
    for row in range(count):
        for i in range(inputs):
            state.frame[i] = frames[row * inputs + i]
        out[2 * row] = score_frame(model, zone, state, times[row])
        out[2 * row + 1] = state.began


@export
def describe_all(
    model: Model, zone: Outline, state: State, times: Doubles, frames: Doubles, count: int, out: Doubles, room: int
) -> int:
    """Write a row of time and channels for each tick, and give the number of rows."""
    inputs, channels, ticks = input_count(model), channel_count(model), 0
    for row in range(count):
        for i in range(inputs):
            state.frame[i] = frames[row * inputs + i]
        take_frame(model, zone, state, times[row])
        while ticks < room and next_tick(model, state):
            out[ticks * (1 + channels)] = state.tick_time
            for j in range(channels):
                out[ticks * (1 + channels) + 1 + j] = state.channels[j]
            ticks += 1
    return ticks


@export
def encode_all(model: Model, state: State, rows: Doubles, count: int, out: Floats) -> None:
    """Write a row of features for each row of channels."""
    channels, features = channel_count(model), feature_count(model)
    for row in range(count):
        for j in range(channels):
            state.channels[j] = rows[row * channels + j]
        encode(model, state)
        for j in range(features):
            out[row * features + j] = state.features[j]
