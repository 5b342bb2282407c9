"""Lost and found: say when the target is gone, and search the whole frame for it, a few windows each frame."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from itertools import count, cycle
from typing import NamedTuple

from edge.tracking.follower import Follower
from edge.tracking.inputs import Box

# Evidence is the log odds that a box holds the target. These are how much of it is needed...
KEEP = -1.0  # to go on tracking
RETURN_HERE = 0.0  # to take a lost target back where it was lost
RETURN_NEAR = 1.5  # one size away
RETURN_FAR = 3.0  # four sizes away or more, where there are many more boxes to mistake for it
LEAD = -3.0  # to look at a box again in the next frame
SIZES = (1.0, 0.75, 1.0, 1.33)  # of each sweep in turn, against the size when lost
NEARBY_EVERY = 24  # windows of a sweep between looks around the place of the loss


class Sighting(NamedTuple):
    evidence: float
    x: float
    y: float
    scale: float  # against the present size


class Finder(Follower):
    """A follower with a lost state. Nothing is learned while lost, so the model is still the target's after."""

    windows_when_lost = 4  # searched each frame, beside the one where the target was

    def __init__(self) -> None:
        super().__init__()
        self._sweep: Iterator[tuple[float, float, float]] | None = None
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
        if (lead := self._lead) is None:
            return super().box
        width, height = self.width * lead.scale, self.height * lead.scale
        return lead.x - width / 2, lead.y - height / 2, width, height

    def place(self, box: Box) -> None:
        super().place(box)
        self._sweep = self._lead = None
        self.confidence = 1.0

    def rescale(self, x_factor: float, y_factor: float) -> None:
        super().rescale(x_factor, y_factor)
        self._sweep, self._lead = self._sweep and self._windows(), None

    def follow(self) -> bool:
        sighting = self.sight(self.x, self.y, 1.0, False)
        spare = sighting.evidence - KEEP if self._sweep is None else self._spare(sighting)
        if spare < 0:
            sighting = self._search(sighting)
            spare = self._spare(sighting)
            if spare >= 0:
                sighting = self.sight(sighting.x, sighting.y, sighting.scale, False)
        self.confidence = 0.5 + 0.5 * spare / math.sqrt(spare * spare + 16)
        if spare < 0:
            self._lead = sighting if sighting.evidence > LEAD else None
            return False
        self._sweep = self._lead = None
        self.accept(sighting)
        return True

    def _search(self, here: Sighting) -> Sighting:
        self._sweep = self._sweep or self._windows()
        windows = [self._lead[1:]] if self._lead else []
        windows += [next(self._sweep) for _ in range(self.windows_when_lost - len(windows))]
        return max(here, *(self.sight(x, y, scale, True) for x, y, scale in windows), key=self._spare)

    def _spare(self, sighting: Sighting) -> float:
        """How much more evidence there is than a return at this distance needs."""
        dx, dy = sighting.x - self.x, sighting.y - self.y
        sizes = math.sqrt((dx * dx + dy * dy) / (self.width * self.height))
        needed = RETURN_HERE + (RETURN_NEAR - RETURN_HERE) * min(sizes, 1)
        return sighting.evidence - needed - (RETURN_FAR - RETURN_NEAR) * min(max(sizes - 1, 0) / 3, 1)

    def _windows(self) -> Iterator[tuple[float, float, float]]:
        """Without end: the frame from the place of the loss outwards, at each size in turn."""
        swept = count(1)
        for scale in cycle(SIZES):
            for ring in count():
                windows = self._ring(ring, scale)
                if not windows and ring:
                    break
                for window in windows[ring == 0 and scale == 1 :]:
                    yield window
                    if next(swept) % NEARBY_EVERY == 0:
                        yield from self._ring(1, 1.0)

    def _ring(self, ring: int, scale: float) -> list[tuple[float, float, float]]:
        """The windows that lie this many windows from the place of the loss and reach into the frame."""
        reach_x, reach_y = (0.95 * scale * reach for reach in self.reach_px())
        x, y = min(max(self.x, 0), self.frame.width), min(max(self.y, 0), self.frame.height)
        steps = {(i, j) for a in range(-ring, ring + 1) for b in (-ring, ring) for i, j in ((a, b), (b, a))}
        centres = [
            (x + 2 * reach_x * i, y + 2 * reach_y * j) for i, j in sorted(steps, key=lambda s: (abs(s[0] * s[1]), s))
        ]
        width, height = self.frame.width, self.frame.height
        return [(x, y, scale) for x, y in centres if -reach_x < x < width + reach_x and -reach_y < y < height + reach_y]
