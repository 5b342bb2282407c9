"""Train one event's detector: settings by cross-validation, and the threshold from out-of-fold scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from edge.errors import InputError
from edge.events.channels import is_boxed
from edge.events.compiled import Compiled
from edge.events.model import Encoder, Event, Scorer
from edge.settings.zones import Zone
from edge_tools.training import folds
from edge_tools.training.encoding import channel_sets
from edge_tools.training.examples import Examples, Piece, cut, time_scale
from edge_tools.training.fitting import Fitting, Recipe
from edge_tools.training.measures import Measures, Outcome, Scored
from edge_tools.training.streams import Doubles, Recordings, Stream
from edge_tools.training.threshold import threshold_for

MIN_EVENTS = 5
MIN_Z = 3.0  # out-of-fold scores must beat chance by this many standard errors
FALSE_PER_HOUR = 1.0
RECIPES = (Recipe(15, 0.1, 0.75), Recipe(8, 0.2, 1), Recipe(120, 0.15, 0.65), Recipe(60, 0, 0.5), Recipe(300, 0.2, 0.8))
# Settings compete on their mean NTtoD, less their ROC area. The mean is over these rates, which is steady, and over
# the threshold that will be used, which is what matters but hangs on a few peaks; it counts IN_USE times.
FALSE_POSITIVE_RATES, IN_USE = np.linspace(0.02, 0.2, 10), 2
PULL = 10.0  # with a zone: people turn, so no learned detector misses as few entries as plain distance does
HOLD = 0.4  # an alert outlasts a dip of this many typical events
MAX_EVENTS, MAX_QUIET_PIECES = 250, 200  # trained on at once, which bounds time and memory
WIDE = 150  # channels; with more, fewer pieces are trained on


@dataclass
class Trained:
    event: Event
    measures: Measures  # out of fold
    channels: str
    recipe: Recipe
    folds: int
    kept_together: str

    @property
    def outcome(self) -> Outcome:
        return self.measures.outcome(self.event.threshold)


class Trial(NamedTuple):
    channels: str
    recipe: Recipe
    scored: list[Scored]
    measures: Measures
    costs: Doubles  # of each event


class Trainer:
    recipes: tuple[Recipe, ...] = RECIPES
    fitting_type = Fitting

    def __init__(
        self, recordings: Recordings, name: str, zone: Zone | None = None, false_per_hour: float = FALSE_PER_HOUR
    ) -> None:
        count = sum(len(stream.events(name)) for stream in recordings.streams)
        if count < MIN_EVENTS:
            raise InputError(f"there are {count} examples of {name!r}; training needs {MIN_EVENTS}, and 20 do better")
        self.name, self.zone, self._false_per_hour = name, zone, false_per_hour
        self.clock, self.length_s = time_scale(recordings.streams, name)
        if is_boxed(recordings.inputs):
            middles = np.concatenate([stream.values[:, 0] + stream.values[:, 2] / 2 for stream in recordings.streams])
            self.clock = replace(self.clock, middle_x=float(middles.mean()))
        self.hold_s = max(HOLD * self.length_s, 2 * self.clock.period_s)
        self.compiled = Compiled(recordings.inputs, self.clock, zone)
        self.folds, self.kept_together = folds.split(recordings.streams, name)
        if zone:
            self.recipes = (*(recipe._replace(pull=PULL) for recipe in self.recipes), *self.recipes[:2])
        self.channel_sets = channel_sets(recordings.inputs, zoned=zone is not None)
        self._unseen = sum(label.event == name for label in recordings.unseen)
        self._sample(
            [
                piece
                for number, fold in enumerate(self.folds)
                for stream in fold
                for piece in cut(number, stream, name, self.clock, self.length_s)
            ]
        )

    @threadpool_limits.wrap(1)  # type: ignore[untyped-decorator]  # quicker on small matrices, and repeatable
    def train(self) -> Trained:
        best = self._choose()
        if (z := best.measures.chance_z(self.length_s)) < MIN_Z:
            raise InputError(
                f"nothing could be learned about {self.name!r}: unseen examples score much like quiet stretches"
                f" (z = {z:.1f}, and {MIN_Z:g} is needed). Check the times of the labels, or add examples"
            )
        fitting = self.fitting(best.channels)
        scorer = fitting.scorer(best.recipe)
        # The last model is none of the folds', so it must also keep to the rate on what it was trained on.
        own = self._measure(self.score(fitting.encoder, scorer, [stream for fold in self.folds for stream in fold]))
        threshold = max(threshold_for(measures, self._false_per_hour) for measures in (best.measures, own))
        threshold = float(np.ceil(threshold * 1e4) / 1e4)
        event = Event(self.name, threshold, self.length_s, self.hold_s, self.clock, fitting.encoder, scorer, self.zone)
        return Trained(event, best.measures, best.channels, best.recipe, len(self.folds), self.kept_together)

    def fitting(self, channels: str, without_fold: int = -1) -> Fitting:
        chosen = self.examples.folds != without_fold
        return self.fitting_type(self.examples, chosen, self.compiled, self.channel_sets[channels])

    def score(self, encoder: Encoder, scorer: Scorer, streams: Sequence[Stream]) -> list[Scored]:
        self.compiled.set_encoder(encoder)
        self.compiled.set_scorer(scorer)
        return [Scored(stream, *self.compiled.score(stream.times, stream.values)) for stream in streams]

    def _choose(self) -> Trial:
        """Screen the sets of channels with one recipe. Then the simplest set and the best each get every recipe."""
        with tqdm(desc=f"Training {self.name}", unit=" fits", disable=None, leave=False) as self._bar:
            self._bar.reset((len(self.channel_sets) + len(self.recipes) - 1) * len(self.folds))
            screened = [self._try(channels, self.recipes[:1])[0] for channels in self.channel_sets]
            finalists = {trial.channels: [trial] for trial in (screened[0], _best(screened))}
            if self._spare:
                self._add_hardest(_best(screened).scored)
                finalists = {channels: [] for channels in finalists}  # the examples have changed
            del screened
            left = {channels: self.recipes[len(tried) :] for channels, tried in finalists.items()}
            self._bar.total = self._bar.n + sum(map(len, left.values())) * len(self.folds)
            return _best([_best(tried + self._try(channels, left[channels])) for channels, tried in finalists.items()])

    def _try(self, channels: str, recipes: Sequence[Recipe]) -> list[Trial]:
        scored: dict[Recipe, list[Scored]] = {recipe: [] for recipe in recipes}
        for number, fold in enumerate(self.folds):
            fitting = self.fitting(channels, without_fold=number)
            for recipe in recipes:
                scored[recipe] += self.score(fitting.encoder, fitting.scorer(recipe, rough=True), fold)
                self._bar.update()
            del fitting  # before the next is made, since each is large
        trials = []
        for recipe, streams in scored.items():
            measures = self._measure(streams)
            in_use = [threshold_for(measures, self._false_per_hour)] * IN_USE
            costs = measures.each_nttod(np.append(measures.thresholds(FALSE_POSITIVE_RATES), in_use)).mean(axis=1)
            trials.append(Trial(channels, recipe, streams, measures, costs - measures.roc_area))
        return trials

    def _measure(self, scored: list[Scored]) -> Measures:
        measures = Measures(scored, self.name, self.hold_s, self._unseen)
        if not measures.has_curves:
            raise InputError(f"training needs quiet stretches before the examples of {self.name!r}, and there are none")
        return measures

    def _sample(self, pieces: list[Piece]) -> None:
        shuffled = [pieces[index] for index in np.random.default_rng(0).permutation(len(pieces))]
        events = [piece for piece in shuffled if piece.onset < piece.over]
        quiet = [piece for piece in shuffled if piece.onset == piece.over]
        if not any(piece.first < piece.onset for piece in pieces):
            raise InputError(
                f"training needs quiet stretches between the examples of {self.name!r}, and there are none"
            )
        share = min(1, WIDE / len(self.compiled.channels))
        self._room = round(share * MAX_QUIET_PIECES)
        self._pieces, self._spare = events[: round(share * MAX_EVENTS)] + quiet[: self._room], quiet[self._room :]
        self.examples = Examples(self._pieces, self.compiled, self.length_s)

    def _add_hardest(self, scored: list[Scored]) -> None:
        """Of the quiet pieces that were left out, take in those that came nearest to a false alarm."""
        scores = {id(stream): values for stream, values, _ in scored}
        self._spare.sort(key=lambda piece: -scores[id(piece.stream)][piece.first : piece.end].max())
        self.examples = Examples(self._pieces + self._spare[: self._room // 2], self.compiled, self.length_s)


def _best(trials: list[Trial]) -> Trial:
    """A later choice must win by a standard error, or few events would pick by luck."""
    best = trials[0]
    for trial in trials[1:]:
        gains = best.costs - trial.costs
        if gains.mean() > gains.std(ddof=1) / np.sqrt(len(gains)):
            best = trial
    return best
