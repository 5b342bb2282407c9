"""What the default method knows of its target at one moment, and how sure that makes it of a box."""

import ctypes
from operator import mul
from typing import Any, NamedTuple

from edge.native import Library

TEMPLATE_RATE, LATEST_SHARE = 0.018, 0.3  # slower drifts less, and follows a change of look worse
USUAL_RATE, RECENT_RATE, CUE_RATE = 0.025, 0.7, 0.04
SPREAD = [1.0] * 8 + [0.0] * 6 + [1.0] * 2  # edges count wherever in the box they are, since things bend
CHANCE_CONTRAST = 0.25  # any box has about this much against its ring, by a palette that was learned from it
STEADIEST = 0.8  # a cap on the usual likeness, or the first move after a still spell would read as a loss
# Edges alone can vouch for a box, as when a lamp comes on or the camera goes to infrared.
SAME_EDGES, EDGE_EVIDENCE = 0.55, 20.0


class Cues(NamedTuple):
    """Of a box, each relative to this target."""

    like_usual: float  # the correlation with its usual look
    like_recent: float  # and with that of the last few frames
    drop: float  # of the SVM's score
    shift: float  # of the mean colour and texture
    contrast: float  # how much it stands out by the target's colours
    one: float = 1.0


# Evidence is a logistic regression of "the target, or the best box without it": see `make fit-evidence`.
# The two sets of weights are mixed as far as colours tell the target from its surroundings.
IN_COLOUR = Cues(like_usual=14.08, like_recent=1.17, drop=10.09, shift=-0.11, contrast=15.01, one=-2.97)
IN_GREY = Cues(like_usual=4.47, like_recent=5.82, drop=4.32, shift=-0.35, contrast=3.35, one=0.5)


class Appearance:
    """It changes only when the target is seen, so an empty scene never becomes usual."""

    def __init__(self, kernels: Library) -> None:
        self.kernels = kernels
        self.template, self.looks, self.palette = self._records = list(
            map(kernels.new, ("Template", "Looks", "Palette"))
        )
        self.template.spread[:] = SPREAD
        self.frames = self.lessons = 0  # seen by this model, and by the SVM
        self.across = self.down = 1.0  # the box's sides, against those at the start
        self.score = self.height = self.likeness = 0.0  # the usual peak, its height over the floor, and like_usual
        self.contrast = 0.0  # the usual one

    def copy(self, other: "Appearance") -> None:
        for mine, theirs in zip(self._records, other._records, strict=True):
            ctypes.memmove(ctypes.byref(mine), ctypes.byref(theirs), ctypes.sizeof(mine))
        self.frames, self.lessons, self.across, self.down = other.frames, other.lessons, other.across, other.down
        self.score, self.height = other.score, other.height
        self.likeness, self.contrast = other.likeness, other.contrast

    def start(self, svm: Any, scene: Any, view: Any, peak: Any, template_rate: float, contrast: float) -> None:
        self.kernels.make_template(self.template, svm, template_rate, LATEST_SHARE)
        self.kernels.remember(self.looks, view, 1.0, 1.0)
        self.kernels.search(peak, scene, self.template, True, 0.0, 0.0)
        self.frames, self.lessons = 1, svm.lessons
        self.score, self.height, self.likeness, self.contrast = peak.score, peak.score - peak.floor, 0.75, contrast

    def update(self, svm: Any, view: Any, score: float, height: float, contrast: float) -> None:
        self.frames, self.lessons = self.frames + 1, svm.lessons
        young = 1 / self.frames  # each running mean starts as a plain one
        rate = max(CUE_RATE, young)
        self.score += rate * (score - self.score)
        self.height += rate * (height - self.height)
        self.likeness += rate * (self.looks.like_usual - self.likeness)
        self.contrast += rate * (contrast - self.contrast)
        self.kernels.remember(self.looks, view, max(USUAL_RATE, young / 2), RECENT_RATE)
        self.kernels.make_template(self.template, svm, max(TEMPLATE_RATE, young), LATEST_SHARE)

    @property
    def colourfulness(self) -> float:
        """How far colours tell this target from its surroundings, from 0 to 0.75."""
        return 1 - CHANCE_CONTRAST / self.contrast if self.contrast > CHANCE_CONTRAST else 0.0

    def drop(self, score: float) -> float:
        """0 for the usual peak, −1 for one no better than the background."""
        return (score - self.score) / max(self.height, 1e-3)

    def cues(self, view: Any, drop: float, contrast: float) -> tuple[float, ...]:
        """In the order of `Cues`."""
        looks = self.looks
        self.kernels.compare(looks, view)
        usual = looks.like_usual / min(max(self.likeness, 0.2), STEADIEST)
        colours = self.colourfulness * (min(contrast, self.contrast) - CHANCE_CONTRAST)
        return usual, looks.like_recent, min(drop, 0.1), looks.shift, colours, 1.0

    def evidence(self, view: Any, drop: float, contrast: float) -> float:
        cues, share = self.cues(view, drop, contrast), self.colourfulness
        overall = share * sum(map(mul, IN_COLOUR, cues)) + (1 - share) * sum(map(mul, IN_GREY, cues))
        return float(max(overall, EDGE_EVIDENCE * (self.looks.edges_like_recent - SAME_EDGES)))
