"""Measures of two boxes, each as x, y, w, h."""

import math

from edge.tracking.inputs import Box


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
