"""Max-margin early event detectors (Hoai and De la Torre, 2012), trained by constraint generation.

A segment's φ is the sum of the features of its first half, that of its second half, and those of its last tick.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.errors import InputError
from edge_tools.training.dual import Doubles, Dual

KINDS = 10  # quiet before the start; the whole event beats all; at 4 stages, the part fires and beats what came before
GAP, MAX_ROUNDS = 0.01, 60
Longs = NDArray[np.int64]


@dataclass(frozen=True)
class Settings:
    cap: float  # C / n: the price of one stream's slack
    alpha: float  # a part is not asked to fire until this share of the event is seen,
    beta: float  # and fully asked from this share on. With both at 1, this is SOSVM.
    shortest: int
    longest: int


@dataclass(frozen=True)
class Solution:
    weights: Doubles  # a row each for the first half, the second half and the last tick
    bias: float
    objective: float


class Problem:
    """Streams of features laid end to end. A row of `streams` is the first tick, the event's first, the one after its
    last, and the one after the stream's; with no event the last three are equal. Each row of `pooling` mixes the three
    parts of φ into one, so [[1, 1, 0]] is a plain sum."""

    def __init__(self, features: NDArray[np.float32], streams: Longs, pooling: Doubles) -> None:
        self.streams = np.ascontiguousarray(streams, np.int64).reshape(-1, 4)
        if (np.diff(self.streams) < 0).any() or self.streams.min() < 0 or self.streams.max() > len(features):
            raise InputError("a stream is out of order, or outside the features")
        self.features, self.pooling = features, pooling
        self.width = len(pooling) * features.shape[1]
        self._sums = np.zeros((len(features) + 1, features.shape[1]))
        self._sums[1:] = features
        np.cumsum(self._sums, axis=0, out=self._sums)

    def pool(self, starts: Longs, stops: Longs) -> Doubles:
        """φ of each segment; 0 for an empty one."""
        middles = self._sums[starts + (stops - starts) // 2]
        last = self.features[stops - 1] * (stops > starts)[:, None]
        parts = np.stack([middles - self._sums[starts], self._sums[stops] - middles, last], axis=1)
        return np.asarray(self.pooling @ parts).reshape(len(starts), self.width)

    def weights(self, w: Doubles) -> Doubles:
        return self.pooling.T @ w.reshape(len(self.pooling), -1)

    def search(self, weights: Doubles, bias: float, settings: Settings) -> Doubles:
        """Each stream's worst constraint of each kind: violation, μ, Δ, the part's stop, the rival's start and stop."""
        if not 1 <= settings.shortest <= settings.longest:
            raise InputError("the shortest segment must be from 1 to the longest")
        each = self.features @ weights.T.astype(np.float32)
        worth = np.zeros((len(each) + 1, 3))
        worth[1:, :2], worth[:-1, 2] = each[:, :2].cumsum(axis=0, dtype=np.float64), each[:, 2] + bias
        best, found = np.empty(len(worth)), np.zeros((len(self.streams), KINDS, 6))
        native.load("mmed").search(
            *(worth.ctypes.data, self.streams.ctypes.data, len(self.streams)),
            *(settings.shortest, settings.longest, settings.alpha, settings.beta),
            *(best.ctypes.data, found.ctypes.data),
        )
        return found


def train(problem: Problem, settings: Settings, leeway: float = 0.0) -> Solution:
    """Add the worst constraints and solve again, until within GAP, plus `leeway`, of the optimum."""
    dual = Dual(problem.width, len(problem.streams), settings.cap)
    best, lower = Solution(problem.weights(dual.w), 0.0, np.inf), 0.0
    for _ in range(MAX_ROUNDS):
        w, weights = dual.w, problem.weights(dual.w)
        found = problem.search(weights, dual.b, settings)
        objective = float(w @ w / 2 + settings.cap * found[..., 0].max(axis=1).sum())
        if objective < best.objective:
            best = Solution(weights, dual.b, objective)
        enough = GAP * best.objective + leeway
        if best.objective - lower <= enough:
            break
        owners, kinds = np.nonzero(found[..., 0] > 0)
        _, mu, delta, *ticks = found[owners, kinds].T
        part_stops, starts, stops = np.array(ticks, np.int64)
        onsets = problem.streams[owners, 1]
        psi = problem.pool(onsets, part_stops) - problem.pool(starts, stops)
        beta = (part_stops > onsets).astype(float) - (stops > starts)  # the bias cancels between two segments
        dual.add(owners, mu[:, None] * psi, mu * beta, mu * delta)
        lower = dual.solve(tolerance=max(enough / 3, 0.1 * (best.objective - lower)))
    return best
