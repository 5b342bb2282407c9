"""The colours of a box, for telling one thing from another."""

from edge.follow.follower import Workspace
from edge.geometry import Box, clipped


class Colours:
    def __init__(self, workspace: Workspace, box: Box) -> None:
        """Of a box in the workspace's frame."""
        self._kernels = kernels = workspace.kernels
        self._record = kernels.new("Colours")
        kernels.measure_colours(self._record, workspace.frame, workspace.patch, *clipped(box, workspace.size))

    def likeness(self, other: "Colours") -> float:
        """From 0 to 1. One thing is about 0.95 like itself a moment later, and strangers about 0.7 like each other."""
        return float(self._kernels.colour_likeness(self._record, other._record))

    def palette_likeness(self, other: "Colours") -> float:
        """The same, wherever in the box each colour is."""
        return float(self._kernels.palette_likeness(self._record, other._record))

    def least_likeness(self, other: "Colours") -> float:
        """The same for the part of the box that differs most."""
        return float(self._kernels.least_likeness(self._record, other._record))

    def blend(self, other: "Colours", rate: float) -> None:
        self._kernels.blend_colours(self._record, other._record, rate)
