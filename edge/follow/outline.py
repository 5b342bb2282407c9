"""The thing apart from its background: what colours it has, and whether it has bent, turned or lain down."""

import math
from typing import Any

from edge.follow.follower import Workspace

PALETTE_RATE = 0.06
STILL = 0.4  # the share of the backdrop that has changed, from which on the silhouette's shape is not believed
BENDS, BENDING = 0.09, 0.03  # the change in stretch that begins a reshaping, and that keeps it going
MOST_STRETCH = 0.1  # a frame
BACKDROP_SAMPLES = 254  # across the frame at most
FIRST_LOOKS = 4  # that the usual stretch is the mean of


class Outline:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._kernels = workspace, workspace.kernels
        self._backdrop, self._silhouette = self._kernels.new("Backdrop"), workspace.scratch("Silhouette")
        self._usual, self._looks = 0.0, 0  # the silhouette's stretch in a box that fits
        self._changed = 1.0  # the share of the backdrop that has
        self.is_bending, self.stillness = False, 0.0

    def start(self, scene: Any, x: float, y: float, palette: Any, rate: float) -> None:
        """On a box that is known to fit, whose top left cell is given."""
        if rate == 1:
            self._kernels.forget_backdrop(self._backdrop, self._pitch(scene))
        self._learn(scene, x, y, palette, rate)
        self._usual, self._looks, self.is_bending = 0.0, 0, False

    def mark(self, scene: Any, palette: Any) -> None:
        """Find the foreground by its colours; and while it bends, by what has changed there too."""
        self._kernels.mark_foreground(scene, palette, self._backdrop, self._changed if self.is_bending else 1.0)

    def stretch(self, scene: Any, x: float, y: float, palette: Any, believed: bool) -> float:
        """Learn from a box that was found, and give the log of how much wider, and less high, it should be."""
        if not 0.5 < self._pitch(scene) / self._backdrop.pitch < 2:
            self._kernels.forget_backdrop(self._backdrop, self._pitch(scene))
        silhouette = self._learn(scene, x, y, palette, PALETTE_RATE)
        self._kernels.measure_stretch(silhouette)
        if self._looks < FIRST_LOOKS:
            self._looks += 1
            self._usual += (silhouette.stretch - self._usual) / self._looks
        self._changed, self.stillness = silhouette.changed, max(1 - silhouette.changed / STILL, 0.0)
        change = (silhouette.stretch - self._usual) * self.stillness
        self.is_bending = believed and abs(change) > (BENDING if self.is_bending else BENDS)
        return float(min(max(change / 2, -MOST_STRETCH), MOST_STRETCH)) if self.is_bending else 0.0

    def _learn(self, scene: Any, x: float, y: float, palette: Any, rate: float) -> Any:
        kernels, silhouette = self._kernels, self._silhouette
        kernels.segment(silhouette, scene, x, y, palette, self._backdrop, *self._workspace.size)
        kernels.learn_palette(palette, silhouette, rate)
        kernels.learn_backdrop(self._backdrop, scene, x, y, silhouette.changed)
        return silhouette

    def _pitch(self, scene: Any) -> float:
        return max(math.sqrt(scene.cell_x * scene.cell_y), max(self._workspace.size) / BACKDROP_SAMPLES)
