"""From a tick's channels to its features, and to the best segment that ends with it."""

import numpy as np

from kernels.aot.language import inline, kernel
from kernels.aot.maths import clamp, exp
from kernels.aot.vectors import load, splat, store, total
from kernels.events.records import CODES, MAX_CHANNELS, MAX_FEATURES, MAX_TICKS, Model, State

CLIP = 5.0  # standard deviations
FAINTEST = -30.0  # the lowest exponent, which keeps the codes clear of denormal numbers
LANES = 16


@inline
def feature_count(model: Model) -> int:
    return CODES + max(0, min(model.width, MAX_CHANNELS))


@kernel
def encode(model: Model, state: State) -> None:
    """The features are the codes, and then the standardised channels."""
    features = state.features
    distances = splat(0, np.float32, CODES)
    for j in range(feature_count(model) - CODES):
        channel = state.channels[max(0, min(model.picks[j], MAX_CHANNELS - 1))]
        features[CODES + j] = clamp((channel - model.mean[j]) * model.scale[j], -CLIP, CLIP)
        away = load(model.centres, j * CODES, CODES) - features[CODES + j]
        distances += away * away * load(model.sharpness, j * CODES, CODES)
    store(features, 0, distances)
    bumps, nearest, whole = max(0, min(model.bumps, CODES)), np.inf, 0.0
    for k in range(bumps, CODES):
        nearest = min(nearest, features[k])
    for k in range(CODES):
        features[k] = exp(max((0.0 if k < bumps else nearest) - features[k], FAINTEST))
    for k in range(bumps, CODES):
        whole += features[k]
    for k in range(bumps, CODES):
        features[k] /= whole


@inline
def _worth(model: Model, state: State, row: int) -> float:
    sums = splat(0, np.float32, LANES)
    for block in range((feature_count(model) + LANES - 1) // LANES):
        sums += load(model.weights, row * MAX_FEATURES + block * LANES, LANES) * load(
            state.features, block * LANES, LANES
        )
    return float(total(sums) + model.offsets[row])


@kernel
def best_segment(model: Model, state: State) -> tuple[float, int]:
    """The highest f of a segment that ends with this tick, and that segment's length."""
    longest = max(0, min(model.longest, state.ticks, MAX_TICKS))
    for half in range(2):
        worth = _worth(model, state, half)
        for back in range(longest):
            state.sums[half, longest - back] = state.sums[half, longest - back - 1] + worth
    best, length = -np.inf, 0
    for n in range(max(1, model.shortest), longest + 1):
        rest = n - n // 2
        score = state.sums[0, n] - state.sums[0, rest] + state.sums[1, rest]
        if score > best:
            best, length = score, n
    return best + _worth(model, state, 2), length
