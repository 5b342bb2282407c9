"""A target's step: what the event models see of it in one frame, and what the log keeps for training.

Each channel is rounded to 16 bits here, before any model sees it, so that a replay gives the same bits.
Motion and changes of look are worked out from successive steps, at each model's own time scale.
"""

import struct
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

STEP_VERSION = 1
BOX = ("x", "y", "w", "h")  # stored as shares of the frame's width and height
LOOK = tuple(f"look{index}" for index in range(12))
STEP_CHANNELS = (*BOX, "confidence", "seen", *LOOK)
STEP_BYTES = 2 * len(STEP_CHANNELS)
ONE = 16384  # a channel is a little-endian int16 in units of 1/ONE
AFTER_LOSS_S = 3.0  # trackers lose things at the very moment of an event, so steps go on this long

_BOX = struct.Struct("<4h")
_STATE = struct.Struct("<2h")


class Describer:
    """Makes each frame's steps, and remembers where a lost target was last seen."""

    def __init__(self) -> None:
        self._last_seen: dict[int, tuple[float, bytes]] = {}

    def describe(
        self,
        time: float,
        size: tuple[int, int],
        targets: Iterable[Mapping[str, Any]],
        looks: Mapping[int, NDArray[np.float32]],
    ) -> dict[int, bytes]:
        """The step of each of the published `targets` that has one, by id. `looks` holds each tracker's `look`."""
        steps, last_seen = {}, {}
        for target in targets:
            number, box = target["id"], target["box"]
            seen = (time, _pack_box(box, size)) if box else self._last_seen.get(number)
            if seen and time - seen[0] <= AFTER_LOSS_S:
                last_seen[number] = seen
                state = _STATE.pack(round(target["confidence"] * ONE), ONE if box else 0)
                steps[number] = seen[1] + state + (looks[number] * ONE).astype("<i2").tobytes()
        self._last_seen = last_seen
        return steps


def _pack_box(box: list[float], size: tuple[int, int]) -> bytes:
    across, down = ONE / size[0], ONE / size[1]
    units = round(box[0] * across), round(box[1] * down), round(box[2] * across), round(box[3] * down)
    try:
        return _BOX.pack(*units)
    except struct.error:  # over twice the frame
        return _BOX.pack(*(max(-32768, min(unit, 32767)) for unit in units))


def step_units(size: tuple[int, int]) -> NDArray[np.float64]:
    """What one unit of each stored channel is worth, with the box in the pixels of a picture of this size."""
    return np.array([*size, *size] + [1] * (len(STEP_CHANNELS) - len(BOX)), np.float64) / ONE


def unpack_steps(steps: bytes | bytearray, size: tuple[int, int], columns: list[int]) -> NDArray[np.float64]:
    """Steps laid end to end, as rows of the chosen STEP_CHANNELS."""
    stored = np.frombuffer(steps, "<i2").reshape(-1, len(STEP_CHANNELS))
    return np.asarray(stored.take(columns, axis=1) * step_units(size)[columns])
