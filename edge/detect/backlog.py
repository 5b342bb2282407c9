"""The frames since a box was drawn, kept within a bound so that a tracker can catch up through them."""

from collections.abc import Sequence

from edge.geometry import Image

MAX_FRAMES = 16  # more follows a fast thing better, and takes longer to catch up
MAX_BYTES = 24 << 20  # four 1080p frames


class Backlog:
    """A first frame and evenly spaced later ones. They are copies, since a source may reuse its buffer."""

    def __init__(self, first: Image) -> None:
        self.frames = [first.copy()]
        self._room = max(2, min(MAX_FRAMES, MAX_BYTES // first.nbytes))
        self._offered = 0
        self._stride = 1

    def add(self, frame: Image) -> None:
        self._offered += 1
        if self._offered % self._stride == 0 and len(self.frames) == self._room:
            self.frames = self.frames[::2]
            self._stride *= 2
        if self._offered % self._stride == 0:
            self.frames.append(frame.copy())


def thinned(frames: Sequence[Image]) -> list[Image]:
    """The first of `frames` and evenly spaced others, `MAX_FRAMES` at most."""
    return list(frames[:: max(1, -(-len(frames) // MAX_FRAMES))])
