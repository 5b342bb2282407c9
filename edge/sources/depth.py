"""Pictures of more than 8 bits, such as a thermal camera's, which use only a narrow band of their range."""

import math
from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.geometry import Image

SAMPLES = 16
OUTLIERS = 0.1  # percent at each end, such as dead pixels
HEADROOM = 0.1  # of the band, at each end, for what is not in the samples


def spread(count: int) -> range:
    """Which of so many pictures to sample."""
    return range(0, count, math.ceil(count / SAMPLES))


class Band:
    """One for all of a source's pictures: a band for each would change the background whenever something warm came."""

    def __init__(self, samples: Iterable[NDArray[Any]]) -> None:
        values = np.concatenate([_middle(sample).ravel() for sample in samples])
        values = values[values != 0] if values.any() else values  # masked, or dead
        low, high = np.nan_to_num(np.nanpercentile(values, (OUTLIERS, 100 - OUTLIERS)))
        least = 255 if values.dtype.kind in "iu" else 1e-6  # more than a level for each count would only show noise
        span = max((high - low) * (1 + 2 * HEADROOM), least)
        self._gain, self._black = 255 / span, (low + high - span) / 2

    def in_8_bits(self, picture: NDArray[Any]) -> Image:
        levels = cv2.addWeighted(picture, self._gain, picture, 0, -self._gain * self._black, dtype=cv2.CV_8U)
        return cv2.cvtColor(levels, cv2.COLOR_GRAY2BGR) if levels.ndim == 2 else levels  # type: ignore[return-value]


def _middle(picture: NDArray[Any]) -> NDArray[Any]:
    """Without the edges, where thermal cameras put rows of telemetry."""
    down, across = picture.shape[0] // 20, picture.shape[1] // 20
    return picture[down : picture.shape[0] - down : 4, across : picture.shape[1] - across : 4]
