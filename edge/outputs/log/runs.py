"""The runs in any number of folders. One may be a copy of another, another camera's log, or a log begun afresh."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.files import PathLike
from edge.messages import Message
from edge.outputs.log.names import CLIP, PLAIN, UNMARKS, RunName, Segment, parse
from edge.outputs.log.namesakes import told_apart
from edge.outputs.log.reader import PUBLISHED, OnDamage, first_time, ignore, read_heading, read_messages, warn
from edge.outputs.log.unmarks import Unmarks


@dataclass(frozen=True)
class LoggedRun:
    name: RunName
    camera_name: str
    folder: str  # only if its camera has another log, whose runs have the same numbers
    key: str  # BOARD-RUN, or `full_key` if another run that was found with it has that board and number
    segments: list[Segment]
    clips: list[Segment]
    unmarks: Unmarks

    @property
    def short_key(self) -> str:
        return self.name.short_key

    @property
    def full_key(self) -> str:
        return self.name.full_key

    @property
    def aliases(self) -> set[str]:
        """All that a label sheet may call it. The shorter ones can fit other runs too."""
        board, number, run_id = self.name
        leads = "", f"{board}-", *([f"{self.camera_name}-"] if self.camera_name else [])
        return {self.full_key, run_id, *(f"{lead}{number:0{width}}" for lead in leads for width in (1, 6))} - {""}

    @property
    def whose(self) -> str:
        """The same for the runs that followed one another on one camera, and for no other."""
        camera, folder = self.camera_name and f", camera {self.camera_name}", self.folder and f" in {self.folder}"
        return f"{self.name.board}{camera}{folder}"

    def between(
        self, start: float, end: float, types: Collection[str] = PUBLISHED, on_damage: OnDamage = ignore
    ) -> Iterator[Message]:
        """A reader that asks for marks, and not for what takes them back, gets them as they stand."""
        messages = read_messages(self.segments, start=start, end=end, types=types, on_damage=on_damage)
        if "mark" not in types or "unmark" in types:
            return messages
        return filter(None, (self.unmarks.applied_to(it) if it["type"] == "mark" else it for it in messages))

    def heading(self) -> dict[str, Message]:
        """Its first `hello` and `config`, by type."""
        start = first_time(self.segments[0]) or 0.0
        return {message["type"]: message for message in self.between(start, start, {"hello", "config"})}


class _Shelf(NamedTuple):
    """Runs of one camera in one folder, each number once."""

    runs: dict[int, int]  # each one's place in a list, by its number
    written_to: set[str]


def read_log(
    path: PathLike,
    *,
    board: str | None = None,
    camera: str | None = None,
    run: int | str | None = None,
    start: float = -math.inf,
    end: float = math.inf,
    types: Collection[str] = PUBLISHED,
    on_damage: OnDamage = warn,
) -> Iterator[Message]:
    """Every intact message in a log folder or one segment, in order. Each run begins with its `hello`.

    `run` is a number or a `run_id`. `types` may also name "config", "command" and "steps"; the last adds a `steps` key
    to frames that have any. With "mark" and without "unmark", it gives the marks as they stand.
    """
    chosen = [
        one
        for one in find_runs([Path(path)])
        if board in (None, one.name.board) and camera in (None, one.camera_name) and run in (None, *one.name[1:])
    ]
    return chain.from_iterable(one.between(start, end, types, on_damage) for one in chosen)


def find_runs(paths: Iterable[Path]) -> list[LoggedRun]:
    """Those in or below each folder, and that of each segment, in order of board, camera and number."""
    namesakes: dict[RunName, set[Segment]] = defaultdict(set)
    for path in paths:
        for file in _files_at(path):
            namesakes[file.run].add(file)
    found = [own for name, files in namesakes.items() for own in ([files] if name.id else told_apart(files))]
    parts = [(segments, _longest(own, clips=True)) for own in found if (segments := _longest(own, clips=False))]
    numbered = Counter(segments[0].run[:2] for segments, _ in parts)
    unmarking = sorted(segment for segments, _ in parts for segment in segments if segment.kind == UNMARKS)
    runs = []
    for (segments, clips), log in zip(parts, _logs([segments for segments, _ in parts]), strict=True):
        name = segments[0].run
        key = name.full_key if numbered[name[:2]] > 1 else name.short_key
        runs.append(LoggedRun(name, *log, key, segments, clips, Unmarks(name, unmarking)))
    return sorted(runs, key=lambda run: (run.whose, run.name))


def holds_log(folder: Path) -> bool:
    return any(map(parse, folder.rglob("*.mcap")))


def _files_at(path: Path) -> list[Segment]:
    if path.is_file():
        given = parse(path) or _renamed(path)
        if given.kind == CLIP:
            raise InputError(f"{path} is a clip, which holds only pictures; give its folder")
        beside = filter(None, map(parse, path.parent.glob(f"*{CLIP}*.mcap")))
        return [given, *(clip for clip in beside if clip.run == given.run)]
    if not path.is_dir():
        raise InputError(f"there is no log at {path}")
    files = {file: parse(file) for file in path.rglob("*.[mM][cC][aA][pP]") if not file.name.startswith(".")}
    for file in (file for file, segment in files.items() if not segment and file.is_file() and read_heading(file)):
        logging.getLogger("edge").warning("%s is left out, since it was renamed; give it by itself", file)
    if not any(segment and segment.kind != CLIP for segment in files.values()):
        raise InputError(f"there are no log segments in {path}")
    return list(filter(None, files.values()))


def _renamed(path: Path) -> Segment:
    """A segment under another name still says whose it is, though not where it comes."""
    hello = read_heading(path).get("hello", {})
    return Segment(RunName(hello.get("board", ""), hello.get("run", 0), hello.get("run_id", "")), 0, PLAIN, path)


def _longest(files: Collection[Segment], clips: bool) -> list[Segment]:
    """A card that was copied twice gives a segment twice, the first time perhaps unfinished."""
    wanted = sorted(file for file in files if (file.kind == CLIP) == clips)
    if not clips and len(wanted) > 1 and not wanted[0].number:
        raise InputError(f"{wanted[0].path} was renamed, so its place among its run's other segments is unknown")
    kept: dict[int, Segment] = {}
    for file in wanted:
        if (other := kept.setdefault(file.number, file)) is not file and file.size > other.size:
            kept[file.number] = file
    return list(kept.values())


def _logs(runs: list[list[Segment]]) -> list[tuple[str, str]]:
    """Each run's camera and folder. A folder is a log of its own unless it continues the camera's first."""
    shelves: dict[tuple[str, str, Path, int], _Shelf] = defaultdict(lambda: _Shelf({}, set()))
    for at, segments in sorted(enumerate(runs), key=lambda run: run[1]):
        heading = next(filter(None, (read_heading(segment.path) for segment in segments)), {})
        (board, number, _), camera = segments[0].run, heading.get("hello", {}).get("camera", "")
        here = (shelves[board, camera, segments[0].path.parent, again] for again in count())
        shelf = next(shelf for shelf in here if number not in shelf.runs)
        shelf.runs[number] = at
        shelf.written_to.add(camera or str(heading.get("config", {}).get("config", {}).get("log")))
    firsts: dict[tuple[str, str], _Shelf] = {}
    logs: dict[int, tuple[str, str]] = {}
    for (board, camera, folder, again), shelf in sorted(shelves.items()):
        first = firsts.setdefault((board, camera), _Shelf({}, shelf.written_to))
        if continues := bool(first.written_to & shelf.written_to) and first.runs.keys().isdisjoint(shelf.runs):
            first.runs.update(shelf.runs)
        log = camera, "" if continues else f"{folder}" + f" ({again + 1})" * bool(again)
        logs |= dict.fromkeys(shelf.runs.values(), log)
    return [logs[at] for at in range(len(runs))]
