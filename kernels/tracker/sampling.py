"""Resample an upright rectangle of a frame into a patch, at a cost that hardly depends on the rectangle's size.

Each row of the patch is made in two passes. Source rows are blended into a line, which is contiguous work, and the
patch's columns are then picked from the line. When shrinking a lot, the line is the mean of several rows and is
box-filtered before picking, so that fine texture does not alias.
"""

import numpy as np

from kernels.aot.language import CACHE_LINE, Bytes, Ints, array, export, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import Vector, at, average, bytes_at, convert, gather, load, prefetch, store, view

MAX_FRAME_PX = 8192
MAX_SIDE = 256  # of a patch
MAX_PIXELS = 36000
SMOOTH_STEP = 2.5  # source pixels a patch pixel, above which bilinear sampling aliases
AHEAD = 3  # rows of the patch
FOUR_ROWS_STEP = 5.0
FOUR_ROWS_BYTES = 3000  # longer lines stay at two rows, or a large target would be bound by memory


@record
class Frame:
    """8-bit pixels of 1, 3 or 4 bytes, in rows of at least 32 bytes. Python vouches for the memory."""

    address: int
    width: int
    height: int
    row_bytes: int
    pixel_bytes: int


@record
class Patch:
    width: int  # a multiple of 8
    height: int
    pixels: Bytes = array(np.uint8, 4 * MAX_PIXELS + 256)  # B, G, R and a spare byte
    line: Bytes = array(np.uint8, 4 * MAX_FRAME_PX + 256)
    picks: Ints = array(np.int32, MAX_SIDE)  # for each column, where in the line its left source pixel is
    shares: Ints = array(np.uint16, 2 * MAX_SIDE)  # and the right one's share of 256, twice


@inline
def mix(a: Vector, b: Vector, share: Vector) -> Vector:
    """Of 16-bit lanes that hold bytes: a + (b − a)·share/256, rounded."""
    return ((a << 8) + (b - a) * share + 128) >> 8


@inline
def row_at(frame: Frame, y: float, first_byte: int) -> Bytes:
    return bytes_at(frame.address + int(clamp(y, 0, frame.height - 1)) * frame.row_bytes + first_byte)


@inline
def two_rows(frame: Frame, y: float, step: float, first_byte: int) -> tuple[Bytes, Bytes]:
    """The rows on each side of y, or when shrinking a lot, those in the middle of each half of the step."""
    spread = 0.5 if step < SMOOTH_STEP else step / 4
    return row_at(frame, y + 0.5 - spread, first_byte), row_at(frame, y + 0.5 + spread, first_byte)


@inline
def blend_rows(frame: Frame, y: float, step: float, first_byte: int, count: int, line: Bytes) -> None:
    """Fill the line with the frame's content around row y. The last vector overlaps, to stay inside the row."""
    a, b = two_rows(frame, y, step, first_byte)
    if step < SMOOTH_STEP:
        y = clamp(y, 0, frame.height - 1)
        share = int((y - int(y)) * 256)
        for block in range((count + 31) // 32):
            i = min(32 * block, count - 32)
            upper, lower = view(load(a, i, 32), np.uint16), view(load(b, i, 32), np.uint16)
            both = mix(upper & 255, lower & 255, share) | mix(upper >> 8, lower >> 8, share) << 8
            store(line, i, view(both, np.uint8))
    elif step < FOUR_ROWS_STEP or count > FOUR_ROWS_BYTES:
        for block in range((count + 31) // 32):
            i = min(32 * block, count - 32)
            store(line, i, average(load(a, i, 32), load(b, i, 32)))
    else:
        a, b = two_rows(frame, y - step / 4, step / 2, first_byte)
        c, d = two_rows(frame, y + step / 4, step / 2, first_byte)
        for block in range((count + 31) // 32):
            i = min(32 * block, count - 32)
            store(line, i, average(average(load(a, i, 32), load(b, i, 32)), average(load(c, i, 32), load(d, i, 32))))


@inline
def box_filter(line: Bytes, count: int, pixel_bytes: int, width_px: int) -> None:
    """Replace each pixel by the mean of `width_px` from it on, by doubling."""
    reach = 1
    while reach < width_px:
        beside = at(line, reach * pixel_bytes)
        for block in range((count + 63) // 64):
            store(line, 64 * block, average(load(line, 64 * block, 64), load(beside, 64 * block, 64)))
        reach *= 2


@inline
def pick_columns(patch: Patch, pixel_bytes: int, out: Bytes, coming: tuple[Bytes, Bytes], lines: int) -> None:
    """Make a row of the patch. A fresh frame is not in the cache, so meanwhile fetch the lines of coming rows."""
    blocks = patch.width // 8
    each = lines // blocks + 1
    for block in range(blocks):
        for line in range(block * each, min((block + 1) * each, lines)):
            prefetch(coming[0], CACHE_LINE * line)
            prefetch(coming[1], CACHE_LINE * line)
        pairs = gather(patch.line, at(patch.picks, 8 * block), np.uint64, 8)
        left = view(convert(pairs, np.uint32), np.uint16)
        right = view(convert(pairs >> 8 * pixel_bytes, np.uint32), np.uint16)
        share = load(patch.shares, 16 * block, 16)
        pixels = view(mix(left & 255, right & 255, share) | mix(left >> 8, right >> 8, share) << 8, np.uint32)
        if pixel_bytes == 1:
            pixels = (pixels & 255) * 0x010101
        store(out, 32 * block, view(pixels, np.uint8))


@kernel
def plan_columns(frame: Frame, patch: Patch, left: float, step: float, box_px: int) -> tuple[int, int]:
    """Fill `picks` and `shares`, and give the first byte and the number of bytes that they need of a row."""
    start, last = left + step / 2 - box_px / 2, frame.width - box_px
    first_byte = int(clamp(start, 0, last)) * frame.pixel_bytes
    end_byte = min(int(clamp(start + step * (patch.width - 1), 0, last)) + box_px + 1, frame.width) * frame.pixel_bytes
    first_byte = max(min(first_byte, end_byte - 32), 0)
    for column in range(patch.width):
        x = clamp(start + step * column, 0, last)
        patch.picks[column] = max(int(x) * frame.pixel_bytes - first_byte, 0)
        patch.shares[2 * column] = patch.shares[2 * column + 1] = int((x - int(x)) * 256)
    return first_byte, max(end_byte - first_byte, 32)


@export
def sample(
    frame: Frame, patch: Patch, x: float, y: float, step_x: float, step_y: float, width: int, height: int
) -> None:
    """Fill the patch with width × height pixels, `step` source pixels apart, centred on (x, y). Edges repeat."""
    patch.width = width = min(max((width + 7) // 8 * 8, 8), MAX_SIDE)
    patch.height = height = min(max(height, 1), MAX_PIXELS // width)
    step_x, step_y = clamp(step_x, 0, MAX_FRAME_PX), clamp(step_y, 0, MAX_FRAME_PX)
    box_px = 1
    while step_x >= max(SMOOTH_STEP, 1.6 * box_px) and box_px < 16:
        box_px *= 2
    first_byte, count = plan_columns(frame, patch, x - step_x * width / 2, step_x, box_px)
    top = y - step_y * (height - 1) / 2 - 0.5
    for row in range(height):
        out, here = at(patch.pixels, 4 * width * row), top + step_y * row
        if row and (here < -step_y or here > frame.height + 2 * step_y):  # this row and the last are both the edge's
            for block in range(width // 8):
                store(out, 32 * block, load(out, 32 * block - 4 * width, 32))
            continue
        blend_rows(frame, here, step_y, first_byte, count, at(patch.line, 0))
        box_filter(at(patch.line, 0), count, frame.pixel_bytes, box_px)
        coming = two_rows(frame, here + AHEAD * max(step_y, 1.0), step_y, first_byte)
        pick_columns(patch, frame.pixel_bytes, out, coming, count // CACHE_LINE + 2)
