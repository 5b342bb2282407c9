"""The default method: DLCS-SSVM on edge and colour features, with a size estimate and a lost state."""

import math

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.follow.appearance import CHANCE_CONTRAST, Appearance
from edge.follow.follower import Follower, Proposal, Search, Workspace
from edge.follow.outline import FIRST_LOOKS, Outline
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
COLOUR_FAVOUR = 0.5  # of the usual peak, for a box that holds all the target's colours and has none around it
BENDING_WEIGHT = 12.0  # both count this much more while it bends before a still camera, when its pattern says little
HOPELESS_DROP = -0.68  # a scouted box that scores under this is not examined
GONE = 0.55  # this far out of the frame, a box would hold mostly the repeated edge

SPACING = 2  # cells between training candidates
KAPPA, NEAR_COST = 0.75, 2.0  # κ and C⁺
EXPLORATIONS, REVISITS, FIRST_EXPLORATIONS = 2, 2, 16  # n₁ and n₂; more steps gain nothing

SURE = 7.0  # evidence; under it the target may be partly hidden, so a glance will not do and a fit would shrink the box
GLANCE_REACH, SEARCH_EVERY = 4, 12  # cells, and frames between whole searches, which show the SVM what else is near
MOMENTUM = 0.6  # of the last move, that a glance expects again

NUDGE = 0.3  # of the fit's shift
MAX_GROWTH = 0.06  # a frame
VAGUE_FIT = 9000.0  # the weight at which a fit is half believed
VAGUE_GROWTH = 0.001  # for the rest, since vague fits lean small
CLEAR_CONTRAST = 0.4  # with less as a rule, the silhouette takes in its neighbours and its shape is not believed
SHAPE_PULL = 0.03  # a frame, back to the shape that was given, while a moving camera hides the true one

EARLY_SLACK, EARLY_FRAMES = 8.0, 15  # evidence given free at the start, while the usual look rests on few frames


class Dlcs(Follower):
    def __init__(self, workspace: Workspace, guided: bool = False) -> None:
        super().__init__(workspace, guided)
        new = self.kernels.new
        self.scratch, self.scene, self.view = workspace.scratch("Scratch"), new("Map"), new("Map")
        self.svm = self.new_learner((GUIDED_CELLS if guided else MAX_CELLS) + SIDE * SIDE)
        self.peak, self.fit = new("Peak"), new("Fit")
        self.model = Appearance(self.kernels)
        self.outline = None if guided else Outline(workspace)  # a guide gives the shape
        self.evidence = 0.0  # for the box last committed to
        self.contrast, self.glanced = 0.0, False  # of the latest proposal
        self._move = 0.0, 0.0
        self._summary = native.view(self.model.looks.summary)

    def start(self, box: Box) -> None:
        self.place(box)
        self.model.across = self.model.down = 1.0
        self._frame_up(box)
        self.kernels.start_learning(self.svm, self.scene, SPACING, KAPPA, NEAR_COST)
        self._learn_afresh(1.0)

    def correct(self, box: Box) -> None:
        self._frame_up(box)
        self._learn_afresh(0.5)

    def learn_at(self, box: Box) -> None:
        self._frame_up(box)
        kernels, model, peak = self.kernels, self.model, self.peak
        kernels.learn(self.svm, self.scene, self.view, self.reach_x, self.reach_y, 2 * EXPLORATIONS, REVISITS)
        kernels.compare(model.looks, self.view)
        kernels.search(peak, self.scene, model.template, True, 0.0, 0.0)
        model.update(self.svm, self.view, peak.score, peak.score - peak.floor, model.contrast)

    def look(self) -> NDArray[np.float32]:
        self.kernels.summarise(self.model.looks)
        return self._summary.copy()

    def reach_px(self) -> tuple[float, float]:
        return self.reach_x * self.width * self.pad_x / SIDE, self.reach_y * self.height * self.pad_y / SIDE

    def propose(self, x: float, y: float, scale: float, search: Search) -> Proposal:
        model = self.model
        if search is not Search.FOLLOW:
            return self.propose_with(model, x, y, scale, 0.0, search is Search.SCOUT)
        if not self.outline:  # guided; when unsure it can sit a frame out, so it needs no slack
            return self.propose_with(model, x, y, scale, self._penalty, False)
        if expected := self._look_ahead(self.outline, x, y, scale):
            return expected
        evidence, x, y, scale = self.propose_with(model, x, y, scale, self._penalty, False)
        return Proposal(evidence + EARLY_SLACK * max(1 - model.lessons / EARLY_FRAMES, 0), x, y, scale)

    def commit(self, proposal: Proposal) -> None:
        model, peak, height = self.model, self.peak, self.model.height
        self._move = proposal.x - self.x, proposal.y - self.y
        self.evidence, self.x, self.y, scale = proposal
        if scale != 1:
            self._resize(scale, scale)
        if self.evidence > SURE:
            self._fit_box()
        explorations = 1 if self.glanced else EXPLORATIONS  # a small map has few boxes to learn from
        self.kernels.learn(self.svm, self.scene, self.view, peak.x, peak.y, explorations, REVISITS)
        if not self.glanced:
            if self.outline:
                stands_out = self.contrast > CHANCE_CONTRAST and model.contrast > CLEAR_CONTRAST
                if stretch := self.outline.stretch(self.scene, peak.x, peak.y, model.palette, stands_out):
                    self._resize(_exp(stretch), _exp(-stretch))
            height = peak.score - peak.floor
            self._set_reach()
        model.update(self.svm, self.view, peak.score, height, self.contrast)

    def propose_with(
        self, model: Appearance, x: float, y: float, scale: float, penalty: float, scouting: bool
    ) -> Proposal:
        """Search a whole window for a box of this many times the model's own size."""
        kernels, frame, scene, peak = self.kernels, self.frame, self.scene, self.peak
        w, h = self.sides_of(model, scale)
        w, h, self.glanced = w * self.pad_x, h * self.pad_y, False
        kernels.observe(frame, self.patch, self.scratch, scene, x, y, w, h, self.reach_x, self.reach_y)
        unit = model.height  # of the penalty and the favour
        if outline := self.outline:
            outline.mark(scene, model.palette)
            if penalty and outline.is_bending:
                unit *= 1 + BENDING_WEIGHT * outline.stillness
        kernels.search(peak, scene, model.template, True, penalty * unit, COLOUR_FAVOUR * model.colourfulness * unit)
        drop = model.drop(peak.score)
        if scouting and drop < HOPELESS_DROP:
            return Proposal(-math.inf, x, y, scale)
        x, y = x + (peak.x - self.reach_x) * w / SIDE, y + (peak.y - self.reach_y) * h / SIDE
        if self.outside(x, y, scale) > self._gone:
            return Proposal(-math.inf, *self.inside(x, y), scale)
        self.contrast = kernels.contrast(scene, peak.x, peak.y) if self.outline else 0.0
        kernels.observe(frame, self.patch, self.scratch, self.view, x, y, w, h, 1, 1)
        return Proposal(model.evidence(self.view, drop, self.contrast), x, y, scale)

    def sides_of(self, model: Appearance, scale: float = 1.0) -> tuple[float, float]:
        """Of the box, as a saved model has it."""
        own = self.model
        return self.width * scale * (model.across / own.across), self.height * scale * (model.down / own.down)

    def _look_ahead(self, outline: Outline, x: float, y: float, scale: float) -> Proposal | None:
        """The box where the last move leads, if the target is surely there. A look-alike nearby then has no chance."""
        if self.evidence <= SURE or self.model.frames <= FIRST_LOOKS or outline.is_bending:
            return None
        x, y = x + MOMENTUM * self._move[0], y + MOMENTUM * self._move[1]
        if self.model.frames % SEARCH_EVERY:
            proposal = self._glance(outline, x, y, scale)
        else:
            proposal = self.propose_with(self.model, x, y, scale, 2 * MOTION_PENALTY, False)
        return proposal if proposal.evidence > SURE else None

    def _glance(self, outline: Outline, x: float, y: float, scale: float) -> Proposal:
        """Search a small window, and cut the view from its map. That is a third of the work."""
        kernels, model, scene, peak = self.kernels, self.model, self.scene, self.peak
        w, h, (reach_x, reach_y) = self.width * self.pad_x * scale, self.height * self.pad_y * scale, self._glance_reach
        kernels.observe(self.frame, self.patch, self.scratch, scene, x, y, w, h, reach_x, reach_y)
        kernels.search(peak, scene, model.template, True, self._glance_penalty * model.height, 0.0)
        across, down = peak.x - reach_x, peak.y - reach_y
        x, y = x + across * w / SIDE, y + down * h / SIDE
        if abs(across) > reach_x - 1 or abs(down) > reach_y - 1 or self.outside(x, y, scale) > self._gone:
            return Proposal(-math.inf, x, y, scale)
        kernels.cut_view(scene, peak.x, peak.y, self.view)
        outline.mark(scene, model.palette)
        self.contrast, self.glanced = kernels.contrast(scene, peak.x, peak.y), True
        return Proposal(model.evidence(self.view, model.drop(peak.score), self.contrast), x, y, scale)

    def outside(self, x: float, y: float, scale: float = 1.0) -> float:
        """The share of a box's width or height that is out of the frame, not counting a box too large for it."""
        w, h, frame = self.width * scale, self.height * scale, self.frame
        return max(
            0.5 - min(x, frame.width - x) / min(w, frame.width),
            0.5 - min(y, frame.height - y) / min(h, frame.height),
            0.0,
        )

    def _fit_box(self) -> None:
        fit = self.fit
        self.kernels.fit_size(fit, self.model.looks, self.view)
        self.x += NUDGE * min(max(fit.across, -1.0), 1.0) * self.width * self.pad_x / SIDE
        self.y += NUDGE * min(max(fit.down, -1.0), 1.0) * self.height * self.pad_y / SIDE
        belief = fit.weight / (fit.weight + VAGUE_FIT)
        growth, stretch = min(max(belief * fit.grow + (1 - belief) * VAGUE_GROWTH, -MAX_GROWTH), MAX_GROWTH), 0.0
        if self.outline:
            across, down = self.model.across, self.model.down * self._given_stretch
            stretch = SHAPE_PULL * (1 - self.outline.stillness) * (down - across) / (down + across)
        self._resize(_exp(growth + stretch), _exp(growth - stretch))

    def _resize(self, across: float, down: float) -> None:
        """By these factors, as far as the view stays of some size and the box not much larger than the frame."""
        w, h, frame, model = self.width, self.height, self.frame, self.model
        smallest = min(SMALLEST_VIEW_PX / min(w * self.pad_x, h * self.pad_y), 1.0)
        largest = max(1.2 * min(frame.width / w, frame.height / h), 1.0)
        across, down = min(max(across, smallest), largest), min(max(down, smallest), largest)
        self.width, self.height = w * across, h * down
        model.across, model.down = model.across * across, model.down * down

    def _set_reach(self) -> None:
        w, h = self.width * self.pad_x, self.height * self.pad_y
        reach = GUIDED_REACH if self.guided else min(REACH, max(REACH_PX * SIDE / math.sqrt(w * h), MIN_REACH))
        self._penalty = MOTION_PENALTY * (reach / REACH) * (reach / REACH)  # so a short move costs the same
        stretch = min(max(math.sqrt(h / w), 0.5), 2.0)  # so that the search reaches as many pixels across as down
        self.reach_x, self.reach_y = min(round(reach * stretch), MAX_REACH), min(round(reach / stretch), MAX_REACH)
        self._glance_reach = max(round(GLANCE_REACH * stretch), 2), max(round(GLANCE_REACH / stretch), 2)
        self._glance_penalty = self._penalty * (GLANCE_REACH / reach) * (GLANCE_REACH / reach)

    def _frame_up(self, box: Box) -> None:
        model = self.model
        model.across, model.down = model.across * box[2] / self.width, model.down * box[3] / self.height
        self._given_stretch = model.across / model.down
        self.place(box)
        self._gone = max(GONE, self.outside(self.x, self.y) + GONE / 2)  # it may have begun half outside
        w, h = (
            max(side * (1 + CONTEXT * max(1 - side / NO_CONTEXT_PX, 0)), MIN_VIEW_PX)
            for side in (self.width, self.height)
        )
        self.pad_x, self.pad_y, self._move = w / self.width, h / self.height, (0.0, 0.0)
        self._set_reach()
        for cells, more_x, more_y in (self.scene, self.reach_x, self.reach_y), (self.view, 1, 1):
            self.kernels.observe(self.frame, self.patch, self.scratch, cells, self.x, self.y, w, h, more_x, more_y)

    def _learn_afresh(self, template_rate: float) -> None:
        kernels = self.kernels
        kernels.learn(self.svm, self.scene, self.view, self.reach_x, self.reach_y, FIRST_EXPLORATIONS, REVISITS)
        focus = (FOCUS + PADDING_FOCUS * max(pad / (1 + CONTEXT) - 1, 0) for pad in (self.pad_x, self.pad_y))
        kernels.focus_template(self.model.template, self.svm, *focus)
        kernels.start_fitting(self.fit)
        contrast = 0.0
        if self.outline:
            self.outline.start(self.scene, self.reach_x, self.reach_y, self.model.palette, template_rate)
            self.outline.mark(self.scene, self.model.palette)
            contrast = kernels.contrast(self.scene, self.reach_x, self.reach_y)
        self.model.start(self.svm, self.scene, self.view, self.peak, template_rate, contrast)


def _exp(x: float) -> float:
    """For a small x, with the same bits on every CPU."""
    return (2 + x) / (2 - x)
