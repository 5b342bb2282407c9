"""A video file as a source."""

from __future__ import annotations

import math
import struct
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np

from edge.errors import InputError
from edge.geometry import MAX_FRAME_PX, Image
from edge.sources import Source
from edge.sources.depth import Band, spread
from edge.sources.ffmpeg import open_ffmpeg
from edge.sources.stamps import GAP, Stamped, in_order

BARE = (".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg")  # streams as rpicam-vid writes them
INDEXED = (".mp4", ".m4v", ".mov", ".avi")  # they list their frames, so one that is lost fails to be read
RETRIES = 30  # a damaged packet looks like the end, so reading goes on this often past the frames that are promised
MOST_RETRIES = 200_000
IN_DECODER = 32  # frames; the gap that a failed read leaves shows within this many
SLACK_S = 0.7  # by which sound may outlast the pictures of a whole file
STEADY = 0.2  # a period this near the stated one is that, rounded
RECENT, HOLE = 9, 2.5  # frames over which the period is taken, and periods that no jitter reaches
TS_PACKET_BYTES = 188
GREY_16, OTHER_DEEP_GREYS = b"Y1\0\x10", (b"\x10\0001Y", b"Y1\0\x0c", b"Y1\0\x0e")  # big-endian; 12 and 14 bits
MIN_LEVELS = 16


class Video(Source):
    def __init__(self, path: Path, fps: float | None = None) -> None:
        """`fps` takes the place of the file's own times."""
        self.name, self._path, self._fps = str(path), path, fps
        self._rows = UpwardRows.of(path) if path.is_file() else None
        self._capture = capture = open_ffmpeg(str(path.absolute()), [cv2.CAP_PROP_FORMAT, -1] if self._rows else [])
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self.size = int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        if max(self.size) > MAX_FRAME_PX:
            raise InputError(f"the frames of {path} are over the limit of {MAX_FRAME_PX} px a side")
        self.length = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0) or None
        rate = capture.get(cv2.CAP_PROP_FPS)
        self._period_s = 1 / rate if 0 < rate < 1e6 else 1 / 30
        form = int(capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT)).to_bytes(8, "little", signed=True)[:4]
        self._band = self._find_band() if form == GREY_16 else None
        self._since_failure = IN_DECODER
        rest = self._decode()
        first = list(islice(rest, 2))
        if not first:
            raise InputError(f"{path} is not a video that can be read")
        untimed = not self.length and len(first) == 2 and first[1].time == 0
        if fps is None and (untimed or path.suffix.lower() in BARE):
            raise InputError(f"{path} is a bare stream with no times in it: give its rate with --fps")
        if form in OTHER_DEEP_GREYS and np.ptp(first[0].image) < MIN_LEVELS:
            raise InputError(f"OpenCV reads too few bits of {path}; convert it to FFV1 in gray16le, or to 16-bit PNGs")
        self.size = first[0].image.shape[1], first[0].image.shape[0]
        self._frames = in_order(chain(iter(first), rest), self._period_s)

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        count, zero, time, gaps_s = 0, None, 0.0, deque([self._period_s], RECENT)
        for count, frame in enumerate(self._frames, 1):
            zero = frame.time if zero is None else zero
            time, gap_s = frame.time - zero, frame.time - zero - time
            if gap_s:
                self._note_gap(time - gap_s, frame, gap_s, median(gaps_s))
                gaps_s.append(gap_s)
            yield frame.image, (count - 1 + self.unread) / self._fps if self._fps else time
        promised_s = (self.length or 0) * self._period_s
        if count < (self.length or 0) and time + self._period_s < promised_s - SLACK_S:
            how = "cut off, or has lost frames unnoticed" if self._path.suffix.lower() == ".avi" else "cut off"
            self.problem = f"{self.name} seems {how}: its pictures end at {time:.1f} s of {promised_s:.1f} s"
        elif self._path.suffix.lower() == ".ts" and self._path.stat().st_size % TS_PACKET_BYTES and not self.problem:
            self.problem = f"{self.name} seems cut off: it ends in the middle of a packet, at {time:.1f} s"

    def close(self) -> None:
        self._capture.release()

    def _note_gap(self, start_s: float, frame: Stamped, gap_s: float, period_s: float) -> None:
        """A failed read is damage. Otherwise one long gap may be a pause, and a run of them is a slower rate."""
        period_s = self._period_s if math.isclose(period_s, self._period_s, rel_tol=STEADY) else period_s
        is_damage = self._since_failure < IN_DECODER and gap_s > GAP * period_s
        is_lone = gap_s > HOLE * period_s and 0 < frame.lasts_s < gap_s / 2
        if is_damage or (is_lone and self._path.suffix.lower() not in INDEXED):
            missing = round(gap_s / period_s) - 1
            self.dropped, self.unread = self.dropped + missing, self.unread + missing * is_damage
            cause = "damaged" if self.unread else "damaged, or was paused"
            last = f"the last from {start_s:.1f} to {start_s + gap_s:.1f} s"
            self.problem = f"{self.name} seems {cause}: {self.dropped} frames are missing, {last}"

    def _find_band(self) -> Band | None:
        """OpenCV would keep only the top 8 bits."""
        name, as_it_is, samples = str(self._path.absolute()), [cv2.CAP_PROP_CONVERT_RGB, 0], []
        self._capture, sampler = open_ffmpeg(name, as_it_is), open_ffmpeg(name, as_it_is)
        for index in spread(self.length or 1):
            sampler.set(cv2.CAP_PROP_POS_FRAMES, index)
            samples += [sample] if (sample := sampler.read()[1]) is not None else []
        return Band(samples) if samples else None

    def _decode(self) -> Iterator[Stamped]:
        failures = count = 0
        while failures < RETRIES + min(max((self.length or 0) - count, 0), MOST_RETRIES):
            image: Any = self._capture.read()[1]
            if image is not None and self._rows:
                image = self._rows.unpack(image)
            if image is None:
                failures, self._since_failure = failures + 1, 0
                continue
            time = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            self._since_failure += 1
            yield Stamped(self._band.in_8_bits(image) if self._band else image, time)
            failures, count = 0, count + 1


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
