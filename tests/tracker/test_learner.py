"""The learner against its mathematics, worked out again here in numpy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge import native
from edge.follow.follower import Search
from tests.tracker.scenes import Sensor, landscape, paste, started, thing

ONE = 2**34
CAP = 100 / (127**2 * 1600) * ONE


def vectors(svm):
    """Each support vector's slot, α, Ψ and loss."""
    side, depth = svm.side, 16
    for v in range(svm.vectors):
        slot = svm.slot[v]
        truth, cells = np.split(svm.memory[slot * svm.slot_bytes :], [side * side * depth])
        cells = cells[: svm.rows[slot] * svm.columns[slot] * depth].reshape(svm.rows[slot], -1, depth)
        y, x = divmod(svm.place[v], svm.columns[slot])
        psi = truth.astype(int) - cells[y : y + side, x : x + side].ravel()
        shared = max(side - abs(x - svm.true_x[slot]), 0) * max(side - abs(y - svm.true_y[slot]), 0)
        yield slot, svm.alpha[v], psi, 1 - shared / (2 * side * side - shared)


def weights(svm):
    return native.view(svm.w)[: svm.side**2 * 16].astype(int)


def dual(svm):
    gain = sum(alpha / ONE * (loss if loss < 0.5 else svm.kappa * loss) for _, alpha, _, loss in vectors(svm))
    return gain - ((weights(svm) / ONE) ** 2).sum() / 2


def check(svm):
    held = list(vectors(svm))
    assert len(held) <= 100
    assert all(alpha > 0 for _, alpha, _, _ in held)
    assert (weights(svm) == sum(alpha * psi for _, alpha, psi, _ in held)).all()
    assert {slot for slot, *_ in held} == set(svm.order[: svm.patterns])
    fullest = 0
    for pattern in svm.order[: svm.patterns]:
        for near, cap in (True, CAP * svm.near_cost), (False, CAP / svm.kappa):
            spent = sum(alpha for slot, alpha, _, loss in held if slot == pattern and (loss < 0.5) == near)
            fullest = max(fullest, spent / cap)
    assert fullest <= 1
    return fullest


def changing_clip(seed, frames, contrast=1.0):
    """A thing that turns into others, so that there is always something to learn."""
    ground, sensor = landscape(seed), Sensor(3 * contrast, seed)
    for n in range(frames):
        share = n % 25 / 25
        sprite = (thing(seed + n // 25) * (1 - share) + thing(seed + n // 25 + 1) * share).astype(np.uint8)
        frame = paste(ground, sprite, (100 + 40 * np.sin(n / 15), 90, 48, 48))
        yield sensor((100 + (frame - 100.0) * contrast).astype(np.uint8))


def learner_after(seed, frames, method, contrast=1.0):
    clip = changing_clip(seed, frames, contrast)
    tracker = started(next(clip), (100, 90, 48, 48), method)
    for frame in clip:
        tracker.update(frame)
    return tracker._recovery.follower


@pytest.mark.parametrize("method", ["dlcs", "dlcs-paper"])
def test_w_is_exactly_the_sum_of_its_vectors_at_a_full_budget(method):
    follower = learner_after(0, 20, method)
    svm = follower.svm
    for frame in changing_clip(1, 300):  # as a detector would, so that it learns whatever it thinks of the box
        follower.workspace.see(frame)
        if method == "dlcs":
            follower.correct((100, 90, 48, 48))
        else:
            follower.commit(follower.propose(follower.x, follower.y, 1.0, Search.FOLLOW))
    check(svm)
    assert svm.vectors >= 95
    assert svm.lesson[svm.order[0]] == 0, "the first frame keeps a vector"


def test_the_caps_bind_and_hold_on_a_scene_too_faint_to_separate():
    assert check(learner_after(0, 30, "dlcs", contrast=0.02).svm) > 0.999


@settings(max_examples=8)
@given(seed=st.integers(0, 1000), method=st.sampled_from(["dlcs", "dlcs-paper"]), contrast=st.sampled_from([1, 0.15]))
def test_no_step_lowers_the_dual(seed, method, contrast):
    follower = learner_after(seed, 6, method, contrast)
    svm, kernels, dice = follower.svm, follower.kernels, np.random.default_rng(seed)
    duals = [dual(svm)]
    for _ in range(40):
        (kernels.explore if dice.random() < 0.4 else kernels.revisit)(svm, int(dice.integers(svm.patterns)))
        duals.append(dual(svm))
    assert np.diff(duals).min() >= -1e-6 * duals[-1]
    assert duals[-1] > duals[0]


BLOB = (200 * np.exp(-((np.mgrid[-120:120, -160:160] / 25.0) ** 2).sum(0))).astype(np.uint8)


@pytest.mark.parametrize(("picture", "near"), [(BLOB, True), (landscape(0), False)], ids=["smooth", "cluttered"])
def test_at_the_optimum_near_boxes_have_the_full_margin_and_far_ones_kappa_of_it(picture, near):
    follower = started(picture, (130, 90, 60, 60))._recovery.follower
    svm = follower.svm
    svm.spacing = 1
    for _ in range(3000):
        follower.kernels.explore(svm, 0)
    held = [(weights(svm) @ psi / ONE, loss) for _, _, psi, loss in vectors(svm)]
    for margin, loss in held:
        assert margin >= (loss if loss < 0.5 else svm.kappa * loss) - 0.02
    tightest = min(margin / loss for margin, loss in held if (loss < 0.5) == near)
    assert tightest == pytest.approx(1 if near else svm.kappa, abs=0.03)


@pytest.mark.parametrize("method", ["dlcs", "dlcs-paper"])
def test_a_box_of_any_shape_fits_the_memory_and_is_learned(method):
    frame = landscape(0)
    tracker = started(frame, (100, 80, 40, 40), method)
    for stretch in np.geomspace(0.45, 2.2, 150):
        tracker.init(frame, (100, 80, 40 / stretch, 40 * stretch))
        follower = tracker._recovery.follower
        side, scene = follower.scene.side, follower.scene
        assert (scene.columns, scene.rows) == (side + 2 * follower.reach_x, side + 2 * follower.reach_y)
        assert follower.svm.lessons == 1
