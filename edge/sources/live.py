"""Capture beside the pipeline: the newest frame wins, and a camera that fails is opened again."""

import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from time import monotonic

from edge.geometry import Image
from edge.sources import Source

# A driver opens its camera and yields each picture with its moment on the monotonic clock. It raises OSError, in
# words for the user, when the camera fails.
Frames = Generator[tuple[Image, float], None, None]
Driver = Callable[[], Frames]

TURN_S = 0.25  # the frame loop gets a turn this often, with or without a frame
STALL_S = 2.0  # silence that is reported; twice the frame time at the lowest rate
PATIENCE_S = 5.0  # silence after which a driver gives up and is opened again
HUNG_S = 20.0  # a driver that has not even given up by now never will
RETRY_S = 1.0
MAX_AGE_S = 5.0  # a timestamp older than this comes from some other clock


class CameraStuck(OSError):
    """The driver hangs and holds the camera, which only the end of the process can free."""


class LiveSource(Source):
    """Iterating gives (picture, seconds since the start), or None for each TURN_S without one."""

    live = True

    def __init__(self, name: str, driver: Driver) -> None:
        self.name = name
        self._driver = driver
        self._arrived = threading.Condition()
        self._newest: tuple[Image, float] | None = None
        self._time_s = -1.0
        self._failure: str | None = None
        self.zero: float = monotonic()
        self._last_frame = self.zero
        self._hung: threading.Thread | None = None
        self._start()

    @property
    def has_failed(self) -> bool:
        return self._failure is not None and self.problem is not None

    def __iter__(self) -> Iterator[tuple[Image, float] | None]:
        while not self._stop.is_set():
            with self._arrived:
                if self._newest is None:
                    self._arrived.wait(TURN_S)
                frame, self._newest = self._newest, None
            if frame is None:
                self._replace_hung_driver()
            stalled = monotonic() - self._last_frame > STALL_S
            cause = self._failure or ("no picture is arriving" if stalled else None)
            self.problem = cause and f"camera {self.name}: {cause}"
            yield frame

    def close(self) -> None:
        self._stop.set()
        self._thread.join(0.5)
        self.lingers = any(thread and thread.is_alive() for thread in (self._thread, self._hung))

    def _start(self) -> None:
        self._stop = threading.Event()
        self._last_sign = monotonic()
        self._thread = threading.Thread(target=self._capture, args=[self._stop], name="camera", daemon=True)
        self._thread.start()

    def _replace_hung_driver(self) -> None:
        """A thread cannot be ended, so one that hangs is left behind; but only one, and only if that helps."""
        now = monotonic()
        if self._hung and self._hung.is_alive() and now - self._last_frame > 2 * HUNG_S:
            raise CameraStuck(f"camera {self.name}: its driver hangs, and only a restart can free it")
        if now - self._last_sign > HUNG_S and not (self._hung and self._hung.is_alive()):
            self._stop.set()
            self._hung = self._thread
            self._start()

    def _capture(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                with closing(self._driver()) as frames:
                    self._deliver(frames, stop)
            except Exception as error:  # camera libraries raise all sorts, and none may end the service
                if not stop.is_set():
                    self._failure = " ".join(str(error).split()) or type(error).__name__
                    self._last_sign = monotonic()
            stop.wait(RETRY_S)

    def _deliver(self, frames: Frames, stop: threading.Event) -> None:
        for image, moment in frames:
            if stop.is_set():
                return
            now = self._last_frame = self._last_sign = monotonic()
            self._failure = None
            if not 0 <= now - moment < MAX_AGE_S:
                moment = now
            self._time_s = max(moment - self.zero, self._time_s + 1e-3, 0.0)
            with self._arrived:
                self.dropped += self._newest is not None
                self._newest = image, self._time_s
                self._arrived.notify()
