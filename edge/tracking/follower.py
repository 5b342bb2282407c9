"""What every tracking method is to `Tracker`."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.tracking.inputs import Box, Image, point_at

LOOK_SIZE = 12


class Follower(ABC):
    """One target's state. Its arguments are already checked."""

    angle: float | None = None

    def __init__(self) -> None:
        self.kernels = native.load("tracker")
        self.frame, self.patch = self.kernels.new("Frame"), self.kernels.new("Patch")
        self.x = self.y = self.width = self.height = 0.0  # the box's centre and size, in pixels
        self.confidence = 0.0

    @property
    def box(self) -> Box:
        return self.x - self.width / 2, self.y - self.height / 2, self.width, self.height

    def place(self, box: Box) -> None:
        left, top, self.width, self.height = box
        self.x, self.y = left + self.width / 2, top + self.height / 2

    def see(self, image: Image) -> None:
        """Make this the frame that the other methods work on. It is theirs only until the caller returns."""
        point_at(self.frame, image)

    def inside(self, x: float, y: float) -> tuple[float, float]:
        """The nearest point of the frame."""
        return min(max(x, 0.0), float(self.frame.width)), min(max(y, 0.0), float(self.frame.height))

    def new_learner(self, cells: int) -> Any:
        """An SVM with room for its budget of patterns, each of this many cells in its map and its true box."""
        svm = self.kernels.new("Learner")
        svm.slot_bytes = -(-cells // 4) * native.CACHE_LINE
        svm.memory = native.allocate(len(svm.order) * svm.slot_bytes)
        svm.pool = svm.memory.ctypes.data
        return svm

    def rescale(self, x_factor: float, y_factor: float) -> None:
        self.x, self.width = self.x * x_factor, self.width * x_factor
        self.y, self.height = self.y * y_factor, self.height * y_factor

    def correct(self, box: Box) -> None:
        self.place(box)

    @abstractmethod
    def start(self, box: Box) -> None:
        """Forget everything, and learn the thing in the box."""

    @abstractmethod
    def follow(self) -> bool:
        """Move the box and set the confidence; say whether the target is there."""

    @abstractmethod
    def look(self) -> NDArray[np.float32]:
        """LOOK_SIZE values in 0-1 on how the target looks now."""
