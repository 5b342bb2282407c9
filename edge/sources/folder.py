"""A folder of images as a source."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.errors import InputError
from edge.geometry import MAX_FRAME_PX, Image
from edge.sources import Source
from edge.sources.depth import Band, spread
from edge.sources.image_names import SUFFIXES, images_in, unix_times

DEFAULT_FPS = 30.0


class Folder(Source):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.name = str(path)
        self._files = images_in(path)
        self.length = len(self._files)
        named = None if fps else unix_times(self._files)
        self._times = named or [index / (fps or DEFAULT_FPS) for index in range(self.length)]
        self._band: Band | None = None
        first = next(iter(self), None)
        if first is None:
            raise InputError(f"there are no readable images in {path} (looked for {', '.join(SUFFIXES)})")
        self.size = first[0].shape[1], first[0].shape[0]

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        self.dropped = self.unread = 0
        for time, file in zip(self._times, self._files, strict=True):
            if (image := self._read(file)) is None:
                self.dropped = self.unread = self.dropped + 1
                self.problem = f"{self.dropped} images could not be read and were skipped; the last was {file.name!a}"
            else:
                yield image, time

    def _read(self, file: Path) -> Image | None:
        picture: Image | None = _decode(file)
        if picture is None or picture.dtype == np.uint8:
            return picture
        if not self._band:
            samples = (_decode(self._files[index]) for index in spread(len(self._files)))
            self._band = Band([picture, *(it for it in samples if it is not None and it.dtype == picture.dtype)])
        return self._band.in_8_bits(picture)


def _decode(file: Path) -> Any:
    try:
        data = np.fromfile(file, np.uint8)  # `imread` crashes on a name that is not UTF-8
        picture = cv2.imdecode(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH) if data.size else None
    except OSError:
        return None
    except cv2.error:  # OpenCV refuses by the header, past OPENCV_IO_MAX_IMAGE_PIXELS
        raise InputError(f"{file} is over the limit of {MAX_FRAME_PX} px a side") from None
    return (
        cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR)
        if picture is not None and picture.ndim == 2 and picture.itemsize == 1
        else picture
    )
