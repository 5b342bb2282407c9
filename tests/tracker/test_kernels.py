"""The compiled kernels against plain references, across variants, and against bad arguments."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge import native
from edge.geometry import point_at
from tests.tracker.scenes import landscape, started

ROOT = Path(__file__).parents[2]
PICTURE = cv2.GaussianBlur(landscape(0, 640, 480), (0, 0), 5)
wild_floats, wild_ints = st.floats() | st.floats(-700, 700), st.integers(-(2**63), 2**63 - 1) | st.integers(-5, 300)


def sampled(picture, *where):
    kernels = native.load("tracker")
    frame, patch = kernels.new("Frame"), kernels.new("Patch")
    point_at(frame, picture)
    kernels.sample(frame, patch, *where)
    return native.view(patch.pixels)[: 4 * patch.width * patch.height].reshape(patch.height, -1, 4)[:, :, :3]


@given(x=st.floats(250, 390), y=st.floats(200, 280), step_x=st.floats(0.2, 9), step_y=st.floats(0.2, 9))
def test_sampling_agrees_with_opencv_on_a_smooth_picture(x, y, step_x, step_y):
    to_source = np.array([[step_x, 0, x - 23.5 * step_x - 0.5], [0, step_y, y - 19.5 * step_y - 0.5]])
    expected = cv2.warpAffine(PICTURE, to_source, (48, 40), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    assert np.abs(sampled(PICTURE, x, y, step_x, step_y, 48, 40) - expected.astype(int)).mean() < 2


def test_shrinking_averages_fine_texture_away():
    noise = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    assert sampled(noise, 320, 240, 10, 10, 48, 40).std() < noise.std() / 4


def test_the_papers_colours_are_lab():
    picture = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8).repeat(4, 0).repeat(4, 1)
    follower = started(picture, (100, 100, 20, 20), "dlcs-paper")._recovery.follower
    count = follower.patch.width * follower.patch.height
    pixels = native.view(follower.patch.pixels)[: 4 * count].reshape(1, -1, 4)[:, :, :3].copy()
    assert (
        np.abs(
            native.view(follower.scratch.lab)[:, :count].T - cv2.cvtColor(pixels, cv2.COLOR_BGR2Lab)[0].astype(int)
        ).max()
        <= 3
    )


@pytest.mark.parametrize("method", ["dlcs", "dlcs-paper"])
def test_the_search_finds_the_best_dot_product(method):
    follower = started(landscape(0), (100, 100, 50, 40), method)._recovery.follower
    scene, peak, template = follower.scene, follower.peak, getattr(follower, "model", follower).template
    follower.kernels.search(peak, scene, template, False, 0.0, 0.0)
    cells = native.view(scene.cells)[: scene.rows * scene.columns * 16].reshape(scene.rows, -1, 16).astype(int)
    weights = native.view(template.weights)[: scene.side**2 * 16].reshape(scene.side, -1, 16)
    scores = np.einsum(
        "yxabc,abc->yx", np.lib.stride_tricks.sliding_window_view(cells, weights.shape)[:, :, 0], weights
    )
    assert cells.max() <= 127
    assert (peak.y, peak.x) == np.unravel_index(scores.argmax(), scores.shape) == (follower.reach_y, follower.reach_x)
    assert peak.score == pytest.approx(scores.max() * template.unit)


def test_every_variant_gives_the_same_bits_and_stays_inside_the_frame():
    def digest(variant):
        command, environment = [sys.executable, "-m", "tests.tracker.rough_use", "25"], {"EDGETRACK_VARIANT": variant}
        return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment)

    assert len(set(map(digest, native.runnable_variants()))) == 1


@given(floats=st.tuples(*[wild_floats] * 4), ints=st.tuples(*[wild_ints] * 2))
def test_no_number_makes_a_map_larger_than_its_memory(floats, ints):
    follower = started(PICTURE, (100, 100, 50, 40))._recovery.follower
    kernels, scene = follower.kernels, follower.scene
    kernels.sample(follower.frame, follower.patch, *floats, *ints)
    assert 0 < follower.patch.width * follower.patch.height * 4 <= len(follower.patch.pixels)
    kernels.observe(follower.frame, follower.patch, follower.scratch, scene, *floats, *ints)
    assert 0 < scene.columns * scene.rows * 16 <= len(scene.cells)
    kernels.cut_view(scene, *floats[:2], follower.view)
    follower.outline.mark(scene, follower.model.palette)
    assert -1.01 < kernels.contrast(scene, *floats[:2]) < 1.01
    follower.outline.start(scene, *floats[:2], follower.model.palette, 0.5)
    kernels.learn(follower.svm, scene, follower.view, *floats[:2], 2, 2)
    kernels.explore(follower.svm, ints[0])
    assert 0 < follower.svm.vectors <= 101


def test_a_kernel_refuses_another_kind_of_record():
    kernels = native.load("tracker")
    with pytest.raises(ctypes.ArgumentError):
        kernels.keep_budget(kernels.new("Frame"))
