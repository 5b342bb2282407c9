"""What an acquirer tells the targets."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.geometry import Box, Image


class Detection(NamedTuple):
    box: Box
    label: str | None = None  # None for a patch of motion, which is only a rough outline of a thing
    sure: bool = True  # an unsure one confirms a target, and corrects only one that is far off
    starts: bool = True  # whether, if sure, it may start a target


class Detections(NamedTuple):
    """All that was seen in the frame at `time`, best first."""

    time: float
    found: Sequence[Detection]
    earlier: Sequence[Image] = ()  # if that frame is not the current one: it, then some of those since
