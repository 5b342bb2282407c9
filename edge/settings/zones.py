"""A zone as the config gives it: a polygon or a line in the picture."""

import math
from itertools import combinations
from typing import Annotated

import msgspec

from edge.errors import InputError

MAX_ZONES = 32
MAX_POINTS = 64
MAX_PX = 100_000
MOSTLY_OUTSIDE = 0.25  # of the box around a polygon is in the picture
WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
Coordinate = Annotated[float, msgspec.Meta(ge=-MAX_PX, le=MAX_PX)]
Side = Annotated[int, msgspec.Meta(ge=1, le=MAX_PX)]
Point = tuple[Coordinate, Coordinate]
Points = Annotated[tuple[Point, ...], msgspec.Meta(max_length=MAX_POINTS)]
Seconds = Annotated[float, msgspec.Meta(ge=0, le=7 * 86400)]


class Zone(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: Name
    polygon: Points = ()  # gives `enter` and `leave`
    line: Points = ()  # gives `cross`
    feet: bool = False  # only the middle of the box's bottom edge counts
    approach_s: Annotated[float, msgspec.Meta(ge=0, le=60)] = 0.0  # warn this long ahead; 0 is off
    ignore: bool = False  # gives no events, and nothing is acquired in it
    size: tuple[Side, Side] | None = None  # of the picture that it was drawn on; by default the first frame's
    classes: Annotated[tuple[Name, ...], msgspec.Meta(max_length=100)] = ()  # only these count; by default, all
    linger_s: Seconds = 0.0  # a stay this long gives `linger`; 0 is off
    cooldown_s: Seconds = 0.0  # after an alert, others of its kind are muted for this long
    inward: Name | None = None  # one of WAYS; it makes a line's directions `in` and `out`

    def __post_init__(self) -> None:
        if bool(self.polygon) == bool(self.line):
            raise InputError(f"zone {self.name!r} needs either a `polygon` or a `line`")
        if self.line and (len(self.line) != 2 or math.dist(*self.line) < 1e-6):
            raise InputError(f"the line of zone {self.name!r} needs two different points")
        if self.polygon and len(set(self.polygon)) < 3:
            raise InputError(f"the polygon of zone {self.name!r} needs at least three different points")
        if self.line and (self.ignore or self.linger_s):
            key = "ignore" if self.ignore else "linger_s"
            raise InputError(f"zone {self.name!r} is a line, and only a polygon can have `{key}`")
        if self.inward:
            msgspec.structs.force_setattr(self, "inward", self.inward.strip().lower())
        if self.inward not in (None, *WAYS):
            raise InputError(f"`inward` of zone {self.name!r} is {self.inward!r}, and must be one of {', '.join(WAYS)}")
        if self.inward and self.polygon:
            raise InputError(f"zone {self.name!r} is a polygon, and only a line can have `inward`")
        if self.inward and not _dot(self.normal, WAYS[self.inward]):
            ways = "left or right" if self.inward in ("up", "down") else "up or down"
            raise InputError(f"the line of zone {self.name!r} is crossed {ways}, so `inward` cannot be {self.inward}")

    @property
    def points(self) -> tuple[Point, ...]:
        return self.polygon or self.line

    @property
    def directions(self) -> tuple[str, str]:
        """The two ways across a line. It should be `fitted`, since its slope depends on the picture's shape."""
        return ("out", "in") if self.inward else ("left", "right") if self._is_upright else ("up", "down")

    @property
    def normal(self) -> Point:
        """A step of one pixel across a line, in the second of its `directions`."""
        (x, y), (end_x, end_y) = self.line
        length, way = math.dist(*self.line), WAYS[self.inward or ("right" if self._is_upright else "down")]
        across = (end_y - y) / length, (x - end_x) / length
        return across if _dot(across, way) > 0 else (-across[0], -across[1])

    @property
    def _is_upright(self) -> bool:
        (x, y), (end_x, end_y) = self.line
        return abs(end_y - y) >= abs(end_x - x)

    def fitted(self, size: tuple[int, int]) -> "Zone":
        """The same zone in the pixels of a picture of this size. Points from 0 to 1 are fractions of it."""
        in_fractions = all(-0.5 <= value <= 1.5 for point in self.points for value in point)
        width, height = self.size or ((1, 1) if in_fractions else size)
        points = [(x * (size[0] / width), y * (size[1] / height)) for x, y in self.points]
        shape = {"polygon": _untangled(points)} if self.polygon else {"line": tuple(points)}
        return msgspec.structs.replace(self, size=size, **shape)

    def is_outside(self, size: tuple[int, int]) -> bool:
        return any(low > side or high < 0 for (low, high), side in zip(self._spans(size), size, strict=True))

    def misfit(self, size: tuple[int, int]) -> str | None:
        """Why the zone cannot be meant for a picture of this size, if so."""
        spans = zip(self._spans(size), size, strict=True)
        shares = [(min(high, side) - max(low, 0)) / min(high - low, side) for (low, high), side in spans if high > low]
        mostly = self.polygon and not self.size and math.prod(shares) < MOSTLY_OUTSIDE
        if not (self.is_outside(size) or mostly):
            return None
        where = f"{'' if self.is_outside(size) else 'mostly '}outside the {size[0]}×{size[1]} picture"
        return f"zone {self.name!r} lies {where}; if its points are of another picture, give that one's `size`"

    def _spans(self, size: tuple[int, int]) -> list[tuple[float, float]]:
        return [(min(values), max(values)) for values in zip(*self.fitted(size).points, strict=True)]


def plain_class(name: str) -> str:
    return name.strip().casefold().replace("_", " ")


def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1]


def _untangled(points: list[Point]) -> tuple[Point, ...]:
    """Corners that were typed in the wrong order make edges cross. Each swap shortens the outline, so this ends."""

    def turn(a: Point, b: Point, c: Point) -> float:
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    for _ in range(MAX_POINTS):
        before = list(points)
        for i, j in combinations(range(len(points)), 2):
            a, b, c, d = points[i - 1], points[i], points[j - 1], points[j]
            if turn(a, b, c) * turn(a, b, d) < 0 and turn(c, d, a) * turn(c, d, b) < 0:
                points[i:j] = points[i:j][::-1]
        if points == before:
            break
    return tuple(points)
