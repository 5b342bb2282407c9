"""The cost-sensitive structured SVM, trained online by dual coordinate descent on a fixed budget.

A pattern is one frame's feature map with its true box yᵢ. For another box y,

    Ψ = Φ(yᵢ) − Φ(y)        loss = 1 − IoU(yᵢ, y)        w = Σ α Ψ

α and w are integers in units of 1/ONE, so w equals Σ α Ψ exactly, however long it runs.
"""

import numpy as np

from kernels.aot.language import Bytes, Chars, Doubles, Ints, Longs, array, export, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import (
    Vector,
    absolute,
    at,
    bytes_at,
    convert,
    highest,
    load,
    maximum,
    splat,
    store,
    total,
    view,
)
from kernels.tracker.maps import BOX_BYTES, DEPTH, MAX_CELLS, Map, copy, copy_box, score_boxes

BUDGET = 100  # support vectors
SLOTS = BUDGET + 1  # a new pattern or support vector comes in before an old one goes
NEAR = 0.5  # the loss m below which a box is near
ONE = 2.0**34
CAP = 100 / (127**2 * 6400 / 4) * ONE  # C = 100 is meant for ‖Φ‖ near 1
MAX_COST = 2.0  # of C⁺ and 1/κ: then Σ α Ψ over a full budget fits 31 bits


@record
class Learner:
    side: int
    spacing: int  # cells between candidate boxes
    kappa: float  # κ: a far box wants a margin of κ·loss, and costs C/κ
    near_cost: float  # C⁺: a near box costs C·C⁺
    lessons: int  # patterns ever added

    patterns: int
    order: Longs = array(np.int64, SLOTS)  # the slots of the patterns, oldest first, and then the free ones
    lesson: Longs = array(np.int64, SLOTS)  # from here on by slot
    supports: Longs = array(np.int64, SLOTS)
    columns: Longs = array(np.int64, SLOTS)
    rows: Longs = array(np.int64, SLOTS)
    true_x: Doubles = array(np.float64, SLOTS)
    true_y: Doubles = array(np.float64, SLOTS)

    vectors: int
    slot: Longs = array(np.int64, SLOTS)  # from here on by support vector
    place: Longs = array(np.int64, SLOTS)  # the top left cell of its box in the pattern's map
    alpha: Longs = array(np.int64, SLOTS)
    loss: Doubles = array(np.float64, SLOTS)
    norm: Doubles = array(np.float64, SLOTS)  # ‖Ψ‖²

    w: Ints = array(np.int32, BOX_BYTES)
    rough_w: Chars = array(np.int8, BOX_BYTES)  # serves only to pick boxes
    rough_unit: float
    candidates: Ints = array(np.int32, MAX_CELLS)
    losses: Doubles = array(np.float64, MAX_CELLS)
    scores: Ints = array(np.int32, MAX_CELLS + 4)
    pool: int  # the address of the slots' features: a true box's, then its map's. Python vouches for the memory.
    slot_bytes: int


@inline
def truth_of(svm: Learner, slot: int) -> Bytes:
    return bytes_at(svm.pool + slot * svm.slot_bytes)


@inline
def map_of(svm: Learner, slot: int) -> Bytes:
    return at(truth_of(svm, slot), svm.side * svm.side * DEPTH)


@inline
def margin(svm: Learner, loss: float) -> float:
    return loss if loss < NEAR else svm.kappa * loss


@inline
def cap(svm: Learner, loss: float) -> int:
    return int(CAP * (svm.near_cost if loss < NEAR else 1 / svm.kappa))


@inline
def psi(truth: Bytes, other: Bytes, i: int) -> Vector:
    return convert(view(load(truth, i, 16) - load(other, i, 16), np.int8), np.int32)


@inline
def to_chars(values: Vector) -> Vector:
    """Round floats in ±127."""
    return convert(convert(values + 128.5, np.int32) - 128, np.int8)


@kernel
def project(svm: Learner, slot: int, place: int) -> tuple[float, float]:
    """w·Ψ and ‖Ψ‖²."""
    box_row, map_row = svm.side * DEPTH, svm.columns[slot] * DEPTH
    along = norm = splat(0, np.float32, 16)
    for row in range(svm.side):
        truth, other = at(truth_of(svm, slot), row * box_row), at(map_of(svm, slot), place * DEPTH + row * map_row)
        for block in range(svm.side):
            values = convert(psi(truth, other, 16 * block), np.float32)
            along += values * convert(load(svm.w, row * box_row + 16 * block, 16), np.float32)
            norm += values * values
    return total(along) / ONE, total(norm)


@kernel
def change_alpha(svm: Learner, v: int, change: int) -> None:
    """α += change and w += change·Ψ. A support vector whose α reaches 0 goes."""
    slot, place = svm.slot[v], svm.place[v]
    box_row, map_row = svm.side * DEPTH, svm.columns[slot] * DEPTH
    for row in range(svm.side if change else 0):
        truth, other = at(truth_of(svm, slot), row * box_row), at(map_of(svm, slot), place * DEPTH + row * map_row)
        w = at(svm.w, row * box_row)
        for block in range(svm.side):
            store(w, 16 * block, load(w, 16 * block, 16) + psi(truth, other, 16 * block) * change)
    svm.alpha[v] += change
    if svm.alpha[v] == 0:
        svm.supports[slot] -= 1
        svm.vectors = last = svm.vectors - 1
        svm.slot[v], svm.place[v], svm.alpha[v] = svm.slot[last], svm.place[last], svm.alpha[last]
        svm.loss[v], svm.norm[v] = svm.loss[last], svm.norm[last]


@kernel
def step(svm: Learner, slot: int, place: int, loss: float) -> None:
    """One step of dual coordinate descent. Cutting the change towards 0 cannot lower the dual."""
    along, norm = project(svm, slot, place)
    if norm == 0:
        return
    v, spent = svm.vectors, 0
    for other in range(svm.vectors):
        if svm.slot[other] == slot and (svm.loss[other] < NEAR) == (loss < NEAR):
            spent += svm.alpha[other]
            v = other if svm.place[other] == place else v
    if v == svm.vectors:
        svm.slot[v], svm.place[v], svm.alpha[v], svm.loss[v], svm.norm[v] = slot, place, 0, loss, norm
        svm.vectors += 1
        svm.supports[slot] += 1
    change_alpha(svm, v, int(clamp((margin(svm, loss) - along) / norm * ONE, -svm.alpha[v], cap(svm, loss) - spent)))


@kernel
def step_on_worst(svm: Learner, slot: int, count: int) -> None:
    """Step on the candidate that falls furthest short of its margin."""
    worst, largest = 0, -np.inf
    if count > 1:
        cells, weights = map_of(svm, slot), at(svm.rough_w, 0)
        score_boxes(cells, svm.columns[slot], weights, svm.side, at(svm.candidates, 0), count, at(svm.scores, 0))
        for i in range(count):
            gradient = margin(svm, svm.losses[i]) + svm.scores[i] * svm.rough_unit  # less w·Φ(yᵢ), the same for all
            if gradient > largest:
                worst, largest = i, gradient
    if count:
        step(svm, slot, svm.candidates[worst], svm.losses[worst])


@kernel
def refresh_rough_w(svm: Learner) -> None:
    blocks = svm.side * svm.side
    largest = splat(1, np.int32, 16)
    for block in range(blocks):
        largest = maximum(largest, absolute(load(svm.w, 16 * block, 16)))
    scale = 127 / highest(largest)
    for block in range(blocks):
        store(svm.rough_w, 16 * block, to_chars(convert(load(svm.w, 16 * block, 16), np.float32) * scale))
    svm.rough_unit = 1 / scale / ONE


@export
def explore(svm: Learner, pattern: int) -> None:
    """Look for a new support vector on a grid of boxes around a pattern's true one."""
    if not 0 <= pattern < svm.patterns or svm.vectors > BUDGET:
        return
    slot, side, spacing, count = svm.order[pattern], svm.side, svm.spacing, 0
    true_x, true_y, columns = svm.true_x[slot], svm.true_y[slot], svm.columns[slot]
    nearest_x, nearest_y = int(true_x + 0.5), int(true_y + 0.5)
    first_x, first_y = nearest_x % spacing, nearest_y % spacing
    for j in range((svm.rows[slot] - side - first_y) // spacing + 1):
        y = first_y + j * spacing
        for i in range((columns - side - first_x) // spacing + 1):
            x = first_x + i * spacing
            shared = max(side - abs(x - true_x), 0) * max(side - abs(y - true_y), 0)
            svm.candidates[count] = y * columns + x
            svm.losses[count] = 1 - shared / (2 * side * side - shared)
            count += x != nearest_x or y != nearest_y
    refresh_rough_w(svm)
    step_on_worst(svm, slot, count)


@export
def revisit(svm: Learner, pattern: int) -> None:
    """Step on one of a pattern's support vectors."""
    if not 0 <= pattern < svm.patterns:
        return
    slot, count = svm.order[pattern], 0
    for v in range(svm.vectors):
        if svm.slot[v] == slot:
            svm.candidates[count], svm.losses[count] = svm.place[v], svm.loss[v]
            count += 1
    step_on_worst(svm, slot, count)


@export
def keep_budget(svm: Learner) -> None:
    """Remove the support vector that adds least to w, but never the first frame's last one."""
    if svm.vectors <= BUDGET:
        return
    weakest, least = 0, np.inf
    for v in range(svm.vectors):
        share = svm.alpha[v] * svm.alpha[v] * svm.norm[v]
        if share < least and (svm.lesson[svm.slot[v]] > 0 or svm.supports[svm.slot[v]] > 1):
            weakest, least = v, share
    change_alpha(svm, weakest, -svm.alpha[weakest])


@kernel
def drop_idle_patterns(svm: Learner) -> None:
    kept = 0
    for i in range(svm.patterns):
        if svm.supports[svm.order[i]]:
            svm.order[kept], svm.order[i] = svm.order[i], svm.order[kept]
            kept += 1
    svm.patterns = kept


@export
def learn(svm: Learner, scene: Map, truth: Map, x: float, y: float, explorations: int, revisits: int) -> None:
    """Add a pattern and optimise. Its true box has its top left at cell (x, y), and is the middle of `truth`."""
    fits = (svm.side * svm.side + scene.columns * scene.rows) * DEPTH <= svm.slot_bytes
    if not (fits and 0 < svm.side == scene.side == truth.side and svm.patterns < SLOTS):
        return
    slot = svm.order[svm.patterns]
    svm.columns[slot], svm.rows[slot], svm.lesson[slot] = scene.columns, scene.rows, svm.lessons
    svm.true_x[slot], svm.true_y[slot] = clamp(x, 0, scene.columns - svm.side), clamp(y, 0, scene.rows - svm.side)
    copy(at(scene.cells, 0), map_of(svm, slot), scene.columns * scene.rows)
    copy_box(truth, (truth.columns - svm.side) // 2, (truth.rows - svm.side) // 2, truth_of(svm, slot))
    svm.lessons += 1
    svm.patterns = n = svm.patterns + 1
    for j in range(explorations):
        explore(svm, n - 1 - j * n // explorations)
        keep_budget(svm)
        for p in range(revisits):
            revisit(svm, n - 1 - p * n // revisits)
    drop_idle_patterns(svm)


@export
def unlearn(svm: Learner, lesson: int) -> None:
    """Take back, exactly, every pattern from this lesson on."""
    for v in range(svm.vectors - 1, -1, -1):
        if svm.lesson[svm.slot[v]] >= lesson:
            change_alpha(svm, v, -svm.alpha[v])
    drop_idle_patterns(svm)


@export
def start_learning(svm: Learner, like: Map, spacing: int, kappa: float, near_cost: float) -> None:
    svm.side, svm.spacing = like.side, min(max(spacing, 1), MAX_CELLS)
    svm.kappa, svm.near_cost = clamp(kappa, 1 / MAX_COST, 1), clamp(near_cost, 0, MAX_COST)
    svm.lessons = svm.patterns = svm.vectors = 0
    for slot in range(SLOTS):
        svm.order[slot], svm.supports[slot] = slot, 0
    for i in range(BOX_BYTES):
        svm.w[i] = 0
