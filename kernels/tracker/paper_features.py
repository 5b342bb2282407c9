"""The paper's features: a cell is one pixel, with 16 thresholds on its Lab colour and on the local rank of L."""

import numpy as np

from kernels.aot.language import Bytes, array, export, inline, kernel, record
from kernels.aot.vectors import Vector, at, convert, load, maximum, splat, sqrt, store, view, where
from kernels.tracker.maps import DEPTH, MAX_CELLS, PAPER_SIDE, PLANE, Map, weave
from kernels.tracker.sampling import MAX_PIXELS, Patch

BORDER = 4  # pixels of a patch, on each side, that give no cell
CHROMA = 37  # thresholds on a and b lie evenly within 128 ± this


@record
class PaperScratch:
    lab: Bytes = array(np.uint8, 3, MAX_PIXELS + 64)
    planes: Bytes = array(np.uint8, DEPTH * PLANE)


@inline
def linear(channel: Vector) -> Vector:
    """A cubic fit to the sRGB curve."""
    x = convert(channel & 255, np.float32) * (1 / 255)
    return x * (x * (x * 0.3053 + 0.6822) + 0.0125)


@inline
def lab_curve(t: Vector) -> Vector:
    safe = maximum(t, 0.008856)
    root = sqrt(sqrt(safe))
    for _ in range(3):  # Newton's method for the cube root
        root = (root * 2 + safe / (root * root)) * (1 / 3)
    return where(t > 0.008856, root, t * 7.787 + 16 / 116)


@inline
def to_bytes(values: Vector) -> Vector:
    return convert(convert(values + 0.5, np.int32), np.uint8)


@kernel
def to_lab(patch: Patch, scratch: PaperScratch) -> None:
    """8-bit CIE Lab, with L scaled to 255 and a and b centred on 128."""
    for block in range(patch.width * patch.height // 8):
        pixels = view(load(patch.pixels, 32 * block, 32), np.int32)
        b, g, r = linear(pixels), linear(pixels >> 8), linear(pixels >> 16)
        x = lab_curve(r * 0.43395 + g * 0.37621 + b * 0.18984)
        y = lab_curve(r * 0.21267 + g * 0.71516 + b * 0.07217)
        z = lab_curve(r * 0.01776 + g * 0.10948 + b * 0.87276)
        store(scratch.lab[0], 8 * block, to_bytes((y * 116 - 16) * 2.55))
        store(scratch.lab[1], 8 * block, to_bytes((x - y) * 500 + 128))
        store(scratch.lab[2], 8 * block, to_bytes((y - z) * 200 + 128))


@inline
def local_rank(light: Bytes, i: int, width: int) -> Vector:
    """How many of the 5×5 neighbours are darker, at 32 levels."""
    own, rank = load(light, i, 16) >> 3, splat(0, np.uint8, 16)
    for dy in range(-2, 3):
        for dx in range(-2, 3):
            rank += convert(load(light, i + dy * width + dx, 16) >> 3 < own, np.uint8)
    return rank


@inline
def threshold(planes: Bytes, first: int, count: int, values: Vector, low: int, high: int) -> None:
    for k in range(count):
        level = low + (high - low) * (k + 1) // (count + 1)
        store(planes, (first + k) * PLANE, convert(values > level, np.uint8) * 127)


@export
def describe_as_paper(patch: Patch, scratch: PaperScratch, grey: int, scene: Map) -> None:
    """Make a map of a patch. Grey footage spends the thresholds of a and b on L and rank."""
    width, columns, rows = patch.width, patch.width - 2 * BORDER, patch.height - 2 * BORDER
    if min(columns, rows) < PAPER_SIDE or columns * rows > MAX_CELLS:
        return
    to_lab(patch, scratch)
    scene.columns, scene.rows, scene.side = columns, rows, PAPER_SIDE
    planes, each = at(scratch.planes, 0), 8 if grey else 4
    for row in range(rows):
        for block in range((columns + 15) // 16):
            i = (row + BORDER) * width + BORDER + 16 * block
            threshold(planes, 0, each, load(scratch.lab[0], i, 16), 0, 255)
            threshold(planes, each, each, local_rank(at(scratch.lab[0], 0), i, width), 0, 24)
            if not grey:
                threshold(planes, 8, 4, load(scratch.lab[1], i, 16), 128 - CHROMA, 128 + CHROMA)
                threshold(planes, 12, 4, load(scratch.lab[2], i, 16), 128 - CHROMA, 128 + CHROMA)
            weave(planes, 0, at(scene.cells, (row * columns + 16 * block) * DEPTH))
