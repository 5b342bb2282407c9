"""Frames as small JPEG pictures, for the page, clips and snapshots."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge.errors import InputError
from edge.geometry import Image
from edge.messages import Message

BLACK, YELLOW = (0, 0, 0), (0, 220, 255)
JPEG_QUALITY = 75
MAX_RECENT_BYTES = 12 << 20  # 300 pictures of a busy 640x480 scene


class Picture(NamedTuple):
    frame: Message
    jpeg: bytes


class Recent:
    """The pictures of the last seconds, within a bound on their bytes."""

    def __init__(self, span_s: float) -> None:
        self.pictures: deque[Picture] = deque()
        self._span_s = span_s
        self._bytes = 0

    def add(self, picture: Picture) -> None:
        self.pictures.append(picture)
        self._bytes += len(picture.jpeg)
        oldest_s = picture.frame["time"] - self._span_s
        while self._bytes > MAX_RECENT_BYTES or self.pictures[0].frame["time"] < oldest_s:
            self._bytes -= len(self.pictures.popleft().jpeg)

    def take(self) -> list[Picture]:
        taken, self.pictures, self._bytes = list(self.pictures), deque(), 0
        return taken


def shrunk(image: Image, longest_side_px: int) -> Image:
    """A copy that is no larger than this. It is all that the frame loop pays for a picture."""
    height, width = image.shape[:2]
    scale = longest_side_px / max(width, height)
    if scale >= 1:
        return image.copy()
    return np.asarray(cv2.resize(image, (max(round(width * scale), 1), max(round(height * scale), 1))))


def in_colour(image: Image) -> Image:
    """A BGR copy."""
    planes = np.atleast_3d(image)
    return planes[..., :3].copy() if planes.shape[2] > 1 else planes.repeat(3, axis=2)


def draw_box(image: Image, box: Sequence[float], caption: str) -> None:
    x, y, w, h = map(round, box)
    place = max(x, 0) + 4, y - 7 if y > 24 else y + 20
    for colour, extra in (BLACK, 2), (YELLOW, 0):
        cv2.rectangle(image, (x, y, w, h), colour, 2 + extra)
        cv2.putText(image, caption, place, cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1 + extra, cv2.LINE_AA)


def encode(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


def decode(jpeg: bytes) -> Image:
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise InputError("a picture is not a JPEG")
    return np.asarray(image)
