"""Make boxes of the solid cells. A region with a narrow neck is cut there, since it is two things that touch."""

import numpy as np

from kernels.aot.language import Ints, inline, kernel
from kernels.aot.maths import clamp
from kernels.aot.vectors import load, splat, store, where
from kernels.motion.regions import END, FIRST, NEXT, ROW, START, find_regions
from kernels.motion.scene import CHANGING, DARK, DIFFERENT, MAX_BLOBS, MIN_CONTRAST, OPAQUE, SOLID, Scene

LOW, HIGH, CELLS = range(3)  # of a column or a row: its first cell, the one past its last, and their number
THICK = 5  # of the 3×3 cells around one must differ, which rain, noise and trembling edges do not
REACH_ROWS = 3  # more joins the parts of one thing better, and things one behind another too
MIN_CELLS = 8
FAINT = 0.15  # of a typical row or column; higher trims more shadow off a box, and more limbs
NECK = 0.45  # of the breadth on each side of it
MIN_PART = 0.15  # of the cells, on each side of a neck
FLAT = 0.9  # one part above another is a thing of its own only if it is this wide for its height: legs are not
HEAD, SLIMMEST = 0.1, 0.2  # of a person's height: the dip between two heads, and a body's width
MIN_HEIGHT = 12  # cells; a smaller person has no head to speak of
SHARP_STEP, SHARP_SHARE = 2 * MIN_CONTRAST, 0.6  # the step at a sharp outline, and its share of the difference inside
DIM_STEP = 0.25  # of the brightness is enough of a step in the dark


@kernel
def mask_solids(scene: Scene) -> None:
    none = splat(0, np.uint8, 16)
    for block in range(scene.width * scene.height // 16):
        i, around = 16 * block, none
        for row in i - scene.width, i, i + scene.width:
            for j in row - 1, row, row + 1:
                around += load(scene.marks, j, 16) & DIFFERENT
        store(scene.mask, i, where((load(scene.marks, i, 16) & SOLID > 0) & (around > THICK - 1), 1, none))


@inline
def extend(profile: Ints, i: int, low: int, high: int) -> None:
    profile[LOW, i], profile[HIGH, i] = min(profile[LOW, i], low), max(profile[HIGH, i], high)
    profile[CELLS, i] += high - low


@kernel
def measure(scene: Scene, first: int, part: Ints) -> int:
    """Shrink a part's left, top, right and bottom to what it has of a region. Fill both profiles; give its cells."""
    runs, (left, top, right, bottom), cells = scene.runs, (part[0], part[1], part[2], part[3]), 0
    part[0], part[1], part[2], part[3] = right, bottom, left, top
    for filling in range(2):
        run = first
        while run >= 0:
            y, start, end = runs[ROW, run], max(runs[START, run], left), min(runs[END, run], right)
            if top <= y < bottom and start < end:
                if filling:
                    extend(scene.rows, y, start, end)
                    for x in range(start, end):
                        extend(scene.columns, x, y, y + 1)
                else:
                    part[0], part[1] = min(part[0], start), min(part[1], y)
                    part[2], part[3], cells = max(part[2], end), max(part[3], y + 1), cells + end - start
            run = runs[NEXT, run]
        if filling or cells < MIN_CELLS:
            break
        for x in range(part[0], part[2]):
            scene.columns[LOW, x], scene.columns[HIGH, x], scene.columns[CELLS, x] = scene.height, 0, 0
        for y in range(part[1], part[3]):
            scene.rows[LOW, y], scene.rows[HIGH, y], scene.rows[CELLS, y] = scene.width, 0, 0
    return cells


@inline
def breadth(profile: Ints, i: int) -> int:
    return int(max(profile[HIGH, i] - profile[LOW, i], 0))


@kernel
def find_neck(profile: Ints, start: int, end: int, cells: int, flat: float) -> int:
    """The first neck whose two sides are at least `flat` times as broad as they are long, or else 0."""
    broadest, passed, neck, before = 0, 0, 0, 0
    for i in range(start, end):
        here = breadth(profile, i)
        if (
            neck
            and here * NECK > breadth(profile, neck)
            and cells - before > MIN_PART * cells
            and here > flat * (i - neck)
        ):
            return neck
        narrow = here < NECK * broadest and passed > MIN_PART * cells and broadest > flat * (i - start)
        if narrow and (not neck or here < breadth(profile, neck)):
            neck, before = i, passed
        broadest, passed = max(broadest, here), passed + profile[CELLS, i]
    return 0


@kernel
def between_heads(columns: Ints, left: int, right: int) -> int:
    """The lowest place between the first two peaks of the top outline, if each could be an upright person's."""
    peak = dip = dip_end = left
    for x in range(left, right):
        height = min(breadth(columns, peak), breadth(columns, x))
        depth = columns[LOW, dip] - max(columns[LOW, peak], columns[LOW, x])
        middle = (dip + dip_end + 1) // 2
        both_wide = min(middle - left, right - middle, (x - peak) / 0.6) > SLIMMEST * height
        if peak < dip and depth > max(HEAD * height, 2) and both_wide:
            return middle if max(middle - left, MIN_HEIGHT) < height else 0
        if columns[LOW, x] < columns[LOW, peak] and columns[CELLS, x]:
            peak = dip = dip_end = x
        elif columns[LOW, x] > columns[LOW, dip]:
            dip = dip_end = x
        elif columns[LOW, x] == columns[LOW, dip]:
            dip_end = x
    return 0


@inline
def strong_span(profile: Ints, start: int, end: int) -> tuple[int, int]:
    """From the first entry to just past the last that is not faint beside the others."""
    weight = squares = 0
    for i in range(start, end):
        weight, squares = weight + profile[CELLS, i], squares + profile[CELLS, i] * profile[CELLS, i]
    while start < end and profile[CELLS, start] * weight <= FAINT * squares:
        start += 1
    while start < end and profile[CELLS, end - 1] * weight <= FAINT * squares:
        end -= 1
    return start, end


@inline
def is_sharp(scene: Scene, i: int, outward: int) -> bool:
    """Whether the difference from the background ends at this cell, where a shadow's would fade."""
    step = inside = outside = 0.0
    out = i + 2 * outward
    for channel in range(3):
        now, background = scene.now[channel], scene.background[channel]
        beyond = (now[out] + DARK) / (background[out] + DARK)
        for j in i, i - outward:
            here, level = (now[j] + DARK) / (background[j] + DARK), min(background[j], background[out]) + DARK
            step, inside = max(step, abs(here - beyond) * level), max(inside, abs(here - 1) * level)
            outside = max(outside, abs(beyond - 1) * level)
    in_deeper_shade = outside > (1 - SHARP_SHARE) * inside and not (scene.marks[i] | scene.marks[i - outward]) & OPAQUE
    least = clamp(DIM_STEP * (scene.background[1, i] + DARK), MIN_CONTRAST, SHARP_STEP)
    return step > max(least, SHARP_SHARE * inside) and not in_deeper_shade


@kernel
def count_sharp(scene: Scene, profile: Ints, start: int, end: int, along: int, across: int, length: int) -> int:
    """In hundredths, how many of the lines' ends are sharp. Those at the picture's edge do not count."""
    ends = sharp = 0
    for line in range(start, end):
        low, high = profile[LOW, line], profile[HIGH, line]
        if 2 <= low < high and low < length - 1:
            ends, sharp = ends + 1, sharp + is_sharp(scene, line * across + low * along, -along)
        if low < high <= length - 2 and high > 1:
            ends, sharp = ends + 1, sharp + is_sharp(scene, line * across + (high - 1) * along, along)
    return 100 * sharp // max(ends, 1)


@kernel
def add_blob(scene: Scene, part: Ints, cells: int) -> None:
    """List the part that was last measured."""
    slot, width = scene.count, scene.width
    if slot == MAX_BLOBS:  # the smallest makes way, as in a blizzard
        slot = 0
        for other in range(MAX_BLOBS):
            slot = other if scene.blobs[other, 4] < scene.blobs[slot, 4] else slot
    (left, right), (top, bottom) = (
        strong_span(scene.columns, part[0], part[2]),
        strong_span(scene.rows, part[1], part[3]),
    )
    changing = opaque = 0
    for y in range(part[1], part[3]):
        for i in range(y * width + scene.rows[LOW, y], y * width + scene.rows[HIGH, y]):
            marks = scene.marks[i] * scene.mask[i]
            changing, opaque = changing + (marks & CHANGING > 0), opaque + (marks & OPAQUE > 0)
    sides = count_sharp(scene, scene.rows, top, bottom, 1, width, width)
    ends = count_sharp(scene, scene.columns, left, right, width, 1, scene.height)
    scene.count, blob = max(scene.count, slot + 1), scene.blobs[slot]
    blob[0], blob[1], blob[2], blob[3] = left, top, right - left, bottom - top
    blob[4], blob[5], blob[6] = cells, changing, opaque
    blob[7] = (sides * blob[3] + ends * blob[2]) // max(blob[2] + blob[3], 1)


@kernel
def add_region(scene: Scene, first: int) -> None:
    parts, waiting = scene.parts, 1
    parts[0, 0], parts[0, 1], parts[0, 2], parts[0, 3] = 0, 0, scene.width, scene.height
    while waiting:
        part = parts[waiting - 1]
        cells, axis, neck = measure(scene, first, part), 0, 0
        if cells >= 4 * MIN_CELLS and waiting < len(parts):
            neck = find_neck(scene.columns, part[0], part[2], cells, 0.0)
            neck = neck or between_heads(scene.columns, part[0], part[2])
            if not neck:
                axis, neck = 1, find_neck(scene.rows, part[1], part[3], cells, FLAT)
        if neck:
            for side in range(4):
                parts[waiting, side] = part[side]
            parts[waiting, axis + 2] = part[axis] = neck
        elif cells >= MIN_CELLS:
            add_blob(scene, part, cells)
        waiting += 1 if neck else -1


@kernel
def find_blobs(scene: Scene) -> None:
    mask_solids(scene)
    scene.count = 0
    for run in range(find_regions(scene, REACH_ROWS)):
        if scene.runs[FIRST, run] == run:
            add_region(scene, run)
