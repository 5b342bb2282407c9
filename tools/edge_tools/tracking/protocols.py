"""Where and how a tracker is started, after Wu, Lim and Yang, "Object Tracking Benchmark" (2015)."""

from collections.abc import Callable

import numpy as np

from edge_tools.tracking.truth import Boxes

Starts = list[tuple[int, Boxes]]  # a frame number, and the box given in it

SEGMENTS = 20
SHORTEST_SEGMENT = 20
# Changes to x, y, w and h, as shares of the size: four shifts, four corners pulled outwards, and four scales.
NUDGES: list[tuple[float, ...]] = [(-0.1, 0, 0, 0), (0.1, 0, 0, 0), (0, -0.1, 0, 0), (0, 0.1, 0, 0)]
NUDGES += [(x, y, 0.1, 0.1) for x in (-0.1, 0) for y in (-0.1, 0)]
NUDGES += [(-grow / 2, -grow / 2, grow, grow) for grow in (-0.2, -0.1, 0.1, 0.2)]


def one_pass(truth: Boxes) -> Starts:
    first = _labelled(truth)[0]
    return [(first, truth[first])]


def temporal(truth: Boxes) -> Starts:
    """Twenty starts, evenly spread, each of which runs to the end."""
    labelled = _labelled(truth)
    early = [frame for frame in labelled if frame <= len(truth) - SHORTEST_SEGMENT] or labelled[:1]
    chosen = {early[int(index)] for index in np.linspace(0, len(early) - 1, SEGMENTS)}
    return [(frame, truth[frame]) for frame in sorted(chosen)]


def spatial(truth: Boxes) -> Starts:
    """Twelve slightly wrong boxes in the first frame."""
    [(first, box)] = one_pass(truth)
    return [(first, box + np.tile(box[2:], 2) * nudge) for nudge in NUDGES]


def _labelled(truth: Boxes) -> list[int]:
    return [int(frame) for frame in np.flatnonzero(~np.isnan(truth[:, 0]))]


PROTOCOLS: dict[str, Callable[[Boxes], Starts]] = {"ope": one_pass, "tre": temporal, "sre": spatial}
