"""Find the sequences in a dataset, laid out as its makers publish it."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.errors import InputError
from edge.sources import VIDEO_SUFFIXES, Source
from edge.sources.folder import Folder
from edge.sources.image_names import SUFFIXES as IMAGES
from edge.sources.video import Video
from edge_tools.tracking.truth import TABLES, Boxes, read_truth

_BESIDE_IMAGES = re.compile(r"groundtruth(?P<otb>_rect)?(?:\.(?P<target>\d+))?", re.IGNORECASE)

# The OTB sequences of which only a part is scored: its first and last image, counted from 1.
OTB_RANGES = {
    "david": (300, 770),
    "diving": (1, 215),
    "football1": (1, 74),
    "freeman3": (1, 460),
    "freeman4": (1, 283),
    "tiger1": (6, 354),
}


@dataclass(frozen=True)
class Sequence:
    name: str
    footage: Path  # a video, or a folder of images
    truth: Boxes
    start: int = 0  # the slice of the footage that the truth is for
    stop: int | None = None


def find_sequences(dataset: Path, one_based: bool = False) -> list[Sequence]:
    """`dataset` is a folder at any depth above the sequences, or one video, or its ground truth."""
    if not dataset.exists():
        raise InputError(f"there is no dataset {dataset}")
    sequences = []
    for table, footage in _pairs(dataset.absolute()):
        sequence = _load(table, footage, one_based)
        if not np.isnan(sequence.truth).all():
            sequences.append(sequence)
        elif table.stat().st_size > 2:  # OTB has an empty file for one target of Human4
            raise InputError(f"{table} holds no box")
    if not sequences:
        raise InputError(
            f"{dataset} has no sequence: that is a video with a .txt of the same name, "
            "or a folder of images with groundtruth.txt or groundtruth_rect.txt"
        )
    return sorted(sequences, key=lambda sequence: sequence.name)


def open_footage(path: Path) -> Source:
    return (Folder if path.is_dir() else Video)(path, 30.0)


def _pairs(dataset: Path) -> Iterator[tuple[Path, Path]]:
    """Each ground-truth file, with its footage."""
    if dataset.is_file():
        yield from (pair for pair in _pairs_in(dataset.parent) if dataset in pair)
        return
    for folder, subfolders, _ in os.walk(dataset, followlinks=True):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__MACOSX"))]
        yield from _pairs_in(Path(folder))


def _pairs_in(folder: Path) -> Iterator[tuple[Path, Path]]:
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    videos = [path for path in paths if path.suffix.lower() in VIDEO_SUFFIXES]
    for table in (path for path in paths if path.suffix.lower() in TABLES):
        if _BESIDE_IMAGES.fullmatch(table.stem):
            footage = next(filter(_has_images, [folder / "img", folder / "color", folder]), None)
            if footage is None and len(videos) != 1:
                raise InputError(f"{table} has no images beside it, or in img/ or color/")
            yield table, footage or videos[0]
        elif named := [video for video in videos if video.stem.lower() == table.stem.lower()]:
            yield table, named[0]
        elif _has_images(table.with_suffix("")):
            yield table, table.with_suffix("")


def _has_images(folder: Path) -> bool:
    return folder.is_dir() and any(path.suffix.lower() in IMAGES for path in folder.iterdir())


def _load(table: Path, footage: Path, one_based: bool) -> Sequence:
    def count() -> int | None:
        with closing(open_footage(footage)) as source:
            return source.length

    kind = _BESIDE_IMAGES.fullmatch(table.stem)
    if kind is None:
        return Sequence(table.stem, footage, read_truth(table, one_based, count))
    name = table.parent.name + (f"-{kind['target']}" if kind["target"] else "")
    truth = read_truth(table, one_based or bool(kind["otb"]), count)
    first, last = OTB_RANGES.get(name.lower(), (0, 0)) if kind["otb"] and footage.is_dir() else (0, 0)
    if last and (count() or 0) >= last:  # else a copy already cut
        return Sequence(name, footage, truth[first - 1 - last :], first - 1, last)
    return Sequence(name, footage, truth)
