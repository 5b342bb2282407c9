"""Where targets stood and which ways they went. Places are fractions of the picture, at a box's feet."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from edge.messages import Message

Point = tuple[float, float]
Line = NDArray[np.float64]  # PATH_POINTS rows of x, y

HEAT_CELLS = 96  # a side
STEP = 0.02  # a trail gains a point after moving this far, so that a trembling box draws nothing
TRAIL_POINTS = 256  # a longer trail loses every other point
SHORTEST_PATH = 0.15  # across the box around it
PATH_POINTS = 9
ROUTE_CELLS = 5  # a side; paths that start, pass halfway and end in the same cells are kept as one sum
SAME_ROUTE = 0.13  # mean distance between two paths: more gives fewer and vaguer routes


@dataclass(slots=True)
class Route:
    total: Line  # the sum of its paths
    count: int = 1

    @property
    def points(self) -> Line:
        return self.total / self.count

    def __add__(self, other: "Route") -> "Route":
        return Route(self.total + other.total, self.count + other.count)


@dataclass
class Traffic:
    heat: Counter[tuple[int, int]] = field(default_factory=Counter)  # sightings by row and column
    routes: dict[bytes, Route] = field(default_factory=dict)
    _trails: dict[int, list[Point]] = field(default_factory=dict)

    def see(self, targets: list[Message], size: list[int]) -> None:
        """Take one frame. The trails of targets that are not on it end."""
        ended, trails, (width, height) = self._trails, {}, size
        for target in targets:
            trail = trails[target["id"]] = ended.pop(target["id"], [])
            if box := target["box"]:
                x = min(max((box[0] + box[2] / 2) / width, 0.0), 0.999)
                y = min(max((box[1] + box[3]) / height, 0.0), 0.999)
                self.heat[int(y * HEAT_CELLS), int(x * HEAT_CELLS)] += 1
                if not trail or math.dist(trail[-1], (x, y)) > STEP:
                    trail.append((x, y))
                    if len(trail) > TRAIL_POINTS:
                        del trail[1::2]
        self._trails = trails
        for trail in ended.values():
            if len(trail) > 1 and math.hypot(*np.ptp(trail, axis=0)) >= SHORTEST_PATH:
                path = _resampled(np.array(trail))
                self._add_route((path[:: PATH_POINTS // 2] * ROUTE_CELLS).astype(np.uint8).tobytes(), Route(path))

    def add(self, other: "Traffic") -> None:
        self.heat.update(other.heat)
        for cells, route in other.routes.items():
            self._add_route(cells, route)

    def usual(self, most: int = 6) -> list[Route]:
        """The commonest routes, by QuickBundles: each joins the nearest bundle that is near enough, or starts one."""
        bundles: list[Route] = []
        means = np.empty((len(self.routes), PATH_POINTS, 2))
        for route in sorted(self.routes.values(), key=lambda route: -route.count):
            distances = np.linalg.norm(means[: len(bundles)] - route.points, axis=2).mean(axis=1)
            if bundles and distances[at := int(distances.argmin())] < SAME_ROUTE:
                bundles[at] += route
            else:
                at = len(bundles)
                bundles.append(route)
            means[at] = bundles[at].points
        return sorted(bundles, key=lambda route: -route.count)[:most]

    def _add_route(self, cells: bytes, route: Route) -> None:
        self.routes[cells] = self.routes[cells] + route if cells in self.routes else route


def _resampled(trail: Line) -> Line:
    along = np.concatenate([[0], np.linalg.norm(np.diff(trail, axis=0), axis=1).cumsum()])
    even = np.linspace(0, along[-1], PATH_POINTS)
    return np.column_stack([np.interp(even, along, side) for side in trail.T])
