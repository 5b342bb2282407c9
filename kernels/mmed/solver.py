"""Dual coordinate ascent on the constraints found so far.

    maximise  Σ α·δ − ½‖Σ α·ψ‖²    with α ≥ 0,  Σ α ≤ cap in each stream,  and Σ α·β = 0

Row j holds ψ, and `terms` holds δ, β and α. The last condition is what leaves the bias b unregularised; it is met by
the method of multipliers, in which b is the multiplier.
"""

import numpy as np

from kernels.aot.language import Doubles, Floats, Longs, export, inline
from kernels.aot.vectors import load, splat, store, total

LANES = 32
DELTA, BETA, ALPHA = range(3)
TERMS = 3
STIFFNESS = 0.5  # ρ of the penalty ½ρ(Σ α·β)²: about the squared length of a row
SPARE = -1  # stands for the part of a stream's cap that is not in use


@inline
def _dot(rows: Floats, j: int, w: Floats, width: int) -> float:
    sums = splat(0, np.float32, LANES)
    for block in range(width // LANES):
        sums += load(rows, j * width + block * LANES, LANES) * load(w, block * LANES, LANES)
    return float(total(sums))


@inline
def _difference(rows: Floats, up: int, down: int, width: int, out: Floats) -> None:
    for block in range(width // LANES):
        row = splat(0, np.float32, LANES)
        if up != SPARE:
            row += load(rows, up * width + block * LANES, LANES)
        if down != SPARE:
            row -= load(rows, down * width + block * LANES, LANES)
        store(out, block * LANES, row)


@export
def ascend(
    rows: Floats,
    width: int,
    terms: Doubles,
    bounds: Longs,
    order: Longs,
    passes: int,
    visits: int,
    cap: float,
    w: Floats,
    bias: Doubles,
    direction: Floats,
) -> None:
    """In each stream in turn, move α from the constraint that wants it least to that which wants it most.

    Stream i owns the rows from bounds[i] to bounds[i + 1]; `bias` holds the multiplier and Σ α·β.
    """
    for visit in range(passes * visits):
        if visit % visits == 0:
            bias[0] += STIFFNESS * bias[1]
        stream, b = order[visit], bias[0] + STIFFNESS * bias[1]
        up, down, most, least, spare = SPARE, SPARE, 0.0, np.inf, cap
        for j in range(bounds[stream], bounds[stream + 1]):
            gradient = terms[TERMS * j + DELTA] - _dot(rows, j, w, width) - b * terms[TERMS * j + BETA]
            spare -= terms[TERMS * j + ALPHA]
            if gradient > most:
                up, most = j, gradient
            if gradient < least and terms[TERMS * j + ALPHA] > 0:
                down, least = j, gradient
        if least > 0 and spare > 1e-12 * cap:
            down, least = SPARE, 0.0
        if most - least <= 1e-6:
            continue
        _difference(rows, up, down, width, direction)
        beta = (0.0 if up == SPARE else terms[TERMS * up + BETA]) - (
            0.0 if down == SPARE else terms[TERMS * down + BETA]
        )
        curvature = _dot(direction, 0, direction, width) + STIFFNESS * beta * beta + 1e-12
        step = min((most - least) / curvature, spare if down == SPARE else terms[TERMS * down + ALPHA])
        if up != SPARE:
            terms[TERMS * up + ALPHA] += step
        if down != SPARE:
            terms[TERMS * down + ALPHA] -= step
        for block in range(width // LANES):
            store(w, block * LANES, load(w, block * LANES, LANES) + load(direction, block * LANES, LANES) * step)
        bias[1] += step * beta
