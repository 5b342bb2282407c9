"""A zone as the config gives it: a polygon or a line in the picture."""

from typing import Annotated

import msgspec

MAX_ZONES = 32
MAX_POINTS = 64
MAX_PX = 100_000

Name = Annotated[str, msgspec.Meta(min_length=1, max_length=100)]
Coordinate = Annotated[float, msgspec.Meta(ge=-MAX_PX, le=MAX_PX)]
Side = Annotated[int, msgspec.Meta(ge=1, le=MAX_PX)]
Point = tuple[Coordinate, Coordinate]
Points = Annotated[tuple[Point, ...], msgspec.Meta(max_length=MAX_POINTS)]


class Zone(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    name: Name
    polygon: Points = ()  # gives `enter` and `leave`
    line: Points = ()  # gives `cross`
    feet: bool = False  # only the middle of the box's bottom edge counts, not any overlap
    approach_s: Annotated[float, msgspec.Meta(ge=0, le=60)] = 0.0  # warn this long ahead; 0 is off
    ignore: bool = False  # gives no events, and nothing is acquired in it
    size: tuple[Side, Side] | None = None  # of the picture that it was drawn on; by default the first frame's

    def __post_init__(self) -> None:
        if bool(self.polygon) == bool(self.line):
            raise ValueError(f"zone {self.name!r} needs either a `polygon` or a `line`")
        if self.line and (len(self.line) != 2 or self.line[0] == self.line[1]):
            raise ValueError(f"the line of zone {self.name!r} needs two different points")
        if self.polygon and len(set(self.polygon)) < 3:
            raise ValueError(f"the polygon of zone {self.name!r} needs at least three different points")
        if self.line and self.ignore:
            raise ValueError(f"zone {self.name!r} is a line, and only a polygon can be ignored")

    @property
    def points(self) -> tuple[Point, ...]:
        return self.polygon or self.line

    def fitted(self, size: tuple[int, int]) -> "Zone":
        """The same zone in the pixels of a picture of this size."""
        width, height = self.size or size
        points = tuple((x * (size[0] / width), y * (size[1] / height)) for x, y in self.points)
        return msgspec.structs.replace(self, size=size, **{"polygon" if self.polygon else "line": points})
