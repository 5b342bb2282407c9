"""What is remembered of the scene, cell by cell, and how a new picture differs from it."""

import numpy as np

from kernels.aot.language import Bytes, Floats, Ints, Shorts, array, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import Vector, absolute, convert, load, maximum, minimum, splat, store, total, view, where

MAX_CELLS = 19200
MAX_WIDTH, MAX_HEIGHT = 256, MAX_CELLS // 16
ROOM = MAX_CELLS + MAX_WIDTH + 16  # a cell's neighbour below may be read without a test
TILE = 8  # cells a side
MAX_RUNS = MAX_CELLS // 2
MAX_BLOBS, MAX_HELD = 96, 64

# The bits of a mark. A cell is...
DIFFERENT = 1  # unlike the background
SOLID = 2  # and that is more than smooth light or shade on it
OPAQUE = 4  # and no light or shade could give it this colour
CHANGING = 8  # unlike a moment ago
STILL = 16  # different, and has not changed for a while

MIN_CONTRAST = 12.0  # grey levels; lower finds fainter things, and more compression artefacts
NOISE_MARGIN = 5.5  # mean absolute deviations of one channel: 4.4 sigma
RESTLESS_MARGIN = 3.0  # the same for a cell's own history, which is of the worst of its three channels
WOBBLE_CELLS = 0.4  # how far an edge may tremble, as on a camera pole, without being marked
BACKGROUND_S = 2.0  # how fast the background follows slow change
RESTLESS_S = 10.0  # how fast leaves and screens are learned, and forgotten
CLIPPED = 15.0  # levels from black or white, within which a cell may be darker or brighter than it shows
STILL_S = 0.25
SETTLED_S = 2.0  # what stays unchanged for this long, and is no target, becomes background
FLAT_VARIANCE = 25.0  # a scene with less contrast than this says little about gain
DEEPEST_SHADE = 0.4  # of the light that was there
SHADE_TINT = 0.2  # daylight shade is bluish: a channel may stray by this share of the change in brightness
DARK = 8.0  # grey levels added before taking a ratio


@record
class Scene:
    width: int  # in cells, both multiples of TILE
    height: int
    noise: float  # mean absolute deviation of a channel
    now: Floats = array(np.float32, 3, ROOM)  # B, G and R
    background: Floats = array(np.float32, 3, ROOM)
    light: Floats = array(np.float32, ROOM)  # the brightness of the first over that of the second
    anchor: Floats = array(np.float32, 3, ROOM)  # the colour at the cell's last change
    quiet_s: Floats = array(np.float32, ROOM)  # time since that change
    known_s: Floats = array(np.float32, ROOM)  # for how long the background has been seen, up to SETTLED_S
    restless: Floats = array(np.float32, ROOM)  # mean distance from the background
    boxes: Floats = array(np.float32, MAX_HELD, 4)  # of the targets, as shares of the view
    held: Bytes = array(np.uint8, ROOM)  # 1 under a target
    marks: Bytes = array(np.uint8, ROOM + MAX_WIDTH)
    mask: Bytes = array(np.uint8, ROOM)  # 1 for the cells to be joined into blobs
    runs: Shorts = array(np.int16, 5, MAX_RUNS)  # see `regions.py`
    row_starts: Shorts = array(np.int16, MAX_HEIGHT + 1)
    columns: Ints = array(np.int32, 3, MAX_HEIGHT)  # see `blobs.py`
    rows: Ints = array(np.int32, 3, MAX_HEIGHT)
    parts: Ints = array(np.int32, 8, 4)
    tiles: Floats = array(np.float32, 3, MAX_CELLS // TILE**2)  # see `camera.py`
    count: int
    blobs: Ints = array(np.int32, MAX_BLOBS, 8)  # x, y, w, h; all, changing and opaque cells; % of sharp outline


@kernel
def unpack(scene: Scene, pixels: Bytes) -> None:
    for block in range(scene.width * scene.height // 16):
        packed = view(load(pixels, 64 * block, 64), np.int32)
        for channel in range(3):
            store(scene.now[channel], 16 * block, convert(packed >> 8 * channel & 255, np.float32))


@kernel
def hold(scene: Scene, count: int) -> None:
    """Keep the cells under targets out of the background, so that one who stands still goes on standing out."""
    for block in range(scene.width * scene.height // 16):
        store(scene.held, 16 * block, splat(0, np.uint8, 16))
    for target in range(min(count, MAX_HELD)):
        box = scene.boxes[target]
        left, right = int(clamp(box[0], 0, 1) * scene.width), int(clamp(box[0] + box[2], 0, 1) * scene.width + 0.99)
        top, bottom = int(clamp(box[1], 0, 1) * scene.height), int(clamp(box[1] + box[3], 0, 1) * scene.height + 0.99)
        for row in range(top, bottom):
            for i in range(row * scene.width + left, row * scene.width + right):
                scene.held[i] = 1


@kernel
def restart(scene: Scene) -> None:
    """Take the picture in hand as the background, except under targets: after a knock, they should still stand out."""
    for block in range(scene.width * scene.height // 16):
        i = 16 * block
        for channel in range(3):
            now, known = load(scene.now[channel], i, 16), load(scene.background[channel], i, 16)
            store(scene.background[channel], i, where(load(scene.held, i, 16) == 0, now, known))
            store(scene.anchor[channel], i, now)
        store(scene.quiet_s, i, splat(0, np.float32, 16))
        store(scene.known_s, i, splat(0, np.float32, 16))
        store(scene.marks, i, splat(0, np.uint8, 16))


@inline
def fit_light(scene: Scene, old: Floats, new: Floats) -> tuple[float, float]:
    """The gain and offset that turn `old` into `new`, by least squares that leaves out more outliers each round."""
    gain, offset, limit = 1.0, 0.0, 1000.0
    for turn in range(4):
        n = sx = sy = sxx = sxy = miss = splat(0, np.float32, 16)
        for pick in range(scene.width * scene.height // 112):  # every seventh vector
            x, y = load(old, 112 * pick, 16) - 128, load(new, 112 * pick, 16) - 128
            error, was_clear = absolute(y - x * gain - offset), load(scene.marks, 112 * pick, 16) & DIFFERENT == 0
            weight = where(error < limit, where(was_clear, splat(1, np.float32, 16), 0.01), 0)
            n, sx, sy, miss = n + weight, sx + x * weight, sy + y * weight, miss + error * weight
            sxx, sxy = sxx + x * x * weight, sxy + x * y * weight
        count = max(float(total(n)), 1.0)
        mean_x, mean_y = total(sx) / count, total(sy) / count
        covariance, variance = total(sxy) / count - mean_x * mean_y, total(sxx) / count - mean_x * mean_x
        ratio = (mean_y + 128 + DARK) / (mean_x + 128 + DARK)
        slope = (covariance + FLAT_VARIANCE * ratio) / (variance + FLAT_VARIANCE)
        gain = clamp(slope if turn > 1 else ratio, 0.25, 4.0)  # or bright things that have gone would set the slope
        offset, limit = mean_y - gain * mean_x, 2 + 1.5 * total(miss) / count if turn else limit
    return gain, offset + 128 * (1 - gain)


@inline
def brightness(planes: Floats, i: int) -> Vector:
    return (load(planes, i, 16) + load(planes, ROOM + i, 16) + load(planes, 2 * ROOM + i, 16)) * (1 / 3) + DARK


@kernel
def relight(scene: Scene) -> float:
    """Bring what is remembered into the present light, so that flicker and exposure cancel. Gives the mean gain."""
    blocks, gains = scene.width * scene.height // 16, 0.0
    for channel in range(3):
        gain, offset = fit_light(scene, scene.background[channel], scene.now[channel])
        gains += gain
        for block in range(blocks):
            now = load(scene.now[channel], 16 * block, 16)
            for plane in scene.background[channel], scene.anchor[channel]:
                old = load(plane, 16 * block, 16)
                lit = old * gain + offset
                lit = where(old > 255 - CLIPPED, maximum(lit, now), where(old < CLIPPED, minimum(lit, now), lit))
                store(plane, 16 * block, minimum(maximum(lit, 0), 255))
    for block in range(blocks):
        store(scene.light, 16 * block, brightness(scene.now, 16 * block) / brightness(scene.background, 16 * block))
    return gains / 3


@inline
def distance(a: Floats, b: Floats, i: int, gain: Vector) -> Vector:
    """From `a` to `b` in another light, in the channel that differs most."""
    most = splat(0, np.float32, 16)
    for channel in range(3):
        j = channel * ROOM + i
        most = maximum(most, absolute(load(a, j, 16) + DARK - (load(b, j, 16) + DARK) * gain))
    return most


@inline
def edge(plane: Floats, i: int, width: int) -> Vector:
    """The largest step from a cell to one beside it. The plane must not be the first of its record."""
    here, step = load(plane, i, 16), splat(0, np.float32, 16)
    for neighbour in i - 1, i + 1, i - width, i + width:
        step = maximum(step, absolute(load(plane, neighbour, 16) - here))
    return step


@kernel
def mark(scene: Scene, elapsed_s: float) -> None:
    """Mark the cells that stand out.

    Light and shade multiply the background smoothly and keep its hue. A thing has another hue, brings edges of its
    own, or hides the background's.
    """
    floor = max(MIN_CONTRAST, NOISE_MARGIN * scene.noise)
    unsettle = splat(min(elapsed_s / RESTLESS_S, 0.05), np.float32, 16)
    none, one = splat(0, np.uint8, 16), splat(1, np.float32, 16)
    for block in range(scene.width * scene.height // 16):
        i = 16 * block
        restless, light, level = load(scene.restless, i, 16), load(scene.light, i, 16), brightness(scene.background, i)
        wobble = edge(scene.background[1], i, scene.width) * WOBBLE_CELLS
        threshold = maximum(maximum(restless * RESTLESS_MARGIN, floor), wobble)
        away = distance(scene.now, scene.background, i, one)
        different, changing = away > threshold, distance(scene.now, scene.anchor, i, one) > threshold
        tint = absolute(light - 1) * maximum(light, 1) * level * SHADE_TINT + floor / 2
        tinted = distance(scene.now, scene.background, i, light) > tint
        opaque = different & (tinted | (light < DEEPEST_SHADE) | (light > 1 / DEEPEST_SHADE))
        solid = opaque | (different & (edge(scene.light, i, scene.width) * level > threshold))
        quiet_s = where(changing, 0, minimum(load(scene.quiet_s, i, 16) + elapsed_s, 2 * SETTLED_S))
        store(scene.quiet_s, i, quiet_s)
        learned = maximum(restless + (minimum(away, threshold) - restless) * unsettle, 0.01)  # a denormal is slow
        store(scene.restless, i, where(load(scene.held, i, 16) == 0, learned, restless))
        marks = where(different, DIFFERENT, none) | where(solid, SOLID, none) | where(opaque, OPAQUE, none)
        marks |= where(changing, CHANGING, none) | where(different & (quiet_s > STILL_S), STILL, none)
        store(scene.marks, i, marks)


@kernel
def learn(scene: Scene, elapsed_s: float) -> None:
    """The background follows slow change. It gives way to a colour that has lasted longer than it was known itself,
    so that what was passing through the first picture is soon forgotten."""
    follow = splat(min(elapsed_s / BACKGROUND_S, 0.5), np.float32, 16)
    for block in range(scene.width * scene.height // 16):
        i = 16 * block
        marks, quiet_s, known_s = load(scene.marks, i, 16), load(scene.quiet_s, i, 16), load(scene.known_s, i, 16)
        same = marks & DIFFERENT == 0
        settled = (marks & STILL > 0) & (load(scene.held, i, 16) == 0) & (quiet_s > known_s)
        rate = where(same, follow, where(settled, 1, follow * 0))
        for channel in range(3):
            now, background = load(scene.now[channel], i, 16), load(scene.background[channel], i, 16)
            anchor = load(scene.anchor[channel], i, 16)
            store(scene.background[channel], i, background + (now - background) * rate)
            store(scene.anchor[channel], i, where(marks & CHANGING > 0, now, anchor + (now - anchor) * follow))
        known_s = where(same, known_s + elapsed_s, where(settled, quiet_s, known_s))
        store(scene.known_s, i, minimum(known_s, SETTLED_S))
        store(scene.marks, i, where(settled, 0, marks))
