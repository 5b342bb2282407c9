"""The tensor kernels against the formulas, written out plainly."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge import native
from edge.native import view

UNLABELLED = 32


def workspace():
    kernels = native.load("tensor")
    records = ("Samples", "Ensemble", "Scatter", "Region", "Transfer", "Blocks")
    return SimpleNamespace(kernels=kernels, **{name.lower(): kernels.new(name) for name in records})


def hold(work, patch):
    view(work.region.patch)[:] = patch.ravel()
    return work.region


def fill(work, patches, labels, first_slot=0):
    for slot, (patch, label) in enumerate(zip(patches, labels, strict=True), first_slot):
        work.kernels.set_sample(work.samples, hold(work, patch), slot, int(label))


def trained(patches, labels, alternations):
    work = workspace()
    fill(work, patches, labels)
    for alternation in range(alternations):
        work.kernels.train_first(work.ensemble, work.samples, work.scatter, alternation == 0)
    return work


def scores(work, patches):
    return np.array([work.kernels.score_patch(work.ensemble, hold(work, patch)) for patch in patches])


def graphs(patches, labels):
    """A, W and Wᵖ."""
    count, signs = len(labels), np.sign(labels)
    squared = ((patches[:, None] - patches) ** 2).sum((2, 3))
    same = (signs[:, None] == signs) & ~np.eye(count, dtype=bool)
    scales = np.array([max(np.sort(squared[i, same[i]])[:7].max(initial=0), 1) for i in range(count)])
    joined = same & ((signs[:, None] > 0) | (squared <= np.maximum(scales[:, None], scales)))
    affinity = joined * np.exp(-squared / np.sqrt(np.outer(scales, scales)))
    own = same.sum(1, keepdims=True) + 1
    return affinity, affinity / own, np.where(signs[:, None] == signs, affinity * (1 / count - 1 / own), 1 / count)


def random_set(seed, positives, negatives):
    dice = np.random.default_rng(seed)
    labels = dice.permutation([1] * positives + [-1] * negatives) * dice.integers(1, 3, positives + negatives)
    patches = dice.normal(size=(len(labels), 32, 32)) * dice.uniform(0.3, 1, (len(labels), 1, 1))
    return patches + np.sign(labels)[:, None, None] * dice.normal(size=(32, 32)) / 2, labels


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(1, 20), st.integers(1, 20))
def test_the_laplacian_form_equals_the_sum_over_pairs(seed, positives, negatives):
    patches, labels = random_set(seed, positives, negatives)
    work = trained(patches, labels, alternations=1)
    affinity, intrinsic, penalty = graphs(patches, labels)
    assert view(work.samples.affinity)[: len(labels), : len(labels)] == pytest.approx(affinity, abs=1e-5)
    reduced = view(work.ensemble.bases)[0, 0] @ patches  # the last scatter was that for V, with U fixed
    differences = reduced[:, None] - reduced
    for weights, scatter in (intrinsic, work.scatter.intrinsic), (penalty, work.scatter.penalty):
        over_pairs = np.einsum("ij,ijka,ijkb->ab", np.triu(weights, 1), differences, differences, optimize=True)
        assert view(scatter) == pytest.approx(over_pairs, abs=1e-4 * (1 + float(abs(over_pairs).max())))


def test_the_basis_is_the_leading_generalised_eigenvectors():
    work = trained(*random_set(0, 20, 30), alternations=60)
    intrinsic, penalty, basis = (
        view(work.scatter.intrinsic),
        view(work.scatter.penalty),
        view(work.ensemble.bases)[0, 1],
    )
    ridged = intrinsic + np.trace(intrinsic) / 32 * np.eye(32)
    values = np.sort(np.linalg.eigvals(np.linalg.solve(ridged, penalty)).real)[::-1][:8]
    assert np.linalg.norm(basis, axis=1) == pytest.approx(1, abs=1e-5)
    assert basis @ penalty == pytest.approx(
        values[:, None] * (basis @ ridged), abs=2e-3 * float(abs(basis @ penalty).max())
    )


def test_the_classifier_is_the_difference_of_distances_to_the_weighted_centres():
    patches, labels = random_set(1, 12, 20)
    work = trained(patches, labels, alternations=2)
    u, v = view(work.ensemble.bases)[0]
    embedded, degrees = (u @ patches @ v.T).reshape(-1, 64), graphs(patches, labels)[0].sum(1)
    minus, plus = (np.average(embedded, 0, degrees * (labels * sign > 0)) for sign in (-1, 1))
    f = np.linalg.norm(embedded - minus, axis=1) - np.linalg.norm(embedded - plus, axis=1)
    assert scores(work, patches) == pytest.approx(f / np.linalg.norm(plus - minus), abs=1e-4)


def test_the_embedding_separates_classes_that_differ_faintly_under_strong_clutter():
    dice = np.random.default_rng(2)
    rows, columns = np.linalg.qr(dice.normal(size=(2, 32, 32)))[0]
    labels = np.tile([1, -1], 150)
    clutter = rows[:, :28] @ dice.normal(0, 1.5, (300, 28, 28)) @ columns[:, :28].T
    signal = 2.5 * labels[:, None, None] * np.outer(rows[:, 31], columns[:, 31])
    patches = clutter + signal + dice.normal(0, 0.3, (300, 32, 32))
    work = trained(patches[:80], labels[:80], alternations=4)
    plus, minus = patches[:80:2].mean(0), patches[1:80:2].mean(0)
    nearer_mean = np.sign(((patches[80:] - minus) ** 2 - (patches[80:] - plus) ** 2).sum((1, 2)))
    assert np.mean(nearer_mean == labels[80:]) < 0.85
    assert np.mean(np.sign(scores(work, patches[80:])) == labels[80:]) > 0.95


@given(st.integers(0, 999), st.sampled_from([0, 0.01, 1]))
def test_a_descriptor_is_the_logarithm_of_each_blocks_covariance(seed, contrast):
    patch, work = np.random.default_rng(seed).normal(size=(32, 32)).cumsum(seed % 2) * contrast / 3, workspace()
    work.kernels.remember(work.transfer, work.blocks, hold(work, patch), 1)
    down, across = (abs(gradient[1:-1, 1:-1]) for gradient in np.gradient(np.pad(patch, 1, "edge")))
    y, x = np.mgrid[:32, :32] / 8
    features = np.stack([x, y, patch, across, down, np.hypot(across, down)]).reshape(6, 4, 8, 4, 8)
    for block, descriptor in enumerate(view(work.transfer.descriptors)[0].reshape(21, 16).T):
        covariance = np.cov(features[:, block // 4, :, block % 4].reshape(6, 64), bias=True) + 1e-3 * np.eye(6)
        values, vectors = np.linalg.eigh(covariance)
        logarithm = (vectors * np.log(values)) @ vectors.T * np.where(np.eye(6), 1, np.sqrt(2))
        assert descriptor == pytest.approx(logarithm[np.triu_indices(6)], abs=5e-3)


def test_transfer_corrects_a_planted_mislabel(stage):
    dice = np.random.default_rng(3)
    target, occluder, *grounds = ((stage.texture(32, 32, seed, grain=4)[..., 0] - 128.0) / 50 for seed in range(8))

    def views(*things):
        return np.array(things) + dice.normal(0, 0.05, (len(things), 32, 32))

    # The target set has drifted: most of its positives are of an occluder.
    drifted = views(*[occluder] * 5, *[target] * 3, *grounds, *grounds[:2])
    work = trained(drifted, [1] * 8 + [-1] * 8, alternations=4)
    before = scores(work, views(target, occluder))
    assert before[1] > before[0] + 0.3

    for patch, label in zip(views(*[target] * 8, *[occluder] * 8, *grounds), [1] * 8 + [-1] * 14, strict=True):
        work.kernels.remember(work.transfer, work.blocks, hold(work, patch), label)
    candidates = views(*[target, occluder] * (UNLABELLED // 2))
    fill(work, candidates, [0] * UNLABELLED, first_slot=len(work.samples.labels) - UNLABELLED)
    work.kernels.boost(work.transfer, work.blocks, work.ensemble, work.samples, work.scatter)
    after = scores(work, views(target, occluder))
    assert after[0] > after[1] + 0.3
