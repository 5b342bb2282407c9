"""Checks on the frames and times that a Runtime is given."""

import numpy as np

MAX_SIDE_PX = 8192
MAX_TIME_S = 4e9  # seconds since 1970 fit, and microseconds stay exact in a float


def checked_size(frame: object) -> tuple[int, int]:
    if not isinstance(frame, np.ndarray) or frame.dtype != np.uint8:
        raise TypeError(f"a frame must be a numpy array of uint8, not {getattr(frame, 'dtype', type(frame).__name__)}")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)) or not frame.size:
        raise ValueError(f"a frame must be grey, BGR or BGRA, and this one has the shape {frame.shape}")
    check_size(frame.shape[1], frame.shape[0])
    return frame.shape[1], frame.shape[0]


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX:
        raise ValueError(f"a frame of {width}×{height} is over the limit of {MAX_SIDE_PX} pixels a side")


class SteadyTime:
    """Source time in whole microseconds. If the caller's clock steps back, this one carries on from where it was."""

    def __init__(self) -> None:
        self.now = 0.0
        self._offset = 0.0

    def advance(self, time: float) -> float:
        if not 0 <= time <= MAX_TIME_S:
            raise ValueError(f"a frame's time must be from 0 to {MAX_TIME_S:g} seconds, not {time}")
        steady = round((float(time) + self._offset) * 1e6) / 1e6
        if self.now <= steady <= 2 * MAX_TIME_S:
            self.now = steady
        else:
            self._offset = self.now - float(time)
        return self.now
