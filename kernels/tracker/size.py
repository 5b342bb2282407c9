"""How much the target has grown, by one Gauss-Newton step that fits its usual look to its edges now.

The fit also allows for a shift, and for a change of contrast, level and blur, which would otherwise read as a change
of size. Cells that keep misfitting, such as background and swinging limbs, count for less.
"""

import numpy as np

from kernels.aot.language import Doubles, Floats, array, export, inline, kernel, record
from kernels.aot.vectors import Vector, convert, load, splat, sqrt, store, total
from kernels.tracker.looks import VIEW, Looks
from kernels.tracker.maps import DEPTH, SIDE, Map

ACROSS, DOWN, CONTRAST, LEVEL, BLUR, GROW, RESIDUAL, TERMS = range(8)
VALUES = SIDE * SIDE * 8
MISFIT_RATE = 0.1
MISFIT_FLOOR = 0.3  # of the mean misfit: lower trusts the best cells more


@record
class Fit:
    grow: float  # the change in log size
    weight: float  # and the inverse of its variance
    across: float  # how far the target is from the box, in cells
    down: float
    misfit: Floats = array(np.float32, SIDE * SIDE)
    terms: Floats = array(np.float32, TERMS, VALUES)
    normal: Doubles = array(np.float64, TERMS, TERMS)


@inline
def edges_of(looks: Looks, i: int) -> Vector:
    return load(looks.usual, i * DEPTH, 8)


@kernel
def linearise(fit: Fit, looks: Looks, view: Map) -> None:
    typical = 1.0
    for j in range(SIDE * SIDE):
        typical += fit.misfit[j] * (1 / SIDE**2)
    for y in range(SIDE):
        for x in range(SIDE):
            i, j = (y + 1) * VIEW + x + 1, y * SIDE + x
            here, left, right = edges_of(looks, i), edges_of(looks, i - 1), edges_of(looks, i + 1)
            above, below = edges_of(looks, i - VIEW), edges_of(looks, i + VIEW)
            residual = here - convert(load(view.cells, i * DEPTH, 8), np.float32)
            fit.misfit[j] += MISFIT_RATE * (total(residual * residual) + 1e-3 - fit.misfit[j])
            trust = sqrt(np.float32(typical) / np.float32(fit.misfit[j] + MISFIT_FLOOR * typical))
            across, down = (right - left) * (trust / 2), (below - above) * (trust / 2)
            store(fit.terms[ACROSS], 8 * j, across)
            store(fit.terms[DOWN], 8 * j, down)
            store(fit.terms[CONTRAST], 8 * j, here * trust)
            store(fit.terms[LEVEL], 8 * j, splat(30 * trust, np.float32, 8))
            store(fit.terms[BLUR], 8 * j, (left + right + above + below - here * 4) * trust)
            store(fit.terms[GROW], 8 * j, across * (x - (SIDE - 1) / 2) + down * (y - (SIDE - 1) / 2))
            store(fit.terms[RESIDUAL], 8 * j, residual * trust)


@export
def fit_size(fit: Fit, looks: Looks, view: Map) -> None:
    linearise(fit, looks, view)
    normal = fit.normal
    for a in range(TERMS):
        for b in range(a + 1):
            sums = splat(0, np.float32, 32)
            for block in range(VALUES // 32):
                sums += load(fit.terms[a], 32 * block, 32) * load(fit.terms[b], 32 * block, 32)
            normal[a, b] = normal[b, a] = total(sums)
        normal[a, a] = normal[a, a] * 1.001 + 1
    fit.across = normal[ACROSS, RESIDUAL] / normal[ACROSS, ACROSS]
    fit.down = normal[DOWN, RESIDUAL] / normal[DOWN, DOWN]
    for a in range(GROW):  # eliminate all but the size
        for b in range(a + 1, TERMS):
            factor = normal[b, a] / normal[a, a]
            for c in range(a + 1, TERMS):
                normal[b, c] -= factor * normal[a, c]
    noise = normal[RESIDUAL, RESIDUAL] / VALUES + 1
    fit.grow, fit.weight = normal[GROW, RESIDUAL] / normal[GROW, GROW], normal[GROW, GROW] / noise


@export
def start_fitting(fit: Fit) -> None:
    for j in range(SIDE * SIDE):
        fit.misfit[j] = 1
