"""A video file as a source."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.inputs import check_size
from edge.sources import Image, Source

BARE = (".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg")  # streams as rpicam-vid writes them
RETRIES = 30  # a damaged packet looks like the end, so reading goes on this many times
SLACK_S = 0.15  # by which sound may outlast the pictures of a whole file


class Video(Source):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        """`fps` takes the place of the file's own times."""
        self.name, self._fps = str(path), fps
        self._capture = capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self.size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        check_size(*self.size)
        self.length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        rate = capture.get(cv2.CAP_PROP_FPS)
        self._period_s = 1 / rate if 0 < rate < 1e6 else 1 / 30
        self._palette = self._bottom_up_palette(path)
        rest = self._decode()
        first = list(islice(rest, 2))
        if not first:
            raise ValueError(f"{path} is not a video that can be read")
        untimed = not self.length and len(first) == 2 and first[1][1] == 0
        if fps is None and (untimed or path.suffix.lower() in BARE):
            raise ValueError(f"{path} is a bare stream with no times in it: give its rate with --fps")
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
            if image is not None and self._palette is not None:
                image = self._upright(image.ravel(), self._palette)
            failures = failures + 1 if image is None else 0
            if image is not None:
                yield image, self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000

    def _bottom_up_palette(self, path: Path) -> Image | None:
        """OpenCV 5.1 corrupts its heap on uncompressed AVI whose rows go upwards, so those are unpacked here."""
        if not self._capture.isOpened() or self._capture.get(cv2.CAP_PROP_FOURCC):
            return None
        packets = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])
        packets.grab()
        extra = packets.retrieve(flag=int(packets.get(cv2.CAP_PROP_CODEC_EXTRADATA_INDEX)))[1]
        if extra is None or not extra.tobytes().endswith(b"BottomUp\0"):
            return None
        self._capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])
        self._depth = {b"BGR\x18": 3, b"BGRA": 4, b"PAL\x08": 1}.get(
            int(self._capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT)).to_bytes(4, "little", signed=True), 0
        )
        if not self._depth:
            raise ValueError(f"{path} is an uncompressed AVI of a kind that cannot be read: convert it to MP4")
        return np.frombuffer(extra.tobytes()[:-9].ljust(1024, b"\0"), np.uint8, 1024).reshape(256, 4)[:, :3]

    def _upright(self, packet: Image, palette: Image) -> Image | None:
        assert self.size
        width, height = self.size
        stride = len(packet) // height  # rows are padded to four bytes
        if not 0 <= stride - width * self._depth < 4:
            return None
        pixels = packet[: stride * height].reshape(height, stride)[::-1, : width * self._depth]
        return palette[pixels] if self._depth == 1 else np.ascontiguousarray(pixels.reshape(height, width, -1)[..., :3])
