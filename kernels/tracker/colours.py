"""A thing's colours, which tell it from others however it bends: a histogram for each of three stripes of its box."""

import numpy as np

from kernels.aot.language import Floats, array, export, inline, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import load, splat, sqrt, store, total
from kernels.tracker.sampling import Frame, Patch, sample

COLUMNS, ROWS, STRIPES = 16, 24, 3
LEVELS, HUES = 6, 5  # bins of brightness, and of each of red-green and yellow-blue
BINS = 160  # of a stripe: LEVELS·HUES², rounded up to whole vectors
HUE_STEP = 0.16  # between bins, in differences of channels over the brightness
DARK = 40.0  # added to that brightness, since the hue of a dark pixel is mostly noise


@record
class Colours:
    shares: Floats = array(np.float32, STRIPES * BINS)  # those of each stripe add up to 1


@inline
def between_bins(place: float, bins: int) -> tuple[int, float]:
    """The lower of the two bins that a value is shared between, and the upper one's share."""
    place = clamp(place, 0, bins - 1.001)
    return int(place), place - int(place)


@export
def measure_colours(colours: Colours, frame: Frame, patch: Patch, x: float, y: float, w: float, h: float) -> None:
    """The sides of a box are mostly background, so they count for less."""
    sample(frame, patch, x + w / 2, y + h / 2, w / COLUMNS, h / ROWS, COLUMNS, ROWS)
    for i in range(STRIPES * BINS):
        colours.shares[i] = 0
    whole = 0.0
    for i in range(COLUMNS * ROWS):
        blue, green, red = float(patch.pixels[4 * i]), float(patch.pixels[4 * i + 1]), float(patch.pixels[4 * i + 2])
        light, across = (blue + 2 * green + red) / 4, (2 * (i % COLUMNS) + 1) / COLUMNS - 1
        per_step, weight = 1 / ((light + DARK) * HUE_STEP), (1 - across * across) * (1 - across * across)
        level, lighter = between_bins(sqrt(light / 255) * LEVELS - 1, LEVELS)
        a, redder = between_bins((red - green) * per_step + HUES // 2, HUES)
        b, yellower = between_bins(((red + green) / 2 - blue) * per_step + HUES // 2, HUES)
        first = i // (COLUMNS * ROWS // STRIPES) * BINS + (level * HUES + a) * HUES + b
        for corner in range(8):
            up, right, back = corner >> 2, corner >> 1 & 1, corner & 1
            share = (lighter if up else 1 - lighter) * (redder if right else 1 - redder)
            colours.shares[first + (up * HUES + right) * HUES + back] += (
                weight * share * (yellower if back else 1 - yellower)
            )
        whole += weight
    for i in range(STRIPES * BINS):
        colours.shares[i] *= STRIPES / whole


@export
def blend_colours(colours: Colours, seen: Colours, rate: float) -> None:
    for block in range(STRIPES * BINS // 16):
        old, new = load(colours.shares, 16 * block, 16), load(seen.shares, 16 * block, 16)
        store(colours.shares, 16 * block, old + (new + 1e-12 - old) * rate)  # never a slow subnormal


@export
def colour_likeness(a: Colours, b: Colours) -> float:
    """The Bhattacharyya coefficient: 1 for the same colours, 0 for none in common."""
    sums = splat(0, np.float32, 16)
    for block in range(STRIPES * BINS // 16):
        sums += sqrt(load(a.shares, 16 * block, 16) * load(b.shares, 16 * block, 16))
    return float(total(sums) / STRIPES)


@export
def palette_likeness(a: Colours, b: Colours) -> float:
    """The same with the stripes pooled, for a thing that has turned over or of which another part shows."""
    sums = splat(0, np.float32, 16)
    for block in range(BINS // 16):
        ours = theirs = splat(0, np.float32, 16)
        for stripe in range(STRIPES):
            ours += load(a.shares, stripe * BINS + 16 * block, 16)
            theirs += load(b.shares, stripe * BINS + 16 * block, 16)
        sums += sqrt(ours * theirs)
    return float(total(sums) / STRIPES)


@export
def least_likeness(a: Colours, b: Colours) -> float:
    """Of the stripe that differs most: other trousers make another person."""
    least = 1.0
    for stripe in range(STRIPES):
        sums = splat(0, np.float32, 16)
        for block in range(stripe * BINS // 16, (stripe + 1) * BINS // 16):
            sums += sqrt(load(a.shares, 16 * block, 16) * load(b.shares, 16 * block, 16))
        least = min(least, float(total(sums)))
    return least
