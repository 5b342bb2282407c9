"""What stands out from the background of a fixed camera, and how the picture shifts when it is not fixed."""

import math
from collections.abc import Sequence

from edge import native
from edge.detections import Patch
from edge.geometry import Box, Image, grown, point_at, scaled, size_of

EVERY_S = 0.1  # shorter picks things up sooner; longer costs less, and sees slow things better
EARLY_SHARE = 0.9  # of the period: a frame that comes a hair early must not put the look off by a whole frame
STEADY_S = 0.5  # after the view has moved, until patches are believed again
HELD_MARGIN = 0.1  # sizes; or what a box just misses would become background, and the box would shrink bit by bit
MOVING_SHARE = 1 / 16  # of a patch's cells have just changed
OPAQUE_SHARE = 0.2
MIN_CELLS, MIN_SIDE = 20, 3  # of a patch's box, to be a thing of its own: snowflakes and rain are less


class Motion:
    def __init__(self, idle_fps: float = 0.0) -> None:
        self.patches: Sequence[Patch] | None = None  # of the latest look; None while the view moves
        self.pan_speed = 0.0, 0.0  # in pixels a second
        self._idle_every_s = max(EVERY_S, 1 / idle_fps) if idle_fps else EVERY_S
        self._kernels = native.load("motion")
        self._scene, self._pan, self._frame, self._patch = map(self._kernels.new, ("Scene", "Pan", "Frame", "Patch"))
        self._held, self._blobs = native.view(self._scene.boxes), native.view(self._scene.blobs)
        self._shape: tuple[int, ...] = ()
        self._looked_at = self._moved_at = self._panned_at = self._time = -math.inf

    def pan(self, image: Image, time: float) -> tuple[float, float]:
        """How far the picture has shifted since the last frame. Call it before `look`."""
        self.pan_speed = 0.0, 0.0
        if time - self._moved_at >= STEADY_S:
            return 0.0, 0.0
        point_at(self._frame, image)
        self._kernels.measure_pan(self._pan, self._frame, self._patch)
        follows, self._panned_at = self._panned_at == self._time < time and image.shape == self._shape, time
        if not follows:
            return 0.0, 0.0
        self.pan_speed = self._pan.x / (time - self._time), self._pan.y / (time - self._time)
        return self._pan.x, self._pan.y

    def look(self, image: Image, time: float, held: Sequence[Box]) -> bool:
        """Renew `patches`, if that is due. What is under the `held` boxes never becomes background."""
        self._time, elapsed_s = time, time - self._looked_at
        busy = held or any(patch.moving for patch in self.patches or ())
        if elapsed_s < EARLY_SHARE * (EVERY_S if busy else self._idle_every_s) and image.shape == self._shape:
            return False
        self._looked_at, self.patches = time, None
        point_at(self._frame, image)
        scene, (height, width, _) = self._scene, image.shape
        if image.shape != self._shape:
            self._kernels.start(scene, self._frame, self._patch)
            self._shape = image.shape
            return True
        if held:
            wider = (grown(box, HELD_MARGIN * size_of(box)) for box in held)
            self._held[: len(held)] = [scaled(box, 1 / width, 1 / height) for box in wider]
        count = self._kernels.look(scene, self._frame, self._patch, elapsed_s, len(held))
        if count < 0:
            self._moved_at = time
        if time - self._moved_at >= STEADY_S:
            across, down = width / scene.width, height / scene.height
            self.patches = [
                Patch(
                    (x * across, y * down, w * across, h * down),
                    changing > MOVING_SHARE * cells,
                    opaque > OPAQUE_SHARE * cells,
                    w * h >= MIN_CELLS and min(w, h) >= MIN_SIDE,
                    sharp / 100,
                )
                for x, y, w, h, cells, changing, opaque, sharp in self._blobs[:count].tolist()
            ]
        return True
