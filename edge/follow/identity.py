"""Whether a box holds the same thing. Edges tell a person from a wall, and colours tell one person from another."""

from edge.follow.colours import Colours
from edge.follow.follower import Workspace
from edge.geometry import Box

SLACK = 0.03  # of likeness under the usual, at which colours speak neither for a return nor against it
EVIDENCE_PER_LIKENESS = 40.0
LONG_GONE = 300  # frames, with each of which other colours count as much again: more strangers have had time to come
RATE = 0.05


class Identity:
    def __init__(self, workspace: Workspace, box: Box) -> None:
        self._workspace, self._colours = workspace, Colours(workspace, box)
        self._usual, self._lessons = 1.0, 0
        self.gone_frames = 0  # since it was last surely seen

    def learn(self, box: Box) -> None:
        """From a box in the workspace's frame that surely holds the thing."""
        self._lessons, self.gone_frames = self._lessons + 1, 0
        seen, rate = Colours(self._workspace, box), max(RATE, 1 / self._lessons)
        self._usual += rate * (self._colours.least_likeness(seen) - self._usual)
        self._colours.blend(seen, rate)

    def strangeness(self, box: Box) -> float:
        """The evidence against it, which is a little under 0 if its colours are as alike as usual."""
        unlikeness = self._usual - SLACK - self._colours.least_likeness(Colours(self._workspace, box))
        return EVIDENCE_PER_LIKENESS * unlikeness * (1 + self.gone_frames / LONG_GONE if unlikeness > 0 else 1)
