"""Find the box of a feature map that a template scores highest."""

import numpy as np

from kernels.aot.language import Chars, Floats, Ints, array, export, inline, kernel, record
from kernels.aot.vectors import absolute, at, convert, highest, load, maximum, splat, store, view
from kernels.tracker.learner import ONE, Learner, to_chars
from kernels.tracker.maps import BOX_BYTES, MAX_CELLS, Map, score_boxes

UNSCORED = -(2**31)


@record
class Template:
    unit: float  # of score, in the SVM's margins
    mean_w: Floats = array(np.float32, BOX_BYTES)
    weights: Chars = array(np.int8, BOX_BYTES)


@record
class Peak:
    x: float  # the best box's top left, in cells
    y: float
    score: float
    floor: float  # the mean score
    places: Ints = array(np.int32, MAX_CELLS)
    found: Ints = array(np.int32, MAX_CELLS + 4)
    scores: Ints = array(np.int32, MAX_CELLS)  # by top left cell


@export
def make_template(template: Template, svm: Learner, rate: float, latest_share: float) -> None:
    """Move a running mean towards w, and blend the two: w alone follows the last few frames too eagerly."""
    blocks = svm.side * svm.side * svm.depth // 16
    largest = splat(1, np.float32, 16)
    for block in range(blocks):
        w, mean = convert(load(svm.w, 16 * block, 16), np.float32), load(template.mean_w, 16 * block, 16)
        mean = mean * (1 - rate) + w * rate
        store(template.mean_w, 16 * block, (mean + 1) - 1)  # flushes what would decay into slow, subnormal floats
        largest = maximum(largest, absolute(mean + (w - mean) * latest_share))
    scale = 127 / np.int32(highest(view(largest, np.int32))).view(np.float32)  # positive floats sort as their bits do
    for block in range(blocks):
        w, mean = convert(load(svm.w, 16 * block, 16), np.float32), load(template.mean_w, 16 * block, 16)
        store(template.weights, 16 * block, to_chars((mean + (w - mean) * latest_share) * scale))
    template.unit = 1 / scale / ONE


@inline
def vertex(before: float, middle: float, after: float) -> float:
    """Where the parabola through three scores peaks, within half a step of the middle one."""
    bend = before + after - 2 * middle
    return min(max((before - after) / (2 * bend), -0.5), 0.5) if bend < 0 else 0.0


@kernel
def score_grid(peak: Peak, scene: Map, template: Template, x: int, y: int, reach: int, spacing: int) -> int:
    """Score the boxes within `reach` cells of (x, y) that have no score yet, and give their number."""
    left, top, count = max(x - reach, 0), max(y - reach, 0), 0
    for j in range((min(y + reach, scene.rows - scene.side) - top) // spacing + 1):
        for i in range((min(x + reach, scene.columns - scene.side) - left) // spacing + 1):
            cell = (top + j * spacing) * scene.columns + left + i * spacing
            peak.places[count] = cell * scene.depth
            count += peak.scores[cell] == UNSCORED
    map_row, box_row, weights = scene.columns * scene.depth, scene.side * scene.depth, at(template.weights, 0)
    score_boxes(at(scene.cells, 0), map_row, weights, scene.side, box_row, at(peak.places, 0), count, at(peak.found, 0))
    for i in range(count):
        peak.scores[np.int32(peak.places[i]) // np.int32(scene.depth)] = peak.found[i]
    return count


@kernel
def best_cell(peak: Peak, scene: Map, below: int) -> int:
    """The cell with the highest score under a limit. A tie goes to the middle, so that a blank scene moves nothing."""
    best = (scene.rows - scene.side) // 2 * scene.columns + (scene.columns - scene.side) // 2
    top = peak.scores[best] if peak.scores[best] < below else UNSCORED
    for cell in range((scene.rows - scene.side + 1) * scene.columns):
        if top < peak.scores[cell] < below:
            best, top = cell, peak.scores[cell]
    return best


@export
def search(peak: Peak, scene: Map, template: Template, coarse: int) -> None:
    """Score every box and give the best; or, if `coarse`, every second box and then all around the best three.

    The coarse search also places its peak between the cells.
    """
    if scene.side == 0:
        return
    columns = scene.columns
    for cell in range(columns * scene.rows):
        peak.scores[cell] = UNSCORED
    count, summed = score_grid(peak, scene, template, 0, 0, MAX_CELLS, 2 if coarse else 1), 0
    for i in range(count):
        summed += peak.found[i]
    best = best_cell(peak, scene, 2**31)
    if coarse:
        second = best_cell(peak, scene, peak.scores[best])
        for cell in (best, second, best_cell(peak, scene, peak.scores[second])):
            score_grid(peak, scene, template, cell % columns, cell // columns, 1, 1)
        score_grid(peak, scene, template, (columns - scene.side) // 2, (scene.rows - scene.side) // 2, 1, 1)
        best = best_cell(peak, scene, 2**31)
    x, y, scores = best % columns, best // columns, peak.scores
    peak.x, peak.y, peak.score, peak.floor = x, y, scores[best] * template.unit, summed / count * template.unit
    if coarse:
        score_grid(peak, scene, template, x, y, 1, 1)
        if 0 < x < columns - scene.side:
            peak.x += vertex(scores[best - 1], scores[best], scores[best + 1])
        if 0 < y < scene.rows - scene.side:
            peak.y += vertex(scores[best - columns], scores[best], scores[best + columns])
