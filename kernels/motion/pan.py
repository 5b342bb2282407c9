"""How far the whole picture has shifted since the last frame, by matching small grey copies."""

import numpy as np

from kernels.aot.language import Bytes, array, export, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import convert, load, maximum, minimum, splat, store, total, view
from kernels.tracker.sampling import Frame, Patch, sample

REACH = 12  # cells each way
WIDTH, HEIGHT = 128 + 2 * REACH, 72 + 2 * REACH
MAX_MISS = 24  # grey levels that one cell can count for, so that things which move by themselves count for little
CLEAR = 0.9  # of the miss with no shift, which a shift must get under


@record
class Pan:
    x: float  # in pixels of the frame
    y: float
    newest: int
    greys: Bytes = array(np.uint8, 2, WIDTH * HEIGHT)


@kernel
def miss(pan: Pan, dx: int, dy: int) -> int:
    new, old, sums = pan.greys[pan.newest & 1], pan.greys[1 - (pan.newest & 1)], splat(0, np.uint16, 32)
    for row in range((HEIGHT - 2 * REACH) // 2):
        for block in range((WIDTH - 2 * REACH) // 32):
            i = (REACH + 2 * row) * WIDTH + REACH + 32 * block
            a, b = load(old, i, 32), load(new, i + dy * WIDTH + dx, 32)
            sums += convert(minimum(maximum(a, b) - minimum(a, b), MAX_MISS), np.uint16)
    return int(total(convert(sums, np.int32)))


@inline
def between_cells(before: int, best: int, after: int) -> float:
    """Where the V through three misses has its point."""
    return clamp((before - after) / (2 * max(before - best, after - best, 1)), -0.5, 0.5)


@kernel
def best_shift(pan: Pan) -> tuple[int, int, int]:
    """Try every second shift, and then those around the best. Also gives its miss."""
    least, x, y = 1 << 30, 0, 0
    for fine in range(2):
        reach, step, from_x, from_y = 1 if fine else REACH // 2 - 1, 2 - fine, x, y
        for j in range(-reach, reach + 1):
            for i in range(-reach, reach + 1):
                here = miss(pan, from_x + i * step, from_y + j * step) + abs(i) + abs(j)  # a blank view has not moved
                if here < least:
                    least, x, y = here, from_x + i * step, from_y + j * step
    return x, y, least


@export
def measure_pan(pan: Pan, frame: Frame, patch: Patch) -> None:
    """Set `x` and `y`, against the frame of the last call."""
    step_x, step_y = frame.width / WIDTH, frame.height / HEIGHT
    sample(frame, patch, frame.width / 2, frame.height / 2, step_x, step_y, WIDTH, HEIGHT)
    pan.newest = 1 - (pan.newest & 1)
    for block in range(WIDTH * HEIGHT // 16):
        green = view(load(patch.pixels, 64 * block, 64), np.int32) >> 8
        store(pan.greys[pan.newest], 16 * block, convert(green, np.uint8))
    x, y, least = best_shift(pan)
    if max(abs(x), abs(y)) > 1 and least > CLEAR * miss(pan, 0, 0):
        pan.x = pan.y = 0.0
    else:
        pan.x = (x + between_cells(miss(pan, x - 1, y), least, miss(pan, x + 1, y))) * step_x
        pan.y = (y + between_cells(miss(pan, x, y - 1), least, miss(pan, x, y + 1))) * step_y
