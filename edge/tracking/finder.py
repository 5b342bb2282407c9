"""Lost and found: say when the target is gone, and search the whole frame for it, a few windows each frame."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from itertools import count, cycle
from typing import NamedTuple

from edge.tracking.follower import Follower
from edge.tracking.inputs import Box

# Evidence is the log odds that a box holds the target. These are how much of it is needed...
KEEP = -0.5  # to go on tracking
RETURN_SOON, RETURN_HERE = 0.5, 2.0  # to take a lost target back where it was lost, at once and after a while
RETURN_NEAR = 2.5  # one size away
RETURN_FAR = 3.7  # four sizes away or more, where there are many more boxes to mistake for it
LEAD = -4.5  # to look at a box again in the next frame
A_WHILE = 20  # frames
SIZES = (1.0, 0.75, 1.0, 1.33)  # of each sweep in turn, against the size when lost
NEARBY_EVERY = 24  # windows of a sweep between looks around the place of the loss

Window = tuple[float, float, float]  # its centre, and its scale against the present size


class Sighting(NamedTuple):
    evidence: float
    x: float
    y: float
    scale: float


class Finder(Follower):
    """A follower with a lost state. Nothing is learned while lost, so the model is still the target's after."""

    windows_when_lost = 4  # searched each frame, beside the one where the target was

    def __init__(self) -> None:
        super().__init__()
        self.lost = 0  # frames in a row
        self._sweep = self.windows()
        self._lead: Sighting | None = None

    @abstractmethod
    def sight(self, x: float, y: float, scale: float, scouting: bool) -> Sighting:
        """The best box in the window around (x, y). When scouting, a hopeless one may be given -inf unexamined."""

    @abstractmethod
    def accept(self, sighting: Sighting) -> None:
        """Move to the sighting, which is the latest one, and learn from it."""

    @abstractmethod
    def reach_px(self) -> tuple[float, float]:
        """How far from its centre a window finds the target, across and down."""

    @property
    def box(self) -> Box:
        _, x, y, scale = self._lead or (0, self.x, self.y, 1.0)
        width, height = self.width * scale, self.height * scale
        return x - width / 2, y - height / 2, width, height

    def place(self, box: Box) -> None:
        super().place(box)
        self.lost, self._lead, self.confidence = 0, None, 1.0

    def rescale(self, x_factor: float, y_factor: float) -> None:
        super().rescale(x_factor, y_factor)
        self._sweep, self._lead = self.windows(), None

    def follow(self) -> bool:
        here = self.sight(self.x, self.y, 1.0, False)
        if not self.lost:
            if here.evidence >= KEEP:
                self.confidence = _confidence(here.evidence - KEEP)
                self.accept(here)
                return True
            self._sweep = self.windows()
        self.lost += 1
        windows = [self._lead[1:]] if self._lead else []
        windows += [next(self._sweep) for _ in range(self.windows_when_lost - len(windows))]
        best = max(here, *(self.sight(x, y, scale, True) for x, y, scale in windows), key=self._spare)
        if (spare := self._spare(best)) >= 0:
            self.take(best)
            return not self.lost
        self._lead, self.confidence = best if best.evidence > LEAD else None, _confidence(spare)
        return False

    def lose(self) -> None:
        """Make this frame a lost one after all."""
        if not self.lost:
            self.lost, self._sweep = 1, self.windows()
        self.confidence = _confidence(LEAD)

    def take(self, sighting: Sighting) -> None:
        """Go to a target that was found elsewhere, looking again from there to learn it among its surroundings."""
        centred = self.sight(sighting.x, sighting.y, sighting.scale, False)
        if centred.evidence < LEAD:
            self.lose()
            return
        self.lost, self._lead, self.confidence = 0, None, _confidence(sighting.evidence - KEEP)
        self.accept(centred)

    def sizes_away(self, sighting: Sighting) -> float:
        dx, dy = sighting.x - self.x, sighting.y - self.y
        return math.sqrt((dx * dx + dy * dy) / (self.width * self.height))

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

    def _spare(self, sighting: Sighting) -> float:
        """How much more evidence there is than a return at this distance needs."""
        away = self.sizes_away(sighting)
        if away > 1:
            return sighting.evidence - RETURN_NEAR - (RETURN_FAR - RETURN_NEAR) * min((away - 1) / 3, 1)
        here = RETURN_SOON + (RETURN_HERE - RETURN_SOON) * min(self.lost / A_WHILE, 1)
        return sighting.evidence - here - (RETURN_NEAR - here) * away

    def _ring(self, ring: int, scale: float) -> list[Window]:
        """The windows that lie this many windows from the target's place and reach into the frame, nearest first."""
        step_x, step_y = (1.9 * scale * reach for reach in self.reach_px())  # they overlap a little
        x, y = self.inside(self.x, self.y)
        columns = range(max(-ring, -int(x / step_x + 0.5)), min(ring, int((self.frame.width - x) / step_x + 0.5)) + 1)
        rows = range(max(-ring, -int(y / step_y + 0.5)), min(ring, int((self.frame.height - y) / step_y + 0.5)) + 1)
        steps = {(i, j) for i in (-ring, ring) if i in columns for j in rows}
        steps |= {(i, j) for j in (-ring, ring) if j in rows for i in columns}
        return [(x + i * step_x, y + j * step_y, scale) for i, j in sorted(steps, key=lambda s: (abs(s[0] * s[1]), s))]


def _confidence(spare: float) -> float:
    """One half at the line between found and lost. It levels off more slowly than a probability, to stay telling."""
    spare = max(spare, -100.0)
    return 0.5 + 0.5 * spare / math.sqrt(spare * spare + 16)
