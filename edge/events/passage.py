"""One target at one line: a crossing is a passage from one side to the other."""

import math
from typing import NamedTuple

from edge.geometry import Box, Size, size_of
from edge.settings.zones import Point, Zone

MARGIN, FEET_MARGIN = 0.25, 0.125  # of the box, by which its middle or its feet must be past the line; less counts sway
FACING, ASIDE = 0.5, 0.3  # of a heading: towards the line, and too little towards an edge for it to be the way out
HEADING = 0.3  # sizes that a new target goes before it is known where it came from
EDGE_REACH = 1.0  # sizes; one that is first seen this near the picture's edge, and heads away from it, came in there


class Crossing(NamedTuple):
    direction: str
    began: float  # when it was on the line


class Line:
    """A zone's line in the pixels of a picture. Its normal points to the second of its `directions`."""

    def __init__(self, zone: Zone, size: Size) -> None:
        fitted = zone.fitted(size)
        (self.x, self.y), (end_x, end_y) = fitted.line
        self.length = math.hypot(end_x - self.x, end_y - self.y)
        self.along = (end_x - self.x) / self.length, (end_y - self.y) / self.length
        self.normal, self.directions, self.feet, self.size = fitted.normal, fitted.directions, zone.feet, size

    def anchor(self, box: Box) -> Point:
        return box[0] + box[2] / 2, box[1] + box[3] / (1 if self.feet else 2)

    def past(self, point: Point) -> float:
        return (point[0] - self.x) * self.normal[0] + (point[1] - self.y) * self.normal[1]

    def margin(self, box: Box) -> float:
        depth = abs(self.normal[0]) * box[2] + abs(self.normal[1]) * box[3]
        return FEET_MARGIN * size_of(box) if self.feet else MARGIN * depth

    def is_faced(self, heading: Point) -> bool:
        """Whether a path goes across it, and not along it."""
        return abs(heading[0] * self.normal[0] + heading[1] * self.normal[1]) > FACING * math.hypot(*heading)

    def is_between_ends(self, point: Point, box: Box) -> bool:
        """Any part of a box counts, unless the zone goes by feet."""
        slack = 0.0 if self.feet else (abs(self.along[0]) * box[2] + abs(self.along[1]) * box[3]) / 2
        place = (point[0] - self.x) * self.along[0] + (point[1] - self.y) * self.along[1]
        return -slack <= place <= self.length + slack

    def to_edge(self, point: Point, heading: Point) -> tuple[Point, float]:
        """Where a straight path from the point leaves the picture, and how far that is."""
        steps = [
            (side * (step > 0) - start) / step
            for start, step, side in zip(point, heading, self.size, strict=True)
            if abs(step) > ASIDE * math.hypot(*heading)
        ]
        count = max(min(steps, default=0.0), 0.0)
        return (point[0] + count * heading[0], point[1] + count * heading[1]), count * math.hypot(*heading)


class Passage:
    def __init__(self, line: Line, box: Box, at_start: bool) -> None:
        """One who is first seen on the line has come from neither side, until his heading says otherwise."""
        self._line, self._box = line, box
        self._point = line.anchor(box)
        past = line.past(self._point)
        self._side: bool | None = None if abs(past) < line.margin(box) else past > 0
        self._origin: Point | None = None if at_start else self._point  # until it is known where it came from
        self._through_at: float | None = None  # when it last changed sides, if that was between the line's ends
        self._counted, self._began_on_line = False, self._side is None

    def move(self, time: float, box: Box) -> Crossing | None:
        line, self._box = self._line, box
        point = line.anchor(box)
        if self._origin and math.dist(point, self._origin) > HEADING * size_of(box):
            self._trace_back(self._origin, point)
        self._go(time, point)
        return self._arrive(line.margin(box))

    def leave(self, time: float, velocity: Point) -> Crossing | None:
        """It has gone out of the picture, perhaps over a line so near the edge that it was never seen beyond."""
        edge, distance = self._line.to_edge(self._point, velocity)
        if not self._line.is_faced(velocity) or distance > EDGE_REACH * max(self._box[2:]):
            return None
        self._go(time, edge)
        return self._arrive(0.0)

    def _trace_back(self, origin: Point, point: Point) -> None:
        line, back, self._origin = self._line, (origin[0] - point[0], origin[1] - point[1]), None
        if self._counted or not line.is_faced(back):
            return
        edge, distance = line.to_edge(origin, back)
        if distance < EDGE_REACH * size_of(self._box):
            self._point, self._side = edge, line.past(edge) > 0
        elif self._began_on_line:
            steps = 2 * line.margin(self._box) / abs(line.past(origin) - line.past(point))
            self._point = origin[0] + steps * back[0], origin[1] + steps * back[1]
            self._side = line.past(self._point) > 0

    def _go(self, time: float, point: Point) -> None:
        line, (x, y) = self._line, self._point
        before, now = line.past(self._point), line.past(point)
        if (before > 0) != (now > 0):
            share = before / (before - now)
            on_line = x + share * (point[0] - x), y + share * (point[1] - y)
            self._through_at = time if line.is_between_ends(on_line, self._box) else None
        self._point = point

    def _arrive(self, margin: float) -> Crossing | None:
        past = self._line.past(self._point)
        if abs(past) <= margin or self._side == (past > 0):
            return None
        came_from, self._side = self._side, past > 0
        if came_from is None or self._through_at is None:
            return None
        self._counted = True
        return Crossing(self._line.directions[past > 0], self._through_at)
