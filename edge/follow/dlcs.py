"""The default method: DLCS-SSVM on edge and colour features, with a size estimate and a lost state."""

import math

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.follow.appearance import Appearance
from edge.follow.follower import Follower, Proposal, Search, Workspace
from edge.geometry import Box

SIDE = 12  # cells across a view
REACH, MAX_REACH = 14, 24  # cells that the search looks each way; the cost of a frame grows with its square
REACH_PX, MIN_REACH = 240, 10  # a large target looks less far, since reading the frame is then the cost
MAX_CELLS = 1920  # of a map, whatever the shape of the box
GUIDED_REACH, GUIDED_CELLS = 5, 600  # the same around a predicted place
CONTEXT = 0.1  # a view is this much larger than a small box, so that the target's outline is in it
NO_CONTEXT_PX = 500  # by this size there is none: fine texture averages away, and the background would be followed
MIN_VIEW_PX, SMALLEST_VIEW_PX = 18, 10  # at the start, and ever: a tiny target is tracked with its surroundings
FOCUS, PADDING_FOCUS = 0.6, 3.0  # how much less the edges of a view count, since they are most often background
MOTION_PENALTY = 0.17  # of the usual peak, on a long move: more loses fast targets, less jumps to look-alikes
HOPELESS_DROP = -0.68  # a scouted box that scores under this is not examined
GONE = 0.55  # this far out of the frame, a box would hold mostly the repeated edge

SPACING = 2  # cells between training candidates
KAPPA, NEAR_COST = 0.75, 2.0  # κ and C⁺
EXPLORATIONS, REVISITS, FIRST_EXPLORATIONS = 2, 2, 16  # n₁ and n₂; more steps gain nothing

SURE_OF_SIZE = 5.5  # evidence; under it the target is partly hidden, and the fit would shrink the box
NUDGE = 0.3  # of the fit's shift
MAX_GROWTH = 0.06  # a frame
VAGUE_FIT = 9000.0  # the weight at which a fit is half believed
VAGUE_GROWTH, VAGUE_PULL = 0.001, 0.001  # for the rest: vague fits lean small, and the size is likelier as it began

STRAYED, STRAYED_BY = 0.6, 0.22  # likeness to something else, and its lead over likeness to the target
DECOY_EVIDENCE = -3.0

EARLY_SLACK, EARLY_FRAMES = 5.0, 15  # evidence given free while the usual look rests on few frames


class Dlcs(Follower):
    def __init__(self, workspace: Workspace, guided: bool = False) -> None:
        super().__init__(workspace, guided)
        new = self.kernels.new
        self.scratch, self.scene, self.view = workspace.scratch("Scratch"), new("Map"), new("Map")
        self.svm = self.new_learner((GUIDED_CELLS if guided else MAX_CELLS) + SIDE * SIDE)
        self.peak, self.fit = new("Peak"), new("Fit")
        self.model = Appearance(self.kernels)
        self.decoy: Appearance | None = None  # something that was taken for the target, and is not
        self.evidence = 0.0  # for the box last committed to
        self._summary = native.view(self.model.looks.summary)

    def start(self, box: Box) -> None:
        self._frame_up(box)
        self.kernels.start_learning(self.svm, self.scene, SPACING, KAPPA, NEAR_COST)
        self._learn_afresh(1.0)

    def correct(self, box: Box) -> None:
        self._frame_up(box)
        self._learn_afresh(0.5)

    def learn_at(self, box: Box) -> None:
        self._frame_up(box)
        self.kernels.learn(self.svm, self.scene, self.view, self.reach_x, self.reach_y, 2 * EXPLORATIONS, REVISITS)
        self.kernels.compare(self.model.looks, self.view)
        self.kernels.search(self.peak, self.scene, self.model.template, True, 0.0)
        self.model.update(self.svm, self.view, self.peak)

    def look(self) -> NDArray[np.float32]:
        self.kernels.summarise(self.model.looks)
        return self._summary.copy()

    def reach_px(self) -> tuple[float, float]:
        return self.reach_x * self.width * self.pad_x / SIDE, self.reach_y * self.height * self.pad_y / SIDE

    def propose(self, x: float, y: float, scale: float, search: Search) -> Proposal:
        if search is not Search.FOLLOW:
            return self.propose_with(self.model, x, y, scale, 0.0, search is Search.SCOUT)
        evidence, x, y, scale = self.propose_with(self.model, x, y, scale, self._penalty, False)
        slack = 0.0 if self.guided else EARLY_SLACK  # a guided follower that is unsure can sit a frame out
        return Proposal(evidence + slack * max(1 - self.model.frames / EARLY_FRAMES, 0), x, y, scale)

    def commit(self, proposal: Proposal) -> None:
        self.evidence, self.x, self.y, scale = proposal
        self._scale_by(scale)
        if self.evidence > SURE_OF_SIZE:
            self._fit_box()
        self.kernels.learn(self.svm, self.scene, self.view, self.peak.x, self.peak.y, EXPLORATIONS, REVISITS)
        self.model.update(self.svm, self.view, self.peak)
        if self.model.frames % 8 == 0:
            self._set_reach()

    def propose_with(
        self, model: Appearance, x: float, y: float, scale: float, penalty: float, scouting: bool
    ) -> Proposal:
        kernels, frame, peak = self.kernels, self.frame, self.peak
        w, h = self.width * self.pad_x * scale, self.height * self.pad_y * scale
        kernels.observe(frame, self.patch, self.scratch, self.scene, x, y, w, h, self.reach_x, self.reach_y)
        kernels.search(peak, self.scene, model.template, True, penalty * model.height)
        drop = model.drop(peak.score)
        if scouting and drop < HOPELESS_DROP:
            return Proposal(-math.inf, x, y, scale)
        x, y = x + (peak.x - self.reach_x) * w / SIDE, y + (peak.y - self.reach_y) * h / SIDE
        if self.outside(x, y, scale) > self._gone:
            return Proposal(-math.inf, *self.inside(x, y), scale)
        kernels.observe(frame, self.patch, self.scratch, self.view, x, y, w, h, 1, 1)
        return Proposal(self._weigh(model, drop), x, y, scale)

    def outside(self, x: float, y: float, scale: float = 1.0) -> float:
        """The share of a box's width or height that is out of the frame, not counting a box too large for it."""
        w, h, frame = self.width * scale, self.height * scale, self.frame
        return max(
            0.5 - min(x, frame.width - x) / min(w, frame.width),
            0.5 - min(y, frame.height - y) / min(h, frame.height),
            0.0,
        )

    def _weigh(self, model: Appearance, drop: float) -> float:
        """The evidence for the box in `view`."""
        evidence = model.evidence(self.view, drop)
        if self.decoy and evidence > 0:
            self.kernels.compare(self.decoy.looks, self.view)
            if self.decoy.looks.like_recent > max(STRAYED, model.looks.like_recent + STRAYED_BY):
                return DECOY_EVIDENCE
        return evidence

    def _fit_box(self) -> None:
        fit = self.fit
        self.kernels.fit_size(fit, self.model.looks, self.view)
        self.x += NUDGE * min(max(fit.across, -1.0), 1.0) * self.width * self.pad_x / SIDE
        self.y += NUDGE * min(max(fit.down, -1.0), 1.0) * self.height * self.pad_y / SIDE
        belief = fit.weight / (fit.weight + VAGUE_FIT)
        expected = VAGUE_GROWTH - VAGUE_PULL * 2 * (self.model.size - 1) / (self.model.size + 1)
        growth = min(max(belief * fit.grow + (1 - belief) * expected, -MAX_GROWTH), MAX_GROWTH)
        self._scale_by((2 + growth) / (2 - growth))

    def _scale_by(self, factor: float) -> None:
        if factor < 1:
            factor = min(max(factor, SMALLEST_VIEW_PX / min(self.width * self.pad_x, self.height * self.pad_y)), 1.0)
        elif factor > 1:
            factor = max(min(factor, 1.2 * self.frame.width / self.width, 1.2 * self.frame.height / self.height), 1.0)
        self.width, self.height, self.model.size = self.width * factor, self.height * factor, self.model.size * factor

    def _set_reach(self) -> None:
        w, h = self.width * self.pad_x, self.height * self.pad_y
        reach = GUIDED_REACH if self.guided else min(REACH, max(REACH_PX * SIDE / math.sqrt(w * h), MIN_REACH))
        self._penalty = MOTION_PENALTY * (reach / REACH) * (reach / REACH)  # so a short move costs the same
        stretch = min(max(math.sqrt(h / w), 0.5), 2.0)  # so that the search reaches as many pixels across as down
        self.reach_x, self.reach_y = min(round(reach * stretch), MAX_REACH), min(round(reach / stretch), MAX_REACH)

    def _frame_up(self, box: Box) -> None:
        self.place(box)
        self._gone = max(GONE, self.outside(self.x, self.y) + GONE / 2)  # it may have begun half outside
        w, h = (
            max(side * (1 + CONTEXT * max(1 - side / NO_CONTEXT_PX, 0)), MIN_VIEW_PX)
            for side in (self.width, self.height)
        )
        self.pad_x, self.pad_y, self.model.size = w / self.width, h / self.height, 1.0
        self._set_reach()
        for cells, more_x, more_y in (self.scene, self.reach_x, self.reach_y), (self.view, 1, 1):
            self.kernels.observe(self.frame, self.patch, self.scratch, cells, self.x, self.y, w, h, more_x, more_y)

    def _learn_afresh(self, template_rate: float) -> None:
        kernels = self.kernels
        kernels.learn(self.svm, self.scene, self.view, self.reach_x, self.reach_y, FIRST_EXPLORATIONS, REVISITS)
        focus = (FOCUS + PADDING_FOCUS * max(pad / (1 + CONTEXT) - 1, 0) for pad in (self.pad_x, self.pad_y))
        kernels.focus_template(self.model.template, self.svm, *focus)
        kernels.start_fitting(self.fit)
        self.model.start(self.svm, self.scene, self.view, self.peak, template_rate)
