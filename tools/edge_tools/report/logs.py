"""The runs in many folders. One may be a copy of another, or a second log of the same board."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from edge.errors import InputError
from edge.messages import Message
from edge.outputs import log
from edge.outputs.log import Segment
from edge.outputs.log.names import CLIP, longest_copies, parse, segments_below
from edge_tools.replay.selection import Run, ignore, runs_of, segments_in


def runs_in(paths: list[Path]) -> list[Run]:
    """A board's second log numbers its runs from 1 again, so it is taken for a board of its own."""
    folders: dict[tuple[str, Path], set[Segment]] = defaultdict(set)
    for path in paths:
        given = segments_in(path)
        for one in segments_below(path) if path.is_dir() else given + log.clips(path):
            folders[one.board, one.path.parent].add(one)
    logs: dict[str, list[Segment]] = {}
    for (board, folder), files in sorted(folders.items()):
        copied = (name for name, kept in logs.items() if kept[0].board == board and _is_same_log(kept, files))
        name = next(copied, f"{board} in {folder}" if board in logs else board)
        logs.setdefault(name, []).extend(sorted(files))
    return [replace(run, board=name) for name, files in logs.items() for run in _runs(files)]


def _runs(files: list[Segment]) -> list[Run]:
    segments = [one for one in files if one.kind != CLIP]
    for renamed in (one for one in segments if not parse(one.path)):
        if sum(one.run == renamed.run for one in segments) > 1:
            raise InputError(f"{renamed.path} was renamed, so its place among its run's other segments is unknown")
    return runs_of(longest_copies(segments), longest_copies([one for one in files if one.kind == CLIP]))


def _is_same_log(kept: list[Segment], files: set[Segment]) -> bool:
    """Unless the first segment that both have begins differently in each."""
    known = {one[:3]: one for one in kept if one.kind != CLIP}
    if not (shared := min((one for one in files if one.kind != CLIP and one[:3] in known), default=None)):
        return True
    first, second = _first_status(shared), _first_status(known[shared[:3]])
    return not first or not second or first == second


def _first_status(segment: Segment) -> Message | None:
    return next(log.read_messages([segment], types={"status"}, on_damage=ignore), None)
