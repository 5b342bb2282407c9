"""The default method: DLCS-SSVM on edge and colour features, with a size estimate and a lost state."""

import math

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.tracking.finder import Finder, Sighting
from edge.tracking.inputs import Box

SIDE = 12  # cells of a box
MIN_VIEW_PX = 24  # a smaller target is tracked together with what surrounds it
SMALLEST_VIEW_PX = 10

SPACING = 2  # cells between training candidates
KAPPA, NEAR_COST = 0.67, 2.0
EXPLORATIONS, REVISITS = 3, 5  # n₁ and n₂; more of them gain nothing
FIRST_EXPLORATIONS = 10
TEMPLATE_RATE, LATEST_SHARE = 0.02, 0.4
LOOK_RATE, RECENT_RATE = 0.03, 1.0
USUAL_RATE = 0.04

GROWTH_GAIN, GROWTH_PRIOR, MAX_GROWTH = 0.6, 8000.0, 0.06
WIDEN_GAIN, WIDEN_PRIOR = 0.0, 8000.0

# Evidence is a logistic regression on four cues.
LIKE_USUAL, LIKE_RECENT, SCORE_DROP, SHIFT, BIAS = 4.1, 7.5, 6.0, 0.22, 0.0
HOPELESS_DROP = -0.6
TUNE = [16, 4, 400, 80, 1, 3, 127, 0, 127, 0]


class Dlcs(Finder):
    def __init__(self) -> None:
        super().__init__()
        new = self.kernels.new
        self.scratch, self.scene, self.view = new("Scratch"), new("Map"), new("Map")
        self.svm, self.template, self.peak = new("Learner"), new("Template"), new("Peak")
        self.looks, self.fit = new("Looks"), new("Fit")
        self.summary = native.view(self.looks.summary)

    def start(self, box: Box) -> None:
        self.scratch.tune[:10] = TUNE
        self._look_at(box)
        self.kernels.start_learning(self.svm, self.scene, SPACING, KAPPA, NEAR_COST)
        self._learn_afresh(1.0)

    def correct(self, box: Box) -> None:
        self._look_at(box)
        self._learn_afresh(0.5)

    def look(self) -> NDArray[np.float32]:
        self.kernels.summarise(self.looks, self.view)
        return self.summary.copy()

    def reach_px(self) -> tuple[float, float]:
        return self.reach_x * self.width * self.pad_x / SIDE, self.reach_y * self.height * self.pad_y / SIDE

    def sight(self, x: float, y: float, scale: float, scouting: bool) -> Sighting:
        kernels, frame, peak, looks = self.kernels, self.frame, self.peak, self.looks
        w, h = self.width * self.pad_x * scale, self.height * self.pad_y * scale
        kernels.observe(frame, self.patch, self.scratch, self.scene, x, y, w, h, self.reach_x, self.reach_y)
        kernels.search(peak, self.scene, self.template, True)
        drop = (peak.score - self.usual_score) / (self.usual_height + 1e-3)
        if scouting and drop < HOPELESS_DROP:
            return Sighting(-math.inf, x, y, scale)
        x = min(max(x + (peak.x - self.reach_x) * w / SIDE, 0.0), frame.width)
        y = min(max(y + (peak.y - self.reach_y) * h / SIDE, 0.0), frame.height)
        kernels.observe(frame, self.patch, self.scratch, self.view, x, y, w, h, 1, 1)
        kernels.compare(looks, self.view)
        likeness = looks.like_usual / min(max(self.usual_likeness, 0.2), 0.8)
        evidence = LIKE_USUAL * likeness + LIKE_RECENT * looks.like_recent + SCORE_DROP * min(drop, 0.1)
        return Sighting(evidence - SHIFT * looks.shift + BIAS, x, y, scale)

    def accept(self, sighting: Sighting) -> None:
        kernels, peak, looks = self.kernels, self.peak, self.looks
        _, self.x, self.y, scale = sighting
        self._resize(scale)
        self.frames += 1
        rate = max(USUAL_RATE, 1 / self.frames)
        self.usual_score += rate * (peak.score - self.usual_score)
        self.usual_height += rate * (peak.score - peak.floor - self.usual_height)
        self.usual_likeness += rate * (looks.like_usual - self.usual_likeness)
        kernels.remember(looks, self.view, LOOK_RATE, RECENT_RATE, 0.0)
        kernels.learn(self.svm, self.scene, self.view, peak.x, peak.y, EXPLORATIONS, REVISITS)
        kernels.make_template(self.template, self.svm, TEMPLATE_RATE, LATEST_SHARE)

    def _resize(self, scale: float) -> None:
        fit = self.fit
        self.kernels.fit_size(fit, self.looks, self.view)
        growth = min(max(GROWTH_GAIN * fit.grow * fit.weight / (fit.weight + GROWTH_PRIOR), -MAX_GROWTH), MAX_GROWTH)
        factor = scale * (2 + growth) / (2 - growth)
        smallest = SMALLEST_VIEW_PX / min(self.width * self.pad_x, self.height * self.pad_y)
        largest = 1.2 * min(self.frame.width / self.width, self.frame.height / self.height)
        factor = min(max(factor, min(smallest, 1.0)), max(largest, 1.0))
        widen = 1 + min(max(WIDEN_GAIN * fit.widen * fit.widen_weight / (fit.widen_weight + WIDEN_PRIOR), -0.04), 0.04)
        self.width, self.height = self.width * factor * widen, self.height * factor / widen

    def _look_at(self, box: Box) -> None:
        self.place(box)
        w, h = max(self.width, MIN_VIEW_PX), max(self.height, MIN_VIEW_PX)
        self.pad_x, self.pad_y = w / self.width, h / self.height
        stretch = min(max(math.sqrt(h / w), 0.5), 2.0)
        self.reach_x, self.reach_y = round(SIDE * stretch), round(SIDE / stretch)
        for target, more_x, more_y in (self.scene, self.reach_x, self.reach_y), (self.view, 1, 1):
            self.kernels.observe(self.frame, self.patch, self.scratch, target, self.x, self.y, w, h, more_x, more_y)

    def _learn_afresh(self, template_rate: float) -> None:
        kernels, peak = self.kernels, self.peak
        kernels.learn(self.svm, self.scene, self.view, self.reach_x, self.reach_y, FIRST_EXPLORATIONS, REVISITS)
        kernels.make_template(self.template, self.svm, template_rate, LATEST_SHARE)
        kernels.remember(self.looks, self.view, 1.0, 1.0, 1.0)
        kernels.start_fitting(self.fit)
        kernels.search(peak, self.scene, self.template, True)
        self.frames, self.usual_likeness = 1, 0.75
        self.usual_score, self.usual_height = peak.score, peak.score - peak.floor
