"""Is the thing now followed something that an earlier frame showed beside the target? Then it is not the target."""

import numpy as np

from kernels.aot.language import export, kernel
from kernels.aot.vectors import at, load, splat, store
from kernels.tracker.learner import Learner, map_of, to_chars, truth_of
from kernels.tracker.looks import VIEW, Looks, correlate
from kernels.tracker.maps import DEPTH, SIDE, Map, copy
from kernels.tracker.search import Peak, search
from kernels.tracker.template import Template


@kernel
def match_recent_look(looks: Looks, template: Template) -> None:
    """Make weights that score a box by its covariance with the recent look."""
    mean = splat(0, np.float32, DEPTH)
    for i in range(SIDE * SIDE):
        mean += load(looks.recent, ((i // SIDE + 1) * VIEW + i % SIDE + 1) * DEPTH, DEPTH) * (1 / SIDE**2)
    for i in range(SIDE * SIDE):
        cell = load(looks.recent, ((i // SIDE + 1) * VIEW + i % SIDE + 1) * DEPTH, DEPTH)
        store(template.weights, i * DEPTH, to_chars((cell - mean) * 0.99))
    template.unit = 1.0


@export
def find_in_past(svm: Learner, lesson: int, looks: Looks, template: Template, peak: Peak, scene: Map) -> None:
    """Set how like the recent look is to the target of the last pattern before a lesson, and to its background.

    The template, peak and scene are scratch.
    """
    looks.like_past_target = looks.like_past_background = 0.0
    if svm.side != SIDE or svm.patterns == 0:
        return
    slot = svm.order[0]
    for pattern in range(svm.patterns):
        slot = svm.order[pattern] if svm.lesson[svm.order[pattern]] < lesson else slot
    scene.columns, scene.rows, scene.side = svm.columns[slot], svm.rows[slot], SIDE
    copy(map_of(svm, slot), at(scene.cells, 0), scene.columns * scene.rows)
    match_recent_look(looks, template)
    search(peak, scene, template, 1, 0.0, 0.0)
    if max(abs(peak.x - svm.true_x[slot]), abs(peak.y - svm.true_y[slot])) > SIDE / 3:
        box = int(peak.y + 0.49) * scene.columns + int(peak.x + 0.49)
        looks.like_past_background = correlate(at(scene.cells, box * DEPTH), scene.columns, at(looks.recent, 0))[0]
        looks.like_past_target = correlate(truth_of(svm, slot), SIDE, at(looks.recent, 0))[0]
