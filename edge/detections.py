"""What a detector, motion or the caller tells the tracks about a frame."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from edge.errors import InputError
from edge.geometry import Box, Image, share_in, size_of

MAX_DETECTIONS = 1000  # in one frame; that is far more than is left after non-maximum suppression
FEW = 2  # things in view; among more, one that is missed has nearly always gone behind another, and has not fallen
SMALLEST_PX = 20  # a detector is not expected to find a thing that it sees smaller than this


class Detection(NamedTuple):
    box: Box
    score: float = 1.0
    label: str | None = None
    starts: bool = True  # whether it may start a track


class Window(NamedTuple):
    """A part of the frame, and how many times its size a detector sees it."""

    box: Box
    scale: float


class Detections(NamedTuple):
    """All that a detector saw in the frame at `time`."""

    time: float
    found: Sequence[Detection]
    windows: Sequence[Window] | None = None  # where it looked, if not everywhere
    earlier: Sequence[tuple[float, Image]] = ()  # if that frame is not the current one: it, then some of those since

    def covers(self, box: Box) -> bool:
        """Whether a thing in this box should have been seen."""
        if self.windows is None:
            return True
        return any(share_in(box, area) > 0.9 and size_of(box) * scale > SMALLEST_PX for area, scale in self.windows)


class Patch(NamedTuple):
    """A part of the picture that is unlike the background: one thing, a piece of one, or several that touch."""

    box: Box
    moving: bool = True
    opaque: bool = True  # it has colours that no light or shade would give
    sizeable: bool = True  # it could be a whole thing
    sharpness: float = 1.0  # the share of its outline that is sharp, unlike a shadow's or a blurred insect's


class Expected(NamedTuple):
    box: Box
    settled: bool = False  # it stands still, and another look would tell nothing
    misses: int = 0  # looks in a row that should have seen it


class Focus(NamedTuple):
    """What a detector is told, to decide when and where to look."""

    expected: Sequence[Expected] = ()
    patches: Sequence[Patch] | None = None  # None while the view moves


def checked_detections(rows: Any) -> list[Detection]:
    """From rows of x, y, w, h, score and perhaps a class. A box with no area is no detection."""
    if isinstance(rows, str | bytes) or not np.iterable(rows):
        raise TypeError(f"detections must be None, or rows of x, y, w, h, score and perhaps a class, not {rows!r:.60}")
    found = []
    for count, row in enumerate(rows.tolist() if isinstance(rows, np.ndarray) else rows):
        if count == MAX_DETECTIONS:
            raise InputError(f"a frame may have at most {MAX_DETECTIONS} detections; suppress overlapping ones first")
        if (detection := _checked_row(row)).box[2] >= 1 and detection.box[3] >= 1:
            found.append(detection)
    return found


def _checked_row(row: Any) -> Detection:
    try:
        x, y, w, h, score = map(float, row[:5])
        [label] = row[5:] if len(row) > 5 else [None]
    except (TypeError, ValueError, KeyError):
        raise InputError(f"a detection must be x, y, w, h, score and perhaps a class, not {row!r:.60}") from None
    if not all(abs(value) < 1e9 for value in (x, y, w, h)) or min(w, h) < 0:
        raise InputError(f"a detection needs a finite box with no negative side, not {row!r:.60}")
    if not 0 <= score <= 1:
        raise InputError(f"a detection's score must be from 0 to 1, not {score:g}")
    if 0 < max(w, h) < 1 and max(x, y) <= 1:
        raise InputError(f"a detection must be in pixels, and {row!r:.60} seems to be in fractions of the picture")
    if isinstance(label, float | np.floating) and label.is_integer():  # a class's number, from an array of floats
        label = int(label)
    return Detection((x, y, w, h), score, None if label is None else str(label)[:100])
