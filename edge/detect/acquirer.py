"""What all acquirers share: when to look, and where not to."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import cv2
import numpy as np

from edge.detections import Detection, Detections
from edge.geometry import Image
from edge.tracks.targets import Targets

EARLY_SHARE = 0.9  # of the period: a frame that comes a hair early must not put the look off by a whole frame


class Acquirer(ABC):
    problem: str | None = None

    def __init__(self, every_s: float, idle_fps: float) -> None:
        self._every_s = every_s
        self._idle_every_s = max(every_s, 1 / idle_fps) if idle_fps else every_s
        self._looked_at = -math.inf
        self._ignored: list[np.ndarray] = []

    @abstractmethod
    def look(self, frame: Image, time: float, targets: Targets) -> Detections | None:
        """Call with every frame, before the targets are updated. None means no news, not an empty scene."""

    def ignore(self, polygons: Sequence[Sequence[Sequence[float]]]) -> None:
        """Start no target inside these polygons, which are in pixels."""
        self._ignored = [np.array(polygon, np.float32) for polygon in polygons]

    def close(self) -> None:  # noqa: B027 (most acquirers hold nothing)
        pass

    def _due(self, time: float, busy: bool) -> bool:
        if 0 <= time - self._looked_at < EARLY_SHARE * (self._every_s if busy else self._idle_every_s):
            return False
        self._looked_at = time
        return True

    def _heeding_zones(self, found: Sequence[Detection]) -> list[Detection]:
        """What is centred in an ignored zone starts nothing, but still counts for a target that walked in."""
        return [each._replace(starts=False) if self._is_ignored(*each.box) else each for each in found]

    def _is_ignored(self, x: float, y: float, w: float, h: float) -> bool:
        return any(cv2.pointPolygonTest(polygon, (x + w / 2, y + h / 2), False) >= 0 for polygon in self._ignored)
