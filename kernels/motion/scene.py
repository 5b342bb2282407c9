"""What is remembered of the scene, cell by cell, and how a new picture differs from it."""

import numpy as np

from kernels.aot.language import Bytes, Floats, Ints, array, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import Vector, absolute, convert, load, maximum, minimum, splat, store, total, view, where

MAX_CELLS = 12288
MAX_WIDTH, MAX_HEIGHT = 256, 768
ROOM = MAX_CELLS + MAX_WIDTH + 8  # a cell's neighbour below may be read without a test
TILE = 8  # cells a side, and one vector across
MAX_BLOBS = 32

FOREGROUND, CHANGING = 1, 2  # the bits of a mark: unlike the background; unlike a moment ago
FREE, HELD, UNKNOWN = 0, 1, 2  # a cell under a target is held; unknown, if what is behind the target was never seen

MIN_CONTRAST = 12.0  # grey levels; lower finds fainter things, and more shadows and compression artefacts
NOISE_MARGIN = 5.5  # mean absolute deviations of one channel: 4.4 sigma
RESTLESS_MARGIN = 3.0  # the same for a cell's own history, which is of the worst of its three channels
WOBBLE_CELLS = 0.5  # how far an edge may tremble, as on a camera pole, without being marked
BACKGROUND_S = 2.0  # how fast the background follows slow change
RESTLESS_S = 10.0  # how fast leaves and screens are learned, and forgotten
CLIPPED = 15.0  # levels from black or white, within which a cell may be darker or brighter than it shows
SETTLED_S = 2.0  # what stays unchanged for this long, and is no target, becomes background
MAX_EXCESS = 60.0  # so that a bright part of a thing does not make the rest of it look faint
FLAT_VARIANCE = 25.0  # a scene with less contrast than this says little about gain


@record
class Scene:
    width: int  # in cells, both multiples of TILE
    height: int
    noise: float  # mean absolute deviation of a channel
    now: Floats = array(np.float32, 3, ROOM)  # B, G and R
    background: Floats = array(np.float32, 3, ROOM)
    anchor: Floats = array(np.float32, 3, ROOM)  # the colour at the cell's last change
    quiet_s: Floats = array(np.float32, ROOM)  # time since that change
    restless: Floats = array(np.float32, ROOM)  # mean distance from the background
    holds: Bytes = array(np.uint8, ROOM)
    covered: Bytes = array(np.uint8, ROOM)  # by a target, for the coming look
    marks: Bytes = array(np.uint8, ROOM)
    excess: Floats = array(np.float32, 2, ROOM)  # by how much it earns each of the two marks
    profiles: Floats = array(np.float32, 2, MAX_HEIGHT)  # a blob's excess by column and by row
    stack: Ints = array(np.int32, ROOM)
    tiles: Floats = array(np.float32, 2, MAX_CELLS // TILE**2)  # each one's texture, and distance from the background
    blobs: Ints = array(np.int32, MAX_BLOBS, 5)  # x, y, w, h, and whether it moves


@kernel
def unpack(scene: Scene, pixels: Bytes) -> None:
    for block in range(scene.width * scene.height // 8):
        packed = view(load(pixels, 32 * block, 32), np.int32)
        for channel in range(3):
            store(scene.now[channel], 8 * block, convert(packed >> 8 * channel & 255, np.float32))


@kernel
def restart(scene: Scene) -> None:
    """Take the picture in hand as the background."""
    for block in range(scene.width * scene.height // 8):
        i = 8 * block
        for channel in range(3):
            store(scene.background[channel], i, load(scene.now[channel], i, 8))
            store(scene.anchor[channel], i, load(scene.now[channel], i, 8))
        store(scene.quiet_s, i, splat(SETTLED_S, np.float32, 8))
        store(scene.holds, i, load(scene.covered, i, 8) * UNKNOWN)


@inline
def fit_light(scene: Scene, old: Floats, new: Floats) -> tuple[float, float]:
    """The gain and offset that turn `old` into `new`, by least squares that leaves out more outliers each round."""
    gain, offset, limit = 1.0, 0.0, 1000.0
    for _ in range(3):
        n = sx = sy = sxx = sxy = miss = splat(0, np.float32, 8)
        for pick in range(scene.width * scene.height // 56):  # every seventh vector
            x, y = load(old, 56 * pick, 8) - 128, load(new, 56 * pick, 8) - 128
            error = absolute(y - x * gain - offset)
            weight = where(error < limit, splat(1, np.float32, 8), 0)
            x, y = x * weight, y * weight
            n, sx, sy, sxx, sxy, miss = n + weight, sx + x, sy + y, sxx + x * x, sxy + x * y, miss + error * weight
        count = max(float(total(n)), 1.0)
        mean_x, mean_y = total(sx) / count, total(sy) / count
        covariance, variance = total(sxy) / count - mean_x * mean_y, total(sxx) / count - mean_x * mean_x
        gain = clamp((covariance + FLAT_VARIANCE) / (variance + FLAT_VARIANCE), 0.25, 4.0)
        offset, limit = mean_y - gain * mean_x, 2 + 1.5 * total(miss) / count
    return gain, offset + 128 * (1 - gain)


@kernel
def relight(scene: Scene) -> None:
    """Bring what is remembered into the present light, so that flicker, exposure and white balance cancel."""
    for channel in range(3):
        gain, offset = fit_light(scene, scene.background[channel], scene.now[channel])
        for plane in scene.background[channel], scene.anchor[channel]:
            for block in range(scene.width * scene.height // 8):
                old, now = load(plane, 8 * block, 8), load(scene.now[channel], 8 * block, 8)
                lit = old * gain + offset
                lit = where(old > 255 - CLIPPED, maximum(lit, now), where(old < CLIPPED, minimum(lit, now), lit))
                store(plane, 8 * block, minimum(maximum(lit, 0), 255))


@inline
def distance(a: Floats, b: Floats, i: int) -> Vector:
    """In the channel that differs most."""
    blue, green = load(a, i, 8) - load(b, i, 8), load(a, ROOM + i, 8) - load(b, ROOM + i, 8)
    red = load(a, 2 * ROOM + i, 8) - load(b, 2 * ROOM + i, 8)
    return maximum(maximum(absolute(blue), absolute(green)), absolute(red))


@inline
def edge(scene: Scene, i: int) -> Vector:
    """The largest step in the background's green from a cell to one beside it."""
    here, step = load(scene.background, ROOM + i, 8), splat(0, np.float32, 8)
    for neighbour in i - 1, i + 1, i - scene.width, i + scene.width:
        step = maximum(step, absolute(load(scene.background, ROOM + neighbour, 8) - here))
    return step


@kernel
def mark_and_learn(scene: Scene, elapsed_s: float) -> None:
    """Mark the cells that stand out, and let the others update the background."""
    floor = max(MIN_CONTRAST, NOISE_MARGIN * scene.noise)
    follow = splat(min(elapsed_s / BACKGROUND_S, 0.5), np.float32, 8)
    unsettle = splat(min(elapsed_s / RESTLESS_S, 0.05), np.float32, 8)
    none = splat(0, np.uint8, 8)
    for block in range(scene.width * scene.height // 8):
        i = 8 * block
        holds = maximum(load(scene.holds, i, 8), HELD) * load(scene.covered, i, 8)
        free, restless = holds == FREE, load(scene.restless, i, 8)
        threshold = maximum(maximum(restless * RESTLESS_MARGIN, floor), edge(scene, i) * WOBBLE_CELLS)
        away, change = distance(scene.now, scene.background, i), distance(scene.now, scene.anchor, i)
        foreground, changed = away > threshold, change > threshold
        store(
            scene.excess[0], i, where(holds == UNKNOWN, MAX_EXCESS, minimum(maximum(away - threshold, 0), MAX_EXCESS))
        )
        store(scene.excess[1], i, minimum(maximum(change - threshold, 0), MAX_EXCESS))
        quiet_s = where(changed, 0, minimum(load(scene.quiet_s, i, 8) + elapsed_s, 2 * SETTLED_S))
        rate = where(foreground, where(free & (quiet_s > SETTLED_S), 1, follow * 0), follow)
        for channel in range(3):
            now, background = load(scene.now[channel], i, 8), load(scene.background[channel], i, 8)
            anchor = load(scene.anchor[channel], i, 8)
            store(scene.background[channel], i, background + (now - background) * rate)
            store(scene.anchor[channel], i, where(changed, now, anchor + (now - anchor) * follow))
        learned = restless + (minimum(away, threshold) - restless) * unsettle
        store(scene.restless, i, where(free, maximum(learned, 0.01), restless))  # never denormal, which is slow
        store(scene.quiet_s, i, quiet_s)
        store(scene.holds, i, holds)
        marks = where(foreground | (holds == UNKNOWN), FOREGROUND, none) | where(changed, CHANGING, none)
        store(scene.marks, i, marks)
