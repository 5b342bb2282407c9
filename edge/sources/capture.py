"""USB cameras and network streams, through OpenCV."""

import math
import os
from pathlib import Path
from time import monotonic

import cv2

from edge.settings.camera import DEFAULT_FPS, DEFAULT_SIZE, CameraConfig
from edge.sources.ffmpeg import open_ffmpeg
from edge.sources.live import PATIENCE_S, Frames
from edge.sources.shape import shaped

MAX_LAG_S = 2.0  # a stream further behind than this is joined afresh
GAIN_S, CAUGHT_UP_S = 0.03, 0.3  # frames are fresh once their lag has not fallen by the first for the second
MAX_FAILURES = 30  # reads in a row: a corrupt frame and the end of the stream look the same
DRIFT_S = 1e-4  # a frame; more than any two quartz clocks differ by


def device_frames(path: str, config: CameraConfig) -> Frames:
    if not Path(path).exists():
        raise OSError("no such device; is it plugged in?")
    if not os.access(path, os.R_OK | os.W_OK):
        raise OSError("permission denied; the user must be in the group video")
    silence_opencv()
    if not (capture := cv2.VideoCapture(path, cv2.CAP_V4L2)).isOpened():
        raise OSError("it is in use, or is not a USB camera (a Pi camera is called picamera)")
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
    silence_opencv()
    if not (capture := open_ffmpeg(url, limits)).isOpened():
        raise OSError("no stream there; check the address, user and password")
    try:
        if url.lower().startswith("rtsp"):
            yield from _paced(on_our_clock(caught_up(_read(capture))), config)
        else:  # MJPEG has no times of its own: FFmpeg makes them up at 25 fps
            yield from _paced(((image, monotonic()) for image, _ in _read(capture)), config)
    finally:
        capture.release()


def caught_up(frames: Frames) -> Frames:
    """Without those that piled up while FFmpeg probed the stream, which are seconds old and come in a burst."""
    least_lag_s, gained_at, began = math.inf, 0.0, None
    for _, sent_s in frames:
        now = monotonic()
        began = began or now
        if now - sent_s < least_lag_s - GAIN_S:
            least_lag_s, gained_at = now - sent_s, now
        if now - gained_at > CAUGHT_UP_S or now - began > PATIENCE_S:
            break
    yield from frames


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
    """Its messages would come at every retry, and can quote a URL with its password."""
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


def _read(capture: cv2.VideoCapture) -> Frames:
    failures, heard_at = 0, monotonic()
    while failures < MAX_FAILURES and not (failures and monotonic() - heard_at > PATIENCE_S * 0.9):
        try:
            image = capture.read()[1]
        except cv2.error:  # a USB camera's empty frame
            image = None
        failures = failures + 1 if image is None else 0
        if image is not None:
            yield image, capture.get(cv2.CAP_PROP_POS_MSEC) / 1e3  # type: ignore[misc]
            heard_at = monotonic()
    raise OSError("it stopped sending pictures")
