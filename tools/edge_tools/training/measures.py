"""How good an early detector is: the paper's curves, and what a person who runs a camera wants to know."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from edge_tools.training.streams import GRACE, Doubles, Stream, within

MAX_INTERVAL_S = 1.0  # a longer gap between frames is not time watched, unless the stream is always that slow


class Scored(NamedTuple):
    stream: Stream
    scores: Doubles
    began: Doubles


class Outcome(NamedTuple):
    """What a threshold does."""

    threshold: float
    events: int
    caught: int
    delay_s: float  # the median, from an event's start to the alert
    share_seen: float  # the same, as a share of the event
    merged: int  # of those caught, how many came while the alert for the one before was still on
    false_alarms: int
    quiet_s: float

    @property
    def false_per_hour(self) -> float:
        return 3600 * self.false_alarms / self.quiet_s if self.quiet_s else 0.0


@dataclass
class During:
    """One event's frames."""

    start: float
    end: float
    times: Doubles
    scores: Doubles
    began: Doubles
    lingering: float = -np.inf  # the highest score that the event before left, within the hold of this one


class Measures:
    """As in the paper, a negative is the highest score in the quiet before an event or in a stream without one."""

    def __init__(self, scored: Iterable[Scored], name: str, hold_s: float = 0.0, unseen: int = 0) -> None:
        self.events: list[During] = []
        self.quiet_s, self._hold_s = 0.0, hold_s
        self._streams: list[tuple[Doubles, Doubles, NDArray[np.bool_], float]] = []
        negatives = []
        for stream, scores, began in scored:
            times, quiet, free_from = stream.times, np.ones(len(scores), bool), 0
            for _, start, end in stream.events(None):
                quiet[slice(*within(times, start, end))] = False
            for _, start, end in stream.events(name):
                first, stop = within(times, start, end)
                if first < stop:
                    lingering = scores[within(times, start - hold_s, end)[0] : min(first, free_from)].max(
                        initial=-np.inf
                    )
                    span = slice(first, stop)
                    self.events.append(During(start, end, times[span], scores[span], began[span], lingering))
                negatives.append(scores[free_from:first][quiet[free_from:first]])
                free_from = within(times, start, end + GRACE * (end - start))[1]
                quiet[first:free_from] = False
            if not stream.events(name):
                negatives.append(scores[quiet])
            intervals = np.diff(times)
            frame_s = float(np.median(intervals[intervals > 0])) if intervals.any() else 1.0
            self.quiet_s += float(intervals.clip(0, max(MAX_INTERVAL_S, 2 * frame_s))[quiet[1:]].sum())
            self._streams.append((times, scores, quiet, frame_s))
        self.events += [During(0, 1, np.zeros(1), np.full(1, -np.inf), np.zeros(1))] * unseen
        self.negatives = np.sort([part.max() for part in negatives if len(part)])
        self.positives = np.array([event.scores.max() for event in self.events])
        self.has_curves = bool(len(self.negatives) and len(self.positives))

    @property
    def roc_area(self) -> float:
        return _area(self.negatives, self.positives)

    @cached_property
    def quiet_peaks(self) -> Doubles:
        """The scores that top all others within the hold, highest first: each would be a false alarm of its own."""
        peaks = [np.zeros(0)]
        for times, scores, quiet, frame_s in self._streams:
            window = 2 * round(min(self._hold_s / frame_s, len(times))) + 1
            tops = maximum_filter1d(np.where(quiet, scores, -np.inf), window, mode="nearest")
            rising = np.append(True, scores[1:] > scores[:-1])
            peaks.append(scores[quiet & rising & (scores == tops) & (scores > -np.inf)])
        return -np.sort(-np.concatenate(peaks))

    def chance_z(self, length_s: float) -> float:
        """By how many standard errors events outscore quiet stretches of their own length (Mann and Whitney)."""
        windows = [np.zeros(0)]
        for _, scores, quiet, frame_s in self._streams:
            if quiet.any():
                starts = np.arange(0, np.count_nonzero(quiet), max(1, round(length_s / frame_s)))
                windows.append(np.maximum.reduceat(scores[quiet], starts))
        others = np.sort(np.concatenate(windows))
        m, n = len(self.positives), len(others)
        return float((_area(others, self.positives) - 0.5) / np.sqrt((m + n + 1) / (12 * m * n)))

    def thresholds(self, false_positive_rates: Doubles) -> Doubles:
        """The lowest that keep to each rate. A frame fires when it is strictly above."""
        allowed = (false_positive_rates * len(self.negatives) + 1e-9).astype(int)
        return np.asarray(np.append(self.negatives[::-1], -np.inf)[allowed])

    def hit_rates(self, thresholds: Doubles) -> Doubles:
        return np.asarray((self.positives[:, None] > thresholds).mean(axis=0))

    def nttod(self, thresholds: Doubles) -> Doubles:
        """The mean share of an event's frames that is seen by the first firing; 1 for a miss."""
        return np.asarray(self.each_nttod(thresholds).mean(axis=0))

    def each_nttod(self, thresholds: Doubles) -> Doubles:
        """A row for each event."""
        shares = [(_first_above(event.scores, thresholds) + 1) / len(event.scores) for event in self.events]
        return np.asarray(np.minimum(shares, 1))

    def nttod_at(self, false_positive_rate: float) -> float:
        return float(self.nttod(self.thresholds(np.array([false_positive_rate])))[0])

    def f1(self, threshold: float, shares: Doubles) -> Doubles:
        """The mean F1 of the best segment so far against the part of the event seen, at each share of it."""
        total = np.zeros(len(shares))
        for event in self.events:
            for column, share in enumerate(shares):
                seen = max(1, round(share * len(event.times)))
                best, frame_s = event.scores[:seen].argmax(), (event.end - event.start) / len(event.times)
                if event.scores[best] > threshold:
                    shared = event.times[best] - max(event.began[best], event.start) + frame_s
                    both = event.times[best] - event.began[best] + event.times[seen - 1] - event.start + 2 * frame_s
                    total[column] += 2 * max(shared, 0) / both
        return total / len(self.events)

    def false_alarms(self, threshold: float) -> int:
        """The alerts that start in quiet time. Firings no further apart than the hold are one alert."""
        count = 0
        for times, scores, quiet, _ in self._streams:
            firing = np.flatnonzero(scores > threshold)
            count += int(quiet[firing][np.diff(times[firing], prepend=-np.inf) > self._hold_s].sum())
        return count

    def warning_s(self, thresholds: Doubles) -> float:
        """The mean time from the first firing to the end of an event; 0 for a miss."""
        ahead = [np.append(one.end - one.times, 0)[_first_above(one.scores, thresholds)] for one in self.events]
        return float(np.mean(ahead))

    def outcome(self, threshold: float) -> Outcome:
        caught = [event for event in self.events if event.scores.max() > threshold]
        delays = np.array([event.times[(event.scores > threshold).argmax()] - event.start for event in caught])
        shares = delays / [event.end - event.start for event in caught]
        delay_s, share = (float(np.median(values)) if caught else np.nan for values in (delays, shares))
        merged = sum(bool(event.lingering > threshold) for event in caught)
        return Outcome(
            threshold, len(self.events), len(caught), delay_s, share, merged, self.false_alarms(threshold), self.quiet_s
        )


def _first_above(scores: Doubles, thresholds: Doubles) -> NDArray[np.intp]:
    return np.searchsorted(np.maximum.accumulate(scores), thresholds, "right")


def _area(sorted_negatives: Doubles, positives: Doubles) -> float:
    below, or_tied = (np.searchsorted(sorted_negatives, positives, side) for side in ("left", "right"))
    return float((below + or_tied).mean() / (2 * len(sorted_negatives)))
