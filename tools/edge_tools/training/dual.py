"""The quadratic programme over the constraints found so far, kept warm from round to round."""

import numpy as np
from numpy.typing import NDArray

from edge import native

LANES = 32  # the kernel takes rows in whole vectors
DELTA, BETA, ALPHA = range(3)
PASSES_A_CHECK, MAX_CHECKS = 20, 25
IDLE_ROUNDS = 3  # a constraint that bears no weight for this long is dropped; the search finds it again if need be

Doubles = NDArray[np.float64]


class Dual:
    """minimise ½‖w‖² + cap Σ ξ, with ξ ≥ 0 and w·ψ + b·β ≥ δ − ξ of its stream for every constraint."""

    def __init__(self, width: int, streams: int, cap: float) -> None:
        self._width, self._streams, self._cap = width, streams, cap
        padded = width + -width % LANES
        self._rows, self._terms = np.zeros((0, padded), np.float32), np.zeros((0, 3))
        self._owners, self._idle = np.zeros(0, np.int64), np.zeros(0, np.int64)
        self._w, self._bias = np.zeros(padded, np.float32), np.zeros(2)
        self._random = np.random.default_rng(0)

    @property
    def w(self) -> Doubles:
        return self._w[: self._width].astype(np.float64)

    @property
    def b(self) -> float:
        return float(self._bias[0])

    def add(self, owners: NDArray[np.int64], psi: Doubles, beta: Doubles, delta: Doubles) -> None:
        self._idle = np.where(self._terms[:, ALPHA] > 0, 0, self._idle + 1)
        kept = self._idle < IDLE_ROUNDS
        rows = np.zeros((len(owners), len(self._w)), np.float32)
        rows[:, : self._width] = psi
        everyone = np.concatenate([self._owners[kept], owners])
        order = np.argsort(everyone, kind="stable")
        self._owners = everyone[order]
        self._rows = np.concatenate([self._rows[kept], rows])[order]
        self._terms = np.concatenate([self._terms[kept], np.column_stack([delta, beta, np.zeros(len(owners))])])[order]
        self._idle = np.concatenate([self._idle[kept], np.zeros(len(owners), np.int64)])[order]

    def solve(self, tolerance: float) -> float:
        """Ascend until the primal and the dual value are within `tolerance`, and give the dual's."""
        bounds = np.searchsorted(self._owners, np.arange(self._streams + 1)).astype(np.int64)
        active = np.unique(self._owners)
        direction, ascend = np.empty_like(self._w), native.load("mmed").ascend
        problem = self._rows.ctypes.data, len(self._w), self._terms.ctypes.data, bounds.ctypes.data
        solution = self._w.ctypes.data, self._bias.ctypes.data, direction.ctypes.data
        delta, beta, alpha = self._terms.T
        order = self._random.permuted(np.tile(active, (PASSES_A_CHECK, 1)), axis=1).ravel()
        schedule = order.ctypes.data, PASSES_A_CHECK, len(active), self._cap
        for _ in range(MAX_CHECKS):
            ascend(*problem, *schedule, *solution)
            slack = np.maximum.reduceat(delta - self._rows @ self._w - self.b * beta, bounds[active]).clip(0)
            norm, imbalance = float(self._w @ self._w) / 2, float(alpha @ beta)
            value = float(alpha @ delta) - norm - self.b * imbalance
            if norm + self._cap * slack.sum() - value + abs(imbalance) <= tolerance:
                break
        return value
