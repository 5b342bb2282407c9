"""The thing apart from its background, in and around its box: by its colours, and by what has changed there."""

import numpy as np

from kernels.aot.language import Bytes, Floats, Ints, array, export, inline, kernel, record
from kernels.aot.maths import clamp, log
from kernels.tracker.backdrop import CHANGED, SAME, UNKNOWN, Backdrop, change_at
from kernels.tracker.foreground import EDGE, Palette, bin_of, fade, refresh_likelihood
from kernels.tracker.maps import SIDE, Map

SPAN = 2 * SIDE  # cells across, with the box in the middle
MARGIN = SIDE // 2
COVERS = 0.95  # how often a thing differs from the backdrop that it covers


@record
class Silhouette:
    changed: float  # the share of the backdrop around the box that has; 1 while little of it is known
    stretch: float  # half the log of the thing's width over its height, both in cells
    bins: Ints = array(np.int32, SPAN, SPAN)  # of the cells' colours, or −1 beyond the map or the frame
    changes: Bytes = array(np.uint8, SPAN, SPAN)
    likelihood: Floats = array(np.float32, SPAN, SPAN)
    across: Floats = array(np.float32, SPAN)  # how much of the thing each column and row holds
    down: Floats = array(np.float32, SPAN)


@inline
def beyond(i: int, j: int) -> int:
    """How many cells out of the box a place is: 1 for its neighbours, 0 for its outermost ones, and less within."""
    return max(MARGIN - min(i, j), max(i, j) + 1 - MARGIN - SIDE)


@inline
def off_middle(i: int) -> float:
    """From −1 to 1 over the span."""
    return (2 * i + 1) / SPAN - 1


@inline
def given_change(p: float, change: int, changed: float) -> float:
    """A colour's likelihood by Bayes' rule. When the camera moves, all has `changed`, and a change says nothing."""
    chance = min(changed, COVERS)
    ratio = (1 - COVERS) / (1 - chance) if change == SAME else COVERS / chance if change == CHANGED else 1.0
    return p * ratio / (p * ratio + 1 - p)


@export
def mark_foreground(scene: Map, palette: Palette, backdrop: Backdrop, changed: float) -> None:
    """Fill the map's `foreground`. With `changed` at 1 it goes by colours alone, which is far less work."""
    stride, sums = scene.columns + 1, scene.foreground
    for column in range(stride):
        sums[column] = 0
    for row in range(scene.rows):
        first, along = (row + 1) * stride, np.float32(0)
        sums[first] = 0
        for column in range(scene.columns):
            p = palette.likelihood[bin_of(scene, row * scene.columns + column)]
            along += np.float32(given_change(p, change_at(backdrop, scene, column, row), changed)) if changed < 1 else p
            sums[first + column + 1] = sums[first + column + 1 - stride] + along


@export
def segment(
    out: Silhouette, scene: Map, x: float, y: float, palette: Palette, backdrop: Backdrop, width: int, height: int
) -> None:
    """Around the box whose top left cell is given, in a frame of width × height."""
    left, top = int(clamp(x + 0.5, 0, scene.columns)) - MARGIN, int(clamp(y + 0.5, 0, scene.rows)) - MARGIN
    known = changed = SIDE
    for j in range(SPAN):
        row = top + j
        has_row = 0 <= row < scene.rows and 0 <= scene.top + row * scene.cell_y <= height
        for i in range(SPAN):
            column = left + i
            out.bins[j, i], out.changes[j, i] = -1, UNKNOWN
            if has_row and 0 <= column < scene.columns and 0 <= scene.left + column * scene.cell_x <= width:
                out.bins[j, i] = bin_of(scene, row * scene.columns + column)
                out.changes[j, i] = change = change_at(backdrop, scene, column, row)
                if change != UNKNOWN and beyond(i, j) > EDGE:
                    known, changed = known + 1, changed + (change == CHANGED)
    out.changed = changed / known
    for j in range(SPAN):
        for i in range(SPAN):
            p = palette.likelihood[max(out.bins[j, i], 0)]
            out.likelihood[j, i] = given_change(p, out.changes[j, i], out.changed)


@inline
def weight_inside(silhouette: Silhouette, i: int, j: int, first: bool) -> float:
    """The middle of the box counts most; and later what seems to be the thing, so that no background creeps in."""
    u, v, p = 2 * off_middle(i), 2 * off_middle(j), silhouette.likelihood[j, i]
    return (1 - u * u) * (1 - v * v) * (1.0 if first else 0.1 + p * p)


@export
def learn_palette(palette: Palette, silhouette: Silhouette, rate: float) -> None:
    inside = outside = 1e-9
    for j in range(SPAN):
        for i in range(SPAN):
            if silhouette.bins[j, i] >= 0 and beyond(i, j) > 0:
                outside += 1
            elif silhouette.bins[j, i] >= 0:
                inside += weight_inside(silhouette, i, j, rate == 1)
    fade(palette, rate)
    inside, outside = rate / inside, rate / outside
    for j in range(SPAN):
        for i in range(SPAN):
            colour = silhouette.bins[j, i]
            if colour >= 0 and beyond(i, j) > 0:
                palette.outside[colour] += outside
            elif colour >= 0:
                palette.inside[colour] += inside * weight_inside(silhouette, i, j, rate == 1)
    refresh_likelihood(palette)


@kernel
def extent(profile: Floats) -> float:
    """How many places a profile fills: (Σp)² / Σp², which a few stray cells hardly change."""
    total = squares = 1e-9
    for i in range(SPAN):
        total, squares = total + profile[i], squares + profile[i] * profile[i]
    return total * total / squares


@export
def measure_stretch(silhouette: Silhouette) -> None:
    """From the cells that are more like the box's middle than like its ring. What cannot be seen is as the box says."""
    middle = ring = 0.0
    few = many = 1e-9
    for j in range(SPAN):
        silhouette.across[j] = silhouette.down[j] = 1e-3
        for i in range(SPAN):
            if silhouette.bins[j, i] >= 0 and beyond(i, j) <= -EDGE:
                middle, few = middle + silhouette.likelihood[j, i], few + 1
            elif silhouette.bins[j, i] >= 0 and beyond(i, j) > 0:
                ring, many = ring + silhouette.likelihood[j, i], many + 1
    middle, level = middle / few, (middle / few + ring / many) / 2
    for j in range(SPAN):
        for i in range(SPAN):
            p = silhouette.likelihood[j, i] if silhouette.bins[j, i] >= 0 else middle if beyond(i, j) <= 0 else 0.0
            radius2 = off_middle(i) * off_middle(i) + off_middle(j) * off_middle(j)
            mass = max(p - level, 0.0) * max(1 - radius2 * radius2, 0.0)
            silhouette.across[i] += mass
            silhouette.down[j] += mass
    silhouette.stretch = log(extent(silhouette.across) / extent(silhouette.down)) / 2
