"""Follow blobs of motion from look to look, to tell those that travel from those that flicker or sway."""

import math
from collections import deque
from collections.abc import Sequence

from edge.geometry import Box, apart, shift, size_ratio

MEMORY_LOOKS = 30  # a thing must travel within this many looks, which sets the slowest speed
MIN_LOOKS = 3
MIN_CELLS = 3  # across; a thinner blob is usually a trembling edge
BENDING_LOOKS = 6  # after this many, one side moving is enough, as when a person stands up
TRAVEL_CELLS, TRAVEL_SIZES = 3.0, 0.2  # how far it must go; shorter starts sooner, and on more branches and curtains
STRAIGHTNESS = 0.6  # distance covered over length of path
STEADY_RATIO = 1.35  # its area may change this much between looks; more, and the outline is not yet to be trusted
ENTERING_RATIO = 1.05  # the same for a thing at the border, which is still coming into view if it grows
LINK_SIZES, LINK_RATIO = 2.0, 3.0  # how far and how different in area a blob may be from itself one look later


class Movers:
    """Boxes are in cells of a grid of `width` × `height`."""

    def __init__(self, width: int, height: int) -> None:
        self._size = width, height
        self._paths: list[deque[Box]] = []

    def __len__(self) -> int:
        return len(self._paths)

    def travelling(self, blobs: Sequence[Box]) -> list[bool]:
        """Take one look's moving blobs, largest first, and say of each whether it is a thing on its way."""
        open_paths, self._paths = self._paths, []
        for blob in blobs:
            near = [
                (apart(path[-1], blob), i)
                for i, path in enumerate(open_paths)
                if size_ratio(path[-1], blob) < LINK_RATIO
            ]
            distance, nearest = min(near, default=(math.inf, 0))
            path = open_paths.pop(nearest) if distance < LINK_SIZES else deque(maxlen=MEMORY_LOOKS)
            path.append(blob)
            self._paths.append(path)
        return [len(path) >= MIN_LOOKS and self._is_whole(path) and self._has_travelled(path) for path in self._paths]

    def _is_whole(self, path: deque[Box]) -> bool:
        (x, y, w, h), (width, height) = path[-1], self._size
        if min(w, h) < MIN_CELLS:
            return False
        if w > 0.9 * width or w * h > 0.6 * width * height:  # the bands of flickering lamps, or a passing cloud
            return False
        at_border = min(x, y, width - x - w, height - y - h) <= 1
        growing = w * h > ENTERING_RATIO * path[-2][2] * path[-2][3]
        return not (at_border and growing) and max(size_ratio(path[-1], path[-i]) for i in (2, 3)) < STEADY_RATIO

    def _has_travelled(self, path: deque[Box]) -> bool:
        now = later = path[-1]
        needed, length = max(TRAVEL_CELLS, TRAVEL_SIZES * math.sqrt(now[2] * now[3])), 0.0
        for looks, then in enumerate(reversed(path), 1):
            length += math.hypot(*shift(then, later))
            later = then
            covered = math.hypot(_slide(then[0], then[2], now[0], now[2]), _slide(then[1], then[3], now[1], now[3]))
            if looks >= BENDING_LOOKS:
                covered = math.hypot(*shift(then, now))
            if looks >= MIN_LOOKS and covered >= needed:
                return covered >= STRAIGHTNESS * length
        return False


def _slide(start_then: float, size_then: float, start: float, size: float) -> float:
    """How far both ends of a span have gone the same way. What only grows or shrinks has gone nowhere."""
    first, last = start - start_then, start + size - start_then - size_then
    return min(abs(first), abs(last)) if first * last > 0 else 0.0
