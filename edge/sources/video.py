"""A video file as a source."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.errors import InputError
from edge.geometry import MAX_FRAME_PX, Image
from edge.sources import Source

BARE = (".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg")  # streams as rpicam-vid writes them
RETRIES = 30  # a damaged packet looks like the end, so reading goes on this many times
SLACK_S = 0.15  # by which sound may outlast the pictures of a whole file


class Video(Source):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        """`fps` takes the place of the file's own times."""
        self.name, self._fps = str(path), fps
        self._rows = UpwardRows.of(path) if path.is_file() else None
        undecoded = [cv2.CAP_PROP_FORMAT, -1] if self._rows else []
        self._capture = capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, undecoded)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self.size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        if max(self.size) > MAX_FRAME_PX:
            raise InputError(f"the frames of {path} are over the limit of {MAX_FRAME_PX} px a side")
        self.length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        rate = capture.get(cv2.CAP_PROP_FPS)
        self._period_s = 1 / rate if 0 < rate < 1e6 else 1 / 30
        rest = self._decode()
        first = list(islice(rest, 2))
        if not first:
            raise InputError(f"{path} is not a video that can be read")
        untimed = not self.length and len(first) == 2 and first[1][1] == 0
        if fps is None and (untimed or path.suffix.lower() in BARE):
            raise InputError(f"{path} is a bare stream with no times in it: give its rate with --fps")
        self.size = first[0][0].shape[1], first[0][0].shape[0]
        self._frames = chain(iter(first), rest)

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        count, zero, time = 0, None, 0.0
        for count, (image, stamp) in enumerate(self._frames, 1):
            zero = stamp if zero is None else zero
            # The last frames of an AVI come without times, and joined recordings start theirs again.
            if stamp - zero < time or (stamp == 0 and count > 1):
                zero = stamp - time - self._period_s
            time = stamp - zero
            yield image, (count - 1) / self._fps if self._fps else time
        promised_s = (self.length or 0) * self._period_s
        if count < (self.length or 0) and time + self._period_s < promised_s - SLACK_S:
            self.problem = f"{self.name} seems cut off: its pictures end at {time:.1f} s of {promised_s:.1f} s"

    def close(self) -> None:
        self._capture.release()

    def _decode(self) -> Iterator[tuple[Image, float]]:
        failures = 0
        while failures < RETRIES:
            image: Any = self._capture.read()[1]
            if image is not None and self._rows:
                image = self._rows.unpack(image)
            failures = failures + 1 if image is None else 0
            if image is not None:
                yield image, self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000


class UpwardRows:
    """Uncompressed AVI whose rows go upwards, as Windows writes it. OpenCV 5.1 corrupts its heap on these."""

    def __init__(self, width: int, height: int, bits: int, palette: bytes) -> None:
        self._width, self._height, self._depth = width, height, bits // 8
        colours = palette.ljust(1024, b"\0") if palette else np.arange(256, dtype=np.uint8).repeat(4).tobytes()
        self._palette = np.frombuffer(colours, np.uint8).reshape(256, 4)[:, :3]

    @classmethod
    def of(cls, path: Path) -> UpwardRows | None:
        with path.open("rb") as file:
            head = file.read(1 << 16)
        at = head.find(b"strf", head.find(b"vids")) + 8  # a BITMAPINFOHEADER, and then any palette
        if not head.startswith(b"RIFF") or not 8 <= at <= len(head) - 40:
            return None
        length, width, height, bits, compression = struct.unpack_from("<I4xii2xHI", head, at - 4)
        if height <= 0 or compression not in (0, 3):
            return None
        if bits not in (8, 24, 32):
            raise InputError(f"{path} is an uncompressed AVI of {bits} bits a pixel: convert it to MP4")
        return cls(width, height, bits, head[at + 40 : at + min(length, 1064)])

    def unpack(self, packet: Image) -> Image | None:
        stride = packet.size // self._height  # rows are padded to four bytes
        if not 0 <= stride - self._width * self._depth < 4:
            return None
        rows = packet.ravel()[: stride * self._height].reshape(self._height, stride)
        pixels = rows[::-1, : self._width * self._depth].reshape(self._height, self._width, self._depth)
        return self._palette[pixels[..., 0]] if self._depth == 1 else np.ascontiguousarray(pixels[..., :3])
