"""A segment's name says whose it is, where it comes in order, and how much it is worth keeping."""

import re
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.files import PathLike

PLAIN, EVENTS, CLIP = "", "-events", "-clip"
_NAME = re.compile(rf"([0-9a-f]{{8}})-(\d{{6,}})-(\d{{6,}})({EVENTS}|{CLIP}|)\.mcap")


class Segment(NamedTuple):
    board: str
    run: int
    number: int
    kind: str
    path: Path


def segment_name(board: str, run: int, number: int, kind: str = PLAIN) -> str:
    return f"{board}-{run:06d}-{number:06d}{kind}.mcap"


def clip_name(board: str, run: int, number: int) -> str:
    return segment_name(board, run, number, CLIP)


def parse(path: Path) -> Segment | None:
    match = _NAME.fullmatch(path.name)
    return Segment(match[1], int(match[2]), int(match[3]), match[4], path) if match else None


def segments(path: PathLike) -> list[Segment]:
    """The segments in or below a folder, or the one given, in order of board, run and number."""
    path = Path(path)
    if path.is_file():
        return [parse(path) or Segment("", 0, 0, PLAIN, path)]
    if not path.is_dir():
        raise InputError(f"there is no log at {path}")
    return longest_copies([found for found in segments_below(path) if found.kind != CLIP])


def clips(path: PathLike) -> list[Segment]:
    """The clips in or below a folder, or beside a segment."""
    path = Path(path)
    found = segments_below(path) if path.is_dir() else [s for s in map(parse, path.parent.glob("*.mcap")) if s]
    return longest_copies([segment for segment in found if segment.kind == CLIP])


def segments_below(folder: Path) -> list[Segment]:
    return [segment for segment in map(parse, folder.rglob("*.mcap")) if segment]


def longest_copies(found: list[Segment]) -> list[Segment]:
    """A card that was copied twice gives a segment twice, the first time perhaps unfinished."""
    kept: dict[tuple[str, int, int], Segment] = {}
    for segment in found:
        other = kept.setdefault(segment[:3], segment)
        if other is not segment and size_of(segment) > size_of(other):
            kept[segment[:3]] = segment
    return sorted(kept.values())


def size_of(segment: Segment) -> int:
    try:
        return segment.path.stat().st_size
    except FileNotFoundError:
        return 0
