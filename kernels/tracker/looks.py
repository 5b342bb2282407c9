"""What the target has looked like, and how like that a box is.

A *view* is the map of one box with a border of one cell.
"""

import numpy as np

from kernels.aot.language import Floats, array, export, inline, kernel, record
from kernels.aot.vectors import Vector, at, convert, load, splat, sqrt, store, total
from kernels.tracker.features import DEPTH, SIDE
from kernels.tracker.maps import Map

VIEW = SIDE + 2
FLAT = 30.0  # added to each norm, so that a blank box is like nothing


@record
class Looks:
    like_usual: float  # the correlation of the box last compared with each look
    like_recent: float
    like_first: float
    shift: float  # how far its channels' means are from the usual ones
    summary: Floats = array(np.float32, 12)
    sums: Floats = array(np.float32, DEPTH)
    usual: Floats = array(np.float32, VIEW * VIEW * DEPTH)
    recent: Floats = array(np.float32, VIEW * VIEW * DEPTH)
    first: Floats = array(np.float32, VIEW * VIEW * DEPTH)


@inline
def cell_of(view: Map, i: int) -> Vector:
    return convert(load(view.cells, i * DEPTH, 16), np.float32)


@kernel
def correlate(view: Map, look: Floats) -> tuple[float, float]:
    """The correlation once each channel's mean is taken out, and the distance between those means."""
    a = b = ab = aa = bb = splat(0, np.float32, 16)
    for y in range(1, SIDE + 1):
        for x in range(1, SIDE + 1):
            seen, known = cell_of(view, y * VIEW + x), load(look, (y * VIEW + x) * DEPTH, 16)
            a, b, ab, aa, bb = a + seen, b + known, ab + seen * known, aa + seen * seen, bb + known * known
    n = SIDE * SIDE
    norms = (sqrt(max(total(aa - a * a / n), 0.0)) + FLAT) * (sqrt(max(total(bb - b * b / n), 0.0)) + FLAT)
    return total(ab - a * b / n) / norms, sqrt(total((a - b) * (a - b)) / DEPTH) / n


@export
def compare(looks: Looks, view: Map) -> None:
    looks.like_usual, looks.shift = correlate(view, at(looks.usual, 0))
    looks.like_recent, _ = correlate(view, at(looks.recent, 0))
    looks.like_first, _ = correlate(view, at(looks.first, 0))


@kernel
def blend(look: Floats, view: Map, rate: float) -> None:
    for i in range(VIEW * VIEW):
        seen = cell_of(view, i) + 1e-3  # or a channel that stays 0 would decay into slow, subnormal floats
        store(look, i * DEPTH, load(look, i * DEPTH, 16) * (1 - rate) + seen * rate)


@export
def remember(looks: Looks, view: Map, usual_rate: float, recent_rate: float, first_rate: float) -> None:
    blend(at(looks.usual, 0), view, usual_rate)
    blend(at(looks.recent, 0), view, recent_rate)
    if first_rate:
        blend(at(looks.first, 0), view, first_rate)


@export
def summarise(looks: Looks, view: Map) -> None:
    """For each of 3 rows by 2 columns of the box: its brightness, and how far its edges are upright, not level."""
    for part in range(6):
        sums = splat(0, np.float32, 16)
        for y in range(SIDE // 3):
            for x in range(SIDE // 2):
                sums += cell_of(view, (1 + part // 2 * SIDE // 3 + y) * VIEW + 1 + part % 2 * SIDE // 2 + x)
        store(looks.sums, 0, sums / (127 * SIDE * SIDE // 6))
        s = looks.sums
        looks.summary[part] = (s[8] + s[9]) / 2
        looks.summary[6 + part] = 0.5 + (s[7] + s[0] + s[1] - s[3] - s[4] - s[5]) / 6
