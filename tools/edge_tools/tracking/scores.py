"""Run one method over one sequence, and score it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.geometry import Image, iou
from edge.sources import Source
from edge_tools.tracking.datasets import Sequence, open_footage
from edge_tools.tracking.protocols import PROTOCOLS
from edge_tools.tracking.trackers import Run
from edge_tools.tracking.truth import Boxes

OVERLAPS = np.linspace(0, 1, 21)
DISTANCES_PX = np.arange(51)
PRECISION_PX = 20

Curve = NDArray[np.float64]


@dataclass(frozen=True)
class Score:
    """Over the frames that show the target: the share above each of OVERLAPS, and within each of DISTANCES_PX."""

    success: Curve
    success_found: Curve  # a frame in which the tracker says "lost" is a miss, as it is for a client
    precision: Curve
    ms: float
    warnings: list[str] = field(default_factory=list)

    def figures(self) -> dict[str, float]:
        return {
            "auc": float(self.success.mean()),
            "auc_found": float(self.success_found.mean()),
            "precision": float(self.precision[PRECISION_PX]),
            "ms": self.ms,
        }


def average(scores: list[Score]) -> Score:
    """Each sequence counts the same, however long it is."""
    curves = np.mean([[score.success, score.success_found] for score in scores], axis=0)
    precision = np.mean([score.precision for score in scores], axis=0)
    return Score(curves[0], curves[1], precision, _mean(np.array([score.ms for score in scores])))


def evaluate(sequence: Sequence, method: str, protocol: str, models: Path) -> Score:
    """All of the protocol's runs go side by side, so that each frame is decoded once and none is kept."""
    cv2.setNumThreads(1)
    truth = sequence.truth
    starts = PROTOCOLS[protocol](truth)
    runs: list[Run] = []
    source = open_footage(sequence.footage)
    count = 0
    for count, image in enumerate(islice(_in_step(source), sequence.start, sequence.stop), 1):
        if count <= len(truth):
            for run in runs:
                run.update(image)
            runs += [Run(method, models, image, box) for first, box in starts if first == count - 1]
    source.close()
    if not runs:
        raise InputError(f"{sequence.footage} ends after {count} frames, before its first box")

    warnings = [source.problem] if source.problem else []
    if count != len(truth) and not np.isnan(truth[count:] if count < len(truth) else 0).all():
        warnings.append(f"{sequence.name} has {count} frames but {len(truth)} rows of truth; they may be out of step")
    if any(run.failed for run in runs):
        warnings.append(f"{method} refused a start box or failed in {sequence.name}; from there on it scores 0")
    for run, (first, _) in zip(runs, starts, strict=False):
        run.rows[0][:4] = truth[first]  # the frame that it was given is not held against it
    rows = np.concatenate([run.rows for run in runs])
    return _score(rows, np.concatenate([truth[:count][-len(run.rows) :] for run in runs]), warnings)


def _in_step(source: Source) -> Iterator[Image]:
    """A picture for each row of the truth: in place of one that is damaged, the next."""
    filled = 0
    for image, _ in filter(None, source):
        yield from [image] * (1 + source.unread - filled)
        filled = source.unread


def _score(rows: NDArray[np.float64], truth: Boxes, warnings: list[str]) -> Score:
    shown = ~np.isnan(truth[:, 0])
    boxes, found, truth = rows[shown, :4], rows[shown, 4:5] > 0, truth[shown]
    above = np.array(list(map(iou, boxes.tolist(), truth.tolist())))[:, None] > OVERLAPS
    miss_px = np.hypot(*(boxes[:, :2] - truth[:, :2] + (boxes[:, 2:] - truth[:, 2:]) / 2).T)
    near = miss_px[:, None] <= DISTANCES_PX
    return Score(above.mean(axis=0), (above & found).mean(axis=0), near.mean(axis=0), 1e3 * _mean(rows[:, 5]), warnings)


def _mean(times: Curve) -> float:
    measured = times[~np.isnan(times)]
    return float(measured.mean()) if len(measured) else np.nan
