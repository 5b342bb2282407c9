"""Second thoughts for the default method.

After a weak spell the tracker may be on an occluder, or on a target that has changed. Stopping would lose the second
and going on would learn the first. So it goes on, checks each frame whether it has strayed, and lets the model from
before the weak spell look for the target as it was.
"""

from collections.abc import Iterator

from edge.tracking.appearance import Appearance
from edge.tracking.dlcs import Dlcs
from edge.tracking.finder import Window
from edge.tracking.inputs import Box

DOUBT, DIP = 3.0, 4.5  # doubt begins under this evidence, or this far under the usual
USUAL_RATE, MOST_USUAL = 0.03, 12.0
SETTLED, TRUST = 5.0, 7.0  # evidence over which doubt can end, and over which the model is saved
CALM_SHIFT, DOUBTFUL_SHIFT = 10.0, 16.0  # the same for `Looks.shift`, which shows a slow occluder when little else does
SAVE_EVERY = 4  # frames
LEAVING = 0.15  # the share of the box outside the frame
RECOGNISED = 3.0  # evidence at which the saved model is believed
SAME_PLACE, OTHER_PLACE, FAR = 0.3, 0.4, 2.0  # in sizes of the target
PATIENCE = 100  # frames tracked in doubt, after which the new look is the target's

# It has strayed if the box holds what an earlier frame had in its background...
LOOK_BACK = (0, 8, 20, 45)  # frames before the doubt began, checked in turn
STRAYED, STRAYED_BY = 0.6, 0.22  # likeness to that, and its lead over likeness to the target
# ...or if both its pattern and its colours have wholly changed within a short time.
OTHER_COLOURS, PER_LIKENESS = 22.0, 25.0  # the shift needed, and how that rises with likeness
UNLIKE, SUDDEN_FRAMES = 0.25, 60
DECOY_EVIDENCE = -3.0


class DoubtingDlcs(Dlcs):
    def __init__(self) -> None:
        super().__init__()
        self.trusted, self.decoy = Appearance(self.kernels), Appearance(self.kernels)  # a decoy is what it strayed to
        self._matcher = self.kernels.new("Template")
        self._questions: Iterator[Window] | None = None  # while in doubt
        self._usual_evidence, self._doubt_began = 0.0, 0

    def start(self, box: Box) -> None:
        super().start(box)
        self._usual_evidence = TRUST
        self._trust()

    def correct(self, box: Box) -> None:
        super().correct(box)
        self._trust()

    def follow(self) -> bool:
        found, shift = super().follow(), self.model.looks.shift
        if not self._questions:
            if found and self.evidence > max(DOUBT, self._usual_evidence - DIP) and shift < DOUBTFUL_SHIFT:
                self._usual_evidence += USUAL_RATE * (min(self.evidence, MOST_USUAL) - self._usual_evidence)
                due = self.model.frames % SAVE_EVERY == 0
                if due and self.evidence > TRUST and shift < CALM_SHIFT and self.outside(self.x, self.y) < LEAVING:
                    self._trust()
                return True
            self._questions, self._doubt_began = self._here_and_there(), self.model.frames
        if found and self._strayed():
            self.decoy.copy(self.model)
            self._go_back()
            self.lose()
        elif self.lost == 1 and self.outside(self.x, self.y) > LEAVING:
            self._go_back()  # it will return whole
        self._ask_trusted(next(self._questions))
        return not self.lost

    def weigh(self, model: Appearance, drop: float) -> float:
        evidence = super().weigh(model, drop)
        if self.decoy.frames and evidence > 0:
            self.kernels.compare(self.decoy.looks, self.view)
            if self.decoy.looks.like_recent > max(STRAYED, model.looks.like_recent + STRAYED_BY):
                return DECOY_EVIDENCE
        return evidence

    def _here_and_there(self) -> Iterator[Window]:
        for window in self.windows():
            if not self.lost or self.model.frames - self.trusted.frames > SAVE_EVERY:  # or the model has looked here
                yield self.x, self.y, 1.0
            yield window

    def _ask_trusted(self, window: Window) -> None:
        x, y, scale = window
        sighting = self.sight_with(self.trusted, x, y, scale * self.trusted.size / self.model.size, 0.0, True)
        away, recognised = self.sizes_away(sighting), sighting.evidence - RECOGNISED
        agreed = away < SAME_PLACE and recognised > 0 and self.evidence > SETTLED
        if not self.lost and (agreed or self.model.frames - self._doubt_began > PATIENCE):
            if self.model.looks.shift < CALM_SHIFT:
                self._trust()
        elif recognised > (away > FAR) and (self.lost or away > OTHER_PLACE):
            self._go_back()
            self.take(sighting._replace(scale=scale))

    def _strayed(self) -> bool:
        now, then = self.model.looks, self.trusted.looks
        self.kernels.compare(then, self.view)
        sudden = self.model.frames - self._doubt_began < SUDDEN_FRAMES
        if sudden and then.like_usual < UNLIKE and then.shift > OTHER_COLOURS + PER_LIKENESS * then.like_usual:
            return True
        lesson = self.trusted.lessons - LOOK_BACK[self.model.frames % len(LOOK_BACK)]
        self.kernels.find_in_past(self.svm, lesson, now, self._matcher, self.peak, self.scene)
        return bool(now.like_past_background > max(STRAYED, now.like_past_target + STRAYED_BY))

    def _go_back(self) -> None:
        factor = self.trusted.size / self.model.size
        self.width, self.height = self.width * factor, self.height * factor
        self.model.copy(self.trusted)
        self._doubt_began = self.model.frames
        self.kernels.unlearn(self.svm, self.trusted.lessons)

    def _trust(self) -> None:
        self.trusted.copy(self.model)
        self.decoy.frames, self._questions = 0, None
