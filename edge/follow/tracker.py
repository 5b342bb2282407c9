"""Follow one target, with the interface of OpenCV's trackers."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.follow.follower import Workspace
from edge.follow.methods import classes_of
from edge.follow.recovery import Recovery, State
from edge.geometry import Box, checked_box, checked_frame


class Tracker:
    """Frames are uint8 BGR, BGRA or grey. Boxes are x, y, w, h in pixels from the top left.

    A bad argument raises ValueError or TypeError and changes nothing. Use a tracker from one thread at a time.
    """

    def __init__(self, method: str = "dlcs") -> None:
        self.method, self._classes = method, classes_of(method)
        self._recovery: Recovery | None = None

    def init(self, frame: NDArray[np.uint8], box: Any) -> None:
        """Start on the thing in the box, forgetting any earlier one. The first call allocates all memory."""
        image = checked_frame(frame)
        start = checked_box(box, image)
        if self._recovery is None:
            follower, recovery = self._classes
            self._recovery = recovery(follower(Workspace(follower.unit)))
        self._recovery.follower.workspace.see(image)
        self._recovery.start(start)

    def update(self, frame: NDArray[np.uint8]) -> tuple[bool, tuple[int, int, int, int]]:
        """Say whether the target is in this frame, and where. When it is not, the box is the best guess."""
        recovery, image = self._started, checked_frame(frame)
        recovery.follower.workspace.see(image)
        recovery.follow()
        x, y, w, h = recovery.box
        return recovery.state is not State.LOST, (round(x), round(y), round(w) or 1, round(h) or 1)

    def correct(self, frame: NDArray[np.uint8], box: Any) -> None:
        """Take a better box for the frame last given, such as a detector's, and keep what was learned."""
        recovery, image = self._started, checked_frame(frame)
        better = checked_box(box, image)
        recovery.follower.workspace.see(image)
        recovery.correct(better)

    def rescale(self, x_factor: float, y_factor: float) -> None:
        """The same view now comes in frames this many times as wide and as high."""
        if not (0 < x_factor < math.inf and 0 < y_factor < math.inf):
            raise InputError(f"factors must be positive and finite, not {x_factor} and {y_factor}")
        self._started.rescale(x_factor, y_factor)

    def hand_over(self) -> Recovery:
        """For the runtime to go on with. This tracker must not be used afterwards."""
        return self._started

    @property
    def box(self) -> Box:
        """The latest box, unrounded."""
        return self._started.box

    @property
    def confidence(self) -> float:
        """From 0 to 1."""
        return self._started.confidence

    @property
    def angle(self) -> float | None:
        """Degrees turned clockwise since `init`, from a method that follows turns."""
        return self._started.follower.angle

    @property
    def look(self) -> NDArray[np.float32]:
        """12 values in 0-1: the coarse layout of edges and brightness in the box."""
        return self._started.follower.look()

    @property
    def _started(self) -> Recovery:
        if self._recovery is None:
            raise InputError("the tracker has no target yet: call init first")
        return self._recovery
