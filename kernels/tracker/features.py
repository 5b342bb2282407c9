"""The default method's features: 16 channels for each cell of 4×4 pixels.

Eight are the strength of edges by direction, relative to all edges nearby. The others are two ramps each on
brightness, red-green, yellow-blue and local rank. They are made for quads of 2×2 pixels, and a cell pools 3×3
quads with weights 1 2 1, so that features change smoothly as the picture moves.

Planes are flat, so a vector may run over the end of a row or a plane; such lanes never reach a map.
"""

import numpy as np

from kernels.aot.language import Bytes, Floats, Shorts, array, export, inline, kernel, record
from kernels.aot.vectors import (
    Vector,
    absolute,
    at,
    convert,
    evens,
    load,
    maximum,
    minimum,
    odds,
    splat,
    sqrt,
    store,
    view,
    where,
)
from kernels.tracker.maps import DEPTH, PLANE, SIDE, Map, weave
from kernels.tracker.sampling import MAX_PIXELS, MAX_SIDE, Frame, Patch, sample

EDGE_GAIN, EDGE_TOP = 156.0, 80  # a root and a ceiling keep one strong edge from outweighing the pattern
FAINT_EDGE = 12  # grey levels; fainter edges fade instead of being normalised, or noise would count as texture
COLOUR_GAIN = 3.0  # for each level of difference between channels
VOTE, RANK_GAIN = 24, 110.0  # a neighbour's vote is full at a quarter of this many grey levels

PAD = 2 * MAX_SIDE  # quads before and after a plane
QUADS = MAX_PIXELS // 4 + 2 * PAD
CELLS = QUADS // 4
DIRECTIONS = 8
LIGHT, RED, YELLOW, BRIGHTER, DARKER, KINDS = range(DIRECTIONS, DIRECTIONS + 6)
LENGTHS = np.sqrt([1, 5, 2, 5] * 2)  # of the directions (1, 0), (2, 1), (1, 1), (1, 2), ...


@record
class Scratch:
    light: Shorts = array(
        np.int16, 4, QUADS
    )  # B + 2G + R of each quad's top left, top right, bottom left, bottom right
    quads: Shorts = array(np.int16, KINDS, QUADS)
    cells: Floats = array(np.float32, KINDS, CELLS)
    edges: Floats = array(np.float32, CELLS + PAD)
    planes: Bytes = array(np.uint8, DEPTH * PLANE)


@inline
def channels(pixels: Vector) -> tuple[Vector, Vector, Vector]:
    low = convert(pixels, np.uint16)
    return view(low & 255, np.int16), view(low >> 8, np.int16), convert(pixels >> 16, np.int16) & 255


@kernel
def split_colours(patch: Patch, scratch: Scratch) -> None:
    across = patch.width // 2
    for row in range(patch.height // 2):
        for block in range((across + 15) // 16):
            q = PAD + row * across + 16 * block
            blue = green = red = splat(0, np.int16, 16)
            for half in range(2):
                i = 4 * ((2 * row + half) * patch.width + 32 * block)
                first, second = (
                    view(load(patch.pixels, i, 64), np.uint32),
                    view(load(patch.pixels, i + 64, 64), np.uint32),
                )
                for odd in range(2):
                    b, g, r = channels(odds(first, second) if odd else evens(first, second))
                    store(scratch.light[2 * half + odd], q, b + g + g + r)
                    blue, green, red = blue + b, green + g, red + r
            store(scratch.quads[LIGHT], q, blue + green + green + red >> 2)
            store(scratch.quads[RED], q, red - green + 1020 >> 1)
            store(scratch.quads[YELLOW], q, red + green - blue - blue + 2040 >> 2)


@inline
def by_direction(gx: Vector, gy: Vector) -> tuple[Vector, ...]:
    """Write a gradient, up to its sign, as a sum of the two directions next to it. Integers suffice for that."""
    across, down = absolute(gx), absolute(gy)
    flat, steep = maximum(across - down, 0), maximum(down - across, 0)
    shallow, diagonal, sharp = (
        minimum(down, flat),
        maximum(minimum(down - flat, across - steep), 0),
        minimum(across, steep),
    )
    falling = (gx >> 15) == (gy >> 15)
    return (
        flat - shallow,
        where(falling, shallow, 0),
        where(falling, diagonal, 0),
        where(falling, sharp, 0),
        steep - sharp,
        where(falling, 0, sharp),
        where(falling, 0, diagonal),
        where(falling, 0, shallow),
    )


@kernel
def find_edges(scratch: Scratch, across: int, count: int) -> None:
    tl, tr, bl, br = (
        at(scratch.light[0], PAD),
        at(scratch.light[1], PAD),
        at(scratch.light[2], PAD),
        at(scratch.light[3], PAD),
    )
    for block in range((count + 15) // 16):
        q = 16 * block
        a = by_direction(load(tr, q, 16) - load(tr, q - 1, 16), load(bl, q, 16) - load(bl, q - across, 16))
        b = by_direction(load(tl, q + 1, 16) - load(tl, q, 16), load(br, q, 16) - load(br, q - across, 16))
        c = by_direction(load(br, q, 16) - load(br, q - 1, 16), load(tl, q + across, 16) - load(tl, q, 16))
        d = by_direction(load(bl, q + 1, 16) - load(bl, q, 16), load(tr, q + across, 16) - load(tr, q, 16))
        for k in range(DIRECTIONS):
            store(scratch.quads[k], PAD + q, a[k] + b[k] + c[k] + d[k])


@kernel
def rank_quads(scratch: Scratch, across: int, count: int) -> None:
    """How far each quad is brighter or darker than eight around it, with each one's vote limited."""
    light = at(scratch.quads[LIGHT], PAD)
    for block in range((count + 15) // 16):
        q = 16 * block
        own, rank = load(light, q, 16), splat(0, np.int16, 16)
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                rank += minimum(maximum(own - load(light, q + 2 * (dy * across + dx), 16), -VOTE), VOTE)
        store(scratch.quads[BRIGHTER], PAD + q, maximum(rank, 0))
        store(scratch.quads[DARKER], PAD + q, maximum(0 - rank, 0))


@inline
def pairs(quads: Shorts, q: int, across: int) -> Vector:
    """Three rows of 16 quads pooled into one, two quads to a lane."""
    middle = load(quads, q + across, 16)
    return view(load(quads, q, 16) + middle + middle + load(quads, q + 2 * across, 16), np.int32)


@kernel
def pool(scratch: Scratch, columns: int, rows: int) -> None:
    stride = columns + 2
    for kind in range(KINDS):
        quads, cells = at(scratch.quads[kind], PAD), at(scratch.cells[kind], 0)
        for row in range(rows):
            for block in range((columns + 7) // 8):
                q = (2 * row + 2) * 2 * stride + 2 + 16 * block
                here, beside = pairs(quads, q, 2 * stride), pairs(quads, q + 1, 2 * stride)
                both = here + beside
                store(cells, row * stride + 8 * block, convert((both & 0xFFFF) + (both >> 16 & 0xFFFF), np.float32))


@kernel
def sum_edges(scratch: Scratch, columns: int, rows: int) -> None:
    """The strength of all edges in each cell, in a plane whose border repeats."""
    stride = columns + 2
    edges = at(scratch.edges, stride + 1)
    for block in range((rows * stride + 7) // 8):
        strength = splat(0, np.float32, 8)
        for k in range(DIRECTIONS):
            strength += load(scratch.cells[k], 8 * block, 8) * LENGTHS[k]
        store(edges, 8 * block, strength)
    for row in range(rows):
        edges[row * stride - 1], edges[row * stride + columns] = edges[row * stride], edges[row * stride + columns - 1]
    for i in range(-1, columns + 1):
        edges[i - stride], edges[i + rows * stride] = edges[i], edges[i + (rows - 1) * stride]


@inline
def put(scratch: Scratch, channel: int, i: int, values: Vector, top: int) -> None:
    store(scratch.planes, channel * PLANE + i, convert(convert(minimum(maximum(values, 0), top), np.int32), np.uint8))


@inline
def put_ramps(scratch: Scratch, channel: int, i: int, signed: Vector) -> None:
    put(scratch, channel, i, signed, 127)
    put(scratch, channel + 1, i, 0 - signed, 127)


@kernel
def scale_channels(scratch: Scratch, stride: int, count: int) -> None:
    """From sums over 64 pixels' worth of weights to bytes."""
    cells = scratch.cells
    for block in range((count + 15) // 16):
        i = 16 * block
        nearby = splat(0, np.float32, 16)
        for dy in range(3):
            for dx in range(3):
                nearby += load(scratch.edges, i + dy * stride + dx, 16)
        gain = EDGE_GAIN**2 / (nearby * (1 / 9) + FAINT_EDGE * 256)
        for k in range(DIRECTIONS):
            put(scratch, k, i, sqrt(load(cells[k], i, 16) * gain * LENGTHS[k]), EDGE_TOP)
        light = load(cells[LIGHT], i, 16) * (1 / 64)
        put(scratch, 8, i, light, 127)
        put(scratch, 9, i, light - 128, 127)
        put_ramps(scratch, 10, i, (load(cells[RED], i, 16) * (1 / 32) - 255) * COLOUR_GAIN)
        put_ramps(scratch, 12, i, (load(cells[YELLOW], i, 16) * (1 / 32) - 255) * COLOUR_GAIN)
        put(scratch, 14, i, load(cells[BRIGHTER], i, 16) * (RANK_GAIN / (128 * VOTE)), 127)
        put(scratch, 15, i, load(cells[DARKER], i, 16) * (RANK_GAIN / (128 * VOTE)), 127)


@export
def observe(
    frame: Frame,
    patch: Patch,
    scratch: Scratch,
    scene: Map,
    x: float,
    y: float,
    w: float,
    h: float,
    more_x: int,
    more_y: int,
) -> None:
    """Map the box of w × h pixels centred on (x, y), and `more` cells on each side of it."""
    columns = SIDE + 2 * min(max(more_x, 0), 2 * SIDE)
    rows = min(SIDE + 2 * min(max(more_y, 0), 2 * SIDE), (MAX_PIXELS // (4 * columns + 8) - 14) // 4)
    step_x, step_y = w / (4 * SIDE), h / (4 * SIDE)
    # Cells start 4 pixels in and pool 6, and the rank looks 4 further down: so the patch is off centre.
    sample(frame, patch, x - step_x, y + 2 * step_y, step_x, step_y, 4 * columns + 8, 4 * rows + 14)
    stride, across = columns + 2, patch.width // 2
    split_colours(patch, scratch)
    find_edges(scratch, across, across * (2 * rows + 3))
    rank_quads(scratch, across, across * (2 * rows + 3))
    pool(scratch, columns, rows)
    sum_edges(scratch, columns, rows)
    scale_channels(scratch, stride, rows * stride)
    scene.columns, scene.rows, scene.side = columns, rows, SIDE
    scene.cell_x, scene.cell_y = w / SIDE, h / SIDE
    scene.left, scene.top = x - (columns - 1) / 2 * scene.cell_x, y - (rows - 1) / 2 * scene.cell_y
    for row in range(rows):
        for block in range((columns + 15) // 16):
            weave(
                at(scratch.planes, 0), row * stride + 16 * block, at(scene.cells, (row * columns + 16 * block) * DEPTH)
            )
