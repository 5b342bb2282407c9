"""A folder of images as a source."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from edge.errors import InputError
from edge.geometry import MAX_FRAME_PX, Image
from edge.sources import Source

DEFAULT_FPS = 30.0
SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")


def natural(path: Path) -> tuple[list[str | int], str]:
    """The order that a person expects: 2 before 10, whatever the case."""
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


class Folder(Source):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.name, self._fps = str(path), fps or DEFAULT_FPS
        visible = (file for file in path.iterdir() if not file.name.startswith("."))
        self._files = sorted(
            (file for file in visible if file.suffix.lower() in SUFFIXES and file.is_file()), key=natural
        )
        self.length = len(self._files)
        first = next(iter(self), None)
        if first is None:
            raise InputError(f"there are no readable images in {path} (looked for {', '.join(SUFFIXES)})")
        self.size = first[0].shape[1], first[0].shape[0]

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        self.dropped = 0
        for index, file in enumerate(self._files):
            try:
                data = np.fromfile(file, np.uint8)  # `imread` crashes on a name that is not UTF-8
                image = cv2.imdecode(data, cv2.IMREAD_COLOR) if data.size else None
            except OSError:
                image = None
            except cv2.error:  # OpenCV refuses by the header, past OPENCV_IO_MAX_IMAGE_PIXELS
                raise InputError(f"{file} is over the limit of {MAX_FRAME_PX} px a side") from None
            if image is None:
                self.dropped += 1
                self.problem = f"{self.dropped} images could not be read and were skipped; the last was {file.name!a}"
            else:
                yield cast(Image, image), index / self._fps
