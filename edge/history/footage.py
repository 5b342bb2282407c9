"""The pictures of a run: from its source where that is at hand and unchanged, else from its clips.

OpenCV is imported only for a source, so a board that shows its clips spares that memory.
"""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

from edge.errors import InputError
from edge.history.wall import JITTER_S, is_from_file
from edge.messages import Message
from edge.outputs.clip_file import read_clip
from edge.outputs.log import LoggedRun, Segment, first_time
from edge.sources.fingerprint import fingerprint

if TYPE_CHECKING:
    from edge.geometry import Image

PICTURE_LASTS_S = 0.5  # a clip's picture stands for this long
PIECE_S = 4  # of a clip is unpacked at a time


class Footage:
    """`given` is where the source is now. Only a file or folder is opened, whatever the log names."""

    def __init__(self, run: LoggedRun, given: Path | None = None) -> None:
        heading = run.heading()
        self.run, self._hello, self._logged = run, heading.get("hello", {}), heading.get("config", {})
        self.is_from_file = is_from_file(heading)
        self._source: Callable[[Message], Image | None] | None = None
        self._why_no_source = ""
        if given:
            self._open(given)
        elif self._hello.get("source") == "demo":
            from edge.sources.demo import Scene

            scene = Scene()
            self._source = lambda frame: scene.render(frame["frame"]) if frame["frame"] < scene.count else None
        elif (name := self._hello.get("source")) and name != "library" and (self.is_from_file or Path(name).is_dir()):
            try:
                self._open(self._find())
            except (ValueError, OSError) as error:
                self._why_no_source = f"{error}; give the right one with --source"

    @property
    def whole(self) -> bool:
        """Whether every frame has a picture."""
        return self._source is not None

    @property
    def why_none(self) -> str:
        """For a frame that has no picture."""
        if self.whole:
            return "this frame cannot be read from the source"
        if self._why_no_source:
            return self._why_no_source
        if self._logged.get("config", {}).get("clips", {}).get("enabled"):
            return "no clip of this moment is in the log"
        return "clips were off; [clips] in the config turns them on"

    def image(self, frame: Message) -> Image | None:
        from edge.outputs.pictures import decode

        if self._source:
            return self._source(frame)
        found = self.from_clips(frame["time"])
        return decode(found[1]) if found and found[0] == frame["time"] else None

    def from_clips(self, time: float) -> tuple[float, bytes] | None:
        """The time and JPEG of the picture that stands for this time."""
        clips = self.run.clips
        place = bisect_right(clips, time + 1e-7, key=_begins)
        for clip in reversed(clips[max(place - 2, 0) : place + 1]):  # with its neighbours, as one may be damaged
            if _begins(clip) <= time + 1e-7 or _begins(clip) == math.inf:
                pictures = _piece(clip.path, clip.size, time // PIECE_S * PIECE_S)
                if at := bisect_right(pictures, time, key=itemgetter(0)):
                    return pictures[at - 1] if time - pictures[at - 1][0] < PICTURE_LASTS_S else None
        return None

    def _find(self) -> Path:
        typed = Path(self._hello["source"])
        if logged := self._logged.get("source_file"):
            return typed if typed.exists() and not Path(logged["path"]).exists() else Path(logged["path"])
        status = next(self.run.between(0, math.inf, {"status"}), None)  # an older log has no fingerprint
        if status and typed.is_file() and typed.stat().st_mtime > status["wall"] + JITTER_S:
            raise InputError(f"{typed} has been changed since this run")
        return typed

    def _open(self, path: Path) -> None:
        from edge.history.seeking import SeekingFolder, SeekingVideo

        if not (path.is_file() or path.is_dir()):
            raise InputError(f"there is no video or folder of images at {path}")
        fps, number = self._logged.get("config", {}).get("fps"), self.run.name.number
        source = SeekingFolder(path, fps) if path.is_dir() else SeekingVideo(path, fps)
        if (size := self._hello.get("size")) and source.size != tuple(size):
            sizes = ["x".join(map(str, one or ())) for one in (source.size, size)]
            raise InputError(f"{path} is {sizes[0]}, and run {number} was made from pictures of {sizes[1]}")
        if (logged := self._logged.get("source_file")) and logged["fingerprint"] != fingerprint(path):
            raise InputError(f"{path} is not what run {number} was made from")
        self._source = source.image


def runs_made_from(given: Path, runs: Sequence[LoggedRun]) -> set[str]:
    """Their keys; or it raises, if there are none. A run with no fingerprint goes by the name of its source."""
    headings = {run.full_key: run.heading() for run in runs}
    names = {key: Path(heading.get("hello", {}).get("source", "")).name for key, heading in headings.items()}
    is_only_one = len(runs) == 1 or (len(set(names.values())) == 1 and all(map(is_from_file, headings.values())))
    fitting, refusal = set(), InputError(f"no run was made from {given}; choose the one that was with --run")
    for run in runs:
        is_known = "source_file" in headings[run.full_key].get("config", {})
        if is_only_one or is_known or names[run.full_key] == given.name:
            try:
                Footage(run, given)
                fitting.add(run.full_key)
            except InputError as error:
                refusal = error
    if not fitting:
        raise refusal
    return fitting


def _begins(clip: Segment) -> float:
    time = first_time(clip)
    return math.inf if time is None else time


@lru_cache(4)
def _piece(path: Path, size: int, start: float) -> list[tuple[float, bytes]]:
    """The size is part of the key, since a clip may still be growing."""
    return list(read_clip(path, start - PICTURE_LASTS_S, start + PIECE_S))
