"""The default method: DLCS-SSVM on edge and colour features, with a size estimate and a lost state."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.tracking.appearance import Appearance
from edge.tracking.finder import Finder, Sighting, Window
from edge.tracking.inputs import Box

SIDE = 12  # cells across a view
REACH, MAX_REACH = 15, 24  # cells that the search looks each way; the cost of a frame grows with its square
CONTEXT = 1.08  # a view is this much larger than the box, so that the target's outline is in it
MIN_VIEW_PX, SMALLEST_VIEW_PX = 18, 10  # at the start, and ever: a tiny target is tracked with its surroundings
FOCUS, PADDING_FOCUS = 0.5, 3.0  # how much less the edges of a view count, since they are most often background
TOLL = 0.15  # of the usual peak, on a long move: more loses fast targets, less jumps to look-alikes
HOPELESS_DROP = -0.55

SPACING = 2  # cells between training candidates
KAPPA, NEAR_COST = 0.75, 2.0  # κ and C⁺
EXPLORATIONS, REVISITS, FIRST_EXPLORATIONS = 2, 2, 16  # n₁ and n₂; more steps gain nothing

SURE_OF_SIZE = 5.0  # evidence; under it the target is partly hidden, and the fit would shrink the box
NUDGE = 0.3  # of the fit's shift
MAX_GROWTH = 0.06  # a frame
VAGUE_FIT = 12000.0  # the weight at which a fit is half believed
VAGUE_GROWTH, VAGUE_PULL = 0.0015, 0.003  # for the rest: vague fits lean small, and the size is likelier as it began

EARLY_SLACK, EARLY_FRAMES = 5.0, 15  # evidence given free while the usual look rests on few frames
DOUBT, SETTLED, TRUST = (
    3.0,
    5.0,
    7.0,
)  # evidence under which doubt begins, over which it can end, and the model is saved
RECOGNISED = 3.0  # evidence at which the trusted model is believed
PATIENCE = 200  # frames tracked in doubt, after which the new look is the target's


class Dlcs(Finder):
    """After a weak spell it may be on an occluder. It goes on, while a saved model looks for the target as it was."""

    def __init__(self) -> None:
        super().__init__()
        new = self.kernels.new
        self.scratch, self.scene, self.view = new("Scratch"), new("Map"), new("Map")
        self.svm, self.peak, self.fit = new("Learner"), new("Peak"), new("Fit")
        self.model, self.trusted = Appearance(self.kernels), Appearance(self.kernels)
        self.template = self.model.template
        self._summary = native.view(self.model.looks.summary)
        self._second_opinions: Iterator[Window] | None = None  # while in doubt

    def start(self, box: Box) -> None:
        self._frame_up(box)
        self.kernels.start_learning(self.svm, self.scene, SPACING, KAPPA, NEAR_COST)
        self._learn_afresh(1.0)

    def correct(self, box: Box) -> None:
        self._frame_up(box)
        self._learn_afresh(0.5)

    def look(self) -> NDArray[np.float32]:
        self.kernels.summarise(self.model.looks)
        return self._summary.copy()

    def reach_px(self) -> tuple[float, float]:
        return self.reach_x * self.width * self.pad_x / SIDE, self.reach_y * self.height * self.pad_y / SIDE

    def follow(self) -> bool:
        found = super().follow()
        if not found or self._evidence < DOUBT:
            self._second_opinions = self._second_opinions or self._here_and_there()
        if self._second_opinions:
            return self._ask_trusted(found, next(self._second_opinions))
        if self._evidence > TRUST and self.model.frames % 4 == 0:
            self._trust()
        return found

    def sight(self, x: float, y: float, scale: float, scouting: bool) -> Sighting:
        if self.lost or scouting:
            return self._sight(self.model, x, y, scale, 0.0, scouting)
        evidence, x, y, scale = self._sight(self.model, x, y, scale, TOLL, False)
        return Sighting(evidence + EARLY_SLACK * max(1 - self.model.frames / EARLY_FRAMES, 0), x, y, scale)

    def accept(self, sighting: Sighting) -> None:
        self._evidence, self.x, self.y, scale = sighting
        self._scale_by(scale)
        if self._evidence > SURE_OF_SIZE:
            self._fit_box()
        self.kernels.learn(self.svm, self.scene, self.view, self.peak.x, self.peak.y, EXPLORATIONS, REVISITS)
        self.model.update(self.svm, self.view, self.peak)

    def _sight(self, model: Appearance, x: float, y: float, scale: float, toll: float, scouting: bool) -> Sighting:
        kernels, frame, peak = self.kernels, self.frame, self.peak
        w, h = self.width * self.pad_x * scale, self.height * self.pad_y * scale
        kernels.observe(frame, self.patch, self.scratch, self.scene, x, y, w, h, self.reach_x, self.reach_y)
        kernels.search(peak, self.scene, model.template, True, toll * model.height)
        drop = model.drop(peak.score)
        if scouting and drop < HOPELESS_DROP:
            return Sighting(-math.inf, x, y, scale)
        x, y = self.inside(x + (peak.x - self.reach_x) * w / SIDE, y + (peak.y - self.reach_y) * h / SIDE)
        kernels.observe(frame, self.patch, self.scratch, self.view, x, y, w, h, 1, 1)
        return Sighting(model.evidence(self.view, drop), x, y, scale)

    def _fit_box(self) -> None:
        fit = self.fit
        self.kernels.fit_size(fit, self.model.looks, self.view)
        self.x += NUDGE * min(max(fit.across, -1.0), 1.0) * self.width * self.pad_x / SIDE
        self.y += NUDGE * min(max(fit.down, -1.0), 1.0) * self.height * self.pad_y / SIDE
        belief = fit.weight / (fit.weight + VAGUE_FIT)
        expected = VAGUE_GROWTH - VAGUE_PULL * 2 * (self._grown - 1) / (self._grown + 1)
        growth = min(max(belief * fit.grow + (1 - belief) * expected, -MAX_GROWTH), MAX_GROWTH)
        self._scale_by((2 + growth) / (2 - growth))

    def _scale_by(self, factor: float) -> None:
        if factor < 1:
            factor = min(max(factor, SMALLEST_VIEW_PX / min(self.width * self.pad_x, self.height * self.pad_y)), 1.0)
        elif factor > 1:
            factor = max(min(factor, 1.2 * self.frame.width / self.width, 1.2 * self.frame.height / self.height), 1.0)
        self.width, self.height, self._grown = self.width * factor, self.height * factor, self._grown * factor

    def _here_and_there(self) -> Iterator[Window]:
        for window in self.windows():
            yield self.x, self.y, 1.0
            yield window

    def _ask_trusted(self, found: bool, window: Window) -> bool:
        x, y, scale = window
        sighting = self._sight(self.trusted, x, y, scale * self._trusted_size / self._grown, 0.0, True)
        away = self.sizes_away(sighting)
        agreed = found and away < 0.3 and sighting.evidence > RECOGNISED and self._evidence > SETTLED
        if agreed or self.model.frames - self.trusted.frames > PATIENCE:
            self._trust()
        elif sighting.evidence > RECOGNISED + (away > 2) and (away > 0.4 or not found):
            self.model.copy(self.trusted)
            self.kernels.unlearn(self.svm, self._trusted_lessons)
            self.take(sighting)
            return True
        return found

    def _trust(self) -> None:
        self.trusted.copy(self.model)
        self._trusted_size, self._trusted_lessons, self._second_opinions = self._grown, self.svm.lessons, None

    def _frame_up(self, box: Box) -> None:
        self.place(box)
        w, h = max(self.width * CONTEXT, MIN_VIEW_PX), max(self.height * CONTEXT, MIN_VIEW_PX)
        self.pad_x, self.pad_y, self._grown = w / self.width, h / self.height, 1.0
        stretch = min(max(math.sqrt(h / w), 0.5), 2.0)  # so that the search reaches as many pixels across as down
        self.reach_x, self.reach_y = min(round(REACH * stretch), MAX_REACH), min(round(REACH / stretch), MAX_REACH)
        for cells, more_x, more_y in (self.scene, self.reach_x, self.reach_y), (self.view, 1, 1):
            self.kernels.observe(self.frame, self.patch, self.scratch, cells, self.x, self.y, w, h, more_x, more_y)

    def _learn_afresh(self, template_rate: float) -> None:
        kernels = self.kernels
        kernels.learn(self.svm, self.scene, self.view, self.reach_x, self.reach_y, FIRST_EXPLORATIONS, REVISITS)
        focus = (FOCUS + PADDING_FOCUS * (pad / CONTEXT - 1) for pad in (self.pad_x, self.pad_y))
        kernels.focus_template(self.model.template, self.svm, *focus)
        kernels.start_fitting(self.fit)
        self.model.start(self.svm, self.scene, self.view, self.peak, template_rate)
        self._trust()
