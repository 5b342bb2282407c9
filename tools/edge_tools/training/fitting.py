"""Fit one detector to some examples with given settings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.events.compiled import Compiled
from edge.events.model import CODES, Scorer
from edge_tools.training import mmed
from edge_tools.training.encoding import fit_encoder, short
from edge_tools.training.examples import Examples

CODE_WEIGHT, ZONE_WEIGHT = 0.7, 3.0  # of a code, and of a zone's channel, against another channel
HALF_WEIGHT, LAST_WEIGHT = 1.3, 4.0  # of the mean of half an event, and of the last tick, which makes a detector quick
DISTANCE = "zone:distance:level"
SHORTEST = 0.15  # segment, in typical events
ROUGH = 0.01  # the mean error in an event's slack that is good enough for comparing recipes


class Recipe(NamedTuple):
    c: float  # the price of slack, shared among the events
    alpha: float
    beta: float
    pull: float = 0.0  # added to the score over the distance that a target typically covers to reach the zone


class Fitting:
    """The features of the chosen pieces, which serve for any recipe."""

    def __init__(self, examples: Examples, chosen: NDArray[np.bool_], compiled: Compiled, channels: list[str]) -> None:
        bounds = examples.bounds[chosen]
        rows = np.concatenate([np.arange(first, end) for first, _, _, end in bounds])
        bounds = bounds - (bounds[:, 3] - np.cumsum(bounds[:, 3] - bounds[:, 0]))[:, None]
        phases = np.full(len(rows), np.nan)
        for _, onset, over, _ in bounds:
            phases[onset:over] = np.linspace(0, 1, over - onset)
        if len(set(np.isnan(phases).tolist())) < 2:
            raise InputError("training needs both events and quiet stretches, in more than one part of the data")
        columns = np.array([compiled.channels.index(name) for name in channels])
        self.encoder = fit_encoder(channels, examples.channels[np.ix_(rows, columns)], phases)
        self._reach = np.median(examples.channels[rows[phases == 0], compiled.channels.index(DISTANCE)])
        compiled.set_encoder(self.encoder)
        features = compiled.encode(examples.channels[rows])

        weights = np.array(
            [CODE_WEIGHT] * CODES + [ZONE_WEIGHT if name.startswith("zone:") else 1 for name in channels], np.float32
        )
        self._mean = features.mean(axis=0)
        self._scale = weights / np.linalg.norm(weights)
        self._scale[:CODES] /= np.maximum(features[:, :CODES].std(axis=0), 0.01)  # the channels are standard already
        standard = np.ones((len(rows), len(weights) + 1), np.float32)  # the last feature counts ticks
        features -= self._mean
        np.multiply(features, self._scale, out=standard[:, :-1])
        del features
        lengths = bounds[:, 2] - bounds[:, 1]
        self._lengths = lengths[lengths > 0]
        half = np.median(self._lengths) / 2
        self.problem = mmed.Problem(standard, bounds, np.diag([HALF_WEIGHT / half, HALF_WEIGHT / half, LAST_WEIGHT]))

    def settings(self, recipe: Recipe) -> mmed.Settings:
        shortest = max(1, round(SHORTEST * np.median(self._lengths)))
        cap = recipe.c / len(self._lengths)
        return mmed.Settings(cap, recipe.alpha, recipe.beta, shortest, int(self._lengths.max()))

    def scorer(self, recipe: Recipe, rough: bool = False) -> Scorer:
        settings = self.settings(recipe)
        solution = self.solve(settings, ROUGH * recipe.c if rough else 0)
        weights = solution.weights[:, :-1] * self._scale  # which folds the standardising of the features into them
        offsets = solution.weights[:, -1] - weights @ self._mean + (0, 0, solution.bias)
        if recipe.pull and self._reach:
            index, distance = next(pair for pair in enumerate(self.encoder.channels) if pair[1].name == DISTANCE)
            weights[2, CODES + index] -= recipe.pull / (self._reach * (distance.scale or np.inf))
            offsets[2] += recipe.pull * (0.5 - distance.mean / self._reach)
        first, second, last = short(weights)
        return Scorer(settings.shortest, settings.longest, (first, second, last), tuple(offsets.tolist()))

    def solve(self, settings: mmed.Settings, leeway: float) -> mmed.Solution:
        return mmed.train(self.problem, settings, leeway)
