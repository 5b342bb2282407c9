"""What the default method knows of its target at one moment, and how sure that makes it of a box."""

import ctypes
from typing import Any

from edge.native import Library

TEMPLATE_RATE, LATEST_SHARE = 0.018, 0.3  # slower drifts less, and follows a change of look worse
USUAL_LOOK_RATE, RECENT_LOOK_RATE, USUAL_CUE_RATE = 0.025, 0.7, 0.04
SPREAD = [1.0] * 8 + [0.0] * 6 + [1.0] * 2  # edges count wherever in the box they are, since things bend

# Evidence is a logistic regression of "target, or the best box without it" on four cues, each relative to this target.
LIKE_USUAL, LIKE_RECENT, SCORE_DROP, SHIFT, BIAS = 4.1, 7.5, 7.0, 0.3, 0.6
STEADIEST = 0.8  # a cap on the usual likeness, or the first move after a still spell would read as a loss
# Edges alone can vouch for a box, as when a lamp comes on or the camera goes to infrared.
SAME_EDGES, EDGE_EVIDENCE = 0.55, 20.0


class Appearance:
    """It changes only when the target is seen, so an empty scene never becomes usual."""

    def __init__(self, kernels: Library) -> None:
        self.kernels = kernels
        self.template, self.looks = kernels.new("Template"), kernels.new("Looks")
        self.template.spread[:] = SPREAD
        self.frames = self.lessons = 0  # seen by this model, and by the SVM
        self.size = 1.0  # of the box, against the one given
        self.score = self.height = self.likeness = 0.0  # the usual peak, its height over the floor, and like_usual

    def copy(self, other: "Appearance") -> None:
        for mine, theirs in (self.template, other.template), (self.looks, other.looks):
            ctypes.memmove(ctypes.byref(mine), ctypes.byref(theirs), ctypes.sizeof(mine))
        self.frames, self.lessons, self.size = other.frames, other.lessons, other.size
        self.score, self.height, self.likeness = other.score, other.height, other.likeness

    def start(self, svm: Any, scene: Any, view: Any, peak: Any, template_rate: float) -> None:
        self.kernels.make_template(self.template, svm, template_rate, LATEST_SHARE)
        self.kernels.remember(self.looks, view, 1.0, 1.0)
        self.kernels.search(peak, scene, self.template, True, 0.0)
        self.frames, self.lessons = 1, svm.lessons
        self.score, self.height, self.likeness = peak.score, peak.score - peak.floor, 0.75

    def update(self, svm: Any, view: Any, peak: Any) -> None:
        self.frames, self.lessons = self.frames + 1, svm.lessons
        young = 1 / self.frames  # each running mean starts as a plain one
        rate = max(USUAL_CUE_RATE, young)
        self.score += rate * (peak.score - self.score)
        self.height += rate * (peak.score - peak.floor - self.height)
        self.likeness += rate * (self.looks.like_usual - self.likeness)
        self.kernels.remember(self.looks, view, max(USUAL_LOOK_RATE, young / 2), RECENT_LOOK_RATE)
        self.kernels.make_template(self.template, svm, max(TEMPLATE_RATE, young), LATEST_SHARE)

    def drop(self, score: float) -> float:
        """0 for the usual peak, −1 for one no better than the background."""
        return (score - self.score) / max(self.height, 1e-3)

    def evidence(self, view: Any, drop: float) -> float:
        looks = self.looks
        self.kernels.compare(looks, view)
        likeness = LIKE_USUAL * looks.like_usual / min(max(self.likeness, 0.2), STEADIEST)
        overall = likeness + LIKE_RECENT * looks.like_recent + SCORE_DROP * min(drop, 0.1) - SHIFT * looks.shift + BIAS
        return float(max(overall, EDGE_EVIDENCE * (looks.edges_like_recent - SAME_EDGES)))
