"""Join marked cells into blobs."""

import numpy as np

from kernels.aot.language import Floats, inline, kernel
from kernels.aot.vectors import load, total, view
from kernels.motion.scene import CHANGING, FOREGROUND, MAX_BLOBS, MIN_CONTRAST, Scene

Bounds = tuple[int, int, int, int]  # left, top, right, bottom; the last two are exclusive

ARRIVED = FOREGROUND | CHANGING
TAKEN = 4  # a further bit of a mark
REACH = 2  # cells; more joins the parts of one thing better, and neighbouring things too
MIN_CELLS = 4
HOLE_RATIO = 1.5  # lower risks taking a plain thing on a busy ground for a hole
FAINT = 0.12  # of a typical row or column; higher trims more shadow off a box, and more limbs
MAX_BRIDGE = 40  # cells
SAME_TEXTURE = 0.75  # correlation with the background's edges, above which a blob is only light or shadow


@inline
def any_marked(scene: Scene, block: int) -> bool:
    """Of eight cells. In most looks, most are not."""
    return bool(total(view(load(scene.marks, 8 * block, 8), np.int64)) != 0)


@inline
def contrast(a: Floats, i: int, b: Floats, j: int) -> float:
    return float(max(abs(a[0, i] - b[0, j]), abs(a[1, i] - b[1, j]), abs(a[2, i] - b[2, j])))


@inline
def alike(a: Floats, i: int, b: Floats, j: int) -> bool:
    return contrast(a, i, b, j) < MIN_CONTRAST


@kernel
def bridge(scene: Scene, front: int, step: int, room: int) -> None:
    """Mark a stretch of one colour that has just reached the cell `front` and has left its other end.

    That is a plain thing which stood there when the background was taken, so that only its ends stand out.
    """
    if room == 0 or scene.marks[front + step] == ARRIVED:
        return
    length = 1
    while length < min(room, MAX_BRIDGE) and alike(scene.now, front, scene.now, front + length * step):
        length += 1
    for reach in range(length, min(length + 2, room + 1)):  # the first cell beyond may be half of each colour
        tail = front + reach * step
        if scene.marks[tail] == ARRIVED and alike(scene.now, front, scene.background, tail):
            for along in range(reach):
                scene.marks[front + along * step] |= FOREGROUND


@kernel
def bridge_plain_things(scene: Scene) -> None:
    for block in range(scene.width * scene.height // 8):
        for i in range(8 * block, 8 * block + 8 * any_marked(scene, block)):
            if scene.marks[i] == ARRIVED:
                y, x = i // scene.width, i % scene.width
                bridge(scene, i, -1, x)
                bridge(scene, i, 1, scene.width - 1 - x)
                bridge(scene, i, -scene.width, y)
                bridge(scene, i, scene.width, scene.height - 1 - y)


@inline
def flood(scene: Scene, seed: int) -> int:
    """List in `stack` the cells that are joined to the seed, and give their number."""
    scene.stack[0] = seed
    scene.marks[seed] |= TAKEN
    done, count = 0, 1
    while done < count:
        y, x = scene.stack[done] // scene.width, scene.stack[done] % scene.width
        done += 1
        for row in range(max(y - REACH, 0), min(y + REACH + 1, scene.height)):
            for i in range(row * scene.width + max(x - REACH, 0), row * scene.width + min(x + REACH + 1, scene.width)):
                if 0 < scene.marks[i] < TAKEN:
                    scene.marks[i] |= TAKEN
                    scene.stack[count] = i
                    count += 1
    return count


@inline
def is_light(scene: Scene, count: int) -> bool:
    """Whether the background's texture shows through the blob."""
    now, background = scene.now[1], scene.background[1]
    both = new = old = 1e-3
    for i in scene.stack[:count]:
        for j in i + 1, i + scene.width:
            if scene.marks[i] & scene.marks[j] & FOREGROUND:
                a, b = now[j] - now[i], background[j] - background[i]
                both, new, old = both + a * b, new + a * a, old + b * b
    return both > 1 and both * both > SAME_TEXTURE**2 * new * old


@inline
def is_hole(scene: Scene, count: int) -> bool:
    """Whether the blob's outline is drawn in the background, not in the picture: something has left from there."""
    new = old = 0.0
    for i in scene.stack[:count]:
        for j in i - 2, i + 2, i - 2 * scene.width, i + 2 * scene.width:
            if 0 <= j < scene.width * scene.height and scene.marks[j] == 0:
                new += contrast(scene.now, i, scene.now, j)
                old += contrast(scene.background, i, scene.background, j)
    return old > HOLE_RATIO * new


@inline
def fill_hole(scene: Scene, count: int) -> None:
    for i in scene.stack[:count]:
        for channel in range(3):
            scene.background[channel, i] = scene.now[channel, i]


@inline
def strong_span(profile: Floats, length: int) -> tuple[int, int]:
    """From the first entry to just past the last that is not faint beside the others."""
    weight = squares = 1e-9
    for i in range(length):
        weight, squares = weight + profile[i], squares + profile[i] ** 2
    first, end = length, 0
    for i in range(length):
        if profile[i] > FAINT * squares / weight:
            first, end = min(first, i), i + 1
    return first, end


@kernel
def bounds_of(scene: Scene, count: int, excess: Floats) -> Bounds:
    columns, rows = scene.profiles[0], scene.profiles[1]
    for i in range(max(scene.width, scene.height)):
        columns[i] = rows[i] = 0
    for i in scene.stack[:count]:
        columns[i % scene.width] += excess[i]
        rows[i // scene.width] += excess[i]
    (left, right), (top, bottom) = strong_span(columns, scene.width), strong_span(rows, scene.height)
    return left, top, right, bottom


@inline
def outline(scene: Scene, count: int) -> tuple[Bounds, bool]:
    """A blob's bounds, and whether it moves.

    Foreground alone would take in the hole that a thing leaves where it had stood, and change alone would take in
    its wake. So the bounds of a moving blob are where the two agree.
    """
    unlike, changes = bounds_of(scene, count, scene.excess[0]), 0
    for i in scene.stack[:count]:
        changes += scene.marks[i] & CHANGING > 0
    if changes < max(MIN_CELLS, count // 16) or is_light(scene, count):
        return unlike, False
    changing = bounds_of(scene, count, scene.excess[1])
    left, top = max(unlike[0], changing[0]), max(unlike[1], changing[1])
    return (left, top, min(unlike[2], changing[2]), min(unlike[3], changing[3])), True


@kernel
def find_blobs(scene: Scene) -> int:
    """Fill `blobs`, and give their number."""
    bridge_plain_things(scene)
    found = 0
    for block in range(scene.width * scene.height // 8):
        for seed in range(8 * block, 8 * block + 8 * any_marked(scene, block)):
            count = flood(scene, seed) if 0 < scene.marks[seed] < TAKEN else 0
            if count >= MIN_CELLS and found < MAX_BLOBS:
                (left, top, right, bottom), moves = outline(scene, count)
                if not moves and is_hole(scene, count):
                    fill_hole(scene, count)
                    continue
                blob = scene.blobs[found]
                blob[0], blob[1], blob[2], blob[3], blob[4] = left, top, right - left, bottom - top, moves
                found += right > left and bottom > top
    return found
