"""USB cameras and network streams, through OpenCV."""

import math
import os
from pathlib import Path
from time import monotonic

import cv2

from edge.settings.camera import DEFAULT_FPS, DEFAULT_SIZE, CameraConfig
from edge.sources.live import PATIENCE_S, Frames
from edge.sources.shape import shaped

MAX_LAG_S = 2.0  # a stream further behind than this is joined afresh
DRIFT_S = 1e-4  # a frame; more than any two quartz clocks differ by


def device_frames(path: str, config: CameraConfig) -> Frames:
    if not Path(path).exists():
        raise OSError("no such device; is it plugged in?")
    if not os.access(path, os.R_OK | os.W_OK):
        raise OSError("permission denied; the user must be in the group video")
    capture = _open(path, cv2.CAP_V4L2, [], "it is in use, or is not a USB camera (a Pi camera is called picamera)")
    try:
        width, height = config.size or DEFAULT_SIZE
        if width * height > math.prod(DEFAULT_SIZE):  # more does not fit through USB 2 uncompressed
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        capture.set(cv2.CAP_PROP_FPS, config.fps or DEFAULT_FPS)
        yield from _paced(_read(capture), config)  # V4L2 stamps its buffers with the monotonic clock
    finally:
        capture.release()


def stream_frames(url: str, config: CameraConfig) -> Frames:
    limits = [
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
        int(2e3 * PATIENCE_S),
        cv2.CAP_PROP_READ_TIMEOUT_MSEC,
        int(1e3 * PATIENCE_S),
    ]
    limits += [cv2.CAP_PROP_N_THREADS, 2]  # each further decoder thread holds one more frame back
    capture = _open(url, cv2.CAP_FFMPEG, limits, "no stream there; check the address, user and password")
    try:
        if url.lower().startswith("rtsp"):
            yield from _paced(on_our_clock(_read(capture)), config)
        else:  # MJPEG has no times of its own: FFmpeg makes them up at 25 fps
            yield from _paced(((image, monotonic()) for image, _ in _read(capture)), config)
    finally:
        capture.release()


def on_our_clock(frames: Frames) -> Frames:
    """Keep the sender's spacing, which a network blurs, and anchor it on the frame that came quickest."""
    offset_s = late_since = math.inf
    for image, sent_s in frames:
        now = monotonic()
        offset_s = min(offset_s + DRIFT_S, now - sent_s)
        late_since = min(late_since, now) if now - sent_s - offset_s > MAX_LAG_S else math.inf
        if now - late_since > PATIENCE_S:
            raise OSError("the stream falls behind; choose a smaller one on the camera")
        yield image, sent_s + offset_s


def silence_opencv() -> None:
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # OpenCV 4.11 has it at the top


def _paced(frames: Frames, config: CameraConfig) -> Frames:
    """No more frames than were asked for, since few cameras send just that rate."""
    period_s = 1 / config.fps if config.fps else 0.0
    due = 0.0
    for image, moment in frames:
        if (now := monotonic()) >= due:
            due = max(due + period_s, now + period_s / 4)  # the slack forgives jitter
            yield shaped(image, config), moment


def _open(name: str, backend: int, parameters: list[int], advice: str) -> cv2.VideoCapture:
    silence_opencv()  # its messages would come at every retry, and can quote a URL with its password
    capture = cv2.VideoCapture(name, backend, parameters)
    if not capture.isOpened():
        raise OSError(advice)
    return capture


def _read(capture: cv2.VideoCapture) -> Frames:
    while (image := capture.read()[1]) is not None:
        yield image, capture.get(cv2.CAP_PROP_POS_MSEC) / 1e3  # type: ignore[misc]
    raise OSError("it stopped sending pictures")
