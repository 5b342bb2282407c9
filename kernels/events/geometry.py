"""How far a box is from a zone, and whether a moving point crossed its edge."""

import numpy as np

from kernels.aot.language import Doubles, array, export, inline, kernel, record
from kernels.aot.maths import clamp
from kernels.aot.vectors import sqrt

MAX_POINTS = 64


@record
class Outline:
    count: int  # 0 is no zone, 2 a line, more a polygon
    feet: int
    x: Doubles = array(np.float64, MAX_POINTS)
    y: Doubles = array(np.float64, MAX_POINTS)


@export
def distance(zone: Outline, x: float, y: float, w: float, h: float) -> float:
    """From the nearest part of a box, or from its feet, to the zone: 0 if they touch."""
    left, top, right, bottom = (x + w / 2, y + h, x + w / 2, y + h) if zone.feet else (x, y, x + w, y + h)
    count = min(zone.count, MAX_POINTS)
    nearest, inside = np.inf, False
    for i in range(count):
        j = i - 1 if i else count - 1
        ax, ay, bx, by = zone.x[j], zone.y[j], zone.x[i], zone.y[i]
        if _meets(ax, ay, bx, by, left, top, right, bottom) or _meets(ax, ay, bx, by, left, bottom, right, top):
            return 0.0  # an edge that passes through a box cuts one of its diagonals
        if (ay > top) != (by > top) and left < ax + (top - ay) * (bx - ax) / (by - ay):
            inside = not inside
        # Two convex shapes that do not meet are nearest at a corner of one of them.
        nearest = min(nearest, (ax - clamp(ax, left, right)) ** 2 + (ay - clamp(ay, top, bottom)) ** 2)
        for corner in range(4):
            nearest = min(
                nearest, _squared(right if corner & 1 else left, bottom if corner & 2 else top, ax, ay, bx, by)
            )
    return 0.0 if inside and count > 2 else float(sqrt(nearest))


@export
def distances(zone: Outline, boxes: Doubles, count: int, out: Doubles) -> None:
    for i in range(count):
        out[i] = distance(zone, boxes[4 * i], boxes[4 * i + 1], boxes[4 * i + 2], boxes[4 * i + 3])


@export
def crossed(zone: Outline, x0: float, y0: float, w0: float, h0: float, x: float, y: float, w: float, h: float) -> int:
    """Whether the path of a box's middle, or of its feet, cuts the outline, as it may between two frames."""
    down = 1.0 if zone.feet else 0.5
    from_x, from_y, to_x, to_y = x0 + w0 / 2, y0 + down * h0, x + w / 2, y + down * h
    count = min(zone.count, MAX_POINTS)
    for i in range(count):
        j = i - 1 if i else count - 1
        if _meets(zone.x[j], zone.y[j], zone.x[i], zone.y[i], from_x, from_y, to_x, to_y):
            return 1
    return 0


@export
def crossings(zone: Outline, boxes: Doubles, count: int, out: Doubles) -> None:
    for i in range(1, count):
        x0, y0, w0, h0 = boxes[4 * i - 4], boxes[4 * i - 3], boxes[4 * i - 2], boxes[4 * i - 1]
        out[i] = crossed(zone, x0, y0, w0, h0, boxes[4 * i], boxes[4 * i + 1], boxes[4 * i + 2], boxes[4 * i + 3])


@kernel
def _meets(ax: float, ay: float, bx: float, by: float, cx: float, cy: float, dx: float, dy: float) -> bool:
    """Whether the segments ab and cd cut each other. Parallel ones never do."""
    across = (bx - ax) * (dy - cy) - (by - ay) * (dx - cx)
    along_ab = ((cx - ax) * (dy - cy) - (cy - ay) * (dx - cx)) / across
    along_cd = ((cx - ax) * (by - ay) - (cy - ay) * (bx - ax)) / across
    return 0 <= along_ab <= 1 and 0 <= along_cd <= 1


@inline
def _squared(x: float, y: float, ax: float, ay: float, bx: float, by: float) -> float:
    """The squared distance from a point to the segment ab."""
    along = clamp(((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2), 0.0, 1.0)
    return (ax + along * (bx - ax) - x) ** 2 + (ay + along * (by - ay) - y) ** 2
