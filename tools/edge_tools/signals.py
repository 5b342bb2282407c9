"""Signals to `run`, which only the frame loop acts on."""

import signal

STOP_S = 0.4  # the loop has this long to notice


class Stuck(BaseException):
    """Breaks into a frame loop that did not answer a request to stop."""


class Signals:
    """SIGTERM and SIGINT ask the loop to stop, and SIGHUP to reload."""

    def __init__(self) -> None:
        self.stop = self.reload = False
        self._armed = True

    def __enter__(self) -> "Signals":
        numbers = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM)
        self._before = {number: signal.signal(number, self._handle) for number in numbers}
        return self

    def __exit__(self, kind: type | None, *_: object) -> bool:
        self.disarm()
        for number, handler in self._before.items():
            signal.signal(number, handler)
        return kind is Stuck

    def disarm(self) -> None:
        self._armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _handle(self, number: int, _: object) -> None:
        if number == signal.SIGHUP:
            self.reload = True
        elif number == signal.SIGALRM:
            if self._armed:
                raise Stuck
        elif not self.stop:
            self.stop = True
            if self._armed:
                signal.setitimer(signal.ITIMER_REAL, STOP_S)
