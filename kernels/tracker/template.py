"""The 8-bit weights that a search uses, made from the SVM's w."""

import numpy as np

from kernels.aot.language import Chars, Floats, array, export, record
from kernels.aot.maths import exp
from kernels.aot.vectors import absolute, convert, highest, load, maximum, splat, store, view
from kernels.tracker.learner import ONE, Learner, to_chars
from kernels.tracker.maps import BOX_BYTES, DEPTH


@record
class Template:
    unit: float  # of score, in the SVM's margins
    spread: Floats = array(np.float32, DEPTH)  # how much of each channel's mean weight is added to every cell
    focus: Floats = array(np.float32, BOX_BYTES // DEPTH)  # how much each cell counts
    weights: Chars = array(np.int8, BOX_BYTES)
    mean_w: Floats = array(np.float32, BOX_BYTES)
    blend: Floats = array(np.float32, BOX_BYTES)


@export
def focus_template(template: Template, svm: Learner, across: float, down: float) -> None:
    """Let cells count for exp(−across·u² − down·v²), where u and v run from −1 to 1 over the box."""
    side = svm.side
    for y in range(side):
        for x in range(side):
            u, v = (2 * x + 1) / side - 1, (2 * y + 1) / side - 1
            template.focus[y * side + x] = exp(-min(across * u * u + down * v * v, 20.0))


@export
def make_template(template: Template, svm: Learner, rate: float, latest_share: float) -> None:
    """Move a running mean towards w, and blend the two: w alone follows the last few frames too eagerly."""
    cells = svm.side * svm.side
    largest, sums = splat(1, np.float32, DEPTH), splat(0, np.float32, DEPTH)
    for cell in range(cells):
        w = convert(load(svm.w, DEPTH * cell, DEPTH), np.float32)
        mean = load(template.mean_w, DEPTH * cell, DEPTH) * (1 - rate) + (w + 1e-3) * rate  # never a slow subnormal
        blend = (mean + (w - mean) * latest_share) * template.focus[cell]
        store(template.mean_w, DEPTH * cell, mean)
        store(template.blend, DEPTH * cell, blend)
        largest, sums = maximum(largest, absolute(blend)), sums + blend
    everywhere = sums * load(template.spread, 0, DEPTH) / cells
    bound = highest(view(largest + absolute(everywhere), np.int32))  # positive floats sort as their bits do
    scale = 127 / float(np.int32(bound).view(np.float32))
    for cell in range(cells):
        store(
            template.weights, DEPTH * cell, to_chars((load(template.blend, DEPTH * cell, DEPTH) + everywhere) * scale)
        )
    template.unit = 1 / scale / ONE
