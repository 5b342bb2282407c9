"""Lost and found: say when the target is gone, and search the whole frame for it, a few windows each frame."""

import math
from collections.abc import Iterator
from enum import Enum, auto
from itertools import count, cycle
from typing import TYPE_CHECKING

from edge.follow.follower import KEEP, Follower, Proposal, Search, confidence_of
from edge.geometry import Box, around

if TYPE_CHECKING:
    from concurrent.futures import Executor

# How much evidence is needed...
RETURN_SOON, RETURN_HERE = 0.5, 2.0  # to take a lost target back where it was lost, at once and after a while
RETURN_NEAR = 2.5  # one size away
RETURN_FAR = 3.7  # four sizes away or more, where there are many more boxes to mistake for it
LEAD = -4.5  # to look at a box again in the next frame
A_WHILE = 20  # frames
SIZES = (1.0, 0.75, 1.0, 1.33)  # of each sweep in turn, against the size when lost
NEARBY_EVERY = 24  # windows of a sweep between looks around the place of the loss

Window = tuple[float, float, float]  # its centre, and its scale against the present size


class State(Enum):
    SURE = auto()
    DOUBT = auto()  # reported as found; see `doubt.py`
    LOST = auto()


class Recovery:
    """Drives a follower that has nobody to guide it. Nothing is learned while lost, so the model stays the target's."""

    worker: "Executor | None" = None  # for a method with a network; without one, the frame waits for that

    @classmethod
    def prepare(cls) -> None:
        """Load whatever the method needs, so that a lack of it is heard at the start."""

    def __init__(self, follower: Follower) -> None:
        self.follower = follower
        self.lost_frames = 0  # in a row
        self.confidence = 0.0
        self._sweep = self.windows()
        self._lead: Proposal | None = None

    @property
    def state(self) -> State:
        return State.LOST if self.lost_frames else State.SURE

    @property
    def box(self) -> Box:
        """While lost, the best guess."""
        return self.box_of(self._lead) if self._lead else self.follower.box

    def start(self, box: Box) -> None:
        self.follower.start(box)
        self.lost_frames, self._lead, self.confidence = 0, None, 1.0

    def correct(self, box: Box) -> None:
        self.follower.correct(box)
        self.lost_frames, self._lead, self.confidence = 0, None, 1.0

    def confirm(self) -> None:
        """Something else, such as a detector, agrees with the present box."""

    def retract(self) -> None:
        """Something else knows that the present box is wrong."""
        self.lose()

    def rescale(self, x_factor: float, y_factor: float) -> None:
        self.follower.rescale(x_factor, y_factor)
        self._sweep, self._lead = self.windows(), None

    def follow(self) -> None:
        """Propose and commit on the frame in hand, or else search."""
        follower = self.follower
        here = follower.propose(follower.x, follower.y, 1.0, self._search)
        if not self.lost_frames:
            if here.evidence >= KEEP:
                self.confidence = follower.confidence(here.evidence)
                follower.commit(here)
                return
            self._sweep = self.windows()
        self.lost_frames += 1
        windows = [self._lead[1:]] if self._lead else []
        windows += [next(self._sweep) for _ in range(follower.windows_when_lost - len(windows))]
        best = max(here, *(follower.propose(x, y, scale, Search.SCOUT) for x, y, scale in windows), key=self._margin)
        if (margin := self.vet(self.box_of(best), self._margin(best))) >= 0:
            self.take(best)
        else:
            self._lead, self.confidence = best if best.evidence > LEAD else None, confidence_of(margin)

    def lose(self) -> None:
        """Make this frame a lost one after all."""
        if not self.lost_frames:
            self.lost_frames, self._sweep = 1, self.windows()
        self.confidence = confidence_of(LEAD)

    def take(self, proposal: Proposal) -> None:
        """Go to a target that was found elsewhere, looking again from there to learn it among its surroundings."""
        centred = self.follower.propose(proposal.x, proposal.y, proposal.scale, self._search)
        if centred.evidence < LEAD:
            self.lose()
            return
        self.lost_frames, self._lead, self.confidence = 0, None, self.follower.confidence(proposal.evidence)
        self.follower.commit(centred)

    def strangeness(self, box: Box) -> float:
        """How much more evidence a return in this box needs, since its colours may be another thing's."""
        return 0.0

    def vet(self, box: Box, margin: float) -> float:
        """What is left of a return's spare evidence, after all that speaks against it."""
        return margin

    def box_of(self, proposal: Proposal) -> Box:
        _, x, y, scale = proposal
        return around(x, y, self.follower.width * scale, self.follower.height * scale)

    def sizes_away(self, x: float, y: float) -> float:
        follower = self.follower
        dx, dy = x - follower.x, y - follower.y
        return math.sqrt((dx * dx + dy * dy) / (follower.width * follower.height))

    def windows(self) -> Iterator[Window]:
        """Without end: the frame from the target's place outwards, at each size in turn."""
        swept = count(1)
        for scale in cycle(SIZES):
            for ring in count(scale == 1):
                if not (windows := self._ring(ring, scale)):
                    break
                for window in windows:
                    yield window
                    if next(swept) % NEARBY_EVERY == 0:
                        yield from self._ring(1, 1.0)

    @property
    def _search(self) -> Search:
        return Search.REVISIT if self.lost_frames else Search.FOLLOW

    def _margin(self, proposal: Proposal) -> float:
        """How much more evidence there is than a return at this distance needs."""
        away = self.sizes_away(proposal.x, proposal.y)
        if away > 1:
            return proposal.evidence - RETURN_NEAR - (RETURN_FAR - RETURN_NEAR) * min((away - 1) / 3, 1)
        here = RETURN_SOON + (RETURN_HERE - RETURN_SOON) * min(self.lost_frames / A_WHILE, 1)
        return proposal.evidence - here - (RETURN_NEAR - here) * away

    def _ring(self, ring: int, scale: float) -> list[Window]:
        """The windows that lie this many windows from the target's place and reach into the frame, nearest first."""
        follower, frame = self.follower, self.follower.frame
        step_x, step_y = (1.9 * scale * reach for reach in follower.reach_px())  # they overlap a little
        x, y = follower.inside(follower.x, follower.y)
        columns = range(max(-ring, -int(x / step_x + 0.5)), min(ring, int((frame.width - x) / step_x + 0.5)) + 1)
        rows = range(max(-ring, -int(y / step_y + 0.5)), min(ring, int((frame.height - y) / step_y + 0.5)) + 1)
        steps = {(i, j) for i in (-ring, ring) if i in columns for j in rows}
        steps |= {(i, j) for j in (-ring, ring) if j in rows for i in columns}
        return [(x + i * step_x, y + j * step_y, scale) for i, j in sorted(steps, key=lambda s: (abs(s[0] * s[1]), s))]
