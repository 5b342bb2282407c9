"""What every tracking method does: propose where its thing is, and commit to a proposal."""

import math
from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.geometry import Box, Image, Size, point_at

LOOK_SIZE = 12
KEEP = -0.5  # the evidence that is needed to go on tracking


class Search(Enum):
    FOLLOW = auto()  # the thing was here a moment ago, so a short move is likelier than a long one
    REVISIT = auto()  # it may be anywhere in the window
    SCOUT = auto()  # it is probably not here, and a hopeless box may be given -inf unexamined


class Proposal(NamedTuple):
    evidence: float  # that the box holds the target, on a scale of log odds
    x: float  # its centre
    y: float
    scale: float  # against the follower's present size


class Workspace:
    """The frame in hand, and memory that means nothing between calls. Followers on one thread may share it."""

    def __init__(self, unit: str = "tracker") -> None:
        self.kernels = native.load(unit)
        self.frame, self.patch = self.kernels.new("Frame"), self.kernels.new("Patch")
        self.image: Image | None = None
        self.size: Size = 0, 0
        self._scratch: dict[str, Any] = {}

    def see(self, image: Image) -> None:
        """Work on this checked frame."""
        point_at(self.frame, image)
        self.image, self.size = image, (image.shape[1], image.shape[0])

    def scratch(self, record: str) -> Any:
        if record not in self._scratch:
            self._scratch[record] = self.kernels.new(record)
        return self._scratch[record]


class Follower(ABC):
    """One thing's model and box. Its arguments are already checked."""

    unit = "tracker"
    angle: float | None = None
    windows_when_lost = 4  # searched each frame, beside the one where the target was

    def __init__(self, workspace: Workspace, guided: bool = False) -> None:
        """A `guided` follower is always told roughly where to look, so it may look less far."""
        self.workspace, self.guided = workspace, guided
        self.kernels, self.frame, self.patch = workspace.kernels, workspace.frame, workspace.patch
        self.x = self.y = self.width = self.height = 0.0  # the box's centre and size, in pixels

    @abstractmethod
    def start(self, box: Box) -> None:
        """Forget everything, and learn the thing in the box."""

    @abstractmethod
    def propose(self, x: float, y: float, scale: float, search: Search) -> Proposal:
        """The best box in the window around (x, y). It learns nothing."""

    @abstractmethod
    def commit(self, proposal: Proposal) -> None:
        """Move to the proposal, which must be the latest one, and learn from it."""

    @abstractmethod
    def reach_px(self) -> tuple[float, float]:
        """How far from its centre a window finds the target, across and down."""

    @abstractmethod
    def look(self) -> NDArray[np.float32]:
        """LOOK_SIZE values in 0-1 on how the target looks now."""

    def correct(self, box: Box) -> None:
        """Take a better box, and keep what was learned."""
        self.place(box)

    def learn_at(self, box: Box) -> None:
        """The same for a box that is only a little better, so that the thing looks as it did."""
        self.correct(box)

    def confidence(self, evidence: float) -> float:
        return confidence_of(evidence - KEEP)

    @property
    def box(self) -> Box:
        return self.x - self.width / 2, self.y - self.height / 2, self.width, self.height

    def place(self, box: Box) -> None:
        left, top, self.width, self.height = box
        self.x, self.y = left + self.width / 2, top + self.height / 2

    def rescale(self, x_factor: float, y_factor: float) -> None:
        self.x, self.width = self.x * x_factor, self.width * x_factor
        self.y, self.height = self.y * y_factor, self.height * y_factor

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


def confidence_of(margin: float) -> float:
    """One half where the evidence is just enough. It levels off more slowly than a probability, to stay telling."""
    margin = max(margin, -100.0)
    return 0.5 + 0.5 * margin / math.sqrt(margin * margin + 16)
