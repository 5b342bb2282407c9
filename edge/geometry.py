"""Frames and boxes: checking those that users give, since nothing unchecked may reach a kernel, and measuring them."""

import math
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError

Image = NDArray[np.uint8]
Box = tuple[float, float, float, float]  # x, y, w, h from the top left
Size = tuple[int, int]  # width and height

MAX_FRAME_PX = 8192  # a side; the sampler's line holds this many
MIN_ROW_PX = 32  # the sampler reads 32 bytes at a time
MAX_BOX_FRAMES = 4  # how many frames wide or high a box may be


def checked_frame(frame: Any) -> Image:
    """The frame as height × width × 1, 3 or 4 bytes, packed within each row. It is copied only if it is not so."""
    if not isinstance(frame, np.ndarray):
        raise TypeError(f"a frame must be a numpy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8:
        raise TypeError(f"a frame must be uint8, not {frame.dtype}")
    image = frame[:, :, None] if frame.ndim == 2 else frame
    if image.ndim != 3 or image.shape[2] not in (1, 3, 4):
        raise InputError(f"a frame must be grey, BGR or BGRA, not of shape {frame.shape}")
    height, width, channels = image.shape
    if not (0 < height <= MAX_FRAME_PX and MIN_ROW_PX <= width <= MAX_FRAME_PX):
        raise InputError(
            f"a frame must be {MIN_ROW_PX} to {MAX_FRAME_PX} px wide and as high at most, not {width}×{height}"
        )
    packed = image.strides[1] == channels and (channels == 1 or image.strides[2] == 1)
    return image if packed else np.ascontiguousarray(image)


def checked_box(box: Any, image: Image) -> Box:
    """The box as four floats."""
    values = list(islice(box, 5)) if np.iterable(box) and not isinstance(box, bytes) else []
    if not values or not all(isinstance(value, Real) for value in values):
        raise TypeError(f"a box must be four numbers x, y, w, h, not {box!r:.60}")
    if len(values) != 4:
        raise InputError(f"a box must be four numbers x, y, w, h, not {box!r:.60}")
    if not all(abs(value) < 1e12 for value in values):
        raise InputError(f"a box must be finite, not {box!r:.60}")
    x, y, w, h = map(float, values)
    height, width = image.shape[:2]
    name = f"the box {x:g},{y:g},{w:g},{h:g}"
    if w < 1 or h < 1:
        raise InputError(f"{name} must be at least 1 px wide and high")
    if x >= width or y >= height or x + w <= 0 or y + h <= 0:
        raise InputError(f"{name} is outside the {width}×{height} frame")
    if w > MAX_BOX_FRAMES * width or h > MAX_BOX_FRAMES * height:
        raise InputError(f"{name} is far larger than the {width}×{height} frame")
    return x, y, w, h


def point_at(record: Any, image: Image) -> None:
    """Fill a kernel's `Frame` from a checked frame, which the caller must keep alive while kernels use it."""
    record.address = image.ctypes.data
    record.height, record.width, record.pixel_bytes = image.shape
    record.row_bytes = image.strides[0]


def shared_area(a: Box, b: Box) -> float:
    (x, y, w, h), (left, top, width, height) = a, b
    if x + w <= left or left + width <= x or y + h <= top or top + height <= y:  # most pairs are apart
        return 0.0
    return (min(x + w, left + width) - max(x, left)) * (min(y + h, top + height) - max(y, top))


def iou(a: Box, b: Box) -> float:
    shared = shared_area(a, b)
    return shared and shared / (a[2] * a[3] + b[2] * b[3] - shared)


def nesting(a: Box, b: Box) -> float:
    """The share of the smaller box that is inside the other."""
    shared = shared_area(a, b)
    return shared and shared / min(a[2] * a[3], b[2] * b[3])


def area(box: Box) -> float:
    return box[2] * box[3]


def size_of(box: Box) -> float:
    """The side of a square of the same area, which is the unit of most distances."""
    return math.sqrt(box[2] * box[3])


def share_in(box: Box, other: Box) -> float:
    """How much of `box` is inside `other`."""
    shared = shared_area(box, other)
    return shared and shared / (box[2] * box[3])


def centre(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def around(x: float, y: float, w: float, h: float) -> Box:
    """The box of this size with its centre here."""
    return x - w / 2, y - h / 2, w, h


def shift(a: Box, b: Box) -> tuple[float, float]:
    """From the centre of `a` to that of `b`."""
    return b[0] - a[0] + (b[2] - a[2]) / 2, b[1] - a[1] + (b[3] - a[3]) / 2


def gaps(a: Box, b: Box) -> tuple[float, float]:
    """The room between two boxes, across and down. It is negative by as much as they overlap."""
    return max(a[0], b[0]) - min(a[0] + a[2], b[0] + b[2]), max(a[1], b[1]) - min(a[1] + a[3], b[1] + b[3])


def is_near(a: Box, b: Box, sizes: float) -> bool:
    """Whether the room between two boxes is less than this many sizes of the larger."""
    return max(gaps(a, b)) < sizes * max(size_of(a), size_of(b))


def union(a: Box, b: Box) -> Box:
    left, top = min(a[0], b[0]), min(a[1], b[1])
    return left, top, max(a[0] + a[2], b[0] + b[2]) - left, max(a[1] + a[3], b[1] + b[3]) - top


def grown(box: Box, margin: float) -> Box:
    return box[0] - margin, box[1] - margin, box[2] + 2 * margin, box[3] + 2 * margin


def clipped(box: Box, size: Size) -> Box:
    """The part that is in a picture of this size, which may have no area."""
    x, y, w, h = box
    if x >= 0 and y >= 0 and x + w <= size[0] and y + h <= size[1]:
        return box
    left, top = min(max(x, 0.0), size[0]), min(max(y, 0.0), size[1])
    return left, top, max(min(x + w, size[0]) - left, 0.0), max(min(y + h, size[1]) - top, 0.0)


def touches_edge(box: Box, size: Size) -> bool:
    """Whether the picture's edge cuts a box off, or nearly."""
    x, y, w, h = box
    return min(x, size[0] - x - w) < 0.05 * w + 1 or min(y, size[1] - y - h) < 0.05 * h + 1


def scaled(box: Box, x_factor: float, y_factor: float) -> Box:
    return box[0] * x_factor, box[1] * y_factor, box[2] * x_factor, box[3] * y_factor
