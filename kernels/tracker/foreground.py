"""Which cells are the thing and which its background, by their colours alone. That holds however the thing bends.

A colour's likelihood is f / (f + b), from histograms of the box and of the ring around it (Possegger et al., 2015).
"""

import numpy as np

from kernels.aot.language import Floats, array, export, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import load, store
from kernels.tracker.maps import DEPTH, SIDE, Map

LEVELS, HUES = 16, 9  # bins of brightness, and of each of red-green and yellow-blue, with grey in the middle one
COLOURS = LEVELS * HUES * HUES
UNSEEN = 0.001  # of a histogram; a colour that is rarer than this in both is mostly taken for background
EDGE = 2  # cells on each side of a box's outline: those within are too mixed to count, and those beyond are its ring


@record
class Palette:
    inside: Floats = array(np.float32, COLOURS)
    outside: Floats = array(np.float32, COLOURS)
    likelihood: Floats = array(np.float32, COLOURS)


@inline
def colour_of(scene: Map, cell: int) -> tuple[int, int, int]:
    """Brightness, red-green and yellow-blue, each from 0 to 255."""
    i, cells = cell * DEPTH, scene.cells
    light, red = np.int64(cells[i + 8]) + cells[i + 9], np.int64(cells[i + 10]) - cells[i + 11]
    return light, 128 + red, 128 + np.int64(cells[i + 12]) - cells[i + 13]


@inline
def bin_of(scene: Map, cell: int) -> int:
    light, red, yellow = colour_of(scene, cell)
    return ((light >> 4) * HUES + (red + 16 >> 5)) * HUES + (yellow + 16 >> 5)


@kernel
def fade(palette: Palette, rate: float) -> None:
    for block in range(COLOURS // 16):
        for histogram in palette.inside, palette.outside:
            store(histogram, 16 * block, load(histogram, 16 * block, 16) * (1 - rate) + 1e-12)  # never a subnormal


@kernel
def refresh_likelihood(palette: Palette) -> None:
    for block in range(COLOURS // 16):
        inside, outside = load(palette.inside, 16 * block, 16) + UNSEEN / 10, load(palette.outside, 16 * block, 16)
        store(palette.likelihood, 16 * block, inside / (inside + outside + UNSEEN))


@inline
def summed(scene: Map, left: int, top: int, margin: int) -> tuple[float, int]:
    """The likelihood in a box and a margin around it, as far as that is in the map; and the number of its cells."""
    right, bottom = min(left + SIDE + margin, scene.columns), min(top + SIDE + margin, scene.rows)
    left, top, stride, sums = max(left - margin, 0), max(top - margin, 0), scene.columns + 1, scene.foreground
    whole = sums[bottom * stride + right] - sums[bottom * stride + left] - sums[top * stride + right]
    return whole + sums[top * stride + left], (right - left) * (bottom - top)


@export
def contrast(scene: Map, x: float, y: float) -> float:
    """The mean likelihood in the middle of the box whose top left cell is given, less that in the ring around it."""
    left, top = int(clamp(x + 0.5, 0, scene.columns - SIDE)), int(clamp(y + 0.5, 0, scene.rows - SIDE))
    (middle, few), (box, _), (wide, many) = (
        summed(scene, left, top, -EDGE),
        summed(scene, left, top, 0),
        summed(scene, left, top, EDGE + 1),
    )
    return middle / max(few, 1) - (wide - box) / max(many - SIDE * SIDE, 1)
