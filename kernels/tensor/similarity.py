"""Block similarity: the logarithm of the covariance of simple pixel features, in each of 4×4 blocks of a patch.

The sixteen blocks are the lanes of a vector, so all their eigenproblems are solved at once.
"""

import numpy as np

from kernels.aot.language import Floats, array, inline, kernel, record
from kernels.aot.maths import log
from kernels.aot.vectors import Vector, absolute, load, maximum, splat, sqrt, store, total, where
from kernels.tensor.graphs import SIDE

GRID = 4
BLOCKS = GRID * GRID
BLOCK = SIDE // GRID  # pixels a side
PIXELS = BLOCK * BLOCK
FEATURES = 6  # x, y, I, |Ix|, |Iy| and the gradient's length
DESCRIPTOR = FEATURES * (FEATURES + 1) // 2 * BLOCKS
RIDGE = 1e-3
SWEEPS = 4  # of Jacobi's method
SIGMA_SQUARED = 2.0
_ALONG = np.exp(-((np.arange(GRID) - (GRID - 1) / 2) ** 2) / (2 * 1.5**2))  # a Gaussian of 1.5 blocks
WEIGHTS = (np.outer(_ALONG, _ALONG) / _ALONG.sum() ** 2).astype(np.float32).ravel()


@record
class Blocks:
    features: Floats = array(np.float32, FEATURES, PIXELS, BLOCKS)
    matrix: Floats = array(np.float32, FEATURES, FEATURES, BLOCKS)  # the covariance, on its way to being diagonal
    vectors: Floats = array(np.float32, FEATURES, FEATURES, BLOCKS)  # a row is an eigenvector


@inline
def get(table: Floats, i: int, j: int) -> Vector:
    return load(table[i, j], 0, BLOCKS)


@inline
def set_both(table: Floats, i: int, j: int, entry: Vector) -> None:
    store(table[i, j], 0, entry)
    store(table[j, i], 0, entry)


@inline
def measure_features(blocks: Blocks, patch: Floats) -> None:
    """Leave each with its mean taken off."""
    features = blocks.features
    for y in range(SIDE):
        above, below = max(y - 1, 0) * SIDE, min(y + 1, SIDE - 1) * SIDE
        for x in range(SIDE):
            pixel, block = y % BLOCK * BLOCK + x % BLOCK, y // BLOCK * GRID + x // BLOCK
            features[2, pixel, block] = patch[y * SIDE + x]
            features[3, pixel, block] = patch[y * SIDE + min(x + 1, SIDE - 1)] - patch[y * SIDE + max(x - 1, 0)]
            features[4, pixel, block] = patch[below + x] - patch[above + x]
    for pixel in range(PIXELS):
        across, down = absolute(get(features, 3, pixel)) * 0.5, absolute(get(features, 4, pixel)) * 0.5
        store(features[0, pixel], 0, splat(pixel % BLOCK / BLOCK, np.float32, BLOCKS))
        store(features[1, pixel], 0, splat(pixel // BLOCK / BLOCK, np.float32, BLOCKS))
        store(features[3, pixel], 0, across)
        store(features[4, pixel], 0, down)
        store(features[5, pixel], 0, sqrt(across * across + down * down))
    for feature in range(FEATURES):
        sums = splat(0, np.float32, BLOCKS)
        for pixel in range(PIXELS):
            sums += get(features, feature, pixel)
        for pixel in range(PIXELS):
            store(features[feature, pixel], 0, get(features, feature, pixel) - sums * (1 / PIXELS))


@inline
def measure_covariance(blocks: Blocks) -> None:
    for i in range(FEATURES):
        for j in range(i + 1):
            even = odd = splat(0, np.float32, BLOCKS)
            for pair in range(PIXELS // 2):
                even += get(blocks.features, i, 2 * pair) * get(blocks.features, j, 2 * pair)
                odd += get(blocks.features, i, 2 * pair + 1) * get(blocks.features, j, 2 * pair + 1)
            set_both(blocks.matrix, i, j, (even + odd) * (1 / PIXELS) + (RIDGE if i == j else 0.0))
            set_both(blocks.vectors, i, j, splat(i == j, np.float32, BLOCKS))


@inline
def rotate(blocks: Blocks, p: int, q: int) -> None:
    """Jacobi's rotation, which makes entry p, q zero."""
    matrix = blocks.matrix
    off, half_gap = get(matrix, p, q), (get(matrix, q, q) - get(matrix, p, p)) * 0.5
    off = where(absolute(off) > 1e-9, off, 0)  # squaring a smaller one again and again would make it denormal
    tangent = where(half_gap < 0, 0 - off, off) / (absolute(half_gap) + sqrt(half_gap * half_gap + off * off) + 1e-20)
    cosine = 1 / sqrt(1 + tangent * tangent)
    sine = tangent * cosine
    store(matrix[p, p], 0, get(matrix, p, p) - tangent * off)
    store(matrix[q, q], 0, get(matrix, q, q) + tangent * off)
    set_both(matrix, p, q, off * 0)
    for r in range(FEATURES):
        first, second = get(blocks.vectors, p, r), get(blocks.vectors, q, r)
        store(blocks.vectors[p, r], 0, first * cosine - second * sine)
        store(blocks.vectors[q, r], 0, first * sine + second * cosine)
        if r != p and r != q:
            first, second = get(matrix, p, r), get(matrix, q, r)
            set_both(matrix, p, r, first * cosine - second * sine)
            set_both(matrix, q, r, first * sine + second * cosine)


@kernel
def describe(blocks: Blocks, patch: Floats, out: Floats) -> None:
    """The upper triangle of each block's log-covariance, with √2 off the diagonal so that distances are kept."""
    measure_features(blocks, patch)
    measure_covariance(blocks)
    for _ in range(SWEEPS):
        for p in range(FEATURES):
            for q in range(p + 1, FEATURES):
                rotate(blocks, p, q)
    for k in range(FEATURES):
        for block in range(BLOCKS):
            blocks.matrix[k, k, block] = log(max(float(blocks.matrix[k, k, block]), RIDGE / 2))
    entry = 0
    for i in range(FEATURES):
        for j in range(i, FEATURES):
            sums = splat(0, np.float32, BLOCKS)
            for k in range(FEATURES):
                sums += get(blocks.vectors, k, i) * get(blocks.vectors, k, j) * get(blocks.matrix, k, k)
            store(out, entry * BLOCKS, sums * (1.0 if i == j else 2**0.5))
            entry += 1


@kernel
def similarity(a: Floats, b: Floats) -> float:
    """Σ over blocks of weight·exp(−‖oᵢ − oⱼ‖²/σ²), from 0 to 1."""
    distances = splat(0, np.float32, BLOCKS)
    for entry in range(DESCRIPTOR // BLOCKS):
        difference = load(a, entry * BLOCKS, BLOCKS) - load(b, entry * BLOCKS, BLOCKS)
        distances += difference * difference
    powers = maximum(1 - distances * (1 / SIGMA_SQUARED / 256), 0.9)  # (1 − x/256)²⁵⁶ is within 0.002 of e⁻ˣ
    for _ in range(8):
        powers *= powers
    return float(total(powers * load(WEIGHTS, 0, BLOCKS)))
