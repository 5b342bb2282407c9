"""The tracker's figures beyond `edgetrack eval tracking`. `make bench-tracking DATA=...`, or name some parts:

    python benchmarks/tracking.py DATA [speed] [budget] [absence] [costs]

DATA holds `tracking/otb` and `tracking/absent`, and OpenCV's tracker models in `models`. MOSSE, KCF and CSRT need
opencv-contrib-python-headless, and are left out without it. Times are CPU time on one thread.
"""

import os
import sys
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np

from edge.follow import dlcs, paper
from edge.geometry import iou
from edge.sources.video import Video
from edge_tools.tracking.datasets import find_sequences
from edge_tools.tracking.scores import average, evaluate
from edge_tools.tracking.trackers import Run

DATA = Path(sys.argv[1])
MODELS = DATA / "models"
os.environ["EDGETRACK_MODELS"] = str(MODELS)
CONTRIB = ["mosse", "kcf", "csrt"] if hasattr(cv2, "TrackerKCF_create") else []
HIT = 0.3  # overlap


def frames_of(sequence, count):
    return [image for image, _ in islice(filter(None, Video(sequence.footage, 30.0)), count)]


def track(method, frames, box):
    """A row for each frame: x, y, w, h, found, seconds."""
    run = Run(method, MODELS, frames[0], box)
    for frame in frames[1:]:
        run.update(frame)
    return np.array(run.rows)


def speed():
    """The first 100 frames of each sequence, decoded beforehand, one tracker at a time."""
    methods = ["dlcs", "dlcs-assisted", "dlcs-paper", "scale-dlcs-paper", "nano", "vit", *CONTRIB]
    ms = {method: [] for method in methods}
    for sequence in find_sequences(DATA / "tracking/otb"):
        frames = frames_of(sequence, 100)
        for method in methods:
            ms[method].append(1e3 * np.nanmean(track(method, frames, sequence.truth[0])[:, 5]))
    print("| Tracker | ms a frame | Times NanoTrack's speed |\n|---|---|---|")
    for method in methods:
        print(f"| {method} | {np.mean(ms[method]):.3f} | {np.mean(ms['nano']) / np.mean(ms[method]):.1f} |")


def budget():
    """A textured square that slides over a textured ground, and then is gone."""
    dice = np.random.default_rng(0)

    def texture(width, height, grain):
        coarse = dice.integers(0, 256, (height // grain, width // grain, 3), np.uint8)
        return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)

    print("| Frame | Target | Mean, ms | 99th percentile | Lost, mean |\n|---|---|---|---|---|")
    for width, height, side in (640, 480, 40), (1920, 1080, 40), (1920, 1080, 150), (1920, 1080, 600):
        ground, square, there = texture(width, height, 16), texture(side, side, side // 8), []
        for step in range(40):
            there.append(ground.copy())
            x, y = 100 + step * side // 40, 100 + step * side // 80
            there[-1][y : y + side, x : x + side] = square
        rows = track(
            "dlcs", (there + there[::-1]) * 10 + [ground.copy() for _ in range(40)] * 5, (100, 100, side, side)
        )
        found, lost = (1e3 * rows[1:][rows[1:, 4] == state, 5] for state in (1, 0))
        print(f"| {height}p | {side} px | {found.mean():.3f} | {np.quantile(found, 0.99):.3f} | {lost.mean():.3f} |")


def painted_out(sequence):
    """After 2 s the target is painted over for 2 s. It returns with the picture rolled by a third of its width."""
    truth = sequence.truth[:200].copy()
    frames = frames_of(sequence, len(truth))
    height, width = frames[0].shape[:2]
    if len(truth) < 160 or np.isnan(truth).any() or truth[60:120, 2:].prod(1).max() > width * height / 8:
        return None
    for frame, (x, y, w, h) in zip(frames[60:120], truth[60:120], strict=True):
        rows, columns = (
            slice(max(int(y - h / 6), 0), int(y + h * 7 / 6)),
            slice(max(int(x - w / 6), 0), int(x + w * 7 / 6)),
        )
        frame[rows, columns] = np.roll(frame[::-1], width // 2, axis=1)[rows, columns]
    shift = width // 3 if truth[120:, 0].mean() < width / 2 else -width // 3
    frames[120:] = [np.roll(frame, shift, axis=1) for frame in frames[120:]]
    truth[60:120], truth[120:, 0] = np.nan, (truth[120:, 0] + shift) % width
    return frames, truth


def absence():
    sets = {
        "painted out": filter(None, map(painted_out, find_sequences(DATA / "tracking/otb"))),
        "really absent": ((frames_of(s, len(s.truth)), s.truth) for s in find_sequences(DATA / "tracking/absent")),
    }
    print("| Set | Tracker | F | Says lost |\n|---|---|---|---|")
    for name, scenes in sets.items():
        figures = {method: [] for method in ("dlcs", "dlcs-assisted", "nano", "vit")}
        for frames, truth in scenes:
            there = ~np.isnan(truth[:, 0])
            for method, results in figures.items():
                rows = track(method, frames, truth[0])
                found = rows[:, 4] > 0
                hits = sum(
                    iou(row[:4], box) > HIT for row, box in zip(rows[found & there], truth[found & there], strict=True)
                )
                results.append((2 * hits / (found.sum() + there.sum()), 1 - found[~there].mean()))
        for method, results in figures.items():
            f, lost = np.mean(results, axis=0)
            print(f"| {name} ({len(results)}) | {method} | {f:.2f} | {lost:.0%} |")


def costs():
    """Success AUC with cost sensitivity, and with κ = C⁺ = 1."""
    sequences = find_sequences(DATA / "tracking/otb")

    def auc(method):
        return average([evaluate(sequence, method, "ope", MODELS) for sequence in sequences]).figures()["auc"]

    print("| Method | With | Without |\n|---|---|---|")
    for method, module in ("dlcs", dlcs), ("dlcs-paper", paper), ("scale-dlcs-paper", paper):
        sensitive = auc(method)
        with patch.multiple(module, KAPPA=1.0, NEAR_COST=1.0):
            print(f"| {method} | {sensitive:.3f} | {auc(method):.3f} |")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (speed, budget, absence, costs)}
    for name in sys.argv[2:] or parts:
        parts[name]()
        print(flush=True)
