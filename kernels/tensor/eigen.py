"""The leading solutions of Sᵖu = λ(S + εI)u, by orthogonal iteration from the last ones."""

import numpy as np

from kernels.aot.language import Floats, array, inline, kernel, record
from kernels.aot.vectors import Vector, load, maximum, splat, sqrt, store, total
from kernels.tensor.graphs import SIDE

RANK = 8  # of U and of V, and the lanes of a vector
RIDGE = 1.0  # ε over the mean eigenvalue of S
TINY = 1e-6


@record
class Scatter:
    intrinsic: Floats = array(np.float32, SIDE, SIDE)  # S
    penalty: Floats = array(np.float32, SIDE, SIDE)  # Sᵖ
    lower: Floats = array(np.float32, SIDE, SIDE)  # L, with LLᵀ = S + εI
    whitening: Floats = array(np.float32, SIDE, SIDE)  # L⁻¹
    half: Floats = array(np.float32, SIDE, SIDE)  # SᵖL⁻ᵀ
    whitened: Floats = array(np.float32, SIDE, SIDE)  # L⁻¹SᵖL⁻ᵀ, whose eigenvectors are Lᵀu
    vectors: Floats = array(np.float32, RANK, SIDE)


@inline
def combine(rows: Floats, weights: Floats) -> Vector:
    """Σ weights[r]·rows[r]."""
    result = splat(0, np.float32, SIDE)
    for r in range(SIDE):
        result += load(rows, r * SIDE, SIDE) * weights[r]
    return result


@inline
def unit(vector: Vector) -> Vector:
    return vector / sqrt(maximum(splat(total(vector * vector), np.float32, SIDE), 1e-30))


@kernel
def whiten(scatter: Scatter) -> None:
    """Cholesky's method, and from it the same problem as a plain symmetric one."""
    lower, trace = scatter.lower, 0.0
    for i in range(SIDE):
        trace += scatter.intrinsic[i, i]
    ridge = RIDGE * max(trace, 0.0) / SIDE + TINY
    for i in range(SIDE):
        store(lower, i * SIDE, splat(0, np.float32, SIDE))
        for j in range(i + 1):
            rest = scatter.intrinsic[i, j] - total(load(lower, i * SIDE, SIDE) * load(lower, j * SIDE, SIDE))
            lower[i, j] = rest / lower[j, j] if j < i else sqrt(max(rest + ridge, TINY))
        store(scatter.whitening, i * SIDE, splat(0, np.float32, SIDE))
        scatter.whitening[i, i] = -1
        row = load(scatter.whitening, i * SIDE, SIDE)
        for j in range(i):
            row += load(scatter.whitening, j * SIDE, SIDE) * lower[i, j]
        store(scatter.whitening, i * SIDE, row / -lower[i, i])
    for i in range(SIDE):
        store(scatter.whitened, i * SIDE, combine(scatter.penalty, scatter.whitening[i]))
    for i in range(SIDE):
        for j in range(SIDE):
            scatter.half[i, j] = scatter.whitened[j, i]
    for i in range(SIDE):
        store(scatter.whitened, i * SIDE, combine(scatter.half, scatter.whitening[i]))


@kernel
def solve(scatter: Scatter, basis: Floats, iterations: int) -> None:
    """Improve the rows of `basis`, and leave each at unit length."""
    whiten(scatter)
    vectors, trace = scatter.vectors, 0.0
    for i in range(SIDE):
        trace += scatter.whitened[i, i]
    shift = 1e-3 * max(trace, 0.0) / SIDE + TINY  # keeps the vectors apart when Sᵖ has fewer than RANK directions
    for k in range(RANK):
        store(vectors, k * SIDE, combine(scatter.lower, basis[k]))
    for _ in range(iterations):
        for k in range(RANK):
            vector = combine(scatter.whitened, vectors[k]) + load(vectors, k * SIDE, SIDE) * shift
            for earlier in range(k):
                other = load(vectors, earlier * SIDE, SIDE)
                vector -= other * total(other * vector)
            store(vectors, k * SIDE, unit(vector))
    for k in range(RANK):
        store(basis, k * SIDE, unit(combine(scatter.whitening, vectors[k])))
