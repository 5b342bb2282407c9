"""Learn Y = UᵀXV, which keeps joined samples together and the two classes apart, and classify with it."""

import numpy as np

from kernels.aot.language import Doubles, Floats, array, export, inline, kernel, record
from kernels.aot.vectors import at, join, load, splat, sqrt, store
from kernels.tensor.eigen import RANK, Scatter, solve
from kernels.tensor.graphs import AREA, SIDE, SLOTS, Samples, connect, squared_distance

MEMBERS = 4
REDUCED = RANK * SIDE
EMBEDDED = RANK * RANK
FIRST_ALTERNATIONS = 6  # later frames get one
ITERATIONS = 6  # of the eigensolver in each training; it starts from the last frame's answer


@record
class Ensemble:
    """Embeddings with their classifiers. Member 0 is learned from the target set alone; transfer adds the others."""

    members: int
    alphas: Doubles = array(np.float64, MEMBERS)
    bases: Floats = array(np.float32, MEMBERS, 2, RANK, SIDE)  # Uᵀ and Vᵀ
    v: Floats = array(np.float32, MEMBERS, SIDE, RANK)
    centres: Floats = array(np.float32, MEMBERS, 2, EMBEDDED)  # Y₋ and Y₊
    gaps: Doubles = array(np.float64, MEMBERS)  # ‖Y₊ − Y₋‖
    reduced: Floats = array(np.float32, SLOTS, REDUCED)  # each sample with one side projected: Z
    sums: Floats = array(np.float32, 2, REDUCED)  # ΣZ of the negatives and of the positives
    pulls: Floats = array(np.float32, 2, REDUCED)  # one sample's rows of LZ and LᵖZ, for the two Laplacians
    means: Floats = array(np.float32, 2, AREA)
    embedded: Floats = array(np.float32, EMBEDDED)


@inline
def reduce(patch: Floats, basis: Floats, out: Floats) -> None:
    """BᵀX, two rows at a time so that each row of X is loaded half as often."""
    for pair in range(RANK // 2):
        first = second = splat(0, np.float32, SIDE)
        for r in range(SIDE):
            row = load(patch, r * SIDE, SIDE)
            first, second = first + row * basis[2 * pair, r], second + row * basis[2 * pair + 1, r]
        store(out, 2 * pair * SIDE, first)
        store(out, (2 * pair + 1) * SIDE, second)


@kernel
def embed(ensemble: Ensemble, member: int, patch: Floats, out: Floats) -> None:
    half = ensemble.pulls[0]
    reduce(patch, ensemble.bases[member, 0], half)
    for k in range(RANK // 4):
        a = b = c = d = splat(0, np.float32, RANK)
        for column in range(SIDE):
            v, i = load(ensemble.v[member], column * RANK, RANK), 4 * k * SIDE + column
            a, b, c, d = a + v * half[i], b + v * half[i + SIDE], c + v * half[i + 2 * SIDE], d + v * half[i + 3 * SIDE]
        store(out, 4 * k * RANK, join(join(a, b), join(c, d)))


@kernel
def classify(ensemble: Ensemble, member: int, patch: Floats) -> float:
    """f(X) = ‖Y − Y₋‖ − ‖Y − Y₊‖, over the gap between the centres so that it lies in ±1."""
    embed(ensemble, member, patch, ensemble.embedded)
    to_negative = sqrt(squared_distance(ensemble.embedded, ensemble.centres[member, 0], EMBEDDED))
    to_positive = sqrt(squared_distance(ensemble.embedded, ensemble.centres[member, 1], EMBEDDED))
    return float(to_negative - to_positive) / ensemble.gaps[member]


@kernel
def score(ensemble: Ensemble, patch: Floats) -> float:
    """Σ αₜfₜ / Σ αₜ."""
    votes = weight = 0.0
    for member in range(ensemble.members):
        votes += ensemble.alphas[member] * classify(ensemble, member, patch)
        weight += ensemble.alphas[member]
    return votes / weight


@inline
def apply_laplacians(ensemble: Ensemble, samples: Samples, i: int, own: int, other: int) -> None:
    """Row i of LZ and of LᵖZ, given how many samples have its sign and how many the other.

    W is A/n within a sign. Wᵖ is A(1/N − 1/n) within a sign and 1/N across, so both need only Σⱼ Aᵢⱼ(Zᵢ − Zⱼ).
    """
    pull, opposite, everyone = ensemble.pulls[0], ensemble.sums[int(samples.labels[i] < 0)], own + other
    for block in range(REDUCED // 32):
        store(pull, 32 * block, load(ensemble.reduced[i], 32 * block, 32) * samples.degrees[i])
    for j in range(SLOTS):
        affinity = samples.affinity[i, j]
        if affinity > 0:
            for block in range(REDUCED // 32):
                store(
                    pull, 32 * block, load(pull, 32 * block, 32) - load(ensemble.reduced[j], 32 * block, 32) * affinity
                )
    for block in range(REDUCED // 32):
        within = load(pull, 32 * block, 32)
        across = load(ensemble.reduced[i], 32 * block, 32) * other - load(opposite, 32 * block, 32)
        store(ensemble.pulls[1], 32 * block, within * (1 / everyone - 1 / own) + across * (1 / everyone))
        store(pull, 32 * block, within * (1 / own))


@kernel
def build_scatter(ensemble: Ensemble, samples: Samples, scatter: Scatter, basis: Floats, transposed: int) -> None:
    """S = Σ Lᵢⱼ ZᵢᵀZⱼ with Z = BᵀX (or BᵀXᵀ), which is the sum of Wᵢⱼ (Zᵢ − Zⱼ)ᵀ(Zᵢ − Zⱼ) over pairs. Sᵖ likewise."""
    ensemble.sums[:] = 0
    scatter.intrinsic[:] = 0
    scatter.penalty[:] = 0
    positives = negatives = 0
    for i in range(SLOTS):
        if samples.labels[i]:
            positive = int(samples.labels[i] > 0)
            positives, negatives = positives + positive, negatives + 1 - positive
            reduce(samples.patches[transposed, i], basis, ensemble.reduced[i])
            add_scaled(ensemble.sums[positive], ensemble.reduced[i], 1.0, REDUCED)
    for i in range(SLOTS):
        if samples.labels[i]:
            own = positives if samples.labels[i] > 0 else negatives
            apply_laplacians(ensemble, samples, i, own, positives + negatives - own)
            for r in range(SIDE):
                intrinsic, penalty = load(scatter.intrinsic, r * SIDE, SIDE), load(scatter.penalty, r * SIDE, SIDE)
                for k in range(RANK):
                    intrinsic += load(ensemble.pulls[0], k * SIDE, SIDE) * ensemble.reduced[i, k * SIDE + r]
                    penalty += load(ensemble.pulls[1], k * SIDE, SIDE) * ensemble.reduced[i, k * SIDE + r]
                store(scatter.intrinsic, r * SIDE, intrinsic)
                store(scatter.penalty, r * SIDE, penalty)


@inline
def add_scaled(sums: Floats, values: Floats, weight: float, count: int) -> None:
    for block in range(count // 32):
        store(sums, 32 * block, load(sums, 32 * block, 32) + load(values, 32 * block, 32) * weight)


@kernel
def place_centres(ensemble: Ensemble, member: int, samples: Samples) -> None:
    """Each class's mean, weighted by degree. The embedding is linear, so the mean patch is embedded."""
    ensemble.means[:] = 0
    for positive in range(2):
        degree = 0.0
        for i in range(SLOTS):
            degree += samples.degrees[i] + 1e-6 if samples.labels[i] * (2 * positive - 1) > 0 else 0.0
        for i in range(SLOTS):
            if samples.labels[i] * (2 * positive - 1) > 0:
                add_scaled(ensemble.means[positive], samples.patches[0, i], (samples.degrees[i] + 1e-6) / degree, AREA)
        embed(ensemble, member, at(ensemble.means[positive], 0), ensemble.centres[member, positive])
    ensemble.gaps[member] = (
        sqrt(squared_distance(ensemble.centres[member, 0], ensemble.centres[member, 1], EMBEDDED)) + 1e-3
    )


@kernel
def train(ensemble: Ensemble, samples: Samples, scatter: Scatter) -> None:
    """One alternation for the member after the last: U with V fixed, then V with U fixed, from member 0's answer."""
    member = ensemble.members
    for row in range(2 * RANK):
        store(ensemble.bases[member], row * SIDE, load(ensemble.bases[0], row * SIDE, SIDE))
    connect(samples)
    for side in range(2):
        build_scatter(ensemble, samples, scatter, ensemble.bases[member, 1 - side], 1 - side)
        solve(scatter, ensemble.bases[member, side], ITERATIONS)
    for k in range(RANK):
        for r in range(SIDE):
            ensemble.v[member, r, k] = ensemble.bases[member, 1, k, r]
    place_centres(ensemble, member, samples)


@export
def train_first(ensemble: Ensemble, samples: Samples, scatter: Scatter, afresh: int) -> None:
    """Train member 0, and leave it alone in the ensemble."""
    for k in range(RANK if afresh else 0):
        for r in range(SIDE):  # overlapping bands, which no likely answer is orthogonal to
            ensemble.bases[0, 0, k, r] = ensemble.bases[0, 1, k, r] = 1 / (1 + abs(r + 0.3 - (k + 0.5) * SIDE / RANK))
    ensemble.members = 0
    for _ in range(FIRST_ALTERNATIONS if afresh else 1):
        train(ensemble, samples, scatter)
    ensemble.members, ensemble.alphas[0] = 1, 1
