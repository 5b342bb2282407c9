"""From a rate of false alarms to a threshold."""

import numpy as np

from edge.errors import InputError
from edge_tools.training.measures import Measures

COUNTABLE = 2  # with fewer false alarms allowed in the data than this, the threshold has to be extrapolated
TAIL = 10  # peaks to which an exponential tail is fitted
MARGIN = 0.1, 0.5  # it then stays within these shares of the way from the highest quiet score to a typical event's


def threshold_for(measures: Measures, false_per_hour: float) -> float:
    """New quiet time as long as that measured tops the k-th highest peak k times, on average."""
    peaks, allowed = measures.quiet_peaks, false_per_hour * measures.quiet_s / 3600
    if not len(peaks):
        raise InputError("the quiet stretches are too short to set a threshold from")
    if allowed >= COUNTABLE:
        return float(np.interp(allowed, np.arange(1, len(peaks) + 1), peaks))
    tail = peaks[: TAIL + 1]
    room = max(0.0, float(np.median(measures.positives)) - peaks[0])
    rise = (tail - tail[-1]).mean() * -np.log(allowed)
    return float(peaks[0] + np.clip(rise, MARGIN[0] * room, MARGIN[1] * room))
