"""Frames and boxes: checking those that users give, since nothing unchecked may reach a kernel, and measuring them."""

import math
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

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
        raise ValueError(f"a frame must be grey, BGR or BGRA, not of shape {frame.shape}")
    height, width, channels = image.shape
    if not (0 < height <= MAX_FRAME_PX and MIN_ROW_PX <= width <= MAX_FRAME_PX):
        raise ValueError(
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
        raise ValueError(f"a box must be four numbers x, y, w, h, not {box!r:.60}")
    if not all(abs(value) < 1e12 for value in values):
        raise ValueError(f"a box must be finite, not {box!r:.60}")
    x, y, w, h = map(float, values)
    height, width = image.shape[:2]
    name = f"the box {x:g},{y:g},{w:g},{h:g}"
    if w < 1 or h < 1:
        raise ValueError(f"{name} must be at least 1 px wide and high")
    if x >= width or y >= height or x + w <= 0 or y + h <= 0:
        raise ValueError(f"{name} is outside the {width}×{height} frame")
    if w > MAX_BOX_FRAMES * width or h > MAX_BOX_FRAMES * height:
        raise ValueError(f"{name} is far larger than the {width}×{height} frame")
    return x, y, w, h


def point_at(record: Any, image: Image) -> None:
    """Fill a kernel's `Frame` from a checked frame, which the caller must keep alive while kernels use it."""
    record.address = image.ctypes.data
    record.height, record.width, record.pixel_bytes = image.shape
    record.row_bytes = image.strides[0]


def shared_area(a: Box, b: Box) -> float:
    width = min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0])
    return width * max(min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]), 0) if width > 0 else 0.0


def iou(a: Box, b: Box) -> float:
    shared = shared_area(a, b)
    return shared and shared / (a[2] * a[3] + b[2] * b[3] - shared)


def nesting(a: Box, b: Box) -> float:
    """The share of the smaller box that is inside the other."""
    shared = shared_area(a, b)
    return shared and shared / min(a[2] * a[3], b[2] * b[3])


def shift(a: Box, b: Box) -> tuple[float, float]:
    """From the centre of `a` to that of `b`."""
    return b[0] - a[0] + (b[2] - a[2]) / 2, b[1] - a[1] + (b[3] - a[3]) / 2


def apart(a: Box, b: Box) -> float:
    """The distance between the centres, in sizes of the larger box."""
    dx, dy = shift(a, b)
    return math.sqrt((dx * dx + dy * dy) / max(a[2] * a[3], b[2] * b[3]))


def size_ratio(a: Box, b: Box) -> float:
    """The larger area over the smaller."""
    ratio = a[2] * a[3] / (b[2] * b[3])
    return max(ratio, 1 / ratio)
