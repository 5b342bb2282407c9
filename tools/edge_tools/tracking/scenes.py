"""Whole scenes in MOTChallenge's form: finding them, reading their truth, and scoring tracks with TrackEval."""

import contextlib
import io
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from edge.errors import InputError
from edge.files import read_small
from edge.geometry import Box, iou
from edge.sources import VIDEO_SUFFIXES
from edge_tools.tracking.columns import Columns, cells_of, number_of
from edge_tools.tracking.truth import MAX_BYTES, TABLES, lines_of, naming

DISTRACTORS = (2, 7, 8, 12)  # MOTChallenge's classes on which a box is neither right nor wrong, such as a reflection
MATCH_IOU = 0.5
MOT_ORDER = "frame", "id", "x", "y", "w", "h", "counts"

Boxes = dict[int, Box]  # of one frame, by id


class Scene(NamedTuple):
    name: str
    footage: Path
    fps: float | None
    truth: dict[int, Boxes]  # by frame, from 0
    distractors: dict[int, Boxes]


def find_scenes(dataset: Path) -> list[Scene]:
    """Folders with gt/gt.txt and img1/, whose pixels count from 1; and videos beside NAME.txt, whose count from 0."""
    if not dataset.exists():
        raise InputError(f"there is no dataset {dataset}")
    files = [dataset] if dataset.is_file() else sorted(dataset.rglob("*"))
    scenes = list(_scenes([path.absolute() for path in files if not path.name.startswith(".")]))
    if not scenes:
        raise InputError(
            f"{dataset} has no scene: that is a folder with gt/gt.txt and img1, or a video beside NAME.txt"
        )
    return scenes


def _scenes(files: list[Path]) -> Iterator[Scene]:
    for path in files:
        if path.match("gt/gt.txt"):
            home, info = path.parent.parent, path.parent.parent / "seqinfo.ini"
            if not (home / "img1").is_dir():
                raise InputError(f"{path} has no pictures in {home / 'img1'}")
            settings = read_small(info, MAX_BYTES).decode(errors="replace") if info.is_file() else ""
            rate = re.search(r"(?i)frameRate\s*=\s*(\d+(\.\d+)?)", settings)
            yield Scene(home.name, home / "img1", float(rate[1]) if rate else None, *read_scene_truth(path, 1))
        elif path.suffix.lower() in VIDEO_SUFFIXES:
            tables = [table for suffix in sorted(TABLES) if (table := path.with_suffix(suffix)).is_file()]
            if tables:
                yield Scene(path.stem, path, None, *read_scene_truth(tables[-1], 0))


def read_scene_truth(path: Path, origin: int) -> tuple[dict[int, Boxes], dict[int, Boxes]]:
    """The boxes that count, and the distractors."""
    truth: dict[int, Boxes] = defaultdict(dict)
    distractors: dict[int, Boxes] = defaultdict(dict)
    for number, line, columns in lines_of(path):
        if not cells_of(line):
            continue
        with naming(path, number):
            frame, id, x, y, w, h, counts, kind = _row(line, columns)
        if math.isnan(x):
            continue
        boxes = (distractors if kind in DISTRACTORS else truth if counts else defaultdict(dict))[int(frame) - 1]
        if int(id) in boxes:
            raise InputError(f"{path}, line {number}: the id {id:g} is in frame {frame:g} twice")
        boxes[int(id)] = x - origin, y - origin, w, h
    if not truth:
        raise InputError(f"{path} holds no box that counts")
    return dict(truth), dict(distractors)


def _row(line: str, columns: Columns | None) -> list[float]:
    """Frame, id, x, y, w, h, whether it counts, and its class. Only MOTChallenge's own order has the last two."""
    if columns is None or [columns.places.get(name) for name in MOT_ORDER] == list(range(len(MOT_ORDER))):
        values = [number_of(cell) for cell in cells_of(line)[:8]]
        is_whole = len(values) >= 6 and not any(map(math.isnan, values))
    elif is_whole := {"frame", "id"} <= columns.places.keys():
        values = [columns.whole_number(line, "frame"), columns.whole_number(line, "id"), *columns.box(line)]
    if not (is_whole and values[0] >= 1 and values[0] % 1 == 0):
        raise InputError("expected frame, id, x, y, w, h, with frames counted from 1")
    return [*values, 1, 1][:8]


def score(scene: Scene, tracks: Sequence[Boxes]) -> dict[str, float]:
    """From the first frame that has truth."""
    with contextlib.redirect_stdout(io.StringIO()):  # it names optional parts that it lacks
        from trackeval.metrics import CLEAR, HOTA, Identity
    if max(scene.truth) >= len(tracks):
        raise InputError(f"{scene.name} has truth for frame {max(scene.truth) + 1}, and only {len(tracks)} frames")
    frames = range(min(scene.truth), len(tracks))
    truth = [scene.truth.get(frame, {}) for frame in frames]
    ours = [_undistracted(tracks[n], scene.truth.get(n, {}), scene.distractors.get(n, {})) for n in frames]
    overlaps = [_overlaps(list(true.values()), list(our.values())) for true, our in zip(truth, ours, strict=True)]
    data: dict[str, Any] = {"num_timesteps": len(frames), "similarity_scores": overlaps}
    for side, boxes in ("gt", truth), ("tracker", ours):
        ids = sorted({id for frame in boxes for id in frame})
        data[f"{side}_ids"] = [np.searchsorted(ids, list(frame)) for frame in boxes]
        data[f"num_{side}_ids"], data[f"num_{side}_dets"] = len(ids), sum(map(len, boxes))
    quiet = {"PRINT_CONFIG": False}
    clear, identity = CLEAR(quiet).eval_sequence(data), Identity(quiet).eval_sequence(data)
    hota = HOTA().eval_sequence(data)["HOTA"].mean()
    return {"hota": float(hota), "idf1": float(identity["IDF1"]), "mota": float(clear["MOTA"])}


def _undistracted(ours: Boxes, truth: Boxes, distractors: Boxes) -> Boxes:
    overlaps = _overlaps([*truth.values(), *distractors.values()], list(ours.values()))
    rows, columns = linear_sum_assignment(np.where(overlaps >= MATCH_IOU, overlaps, 0), maximize=True)
    excused = columns[(rows >= len(truth)) & (overlaps[rows, columns] >= MATCH_IOU)]
    return {id: box for column, (id, box) in enumerate(ours.items()) if column not in excused}


def _overlaps(rows: list[Box], columns: list[Box]) -> Any:
    return np.array([[iou(a, b) for b in columns] for a in rows], float).reshape(len(rows), len(columns))
