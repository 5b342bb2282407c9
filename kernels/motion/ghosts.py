"""Mend the background where it holds a thing that has moved on."""

import numpy as np

from kernels.aot.language import Floats, inline, kernel
from kernels.aot.vectors import load, minimum, store, total, view, where
from kernels.motion.regions import END, FIRST, NEXT, ROW, START, find_regions
from kernels.motion.scene import CHANGING, DIFFERENT, MIN_CONTRAST, SETTLED_S, SOLID, STILL, Scene

ARRIVED = DIFFERENT | CHANGING
MAX_BRIDGE = 48  # cells
GHOST_RATIO = 3  # times as much of its outline is in the background; lower eats things that lie on a busy ground
GHOST_OUTLINE = 0.25  # of all its outline, or it may be a part inside a thing


@inline
def contrast(a: Floats, i: int, b: Floats, j: int) -> float:
    return float(max(abs(a[0, i] - b[0, j]), abs(a[1, i] - b[1, j]), abs(a[2, i] - b[2, j])))


@inline
def alike(a: Floats, i: int, b: Floats, j: int) -> bool:
    return contrast(a, i, b, j) < MIN_CONTRAST


@inline
def direction(scene: Scene, x: int, y: int, way: int) -> tuple[int, int]:
    """The step to one of a cell's four neighbours, and how many cells lie that way."""
    step, before, length = (1, x, scene.width) if way < 2 else (scene.width, y, scene.height)
    return (step, length - 1 - before) if way % 2 else (-step, before)


@kernel
def bridge(scene: Scene, front: int, step: int, room: int) -> None:
    """Mark a stretch of one colour that has just reached the cell `front` and has left its other end.

    That is a plain thing which stood there when the background was taken, so that only its ends stand out.
    """
    length = 1
    while length < min(room, MAX_BRIDGE) and alike(scene.now, front, scene.now, front + length * step):
        length += 1
    for reach in range(length, min(length + 2, room + 1)):  # the first cell beyond may be half of each colour
        tail = front + reach * step
        swapped = alike(scene.now, front, scene.background, tail) and alike(scene.now, tail, scene.background, front)
        if swapped and scene.marks[tail] & ARRIVED == ARRIVED:
            for along in range(reach):
                scene.marks[front + along * step] |= DIFFERENT | SOLID


@kernel
def bridge_plain_things(scene: Scene) -> None:
    width = scene.width
    for block in range(width * scene.height // 8):
        if total(view(load(scene.marks, 8 * block, 8) & CHANGING, np.int64)) != 0:
            y, left = 8 * block // width, 8 * block % width
            for x in range(left, left + 8):
                i = y * width + x
                if scene.marks[i] & ARRIVED == ARRIVED:
                    for way in range(4):
                        step, room = direction(scene, x, y, way)
                        if room and scene.marks[i + step] & ARRIVED != ARRIVED:
                            bridge(scene, i, step, room)


@inline
def is_ghost(scene: Scene, run: int) -> bool:
    """Whether the region's outline is drawn in the background, and not in the picture."""
    runs, width, outline, in_background, in_picture = scene.runs, scene.width, 0, 0, 0
    while run >= 0:
        y = runs[ROW, run]
        for x in range(runs[START, run], runs[END, run]):
            i = y * width + x
            for way in range(4):
                step, room = direction(scene, x, y, way)
                if room > 1 and not scene.mask[i + step]:
                    outline += 1
                    if scene.marks[i + 2 * step] & DIFFERENT == 0:
                        new = contrast(scene.now, i, scene.now, i + 2 * step)
                        old = contrast(scene.background, i, scene.background, i + 2 * step)
                        in_background, in_picture = in_background + (old > 2 * new), in_picture + (new > 2 * old)
        run = runs[NEXT, run]
    return in_background > max(GHOST_RATIO * in_picture, GHOST_OUTLINE * outline)


@inline
def take_as_background(scene: Scene, run: int) -> None:
    runs = scene.runs
    while run >= 0:
        for i in range(runs[ROW, run] * scene.width + runs[START, run], runs[ROW, run] * scene.width + runs[END, run]):
            scene.marks[i] = 0
            for channel in range(3):
                scene.background[channel, i] = scene.now[channel, i]
        run = runs[NEXT, run]


@kernel
def mend_ghosts(scene: Scene) -> None:
    for block in range(scene.width * scene.height // 16):
        fresh = load(scene.quiet_s, 16 * block, 16) < SETTLED_S
        store(scene.mask, 16 * block, where(fresh, minimum(load(scene.marks, 16 * block, 16) & STILL, 1), 0))
    for run in range(find_regions(scene, 1)):
        if scene.runs[FIRST, run] == run and is_ghost(scene, run):
            take_as_background(scene, run)
