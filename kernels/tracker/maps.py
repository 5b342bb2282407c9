"""Feature maps: grids of cells, each of 16 bytes in 0-127, and the dot product of a box of cells with weights."""

import numpy as np

from kernels.aot.language import Bytes, Chars, Floats, Ints, array, export, inline, kernel, record
from kernels.aot.vectors import Vector, at, dot32, interleave, load, splat, store, total, view

DEPTH = 16  # channels; a cell is one NEON register
SIDE, PAPER_SIDE = 12, 20  # cells across a box, for the default method and for the paper's
BOX_BYTES = PAPER_SIDE**2 * DEPTH
MAX_CELLS = 4000
MAP_BYTES = MAX_CELLS * DEPTH
PLANE = MAX_CELLS + 96  # room for vectors that run past the last cell


@record
class Map:
    """Only kernels write a map, so its shape always fits its memory."""

    columns: int
    rows: int
    side: int
    left: float  # the middle of its first cell, in the frame
    top: float
    cell_x: float  # pixels from cell to cell
    cell_y: float
    cells: Bytes = array(np.uint8, MAP_BYTES + 1024)
    # Likelihoods summed from the top left, after a row and a column of 0.
    foreground: Floats = array(np.float32, PLANE + 160)


@inline
def copy(source: Bytes, target: Bytes, cells: int) -> None:
    """Copy an even number of cells."""
    for pair in range(cells // 2):
        store(target, 32 * pair, load(source, 32 * pair, 32))


@kernel
def copy_box(source: Map, column: int, row: int, target: Bytes) -> None:
    side, columns = source.side, source.columns
    for r in range(side):
        copy(at(source.cells, ((row + r) * columns + column) * DEPTH), at(target, r * side * DEPTH), side)


@export
def cut_box(source: Map, column: int, row: int, box: Map) -> None:
    """Make `box` a map of the one box whose top left cell is given."""
    side = source.side
    column, row = max(min(column, source.columns - side), 0), max(min(row, source.rows - side), 0)
    copy_box(source, column, row, at(box.cells, 0))
    box.columns = box.rows = box.side = side


@inline
def _four_planes(planes: Bytes, first: int, i: int) -> Vector:
    """16 cells of 4 channels, a cell to a lane."""
    a, b = load(planes, first * PLANE + i, 16), load(planes, (first + 1) * PLANE + i, 16)
    c, d = load(planes, (first + 2) * PLANE + i, 16), load(planes, (first + 3) * PLANE + i, 16)
    return view(interleave(view(interleave(a, b), np.uint16), view(interleave(c, d), np.uint16)), np.uint32)


@kernel
def weave(planes: Bytes, i: int, cells: Bytes) -> None:
    """Write 16 cells, from place i of a plane for each channel."""
    low = view(interleave(_four_planes(planes, 0, i), _four_planes(planes, 4, i)), np.uint64)
    high = view(interleave(_four_planes(planes, 8, i), _four_planes(planes, 12, i)), np.uint64)
    store(cells, 0, view(interleave(low, high), np.uint8))


@inline
def _score_fours(cells: Bytes, columns: int, weights: Chars, side: int, boxes: Ints, count: int, scores: Ints) -> None:
    """The hottest loop. Four boxes share each load of weights; up to three scores past `count` are written."""
    last = count - 1
    for group in range((count + 3) // 4):
        i = 4 * group
        a, b = at(cells, boxes[i] * DEPTH), at(cells, boxes[min(i + 1, last)] * DEPTH)
        c, d = at(cells, boxes[min(i + 2, last)] * DEPTH), at(cells, boxes[min(i + 3, last)] * DEPTH)
        sum_a = sum_b = sum_c = sum_d = splat(0, np.int32, 8)
        for row in range(side):
            for pair in range(side // 2):
                w, j = load(weights, row * side * DEPTH + 32 * pair, 32), row * columns * DEPTH + 32 * pair
                sum_a, sum_b = dot32(sum_a, load(a, j, 32), w), dot32(sum_b, load(b, j, 32), w)
                sum_c, sum_d = dot32(sum_c, load(c, j, 32), w), dot32(sum_d, load(d, j, 32), w)
        scores[i], scores[i + 1], scores[i + 2], scores[i + 3] = total(sum_a), total(sum_b), total(sum_c), total(sum_d)


@kernel
def score_boxes(cells: Bytes, columns: int, weights: Chars, side: int, boxes: Ints, count: int, scores: Ints) -> None:
    """weights · each of `count` boxes, named by their top left cells."""
    if side == SIDE:  # a constant side lets the compiler unroll a row
        _score_fours(cells, columns, weights, SIDE, boxes, count, scores)
    else:
        _score_fours(cells, columns, weights, side, boxes, count, scores)
