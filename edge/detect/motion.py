"""Acquisition by motion before a fixed camera. It needs no model."""

import math

from edge import native
from edge.detect.acquirer import Acquirer
from edge.detect.movers import Movers
from edge.detections import Detection, Detections
from edge.geometry import Box, Image, checked_frame, point_at
from edge.tracks.targets import Targets

EVERY_S = 0.1  # shorter picks things up sooner; longer costs less, and sees slow things better


class MotionAcquirer(Acquirer):
    """Reports everything that is unlike the background, and is sure of what travels."""

    def __init__(self, idle_fps: float) -> None:
        super().__init__(EVERY_S, idle_fps)
        self._kernels = native.load("motion")
        self._scene, self._frame, self._patch = map(self._kernels.new, ("Scene", "Frame", "Patch"))
        self._covered, self._blobs = native.view(self._scene.covered), native.view(self._scene.blobs)
        self._movers = Movers(0, 0)
        self._shape: tuple[int, ...] = ()
        self._cell_px = 1.0, 1.0

    def look(self, frame: Image, time: float, targets: Targets) -> Detections | None:
        elapsed_s = time - self._looked_at
        if not self._due(time, busy=len(targets) > 0 or len(self._movers) > 0):
            return None
        image = checked_frame(frame)
        point_at(self._frame, image)
        if image.shape != self._shape:
            self._start(image, targets)
            return None
        self._cover(targets)
        count = self._kernels.look(self._scene, self._frame, self._patch, elapsed_s)
        blobs = self._blobs[: max(count, 0)].tolist()
        moving = sorted((tuple(blob[:4]) for blob in blobs if blob[4]), key=lambda box: -box[2] * box[3])
        travelling = self._movers.travelling(moving)
        if count < 0:
            return None
        found = [self._detection(box, sure) for box, sure in zip(moving, travelling, strict=True)]
        found += [self._detection(blob[:4], False) for blob in blobs if not blob[4]]
        return Detections(time, self._heeding_zones(found))

    def _start(self, image: Image, targets: Targets) -> None:
        self._cover(targets)  # on the old grid, as the targets are still of the old frame size
        self._kernels.start(self._scene, self._frame, self._patch)
        self._shape, self._movers = image.shape, Movers(self._scene.width, self._scene.height)
        self._cell_px = image.shape[1] / self._scene.width, image.shape[0] / self._scene.height

    def _cover(self, targets: Targets) -> None:
        """Keep the cells under targets out of the background, so that one who stands still goes on standing out."""
        self._covered.fill(0)
        (across, down), width, height = self._cell_px, self._scene.width, self._scene.height
        for x, y, w, h in (target.box for target in targets if target.found):
            grid = self._covered[: width * height].reshape(height, width)
            grid[_span(y / down, h / down), _span(x / across, w / across)] = 1

    def _detection(self, cells: Box, sure: bool) -> Detection:
        (x, y, w, h), (across, down) = cells, self._cell_px
        return Detection((x * across, y * down, w * across, h * down), None, sure)


def _span(start: float, size: float) -> slice:
    return slice(max(int(start), 0), max(math.ceil(start + size), 0))
