"""Find the box of a feature map that a template scores highest. A box is named by its top left cell."""

import numpy as np

from kernels.aot.language import Ints, array, export, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import at
from kernels.tracker.foreground import contrast
from kernels.tracker.maps import MAX_CELLS, Map, score_boxes
from kernels.tracker.template import Template

UNSCORED = -(2**31)
HALF_TOLL = 0.15  # the squared distance, as a share of the reach, at which a move costs half of the full toll


@record
class Peak:
    x: float
    y: float
    score: float
    floor: float  # the mean score
    toll: float
    favour: float
    count: int
    tried: Ints = array(np.int32, MAX_CELLS + 1)  # the boxes scored so far
    products: Ints = array(np.int32, MAX_CELLS + 4)
    scores: Ints = array(np.int32, MAX_CELLS)  # by box


@inline
def vertex(before: float, middle: float, after: float) -> float:
    """Where the parabola through three scores peaks, within half a step of the middle one."""
    bend = before + after - 2 * middle
    return min(max((before - after) / (2 * bend), -0.5), 0.5) if bend < 0 else 0.0


@kernel
def score_grid(peak: Peak, scene: Map, template: Template, centre: int, reach: int, spacing: int) -> None:
    """Score the boxes within `reach` cells of one that have no score yet, less the toll for being off centre."""
    columns, last_x, last_y = scene.columns, scene.columns - scene.side, scene.rows - scene.side
    x, y = centre % columns, centre // columns
    left, top, first = max(x - reach, 0), max(y - reach, 0), peak.count
    per_x, per_y, count = 2 / max(last_x, 1), 2 / max(last_y, 1), first
    for j in range((min(y + reach, last_y) - top) // spacing + 1):
        for i in range((min(x + reach, last_x) - left) // spacing + 1):
            column, row = left + i * spacing, top + j * spacing
            if peak.scores[row * columns + column] == UNSCORED:
                away = (column * per_x - 1) ** 2 + (row * per_y - 1) ** 2
                peak.scores[row * columns + column] = -int(peak.toll * away / (away + HALF_TOLL))
                if peak.favour:
                    peak.scores[row * columns + column] += int(peak.favour * contrast(scene, column, row))
                peak.tried[count] = row * columns + column
                count += 1
    cells, weights = at(scene.cells, 0), at(template.weights, 0)
    score_boxes(cells, columns, weights, scene.side, at(peak.tried, first), count - first, at(peak.products, first))
    for i in range(first, count):
        peak.scores[peak.tried[i]] += peak.products[i]
    peak.count = count


@kernel
def best_box(peak: Peak, below: int) -> int:
    """The first box tried with the highest score under a limit."""
    best, top = peak.tried[0], UNSCORED
    for i in range(peak.count):
        if top < peak.scores[peak.tried[i]] < below:
            best, top = peak.tried[i], peak.scores[peak.tried[i]]
    return best


@export
def search(peak: Peak, scene: Map, template: Template, coarse: int, toll: float, favour: float) -> None:
    """Score every box and give the best; or, if `coarse`, every second box and then all around the best three.

    The coarse search also places its peak between the cells. `toll` is the most that a move from the middle costs.
    `favour` weighs the contrast in a marked foreground, which helps to choose the box and is no part of its score.
    """
    if scene.side == 0:
        return
    columns, scores = scene.columns, peak.scores
    for cell in range(columns * scene.rows):
        scores[cell] = UNSCORED
    peak.count, peak.toll, peak.favour = 0, clamp(toll / template.unit, 0, 1e9), clamp(favour / template.unit, 0, 1e8)
    middle = (scene.rows - scene.side) // 2 * columns + (columns - scene.side) // 2
    score_grid(peak, scene, template, middle, 0, 1)  # first, so that it wins a tie and a blank scene moves nothing
    score_grid(peak, scene, template, 0, MAX_CELLS, 2 if coarse else 1)
    summed = 0
    for i in range(peak.count):
        summed += peak.products[i]
    peak.floor = summed / peak.count * template.unit
    best = best_box(peak, 2**31)
    if coarse:
        second = best_box(peak, scores[best])
        for box in (best, second, best_box(peak, scores[second])):
            score_grid(peak, scene, template, box, 1, 1)
        best = best_box(peak, 2**31)
    peak.x, peak.y, peak.score = best % columns, best // columns, scores[best] * template.unit
    if peak.favour:
        peak.score -= favour * contrast(scene, peak.x, peak.y)
    if coarse:
        score_grid(peak, scene, template, best, 1, 1)
        if 0 < peak.x < columns - scene.side:
            peak.x += vertex(scores[best - 1], scores[best], scores[best + 1])
        if 0 < peak.y < scene.rows - scene.side:
            peak.y += vertex(scores[best - columns], scores[best], scores[best + columns])
