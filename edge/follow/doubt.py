"""Second thoughts for the default method.

After a weak spell the tracker may be on an occluder, or on a target that has changed. Stopping would lose the second
and going on would learn the first. So it goes on, checks each frame whether it has strayed, and lets the model from
before the weak spell look for the target as it was.
"""

from collections.abc import Iterator

from edge.follow.appearance import Appearance
from edge.follow.dlcs import STRAYED, STRAYED_BY, Dlcs
from edge.follow.follower import Proposal
from edge.follow.identity import Identity
from edge.follow.recovery import Recovery, State, Window
from edge.geometry import Box

DOUBT, DIP = 3.0, 4.5  # doubt begins under this evidence, or this far under the usual
USUAL_RATE, MOST_USUAL = 0.03, 12.0
SETTLED, TRUST = 5.0, 7.0  # evidence over which doubt can end, and over which the model is saved
CALM_SHIFT, DOUBTFUL_SHIFT = 10.0, 16.0  # the same for `Looks.shift`, which shows a slow occluder when little else does
SAVE_EVERY = 4  # frames
LEAVING = 0.15  # the share of the box outside the frame
RECOGNISED = 3.0  # evidence at which the saved model is believed
SAME_PLACE, OTHER_PLACE, FAR = 0.3, 0.4, 2.0  # in sizes of the target
FAR_MARGIN = 1.0  # more evidence is needed that far away
GLIMPSE = 10  # frames; after a longer loss, what is found may be another thing of the same build
PATIENCE = 100  # frames tracked in doubt, after which the new look is the target's
PROBATION = 1000  # the same after a return in other colours, which may be the light

# It has strayed if the box holds what an earlier frame had in its background...
LOOK_BACK = (0, 8, 20, 45)  # frames before the doubt began, checked in turn
# ...or if both its pattern and its colours have wholly changed within a short time.
OTHER_COLOURS, PER_LIKENESS = 22.0, 25.0  # the shift needed, and how that rises with likeness
UNLIKE, SUDDEN_FRAMES = 0.25, 60


class DoubtingRecovery(Recovery):
    follower: Dlcs

    def __init__(self, follower: Dlcs) -> None:
        super().__init__(follower)
        self._trusted, self._decoy = Appearance(follower.kernels), Appearance(follower.kernels)
        self._matcher = follower.kernels.new("Template")
        self._doubting = False
        self._checks = self._here_and_there()  # where the trusted model looks next
        self._usual_evidence, self._doubt_began = 0.0, 0
        self._on_probation = False  # it has returned, and the model from before is kept until its colours agree

    @property
    def state(self) -> State:
        return State.LOST if self.lost_frames else State.DOUBT if self._doubting else State.SURE

    def start(self, box: Box) -> None:
        super().start(box)
        self._usual_evidence, self._identity = TRUST, Identity(self.follower.workspace, box)
        self._trust()

    def correct(self, box: Box) -> None:
        super().correct(box)
        self._trust()

    def take(self, proposal: Proposal) -> None:
        self._on_probation |= self.lost_frames >= GLIMPSE
        super().take(proposal)

    def strangeness(self, box: Box) -> float:
        return self._identity.strangeness(box) if self.lost_frames >= GLIMPSE or self._on_probation else 0.0

    def follow(self) -> None:
        super().follow()
        dlcs = self.follower
        if self.state is State.SURE and self._stays_sure():
            return
        self._identity.gone_frames += self.state is State.LOST
        if not self._doubting:
            self._doubting, self._checks, self._doubt_began = True, self._here_and_there(), dlcs.model.frames
        if self.state is State.DOUBT and self._strayed():
            self._decoy.copy(dlcs.model)
            dlcs.decoy = self._decoy
            self._go_back()
            self.lose()
        elif self.lost_frames == 1 and (self._on_probation or dlcs.outside(dlcs.x, dlcs.y) > LEAVING):
            self._go_back()  # undo what was learned from a stranger, or while the target was half out of view
        self._ask_trusted(next(self._checks))

    def _stays_sure(self) -> bool:
        dlcs, shift = self.follower, self.follower.model.looks.shift
        if dlcs.evidence <= max(DOUBT, self._usual_evidence - DIP) or shift >= DOUBTFUL_SHIFT:
            return False
        self._usual_evidence += USUAL_RATE * (min(dlcs.evidence, MOST_USUAL) - self._usual_evidence)
        due = dlcs.model.frames % SAVE_EVERY == 0
        if due and dlcs.evidence > TRUST and shift < CALM_SHIFT and dlcs.outside(dlcs.x, dlcs.y) < LEAVING:
            self._trust()
        return True

    def _here_and_there(self) -> Iterator[Window]:
        dlcs = self.follower
        for window in self.windows():
            if not self.lost_frames or dlcs.model.frames - self._trusted.frames > SAVE_EVERY:  # or it has looked here
                yield dlcs.x, dlcs.y, 1.0
            yield window

    def _ask_trusted(self, window: Window) -> None:
        dlcs, (x, y, scale), lost = self.follower, window, self.state is State.LOST
        proposal = dlcs.propose_with(self._trusted, x, y, scale * self._trusted.size / dlcs.model.size, 0.0, True)
        away, recognised = self.sizes_away(proposal), proposal.evidence - RECOGNISED
        agreed = away < SAME_PLACE and recognised > 0 and dlcs.evidence > SETTLED
        doubted_frames = dlcs.model.frames - self._doubt_began
        if not lost and (agreed or doubted_frames > PATIENCE):
            if dlcs.model.looks.shift < CALM_SHIFT and (doubted_frames > PROBATION or not self.strangeness(dlcs.box)):
                self._trust()
        elif recognised > (FAR_MARGIN if away > FAR else 0) and (lost or away > OTHER_PLACE):
            if recognised < self.strangeness(self.box_of(proposal)):
                return
            self._go_back()
            self.take(proposal._replace(scale=scale))

    def _strayed(self) -> bool:
        dlcs = self.follower
        now, then = dlcs.model.looks, self._trusted.looks
        dlcs.kernels.compare(then, dlcs.view)
        sudden = dlcs.model.frames - self._doubt_began < SUDDEN_FRAMES
        if sudden and then.like_usual < UNLIKE and then.shift > OTHER_COLOURS + PER_LIKENESS * then.like_usual:
            return True
        lesson = self._trusted.lessons - LOOK_BACK[dlcs.model.frames % len(LOOK_BACK)]
        dlcs.kernels.find_in_past(dlcs.svm, lesson, now, self._matcher, dlcs.peak, dlcs.scene)
        return bool(now.like_past_background > max(STRAYED, now.like_past_target + STRAYED_BY))

    def _go_back(self) -> None:
        dlcs = self.follower
        factor = self._trusted.size / dlcs.model.size
        dlcs.width, dlcs.height = dlcs.width * factor, dlcs.height * factor
        dlcs.model.copy(self._trusted)
        self._doubt_began = dlcs.model.frames
        dlcs.kernels.unlearn(dlcs.svm, self._trusted.lessons)

    def _trust(self) -> None:
        self._trusted.copy(self.follower.model)
        self._identity.learn(self.follower.box)
        self.follower.decoy, self._doubting, self._on_probation = None, False, False
