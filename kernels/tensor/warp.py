"""Cut affine patches. The shared sampler makes one upright grey region, and each patch is warped out of that."""

import math

import numpy as np

from kernels.aot.language import Doubles, Floats, Ints, array, inline, kernel, record
from kernels.aot.maths import clamp, exp
from kernels.aot.vectors import at, convert, gather, load, maximum, minimum, splat, sqrt, store, total, view
from kernels.tensor.graphs import AREA, SIDE
from kernels.tracker.sampling import Frame, Patch, sample

X, Y, SIZE, ANGLE, ASPECT, SKEW = range(6)  # a pose: centre, log √(wh), radians clockwise, log √(w/h), shear
POSE = 6
REGION = 128  # pixels a side
REACH = 0.7  # how far beyond the target the region goes at least, in √(wh)
VARIANCE_FLOOR = 1e-4 * 255**2
OFFSETS = ((np.arange(SIDE) + 0.5) / SIDE - 0.5).astype(np.float32)
# A patch fades towards its rim, with a mean weight of 1. Background there does not turn when the target does.
_FADE = np.clip((0.55 - np.hypot(OFFSETS[:, None], OFFSETS)) / 0.35, 0.1, 1).ravel()
WINDOW = (_FADE / _FADE.mean()).astype(np.float32)


@record
class Region:
    x: float  # of its centre, in the frame
    y: float
    step_x: float
    step_y: float
    grey: Ints = array(np.int32, REGION * (REGION + 1) + 8)
    quads: Ints = array(np.int32, REGION * REGION)  # each pixel, and those right, below, and below right of it
    places: Ints = array(np.int32, SIDE, SIDE)
    shares: Floats = array(np.float32, 2, SIDE, SIDE)
    patch: Floats = array(np.float32, AREA)


@inline
def cos_sin(angle: float) -> tuple[float, float]:
    """From the series of an eighth of the angle, doubled three times."""
    x = (angle - 2 * math.pi * math.floor(clamp(angle, -1e6, 1e6) / (2 * math.pi) + 0.5)) / 8
    xx = x * x
    cos, sin = 1 - xx / 2 * (1 - xx / 12 * (1 - xx / 30)), x * (1 - xx / 6 * (1 - xx / 20 * (1 - xx / 42)))
    for _ in range(3):
        cos, sin = cos * cos - sin * sin, 2 * sin * cos
    return cos, sin


@inline
def sides(pose: Doubles) -> tuple[float, float]:
    return exp(pose[SIZE] + pose[ASPECT]), exp(pose[SIZE] - pose[ASPECT])


@kernel
def extent(pose: Doubles) -> tuple[float, float]:
    """The width and height of the upright box around the ellipse that fits in the turned target."""
    (width, height), (cos, sin) = sides(pose), cos_sin(pose[ANGLE])
    return sqrt((width * cos) ** 2 + (height * sin) ** 2), sqrt((width * sin) ** 2 + (height * cos) ** 2)


@kernel
def cut_region(region: Region, frame: Frame, patch: Patch, pose: Doubles) -> None:
    """Around the pose, at about one pixel for each of a patch's."""
    (width, height), reach = extent(pose), 2 * REACH * exp(pose[SIZE])
    region.x, region.y = pose[X], pose[Y]
    region.step_x, region.step_y = (
        max(width / SIDE, (width + reach) / REGION),
        max(height / SIDE, (height + reach) / REGION),
    )
    sample(frame, patch, region.x, region.y, region.step_x, region.step_y, REGION, REGION)
    for block in range(REGION * REGION // 8):
        pixels = view(load(patch.pixels, 32 * block, 32), np.int32)
        store(region.grey, 8 * block, (pixels & 255) * 29 + (pixels >> 8 & 255) * 150 + (pixels >> 16 & 255) * 77 >> 8)
    for block in range(REGION * REGION // 8):
        i, grey = 8 * block, region.grey
        upper, lower = (
            load(grey, i, 8) | load(grey, i + 1, 8) << 8,
            load(grey, i + REGION, 8) | load(grey, i + REGION + 1, 8) << 8,
        )
        store(region.quads, i, upper | lower << 16)


@kernel
def warp(region: Region, pose: Doubles) -> Floats:
    """The pose's patch, as (X − mean)/√(var + floor) under the window. It lasts until the next call."""
    (width, height), (cos, sin) = sides(pose), cos_sin(pose[ANGLE])
    offsets = load(OFFSETS, 0, SIDE)
    xs = offsets * (width * cos / region.step_x) + ((pose[X] - region.x) / region.step_x + (REGION - 1) / 2)
    ys = offsets * (width * sin / region.step_y) + ((pose[Y] - region.y) / region.step_y + (REGION - 1) / 2)
    down_x = height * (pose[SKEW] * cos - sin) / region.step_x
    down_y = height * (pose[SKEW] * sin + cos) / region.step_y
    for row in range(SIDE):  # `maximum` turns NaN into 0, so every place is inside the region
        x = minimum(maximum(xs + down_x * OFFSETS[row], 0), REGION - 1.001)
        y = minimum(maximum(ys + down_y * OFFSETS[row], 0), REGION - 1.001)
        left, top = convert(x, np.int32), convert(y, np.int32)
        store(region.places, row * SIDE, top * REGION + left)
        store(region.shares, row * SIDE, x - convert(left, np.float32))
        store(region.shares, AREA + row * SIDE, y - convert(top, np.float32))
    sums = squares = splat(0, np.float32, 8)
    for block in range(AREA // 8):
        quads = gather(region.quads, at(region.places, 8 * block), np.int32, 8)
        a, b = convert(quads & 255, np.float32), convert(quads >> 8 & 255, np.float32)
        c, d = convert(quads >> 16 & 255, np.float32), convert(quads >> 24 & 255, np.float32)
        right, below = load(region.shares, 8 * block, 8), load(region.shares, AREA + 8 * block, 8)
        upper = a + (b - a) * right
        values = upper + (c + (d - c) * right - upper) * below - 128
        store(region.patch, 8 * block, values)
        weighted = values * load(WINDOW, 8 * block, 8)
        sums, squares = sums + weighted, squares + weighted * values
    mean = total(sums) / AREA
    scale = 1 / sqrt(max(total(squares) / AREA - mean * mean, 0.0) + VARIANCE_FLOOR)
    for block in range(AREA // 32):
        store(
            region.patch, 32 * block, (load(region.patch, 32 * block, 32) - mean) * load(WINDOW, 32 * block, 32) * scale
        )
    return at(region.patch, 0)
