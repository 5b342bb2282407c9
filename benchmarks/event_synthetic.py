"""The synthetic test of Hoai and De la Torre: levels 0 to 4, with distractors that are parts of the event."""

import numpy as np

from edge_tools.training import mmed

BACKGROUND, EVENT, DISTRACTORS, STEPS = 2, (3, 1, 4, 0), ((3, 4), (1, 0)), 10
LENGTH = len(EVENT) * STEPS
HISTOGRAM = np.array([[1.0, 1.0, 0.0]])
MMED = mmed.Settings(cap=1000 / 100, alpha=0, beta=1, shortest=1, longest=LENGTH)
SOSVM = mmed.Settings(cap=1000 / 100, alpha=1, beta=1, shortest=1, longest=LENGTH)


def streams(seed, count=100):
    """Each stream's levels, and the first step of its event."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        levels, slot = [BACKGROUND] * random.integers(20, 31), random.integers(3)
        for place in range(3):
            if place == slot:
                onset = len(levels)
            levels += np.repeat(EVENT if place == slot else DISTRACTORS[random.integers(2)], STEPS).tolist()
            levels += [BACKGROUND] * random.integers(20, 31)
        yield np.array(levels), onset


def problem(seed):
    levels, onsets = zip(*streams(seed), strict=True)
    ends = np.cumsum([len(stream) for stream in levels])
    firsts = np.append(0, ends[:-1])
    bounds = np.column_stack([firsts, firsts + onsets, firsts + onsets + LENGTH, ends])
    return mmed.Problem(np.eye(5, dtype=np.float32)[np.concatenate(levels)], bounds, HISTOGRAM)


def measure(solution, seed):
    """At threshold 0: the mean NTtoD, and the share of streams with a false alarm before the event."""
    shares, false_alarms = [], []
    for levels, onset in streams(seed):
        sums = np.append(0, solution.weights[0][levels].cumsum())
        lowest = np.array([sums[max(0, stop - LENGTH) : stop].min() for stop in range(1, len(sums))])
        firing = sums[1:] - lowest + solution.bias > 0
        during = firing[onset : onset + LENGTH]
        shares.append((during.argmax() + 1) / LENGTH if during.any() else 1)
        false_alarms.append(firing[:onset].any())
    return float(np.mean(shares)), float(np.mean(false_alarms))
