"""Second thoughts for the default method.

After a weak spell the tracker may be on an occluder, or on a target that has changed. Stopping would lose the second
and going on would learn the first. So it goes on, checks each frame whether it has strayed, and lets the model from
before the weak spell look for the target as it was.
"""

from collections.abc import Iterator

from edge.follow.appearance import Appearance
from edge.follow.dlcs import SURE, Dlcs
from edge.follow.follower import Proposal
from edge.follow.identity import LONG_GONE, Identity
from edge.follow.recovery import LEAD, Recovery, State, Window
from edge.geometry import Box, around, centre

DOUBT, DIP = 3.0, 4.5  # doubt begins under this evidence, or this far under the usual
USUAL_RATE, MOST_USUAL = 0.03, 12.0
CALM_SHIFT = 10.0  # over this `Looks.shift` the model is not saved: it shows a slow occluder when little else does
SAVE_EVERY = 4  # frames
LEAVING = 0.15  # the share of the box outside the frame
SAME_PLACE = 0.35  # sizes of the target
GLIMPSE = 10  # frames; after a longer loss, what is found may be another thing of the same build
PATIENCE = 100  # frames tracked in doubt, after which the new look is the target's
PROBATION = 1000  # the same after a return in other colours, which may be the light

# What has left the picture cannot be far inside it a moment later. Anything like it there is a rival. That is
# forgotten in time, since it may have been the target after all, seen after a gap in the frames.
FASTEST = 0.15  # sizes a frame
RIVAL_MARGIN = 2.0  # evidence by which a return must beat the best rival, whose own varies about as much

# It has strayed if the box holds what an earlier frame had in its background...
LOOK_BACK = (0, 8, 20, 45)  # frames before the doubt began, checked in turn
STRAYED, STRAYED_BY = 0.6, 0.22  # likeness to that, and its lead over likeness to the target then
# ...or if both its pattern and its colours have wholly changed.
OTHER_COLOURS, PER_LIKENESS = 22.0, 25.0  # the shift needed, and how that rises with likeness
UNLIKE = 0.25


class DoubtingRecovery(Recovery):
    follower: Dlcs

    def __init__(self, follower: Dlcs) -> None:
        super().__init__(follower)
        self._trusted, self._confirmed = Appearance(follower.kernels), Appearance(follower.kernels)
        self._matcher = follower.kernels.new("Template")
        self._doubting = False
        self._checks = self._here_and_there()  # where the trusted model looks next
        self._usual_evidence, self._doubt_began = 0.0, 0
        self._on_probation = False  # it has returned, and the model from before is kept until its colours agree
        self._is_leaving, self._rivalry = False, 0.0  # it was last seen at the edge; and the margin of the best rival

    @property
    def state(self) -> State:
        return State.LOST if self.lost_frames else State.DOUBT if self._doubting else State.SURE

    def start(self, box: Box) -> None:
        super().start(box)
        self._usual_evidence, self._identity = SURE, Identity(self.follower.workspace, box)
        self._trust()
        self.confirm()

    def correct(self, box: Box) -> None:
        super().correct(box)
        self._trust()
        self.confirm()

    def confirm(self) -> None:
        self._confirmed.copy(self.follower.model)

    def retract(self) -> None:
        self._trusted.copy(self._confirmed)
        self._go_back()
        self._on_probation = True
        self.lose()

    def suggest(self, box: Box) -> None:
        """Take a box that may be wrong. It does not end a doubt, so the saved model can still take over."""
        if self._doubting:
            super().correct(box)
            self._doubt_began = self.follower.model.frames
        else:
            self.correct(box)

    def take(self, proposal: Proposal) -> None:
        self._on_probation |= self.lost_frames >= GLIMPSE
        super().take(proposal)

    def strangeness(self, box: Box) -> float:
        return self._identity.strangeness(box) if self.lost_frames >= GLIMPSE or self._on_probation else 0.0

    def vet(self, box: Box, margin: float) -> float:
        if margin < LEAD:  # no colours can make up for that
            return margin
        margin -= self.strangeness(box)
        away = self.sizes_away(*centre(box))
        if not self._is_leaving or (away <= 1 and self.lost_frames < GLIMPSE):
            return margin
        if away > 1 + FASTEST * self.lost_frames:
            self._rivalry = max(self._rivalry, margin + RIVAL_MARGIN)
            return min(margin, LEAD)
        return margin - self._rivalry if self.lost_frames < LONG_GONE else margin

    def follow(self) -> None:
        dlcs = self.follower
        if not self.lost_frames:
            self._is_leaving, self._rivalry = dlcs.outside(dlcs.x, dlcs.y) > LEAVING, 0.0
        super().follow()
        if self.state is State.SURE and self._stays_sure():
            return
        self._identity.gone_frames += self.state is State.LOST
        if not self._doubting:
            self._doubting, self._checks, self._doubt_began = True, self._here_and_there(), dlcs.model.frames
        if self.state is State.DOUBT and self._strayed():
            self._go_back()
            self.lose()
        elif self.lost_frames == 1 and (self._on_probation or self._is_leaving):
            self._go_back()  # undo what was learned from a stranger, or while the target was half out of view
        self._ask_trusted(next(self._checks))

    def _stays_sure(self) -> bool:
        dlcs = self.follower
        if dlcs.evidence <= max(DOUBT, self._usual_evidence - DIP):
            return False
        self._usual_evidence += USUAL_RATE * (min(dlcs.evidence, MOST_USUAL) - self._usual_evidence)
        due = dlcs.model.frames % SAVE_EVERY == 0
        if due and dlcs.evidence > SURE and dlcs.model.looks.shift < CALM_SHIFT and not self._is_leaving:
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
        proposal = dlcs.propose_with(self._trusted, x, y, scale, 0.0, True)
        away, margin = self.sizes_away(proposal.x, proposal.y), proposal.evidence - DOUBT
        agreed = away < SAME_PLACE and margin > 0 and dlcs.evidence > DOUBT
        doubted_frames = dlcs.model.frames - self._doubt_began
        if not lost and (agreed or doubted_frames > PATIENCE):
            if dlcs.model.looks.shift < CALM_SHIFT and (doubted_frames > PROBATION or self.strangeness(dlcs.box) <= 0):
                self._trust()
        elif lost or away > SAME_PLACE:
            box = around(proposal.x, proposal.y, *dlcs.sides_of(self._trusted, scale))
            if self.vet(box, margin) >= 0:
                self._go_back()
                self.take(proposal)

    def _strayed(self) -> bool:
        dlcs = self.follower
        now, then = dlcs.model.looks, self._trusted.looks
        dlcs.kernels.compare(then, dlcs.view)
        if then.like_usual < UNLIKE and then.shift > OTHER_COLOURS + PER_LIKENESS * then.like_usual:
            return True
        lesson = self._trusted.lessons - LOOK_BACK[dlcs.model.frames % len(LOOK_BACK)]
        dlcs.kernels.find_in_past(dlcs.svm, lesson, now, self._matcher, dlcs.peak, dlcs.scene)
        return bool(now.like_past_background > max(STRAYED, now.like_past_target + STRAYED_BY))

    def _go_back(self) -> None:
        dlcs = self.follower
        dlcs.width, dlcs.height = dlcs.sides_of(self._trusted)
        dlcs.model.copy(self._trusted)
        self._doubt_began = dlcs.model.frames
        dlcs.kernels.unlearn(dlcs.svm, self._trusted.lessons)

    def _trust(self) -> None:
        self._trusted.copy(self.follower.model)
        self._identity.learn(self.follower.box)
        self._doubting = self._on_probation = False
