"""Feature maps: grids of cells, each of `depth` bytes in 0-127, and the dot product of a box of them with weights."""

import numpy as np

from kernels.aot.language import Bytes, Chars, Ints, array, export, inline, kernel, record
from kernels.aot.vectors import Vector, at, dot32, interleave, load, splat, store, total, view

MAP_BYTES = 64000
BOX_BYTES = 6400
MAX_CELLS = MAP_BYTES // 16
PLANE = MAX_CELLS + 96  # room for vectors that run past the last cell


@record
class Map:
    """Only kernels write a map, so its shape always fits its memory."""

    columns: int
    rows: int
    depth: int
    side: int  # a box is side × side cells, and side × depth is a multiple of 32
    cells: Bytes = array(np.uint8, MAP_BYTES + 1024)


@inline
def copy(source: Bytes, target: Bytes, count: int) -> None:
    for block in range((count + 31) // 32):
        store(target, 32 * block, load(source, 32 * block, 32))


@kernel
def copy_box(source: Map, column: int, row: int, target: Bytes) -> None:
    side, depth, columns = source.side, source.depth, source.columns
    for r in range(side):
        copy(at(source.cells, ((row + r) * columns + column) * depth), at(target, r * side * depth), side * depth)


@export
def cut_box(source: Map, column: int, row: int, box: Map) -> None:
    """Make `box` a map of the one box whose top left cell is given."""
    side = source.side
    copy_box(source, max(min(column, source.columns - side), 0), max(min(row, source.rows - side), 0), at(box.cells, 0))
    box.columns, box.rows, box.depth, box.side = side, side, source.depth, side


@inline
def _four_planes(planes: Bytes, first: int, i: int) -> Vector:
    """16 cells of 4 channels, a cell to a lane."""
    a, b = load(planes, first * PLANE + i, 16), load(planes, (first + 1) * PLANE + i, 16)
    c, d = load(planes, (first + 2) * PLANE + i, 16), load(planes, (first + 3) * PLANE + i, 16)
    return view(interleave(view(interleave(a, b), np.uint16), view(interleave(c, d), np.uint16)), np.uint32)


@inline
def weave(planes: Bytes, i: int) -> Vector:
    """16 cells of 16 channels, from a plane for each channel."""
    low = view(interleave(_four_planes(planes, 0, i), _four_planes(planes, 4, i)), np.uint64)
    high = view(interleave(_four_planes(planes, 8, i), _four_planes(planes, 12, i)), np.uint64)
    return view(interleave(low, high), np.uint8)


@kernel
def score_boxes(
    cells: Bytes, map_row: int, weights: Chars, side: int, box_row: int, places: Ints, count: int, scores: Ints
) -> None:
    """The hottest loop: weights · the box at each of `count` byte offsets. Four boxes share each load of weights."""
    last = count - 1
    for group in range((count + 3) // 4):
        i = 4 * group
        a, b = at(cells, places[i]), at(cells, places[min(i + 1, last)])
        c, d = at(cells, places[min(i + 2, last)]), at(cells, places[min(i + 3, last)])
        sum_a = sum_b = sum_c = sum_d = splat(0, np.int32, 8)
        for row in range(side):
            for block in range(box_row // 32):
                w, j = load(weights, row * box_row + 32 * block, 32), row * map_row + 32 * block
                sum_a, sum_b = dot32(sum_a, load(a, j, 32), w), dot32(sum_b, load(b, j, 32), w)
                sum_c, sum_d = dot32(sum_c, load(c, j, 32), w), dot32(sum_d, load(d, j, 32), w)
        scores[i], scores[i + 1], scores[i + 2], scores[i + 3] = total(sum_a), total(sum_b), total(sum_c), total(sum_d)
