"""What the picture showed where the thing was not. Before a still camera, what has not changed is background."""

import numpy as np

from kernels.aot.language import Bytes, array, export, inline, record
from kernels.aot.maths import clamp
from kernels.tracker.foreground import colour_of
from kernels.tracker.maps import SIDE, Map

GRID = 256  # samples across and down; the last is never known, and stands for all that is beyond
UNKNOWN, SAME, CHANGED = range(3)
TOLERANCE = 12  # grey levels; the map's colour channels have three steps to each
SLOW_RATE = 0.1  # so that a limb that sticks out of the box is not at once part of the backdrop


@record
class Backdrop:
    pitch: float  # pixels between samples
    colours: Bytes = array(np.uint8, GRID * (GRID + 1) + 1, 4)  # as `colour_of` gives them, and 1 if known


@export
def forget_backdrop(backdrop: Backdrop, pitch: float) -> None:
    backdrop.pitch = pitch
    for i in range(GRID * GRID):
        backdrop.colours[i, 3] = 0


@inline
def change_at(backdrop: Backdrop, scene: Map, column: int, row: int) -> int:
    """A cell lies between four samples, so any colour within their range is the same (Birchfield and Tomasi, 1998)."""
    x, y = (scene.left + column * scene.cell_x) / backdrop.pitch, (scene.top + row * scene.cell_y) / backdrop.pitch
    i, samples = int(clamp(y, 0, GRID - 1)) * GRID + int(clamp(x, 0, GRID - 1)), backdrop.colours
    if not samples[i, 3] & samples[i + 1, 3] & samples[i + GRID, 3] & samples[i + GRID + 1, 3]:
        return UNKNOWN
    colour, changed = colour_of(scene, row * scene.columns + column), False
    for k in range(3):
        a, b, c, d = samples[i, k], samples[i + 1, k], samples[i + GRID, k], samples[i + GRID + 1, k]
        slack = 2 * TOLERANCE if k else TOLERANCE
        changed |= (colour[k] + slack < min(a, b, c, d)) | (colour[k] - slack > max(a, b, c, d))
    return CHANGED if changed else SAME


@inline
def samples_within(first_px: float, cell_px: float, cells: int, pitch: float) -> tuple[int, int]:
    last_px = first_px + (cells - 1) * cell_px
    return int(clamp(first_px / pitch + 1, 0, GRID - 1)), int(clamp(last_px / pitch + 1, 0, GRID - 1))


@export
def learn_backdrop(backdrop: Backdrop, scene: Map, x: float, y: float, changed: float) -> None:
    """From all but the box whose top left cell is given. The more has `changed`, the likelier the camera has moved."""
    pitch, rate = backdrop.pitch, int(256 * clamp(changed * changed, SLOW_RATE, 1))
    first_i, end_i = samples_within(scene.left, scene.cell_x, scene.columns, pitch)
    first_j, end_j = samples_within(scene.top, scene.cell_y, scene.rows, pitch)
    for j in range(first_j, end_j):
        row = clamp((j * pitch - scene.top) / scene.cell_y + 0.5, 0, scene.rows - 1)
        for i in range(first_i, end_i):
            column = clamp((i * pitch - scene.left) / scene.cell_x + 0.5, 0, scene.columns - 1)
            if x < column < x + SIDE and y < row < y + SIDE:
                continue
            colour, at = colour_of(scene, int(row) * scene.columns + int(column)), j * GRID + i
            share, samples = rate if backdrop.colours[at, 3] else 256, backdrop.colours
            for k in range(3):
                samples[at, k] += (colour[k] - samples[at, k]) * share + 128 >> 8
            samples[at, 3] = 1
