"""The training samples, and the affinities from which the intrinsic and penalty graphs are made."""

import numpy as np

from kernels.aot.language import Floats, Ints, array, inline, kernel, record
from kernels.aot.maths import exp
from kernels.aot.vectors import load, splat, sqrt, total

SIDE = 32  # of a patch
AREA = SIDE * SIDE
SLOTS = 132
NEIGHBOURS = 7
MIN_SIGMA = 1.0  # a floor for copies of one patch; unrelated patches are about 45 apart


@record
class Samples:
    """Slots of patches. Those whose label is 0 take no part; ±2 marks a pseudo-label."""

    labels: Ints = array(np.int32, SLOTS)
    patches: Floats = array(np.float32, 2, SLOTS, AREA)  # X, and Xᵀ
    distances: Floats = array(np.float32, SLOTS, SLOTS)  # squared; negative where not yet measured
    scales: Floats = array(np.float32, SLOTS)  # σ²
    affinity: Floats = array(np.float32, SLOTS, SLOTS)
    degrees: Floats = array(np.float32, SLOTS)


@kernel
def put(samples: Samples, slot: int, patch: Floats, label: int) -> None:
    for row in range(SIDE):
        for column in range(SIDE):
            samples.patches[0, slot, row * SIDE + column] = patch[row * SIDE + column]
            samples.patches[1, slot, column * SIDE + row] = patch[row * SIDE + column]
    for other in range(SLOTS):
        samples.distances[slot, other] = samples.distances[other, slot] = -1
    samples.labels[slot] = label


@inline
def squared_distance(a: Floats, b: Floats, count: int) -> float:
    sums = splat(0, np.float32, 32)
    for block in range(count // 32):
        difference = load(a, 32 * block, 32) - load(b, 32 * block, 32)
        sums += difference * difference
    return float(total(sums))


@inline
def same_sign(samples: Samples, i: int, j: int) -> bool:
    return bool(i != j and samples.labels[i] * samples.labels[j] > 0)


@inline
def local_scale(samples: Samples, i: int) -> float:
    """σᵢ²: the squared distance to the k-th nearest sample of the same sign, or the farthest if there are fewer."""
    nearest, count = samples.affinity[i], 0  # not yet in use
    for j in range(SLOTS):
        if same_sign(samples, i, j):
            place, distance = count, samples.distances[i, j]
            while place > 0 and nearest[place - 1] > distance:
                nearest[place], place = nearest[place - 1], place - 1
            nearest[place], count = distance, min(count + 1, NEIGHBOURS)
    return max(float(nearest[count - 1]) if count else 0.0, MIN_SIGMA**2)


@kernel
def connect(samples: Samples) -> None:
    """Aᵢⱼ = exp(−‖Xᵢ − Xⱼ‖²/σᵢσⱼ), for all positive pairs and for negatives that are neighbours."""
    for i in range(SLOTS):
        for j in range(i if samples.labels[i] else 0):
            if same_sign(samples, i, j) and samples.distances[i, j] < 0:
                distance = squared_distance(samples.patches[0, i], samples.patches[0, j], AREA)
                samples.distances[i, j] = samples.distances[j, i] = distance
    for i in range(SLOTS):
        samples.scales[i] = local_scale(samples, i) if samples.labels[i] else 0
        samples.affinity[i][:] = 0
        samples.degrees[i] = 0
    for i in range(SLOTS):
        for j in range(i if samples.labels[i] else 0):
            distance, a, b = samples.distances[i, j], samples.scales[i], samples.scales[j]
            if same_sign(samples, i, j) and (samples.labels[i] > 0 or distance <= max(a, b)):
                affinity = exp(-min(distance / sqrt(a * b), 30.0))  # no smaller, or products turn denormal
                samples.affinity[i, j] = samples.affinity[j, i] = affinity
                samples.degrees[i] += affinity
                samples.degrees[j] += affinity
