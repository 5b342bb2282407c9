"""A folder of images as a source."""

import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.errors import InputError
from edge.geometry import MAX_FRAME_PX, Image
from edge.sources import Source
from edge.sources.depth import Band, spread

DEFAULT_FPS = 30.0
SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
_FRACTION = re.compile(r"\d[.,](\d+)")


def in_natural_order(paths: list[Path]) -> list[Path]:
    """As a person expects, whatever the case: 2 before 10, and 0.04 before 0.2.

    Where 1.10 stands beside 1.9, the part after the point counts up by itself, since no fraction is written so.
    """
    fractions = [found for path in paths for found in _FRACTION.findall(path.stem)]
    counts_up = len(set(map(len, fractions))) > 1 and any(re.fullmatch(r"[1-9]\d*0", each) for each in fractions)
    number = re.compile(r"(\d+)" if counts_up else r"((?<![\d.,])\d+[.,]\d+(?![.,]?\d)|\d+)")

    def key(path: Path) -> tuple[list[str | Decimal], str]:
        parts = enumerate(number.split(path.stem.casefold()))
        return [Decimal(part.replace(",", ".")) if at % 2 else part for at, part in parts], path.name

    return sorted(paths, key=key)


class Folder(Source):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.name, self._fps = str(path), fps or DEFAULT_FPS
        visible = (file for file in path.iterdir() if not file.name.startswith("."))
        self._files = in_natural_order([file for file in visible if file.suffix.lower() in SUFFIXES and file.is_file()])
        self.length = len(self._files)
        self._band: Band | None = None
        first = next(iter(self), None)
        if first is None:
            raise InputError(f"there are no readable images in {path} (looked for {', '.join(SUFFIXES)})")
        self.size = first[0].shape[1], first[0].shape[0]

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        self.dropped = 0
        for index, file in enumerate(self._files):
            if (image := self._read(file)) is None:
                self.dropped += 1
                self.problem = f"{self.dropped} images could not be read and were skipped; the last was {file.name!a}"
            else:
                yield image, index / self._fps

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
