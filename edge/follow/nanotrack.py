"""NanoTrack V3 (Honglin Chu, Apache-2.0): a small Siamese network that finds a thing, and its outline, near a box."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.follow.follower import Workspace
from edge.geometry import Box, around, centre, shift
from edge.known_models import locate
from edge.networks import open_session

Floats = NDArray[np.float32]

TEMPLATE_PX, SEARCH_PX = 127, 255
PATCH_ROWS = 128  # that are sampled at a time
PLACES, STRIDE_PX = 15, 16  # of its answers, across and down
RESHAPING_PENALTY, WINDOW_SHARE = 0.138, 0.455  # its authors'
OWN_WAY = 0.7  # of how the first box differed from the network's idea of it
_OFFSETS = (np.indices((PLACES, PLACES))[::-1].reshape(2, -1) - PLACES // 2) * STRIDE_PX
_WINDOW = np.outer(np.hanning(PLACES), np.hanning(PLACES)).ravel()


class Crop(NamedTuple):
    """A copy of the pixels around a box, which any thread may keep."""

    pixels: Floats
    box: Box

    @classmethod
    def around(cls, box: Box, workspace: Workspace, side_px: int) -> "Crop":
        (x, y), step = centre(box), _with_context(*box[2:]) / TEMPLATE_PX
        pixels, patch, width = np.empty((1, 3, side_px, side_px), np.float32), workspace.patch, side_px + 1
        rows = native.view(patch.pixels)[: 4 * PATCH_ROWS * width].reshape(PATCH_ROWS, width, 4)
        for top in range(0, side_px, PATCH_ROWS):
            middle = x + step / 2, y + step * (top + (PATCH_ROWS - side_px) / 2)
            workspace.kernels.sample(workspace.frame, patch, *middle, step, step, width, PATCH_ROWS)
            pixels[0, :, top : top + PATCH_ROWS] = rows[: side_px - top, :side_px, :3].transpose(2, 0, 1)
        return cls(pixels, box)


class Found(NamedTuple):
    score: float  # from 0 to 1
    box: Box
    near: Box  # where it was looked for


class NanoTrack:
    def __init__(self, backbone: Path, head: Path) -> None:
        self._backbone, self._head = open_session(backbone, free=True)[0], open_session(head)[0]

    def describe(self, crop: Crop) -> Floats:
        features: Floats = self._backbone.run(None, {"input": crop.pixels})[0]
        return features

    def find(self, template: Floats, crop: Crop) -> Found:
        logits, sides = self._head.run(None, {"input1": template, "input2": self.describe(crop)})
        (background, thing), (left, top, right, bottom) = logits.reshape(2, -1), sides.reshape(4, -1)
        scores, widths, heights = 0.5 + 0.5 * np.tanh((thing - background) / 2), left + right, top + bottom
        w, h = crop.box[2:]
        step = _with_context(w, h) / TEMPLATE_PX
        grown, stretched = _with_context(widths, heights) / TEMPLATE_PX, widths / heights * h / w
        change = np.maximum(grown, 1 / grown) * np.maximum(stretched, 1 / stretched)
        merits = scores * np.exp(-RESHAPING_PENALTY * (change - 1)) * (1 - WINDOW_SHARE) + _WINDOW * WINDOW_SHARE
        best, (x, y) = int(merits.argmax()), centre(crop.box)
        x, y = x + step * (_OFFSETS[0, best] - left[best]), y + step * (_OFFSETS[1, best] - top[best])
        box = float(x), float(y), float(step * widths[best]), float(step * heights[best])
        return Found(float(scores[best]), box, crop.box)


class Subject:
    """One thing, as it was at the start. The network runs only in `find`, which may be on another thread."""

    def __init__(self, network: NanoTrack, box: Box, workspace: Workspace) -> None:
        self._network, self._crops = network, [Crop.around(box, workspace, side) for side in (TEMPLATE_PX, SEARCH_PX)]

    def find(self, crop: Crop) -> Found:
        """People box a thing in their own way, such as a face without its hair. That is kept to, in part."""
        found, (_, drawn_as, drawn) = self._network.find(self._template, crop), self._at_start
        (x, y), (w, h), (dx, dy) = centre(found.box), found.box[2:], shift(drawn_as, drawn)
        x, y = x + OWN_WAY * dx * w / drawn_as[2], y + OWN_WAY * dy * h / drawn_as[3]
        w, h = w * (drawn[2] / drawn_as[2]) ** OWN_WAY, h * (drawn[3] / drawn_as[3]) ** OWN_WAY
        return found._replace(box=around(x, y, w, h))

    @cached_property
    def _template(self) -> Floats:
        return self._network.describe(self._crops[0])

    @cached_property
    def _at_start(self) -> Found:
        return self._network.find(self._template, self._crops[1])


def load() -> NanoTrack:
    return _load(*locate("nanotrack"))


@cache
def _load(backbone: Path, head: Path) -> NanoTrack:
    """One serves every target."""
    return NanoTrack(backbone, head)


def _with_context(w: Any, h: Any) -> Any:
    """The side of the square that the network is shown of a box."""
    margin = (w + h) / 2
    return ((w + margin) * (h + margin)) ** 0.5
