"""The frames since a detector began to look, kept within a bound so that a follower can catch up through them."""

from edge.geometry import Image

MAX_FRAMES = 16  # more follows a fast thing better, and takes longer to catch up
MAX_BYTES = 24 << 20  # four 1080p frames


class Backlog:
    """A first frame and evenly spaced later ones, with their times. They are copies: a source may reuse its buffer."""

    def __init__(self, time: float, first: Image) -> None:
        self.frames = [(time, first.copy())]
        self.span_s = 0.0  # up to the last that was offered
        self._room = max(2, min(MAX_FRAMES, MAX_BYTES // first.nbytes))
        self._offered = 0
        self._stride = 1

    def add(self, time: float, frame: Image) -> None:
        self._offered, self.span_s = self._offered + 1, time - self.frames[0][0]
        if self._offered % self._stride == 0 and len(self.frames) == self._room:
            self.frames = self.frames[::2]
            self._stride *= 2
        if self._offered % self._stride == 0:
            self.frames.append((time, frame.copy()))
