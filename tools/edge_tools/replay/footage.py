"""The pictures of a run: from its source where that is at hand, else from its clips."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import cv2

from edge.errors import InputError
from edge.geometry import Image
from edge.messages import Message
from edge.outputs.clip_file import read_clip
from edge.outputs.log import Segment, first_time
from edge.outputs.pictures import decode
from edge.sources import Source
from edge.sources.demo import Scene
from edge.sources.folder import Folder
from edge.sources.stamps import in_order
from edge.sources.video import Video
from edge_tools.replay.selection import Run

READ_ON_FRAMES = 60  # a frame no further ahead than this is reached sooner by decoding than by seeking
SEEK_BEFORE_S = (0.1, 2.0, 30.0)  # OpenCV seeks by the mean frame rate, so it can land late


class Footage:
    """`path` is the source file or folder in use, if any. Only a file or folder is opened, whatever the log names."""

    def __init__(self, run: Run, given: Path | None = None) -> None:
        heading = run.heading()
        hello, fps = heading.get("hello", {}), heading.get("config", {}).get("config", {}).get("fps")
        self.path: Path | None = None
        self._source: Callable[[Message], Image | None] | None = None
        if given:
            self._open(given, fps, hello)
        elif hello.get("source") == "demo":
            scene = Scene()
            self._source = lambda frame: scene.render(frame["frame"]) if frame["frame"] < scene.count else None
        elif hello.get("source") and hello["source"] != "library":
            with suppress(ValueError, OSError):  # it stayed on the board, or another file has its name
                self._open(Path(hello["source"]), fps, hello)
        self.set_clips(run.clips)

    @property
    def whole(self) -> bool:
        """Whether every frame has a picture."""
        return self._source is not None

    def set_clips(self, clips: list[Segment]) -> None:
        self._clips = [(start, clip) for clip in clips if (start := first_time(clip)) is not None]

    def image(self, frame: Message) -> Image | None:
        if self._source:
            return self._source(frame)
        found = self.from_clips(frame["time"])
        return decode(found[1]) if found and found[0] == frame["time"] else None

    def from_clips(self, time: float) -> tuple[float, bytes] | None:
        """The time and JPEG of the last picture up to `time` in the clip that began last."""
        place = bisect_right(self._clips, time, key=lambda clip: clip[0])
        clip = self._clips[place - 1][1] if place else None
        pictures = _pictures(clip.path, clip.size) if clip else []
        place = bisect_right(pictures, time, key=lambda picture: picture[0])
        return pictures[place - 1] if place else None

    def _open(self, path: Path, fps: float | None, hello: Message) -> None:
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"there is no video or folder of images at {path}")
        source = _Images(path, fps) if path.is_dir() else _Video(path, fps)
        _check_size(source, hello)
        self.path, self._source = path, source.image


class _Images(Folder):
    def image(self, frame: Message) -> Image | None:
        index = bisect_left(self._times, frame["time"] - 1e-6)  # an unreadable image took up time but no frame number
        return self._read(self._files[index]) if index < len(self._files) else None


class _Video(Video):
    """Seeks by time, and where a file does not allow that, counts frames from its start."""

    def __init__(self, path: Path, fps: float | None) -> None:
        super().__init__(path, fps)
        self._index, (self._image, self._zero, _) = 0, next(self._frames)

    def image(self, frame: Message) -> Image | None:
        index = frame["frame"]
        if not self._index <= index <= self._index + READ_ON_FRAMES and not self._seek(frame):
            self.__init__(Path(self.name), self._fps)  # type: ignore[misc]
        while self._index < index:
            if (following := next(self._frames, None)) is None:
                return None
            self._index, self._image = self._index + 1, following[0]
        return self._image

    def _seek(self, frame: Message) -> bool:
        stamp = self._zero + (round(frame["time"] * self._fps) * self._period_s if self._fps else frame["time"])
        for before_s in SEEK_BEFORE_S:
            self._capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * max(stamp - before_s, 0))
            self._frames = in_order(self._decode(), self._period_s)
            image, found = next(((image, at) for image, at, _ in self._frames if at > stamp - 0.002), (None, 0.0))
            if image is not None and found < stamp + 0.002:
                self._index, self._image = frame["frame"], image
                return True
        return False


def _check_size(source: Source, hello: Message) -> None:
    if hello.get("size") and source.size != tuple(hello["size"]):
        sizes = ["x".join(map(str, size or ())) for size in (source.size, hello["size"])]
        raise InputError(f"{source.name} is {sizes[0]}, and run {hello['run']} was made from pictures of {sizes[1]}")


@lru_cache(2)
def _pictures(path: Path, size: int) -> list[tuple[float, bytes]]:
    """The size is part of the key, since a clip may still be growing."""
    return list(read_clip(path))
