"""The detectors that MMED is compared with. All see the same ticks and channels."""

import numpy as np
from hmmlearn.hmm import GaussianHMM
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.mixture import GaussianMixture
from sklearn.svm import LinearSVC

from edge_tools.training import mmed
from edge_tools.training.fitting import Fitting, Recipe
from edge_tools.training.measures import Scored
from edge_tools.training.streams import EPSILON_S
from edge_tools.training.trainer import Trainer

RIVAL_SEGMENTS = 20  # drawn from each stream
STATES, BACKGROUND_COMPONENTS = 6, 16


def segment_svm(problem, settings):
    """A binary SVM: events, from half to whole, against segments that overlap none by much."""
    random, rows = np.random.default_rng(0), []
    for first, onset, over, end in problem.streams:
        if onset < over:
            rows += [(onset, onset + max(1, round(share * (over - onset))), 1) for share in (0.5, 0.75, 1)]
        for _ in range(RIVAL_SEGMENTS if end - first >= settings.shortest else 0):
            length = random.integers(settings.shortest, min(settings.longest, end - first) + 1)
            start = random.integers(first, end - length + 1)
            if min(start + length, over) - max(start, onset) <= 0.25 * (over - onset) or onset == over:
                rows.append((start, start + length, 0))
    starts, stops, labels = np.array(rows).T
    svm = LinearSVC(C=settings.cap, class_weight="balanced", dual=False, tol=1e-2)
    svm.fit(problem.pool(starts, stops), labels)
    return mmed.Solution(problem.weights(svm.coef_[0]), float(svm.intercept_[0]), np.nan)


class SegmentFitting(Fitting):
    def solve(self, settings, leeway):
        return segment_svm(self.problem, settings)


class Sosvm(Trainer):
    recipes = tuple(Recipe(c, 1, 1) for c in (30, 8, 120, 300))


class SegmentSvm(Trainer):
    recipes = tuple(Recipe(c, 1, 1) for c in (10, 1, 100))
    fitting_type = SegmentFitting


def hmm(events, quiet):
    """The log-likelihood ratio of the best path through a left-to-right event model, against a background mixture."""
    stages = [np.concatenate(parts) for parts in zip(*(np.array_split(e, STATES) for e in events), strict=True)]
    model = GaussianHMM(STATES, "diag", n_iter=5, init_params="", params="tmc", covars_prior=0.1 * len(stages[0]))
    model.startprob_, model.transmat_ = np.eye(STATES)[0], 0.9 * np.eye(STATES) + 0.1 * np.eye(STATES, k=1)
    model.transmat_[-1, -1] = 1
    model.means_, model.covars_ = np.array([s.mean(0) for s in stages]), np.array([s.var(0) + 0.1 for s in stages])
    model.fit(np.concatenate(events), [len(event) for event in events])
    background = GaussianMixture(BACKGROUND_COMPONENTS, covariance_type="diag", reg_covar=0.1, random_state=0)
    background.fit(quiet[:: max(1, len(quiet) // 10_000)])
    variances, moves = model.covars_.diagonal(axis1=1, axis2=2), np.log(model.transmat_ + 1e-300)

    def score(ticks):
        emissions = -0.5 * ((ticks[:, None] - model.means_) ** 2 / variances + np.log(2 * np.pi * variances)).sum(2)
        best, scores = np.full(STATES, -np.inf), []
        for ratios in emissions - background.score_samples(ticks)[:, None]:
            best = (best[:, None] + moves).max(0)
            best[0] = max(best[0], 0)  # an event may start at any tick
            best += ratios
            scores.append(best.max())
        return np.array(scores)

    return score


def trees(events, quiet):
    """Boosted trees on one tick's channels. They give no start, and no compiled detector runs them."""
    positives = np.concatenate(events)
    labels = np.repeat([1, 0], [len(positives), len(quiet)])
    model = HistGradientBoostingClassifier(max_iter=60, random_state=0).fit(np.vstack([positives, quiet]), labels)
    return model.decision_function


def score_ticks(rival, trainer, channels, streams):
    """Fit `rival` to the trainer's examples, and give each frame the score of the newest tick."""
    columns = [trainer.compiled.channels.index(name) for name in trainer.channel_sets[channels]]
    examples = trainer.examples
    mean, spread = examples.channels[:, columns].mean(0), examples.channels[:, columns].std(0) + 1e-9

    def standard(rows):
        return ((rows[:, columns] - mean) / spread).clip(-5, 5)

    ticks = standard(examples.channels)
    events = [ticks[onset:over] for _, onset, over, _ in examples.bounds if onset < over]
    score = rival(events, np.concatenate([ticks[first:onset] for first, onset, _, _ in examples.bounds]))
    for stream in streams:
        times, rows = trainer.compiled.describe(stream.times, stream.values)
        newest = np.searchsorted(times, stream.times + EPSILON_S) - 1
        yield Scored(stream, score(standard(rows))[newest], stream.times)
