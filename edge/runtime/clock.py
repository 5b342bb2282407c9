"""The time that goes into messages."""

from edge.errors import InputError

MAX_TIME_S = 4e9  # seconds since 1970 fit, and microseconds stay exact in a float


class SteadyTime:
    """Source time in whole microseconds. If the caller's clock steps back, this one carries on from where it was."""

    def __init__(self) -> None:
        self.now = 0.0
        self._offset = 0.0

    def advance(self, time: float) -> float:
        if not 0 <= time <= MAX_TIME_S:
            raise InputError(f"a frame's time must be from 0 to {MAX_TIME_S:g} seconds, not {time}")
        steady = round((float(time) + self._offset) * 1e6) / 1e6
        if self.now <= steady <= 2 * MAX_TIME_S:
            self.now = steady
        else:
            self._offset = self.now - float(time)
        return self.now
