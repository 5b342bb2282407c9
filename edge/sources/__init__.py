"""Where frames come from."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import to_builtins

from edge.addresses import redact
from edge.checking import convert
from edge.errors import InputError
from edge.settings.camera import CameraConfig, is_camera
from edge.sources.camera import open_camera

if TYPE_CHECKING:
    from edge.config import Config
    from edge.geometry import Image


KINDS = "demo, picamera[:N], /dev/videoN, a stream URL, a video file or a folder of images"
VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".ts", ".wmv", ".ogv", ".h264")


class Source:
    """Iterating gives `(image, time_s)`, with times that start near 0 on a monotonic clock.

    A live source gives None about four times a second while no frame comes, and may change its frame size.
    """

    name: str  # safe to show and to log
    live = False
    size: tuple[int, int] | None = None  # width and height, where known before the first frame
    length: int | None = None  # frames expected, for showing progress
    boxes: tuple[tuple[float, float, float, float], ...] = ()  # what to follow, where the source itself knows
    models: tuple[str, ...] = ()  # event models that come with the source
    dropped = 0  # frames skipped because a newer one came first, or missing from a file
    unread = 0  # of a file: those of them that it surely holds, which its ground truth would count
    zero: float | None = None  # when its time was 0 on the system's monotonic clock, if it is a camera
    problem: str | None = None
    lingers = False  # after closing: a driver that hangs still has a thread

    @property
    def has_failed(self) -> bool:
        """Silence alone is no failure, since a camera takes seconds to start."""
        return False

    def __iter__(self) -> Iterator[tuple[Image, float] | None]:
        raise NotImplementedError

    def close(self) -> None:
        pass


def open_source(config: Config) -> Source:
    """Each kind is imported only when it is used."""
    spec, path = config.source, Path(config.source)
    if not spec:
        raise InputError(f"name a source: {KINDS}")
    if is_camera(spec):
        rate = {"fps": config.fps} if config.fps else {}
        return open_camera(spec, convert({**to_builtins(config.camera), **rate}, CameraConfig))
    if spec == "demo":
        from edge.sources.demo import Demo

        return Demo(fps=config.fps)
    if re.search(r"[\ud800-\udfff]", str(path.absolute())):  # OpenCV crashes on these
        raise InputError(f"the path {redact(str(path.absolute()))!a} is not UTF-8 text: rename it")
    if os.path.isdir(path):  # noqa: PTH112 - it does not raise, and so does not quote a mistyped address
        from edge.sources.folder import Folder

        return Folder(path, config.fps)
    if not os.path.exists(path):  # noqa: PTH110
        hint = "an address begins like rtsp://" if redact(spec) != spec else f"a source is {KINDS}"
        raise InputError(f"there is no file or folder {redact(spec)}; {hint}")
    from edge.sources.video import Video

    return Video(path, config.fps)
