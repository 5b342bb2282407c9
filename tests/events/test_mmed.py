"""The trainer against the mathematics, written out the slow way."""

import daqp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import event_synthetic as synthetic
from edge_tools.training import mmed


def phi(features, start, stop):
    """With the bias as its last entry."""
    if start == stop:
        return np.zeros(3 * features.shape[1] + 1)
    middle = start + (stop - start) // 2
    return np.concatenate([features[start:middle].sum(0), features[middle:stop].sum(0), features[stop - 1], [1]])


def every_constraint(features, stream, settings):
    """μ·(φ of the part − φ of the rival), and μ·Δ, for every time and every rival."""
    first, onset, over, end = stream
    for now in range(first + 1, end + 1):
        part = set(range(onset, min(now, over)))
        seen = len(part) / max(over - onset, 1)
        mu = (
            1
            if not part or seen >= settings.beta
            else max(0, seen - settings.alpha) / (settings.beta - settings.alpha or 1)
        )
        if 0 < len(part) < settings.shortest:
            continue
        lengths = range(settings.shortest, settings.longest + 1)
        rivals = [(stop - n, stop) for stop in range(now + 1) for n in lengths if stop - n >= first]
        for start, stop in [(0, 0), *rivals]:
            rival = set(range(start, stop))
            delta = 1 - 2 * len(part & rival) / (len(part) + len(rival)) if part or rival else 0
            yield mu * (phi(features, onset, onset + len(part)) - phi(features, start, stop)), mu * delta


def random_problem(seed, count):
    random, streams, end = np.random.default_rng(seed), [], 0
    for number in range(count):
        before, during, after = random.integers(0, 6), random.integers(1, 7), random.integers(0, 4)
        quiet = number % 3 == 2
        streams.append(end + np.cumsum([0, before + during, 0, 0] if quiet else [0, before, during, after]))
        end = streams[-1][-1]
    features = random.normal(size=(end, 2)).astype(np.float32)
    for _, onset, over, _ in streams:
        features[onset:over, 0] += 1.5
    return mmed.Problem(features, np.array(streams), np.eye(3))


@given(
    st.integers(0, 1000), st.integers(1, 3), st.integers(3, 8), st.sampled_from([(0, 1), (0.25, 1), (0, 0.5), (1, 1)])
)
def test_the_search_finds_the_worst_of_all_constraints(seed, shortest, longest, ramp):
    problem, settings = random_problem(seed, 3), mmed.Settings(1, *ramp, shortest, longest)
    w = np.random.default_rng(seed).normal(size=7)
    found = problem.search(w[:6].reshape(3, 2), w[6], settings)
    for stream, constraints in zip(problem.streams, found, strict=True):
        violations = [delta - row @ w for row, delta in every_constraint(problem.features, stream, settings)]
        assert constraints[:, 0].max() == pytest.approx(max([0, *violations]), abs=1e-4)
        for violation, mu, delta, *ticks in constraints[constraints[:, 0] > 0]:
            part_stop, start, stop = map(int, ticks)
            margin = (phi(problem.features, stream[1], part_stop) - phi(problem.features, start, stop)) @ w
            assert violation == pytest.approx(mu * (delta - margin), abs=1e-4)


@pytest.mark.parametrize(("seed", "cap"), [(0, 0.1), (1, 1), (2, 10), (3, 50)])
def test_training_ends_within_one_percent_of_the_whole_programme(seed, cap):
    problem, settings = random_problem(seed, 9), mmed.Settings(cap, 0.25, 1, 1, 6)
    slacks = np.eye(9)
    table = [
        [*row, *slacks[owner], delta]
        for owner, stream in enumerate(problem.streams)
        for row, delta in every_constraint(problem.features, stream, settings)
    ]
    table = np.unique(np.vstack([table, np.hstack([np.zeros((9, 7)), slacks, np.zeros((9, 1))])]), axis=0)
    rows, lower = table[:, :-1].copy(), table[:, -1].copy()
    hessian, linear = np.diag([1.0] * 6 + [0.0] * 10), np.array([0.0] * 7 + [cap] * 9)
    best, _, status, _ = daqp.solve(hessian, linear, rows, np.full(len(rows), 1e30), lower, eps_prox=1e-3)
    assert status == 1
    optimum = best @ hessian @ best / 2 + linear @ best
    assert optimum * 0.9999 <= mmed.train(problem, settings).objective <= optimum * 1.011


def test_streams_outside_the_features_never_reach_the_kernel():
    for stream in [0, 2, 4, 11], [-1, 2, 4, 6], [3, 2, 4, 6]:
        with pytest.raises(ValueError, match="out of order, or outside"):
            mmed.Problem(np.zeros((10, 2), np.float32), np.array([stream]), np.eye(3))


def test_mmed_fires_long_before_sosvm_on_the_papers_synthetic_streams():
    problem = synthetic.problem(seed=0)
    early, early_alarms = synthetic.measure(mmed.train(problem, synthetic.MMED), seed=1)
    late, late_alarms = synthetic.measure(mmed.train(problem, synthetic.SOSVM), seed=1)
    assert early <= 0.375 and late >= 0.7
    assert early_alarms == late_alarms == 0
