"""A video file as a source."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import cv2

from edge.inputs import check_size
from edge.sources import Image, Source

UNTIMED = (".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg")  # bare streams, as rpicam-vid writes


class Video(Source):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        """`fps` takes the place of the file's own times."""
        if fps is None and path.suffix.lower() in UNTIMED:
            raise ValueError(f"{path} is a bare stream with no times in it: give its rate with --fps")
        self.name, self._fps = str(path), fps
        self._capture = capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        check_size(int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        self.length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        self._first = self._read()
        if self._first is None:
            raise ValueError(f"{path} is not a video that can be read")
        self.size = self._first.shape[1], self._first.shape[0]

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        image, count = self._first, 0
        while image is not None:
            yield image, count / self._fps if self._fps else max(self._capture.get(cv2.CAP_PROP_POS_MSEC), 0) / 1000
            image, count = self._read(), count + 1

    def close(self) -> None:
        self._capture.release()

    def _read(self) -> Image | None:
        return cast("Image | None", self._capture.read()[1])
