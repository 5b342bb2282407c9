"""What the target has looked like, and how like that a box is.

A *view* is the map of one box with a border of one cell.
"""

import numpy as np

from kernels.aot.language import Bytes, Floats, array, export, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import Vector, at, convert, load, splat, sqrt, store, total
from kernels.tracker.maps import DEPTH, SIDE, Map

VIEW = SIDE + 2
FLAT = 30.0  # added to each norm, so that a blank box is like nothing
ALL = np.ones(DEPTH, np.float32)
EDGES = np.array([1] * 8 + [0] * 6 + [1] * 2, np.float32)  # the channels that light and colour hardly change


@record
class Looks:
    like_usual: float  # correlations with the box last compared
    like_recent: float
    edges_like_recent: float
    shift: float  # how far its channels' means are from the usual ones
    like_past_target: float  # correlations of the recent look with an earlier frame
    like_past_background: float
    summary: Floats = array(np.float32, 12)
    sums: Floats = array(np.float32, DEPTH)
    usual: Floats = array(np.float32, VIEW * VIEW * DEPTH)
    recent: Floats = array(np.float32, VIEW * VIEW * DEPTH)


@inline
def between(scene: Map, i: int, sixteenths: int) -> Vector:
    """Sixteen times the two cells that lie this far to the right of those at byte i."""
    here, beside = convert(load(scene.cells, i, 32), np.uint16), convert(load(scene.cells, i + DEPTH, 32), np.uint16)
    return here * (16 - sixteenths) + beside * sixteenths


@export
def cut_view(scene: Map, x: float, y: float, view: Map) -> None:
    """The view of the box whose top left cell is given. It is a little more blurred than one sampled from the frame."""
    if min(scene.columns, scene.rows) <= VIEW:
        return
    x, y = clamp(x - 1, 0, scene.columns - VIEW - 0.001), clamp(y - 1, 0, scene.rows - VIEW - 0.001)
    right, below, stride = int((x - int(x)) * 16 + 0.5), int((y - int(y)) * 16 + 0.5), scene.columns * DEPTH
    for row in range(VIEW):
        for pair in range(VIEW // 2):
            i = (int(y) + row) * stride + (int(x) + 2 * pair) * DEPTH
            mixed = between(scene, i, right) * (16 - below) + between(scene, i + stride, right) * below
            store(view.cells, (row * VIEW + 2 * pair) * DEPTH, convert(mixed + 128 >> 8, np.uint8))
    view.columns, view.rows, view.side = VIEW, VIEW, SIDE


@inline
def correlation(both: Vector, first: Vector, second: Vector, channels: Floats) -> float:
    use = load(channels, 0, DEPTH)
    return (
        total(both * use) / (sqrt(max(total(first * use), 0.0)) + FLAT) / (sqrt(max(total(second * use), 0.0)) + FLAT)
    )


@kernel
def correlate(box: Bytes, columns: int, look: Floats) -> tuple[float, float, float]:
    """The correlation with each channel's mean taken out, the same for edges alone, and the means' distance."""
    a = b = ab = aa = bb = splat(0, np.float32, DEPTH)
    for y in range(SIDE):
        for x in range(SIDE):
            seen = convert(load(box, (y * columns + x) * DEPTH, DEPTH), np.float32)
            known = load(look, ((y + 1) * VIEW + x + 1) * DEPTH, DEPTH)
            a, b, ab, aa, bb = a + seen, b + known, ab + seen * known, aa + seen * seen, bb + known * known
    n = SIDE * SIDE
    ab, aa, bb = ab - a * b / n, aa - a * a / n, bb - b * b / n
    return correlation(ab, aa, bb, ALL), correlation(ab, aa, bb, EDGES), sqrt(total((a - b) * (a - b)) / DEPTH) / n


@export
def compare(looks: Looks, view: Map) -> None:
    box = at(view.cells, (VIEW + 1) * DEPTH)
    looks.like_usual, _, looks.shift = correlate(box, VIEW, at(looks.usual, 0))
    looks.like_recent, looks.edges_like_recent, _ = correlate(box, VIEW, at(looks.recent, 0))


@export
def remember(looks: Looks, view: Map, usual_rate: float, recent_rate: float) -> None:
    for i in range(VIEW * VIEW):
        seen = convert(load(view.cells, i * DEPTH, DEPTH), np.float32) + 1e-3  # never decays to a slow subnormal
        store(looks.usual, i * DEPTH, load(looks.usual, i * DEPTH, DEPTH) * (1 - usual_rate) + seen * usual_rate)
        store(looks.recent, i * DEPTH, load(looks.recent, i * DEPTH, DEPTH) * (1 - recent_rate) + seen * recent_rate)


@export
def summarise(looks: Looks) -> None:
    """For each of 3 rows by 2 columns of the recent look: its brightness, and how far its edges are upright."""
    for part in range(6):
        sums = splat(0, np.float32, DEPTH)
        for y in range(SIDE // 3):
            for x in range(SIDE // 2):
                cell = (1 + part // 2 * SIDE // 3 + y) * VIEW + 1 + part % 2 * SIDE // 2 + x
                sums += load(looks.recent, cell * DEPTH, DEPTH)
        mean = looks.sums
        store(mean, 0, sums / (128 * SIDE * SIDE // 6))
        looks.summary[part] = (mean[8] + mean[9]) / 2
        looks.summary[6 + part] = 0.5 + (mean[7] + mean[0] + mean[1] - mean[3] - mean[4] - mean[5]) / 4
