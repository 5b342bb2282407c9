"""Cut recordings into the pieces that MMED trains on: each has at most one event, and the quiet ones have none."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edge.errors import InputError
from edge.events.compiled import Compiled
from edge.events.model import MAX_TICKS, Clock
from edge_tools.training.streams import GRACE, Doubles, Stream, within

# Lengths are in typical events, so that nothing depends on the unit of time or on the frame rate.
TICKS = 64  # at most this many to an event; more cost time and gained nothing
FAST, SLOW = 0.06, 0.3  # the time constants of the running means against which change is measured
QUIET = 4  # the length of a quiet piece
WARM_UP = 2  # the running means settle over this, before a piece
MIN_GAP_S = 1.0


class Piece(NamedTuple):
    """Frames of a stream. With no event, the last three are equal."""

    fold: int
    stream: Stream
    first: int
    onset: int
    over: int
    end: int


def time_scale(streams: list[Stream], name: str) -> tuple[Clock, float]:
    """The clock that suits these events, and their median length in seconds."""
    intervals = np.concatenate([np.diff(stream.times) for stream in streams])
    intervals = intervals[intervals > 0]
    if not len(intervals):
        raise InputError("the time never moves on in any stream")
    middle = np.percentile(intervals, 50, method="lower")
    frame_s = float(intervals[np.abs(intervals - middle) < 0.3 * middle].mean())  # times are often rounded
    length_s = float(np.median([end - start for stream in streams for _, start, end in stream.events(name)])) + frame_s
    period_s = frame_s * float(np.ceil(length_s / frame_s / TICKS))
    if not 1e-4 <= period_s <= 1e5:
        raise InputError(f"events of {length_s:g} s are out of range; are the times in seconds?")
    fast, slow = (float(-np.expm1(-period_s / (constant * length_s))) for constant in (FAST, SLOW))
    return Clock(period_s, min(max(MIN_GAP_S, length_s / 2, 4 * period_s), MAX_TICKS * period_s), fast, slow), length_s


def cut(fold: int, stream: Stream, name: str, clock: Clock, length_s: float) -> Iterator[Piece]:
    times = stream.times
    kinds = np.zeros(len(times), int)  # 0 is quiet, -1 unknown, and each event has a number
    for _, start, end in stream.events(None):
        kinds[slice(*within(times, start, end))] = -1
    for number, (_, start, end) in enumerate(stream.events(name), 1):
        kinds[slice(*within(times, start, end))] = number
    gaps = np.flatnonzero(np.diff(times) > clock.gap_s) + 1
    edges = np.unique([0, *gaps, *np.flatnonzero(np.diff(kinds)) + 1, len(times)]).tolist()
    quiet_from, joined = 0, set(edges[1:-1]) - set(gaps.tolist())
    for (first, end), following in zip(pairwise(edges), [*edges[2:], len(times)], strict=True):
        quiet_from = max(quiet_from, first) if first not in joined or kinds[first - 1] else quiet_from
        if kinds[first] > 0:
            lead = min(first, max(quiet_from, within(times, times[first] - QUIET * length_s, np.inf)[0]))
            after = end
            if end in joined and not kinds[end]:
                after = min(following, within(times, 0, times[end - 1] + GRACE * length_s)[1])
            yield from _quiet(fold, stream, quiet_from, lead, length_s)
            yield Piece(fold, stream, _overlapping(times, quiet_from, lead, length_s), first, end, after)
            quiet_from = after
        elif not kinds[first] and not (end in joined and kinds[end] > 0):
            yield from _quiet(fold, stream, quiet_from, end, length_s)


def _quiet(fold: int, stream: Stream, first: int, end: int, length_s: float) -> Iterator[Piece]:
    while end > first:
        start = min(end - 1, max(first, within(stream.times, stream.times[end - 1] - QUIET * length_s, np.inf)[0]))
        yield Piece(fold, stream, _overlapping(stream.times, first, start, length_s), end, end, end)
        end = start


def _overlapping(times: Doubles, first: int, start: int, length_s: float) -> int:
    """Pieces overlap, so that a segment across a cut is whole in one of them."""
    return max(first, within(times, times[start] - length_s, np.inf)[0])


class Examples:
    """The ticks of some pieces, end to end. `bounds` has a row for each piece, as `mmed.Problem` takes them."""

    def __init__(self, pieces: list[Piece], compiled: Compiled, length_s: float) -> None:
        parts, bounds, count = [], [], 0
        for _, stream, first, onset, over, end in pieces:
            times = stream.times
            warm = within(times, times[first] - WARM_UP * length_s, np.inf)[0]
            ticks, channels = compiled.describe(times[warm:end], stream.values[warm:end])
            start = within(ticks, times[first], np.inf)[0]
            event = within(ticks, times[onset], times[over - 1]) if onset < over else (len(ticks), len(ticks))
            bounds.append(np.array([start, event[0], min(event[1], event[0] + MAX_TICKS), len(ticks)]) - start + count)
            parts.append(channels[start:])
            count += len(parts[-1])
        self.channels, self.bounds = np.concatenate(parts), np.array(bounds)
        self.folds = np.array([piece.fold for piece in pieces])
