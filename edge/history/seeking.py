"""The picture of any logged frame, from the video or the folder of images that it came from."""

from bisect import bisect_left
from pathlib import Path

import cv2

from edge.geometry import Image
from edge.messages import Message
from edge.sources.folder import Folder
from edge.sources.stamps import in_order
from edge.sources.video import Video

READ_ON_FRAMES = 60  # a frame no further ahead than this is reached sooner by decoding than by seeking
SEEK_BEFORE_S = (0.1, 2.0, 30.0)  # OpenCV seeks by the mean frame rate, so it can land late


class SeekingFolder(Folder):
    def image(self, frame: Message) -> Image | None:
        index = bisect_left(self._times, frame["time"] - 1e-6)  # an unreadable image took up time but no frame number
        return self._read(self._files[index]) if index < len(self._files) else None


class SeekingVideo(Video):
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
