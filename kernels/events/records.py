"""The memory of the online detector. `edge.events.model` states the same limits to users."""

import numpy as np

from kernels.aot.language import Doubles, Floats, Longs, array, record

MAX_INPUTS = 160
DERIVED = 2  # signals that follow the inputs': a box's distance to the zone, and from the middle of the view
MAX_SIGNALS = MAX_INPUTS + DERIVED
VIEWS = 4  # of each signal: level, fast change, slow change, activity
EXTRAS = 9  # channels that are not linear in a box; they come first
MAX_CHANNELS = VIEWS * MAX_SIGNALS + EXTRAS
CODES = 64
MAX_FEATURES = 736  # the codes and the channels, in whole vectors
MAX_TICKS = 256  # in a segment


@record
class Model:
    # From frames to channels
    inputs: int
    boxed: int  # the first four inputs are x, y, w, h
    middle_x: float
    period_s: float
    gap_s: float  # a longer gap between frames starts afresh
    fast: float  # the share of a change that each running mean takes up in a tick
    slow: float
    # From channels to features
    width: int
    bumps: int  # the first codes are Gaussian bumps, and the others share a softmax
    picks: Longs = array(np.int64, MAX_CHANNELS)
    mean: Doubles = array(np.float64, MAX_CHANNELS)
    scale: Doubles = array(np.float64, MAX_CHANNELS)
    centres: Floats = array(np.float32, MAX_CHANNELS, CODES)
    sharpness: Floats = array(np.float32, MAX_CHANNELS, CODES)
    # From features to scores; the rows are for a segment's first half, its second half and its last tick
    shortest: int
    longest: int
    weights: Floats = array(np.float32, 3, MAX_FEATURES)
    offsets: Doubles = array(np.float64, 3)


@record
class State:
    """All that is remembered of one stream."""

    started: int
    ticks: int  # that a segment may reach back
    inside: int
    time: float
    time_before: float
    tick_time: float
    score: float
    began: float
    frame: Doubles = array(np.float64, MAX_INPUTS)  # the caller writes this
    signals: Doubles = array(np.float64, MAX_SIGNALS)
    signals_before: Doubles = array(np.float64, MAX_SIGNALS)
    fast: Doubles = array(np.float64, MAX_SIGNALS)
    slow: Doubles = array(np.float64, MAX_SIGNALS)
    activity: Doubles = array(np.float64, MAX_SIGNALS)
    channels: Doubles = array(np.float64, MAX_CHANNELS)
    features: Floats = array(np.float32, MAX_FEATURES)
    sums: Doubles = array(np.float64, 2, MAX_TICKS + 1)  # of the last n ticks' worth to each half
