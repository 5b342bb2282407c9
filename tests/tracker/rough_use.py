"""Track random boxes through random frames of every size and layout, and print a digest of all results.

    python -m tests.tracker.rough_use ROUNDS [METHOD...]

Each frame lies between two pages that cannot be read, so a read past either end is a crash.
"""

import ctypes
import hashlib
import mmap
import sys

import numpy as np

import edge

PROT_NONE = 0


def fenced(picture, dice):
    """A copy with padded rows, perhaps upside down in memory, that touches one fence."""
    height, width, channels = picture.shape
    row = width * channels + int(dice.choice([0, 0, 1, 37]))
    size, page = (height - 1) * row + width * channels, mmap.PAGESIZE
    inner = -(-size // page) * page
    memory = np.frombuffer(mmap.mmap(-1, inner + 2 * page), np.uint8)
    for fence in 0, page + inner:
        assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(memory.ctypes.data + fence), page, PROT_NONE) == 0
    offset = page + (inner - size) * int(dice.integers(2))
    frame = np.ndarray(picture.shape, np.uint8, memory, offset, (row, channels, 1))[:: dice.choice([1, -1])]
    frame[:] = picture
    return frame


def random_picture(dice):
    height, width = dice.choice([(1, 32), (2, 33), (40, 47), (120, 160), (333, 250), (3, 8192), (4000, 35), (500, 900)])
    grain = int(dice.choice([1, 3, 9]))
    coarse = dice.integers(
        0, dice.choice([1, 3, 256, 256]), (height // grain + 1, width // grain + 1, dice.choice([1, 3, 4])), np.uint8
    )
    return coarse.repeat(grain, 0).repeat(grain, 1)[:height, :width]


def random_box(dice, picture):
    height, width, _ = picture.shape
    w, h = (max(side * dice.choice([0, 0.02, 0.1, 0.3, 1, 3.9]), 1 + dice.random()) for side in (width, height))
    return dice.uniform(0.01 - w, width - 0.01), dice.uniform(0.01 - h, height - 0.01), w, h


def digest(rounds, methods):
    results = hashlib.sha256()
    for method in methods:
        dice, tracker = np.random.default_rng(0), edge.Tracker(method)
        for _ in range(rounds):
            picture = random_picture(dice)
            tracker.init(fenced(picture, dice), random_box(dice, picture))
            for _ in range(8):
                surprise = dice.integers(16)
                picture = random_picture(dice) if surprise == 0 else np.roll(picture, dice.integers(-4, 5, 2), (0, 1))
                if surprise == 1:
                    tracker.correct(fenced(picture, dice), random_box(dice, picture))
                if surprise == 2:
                    tracker.rescale(*dice.choice([1 / 200, 0.5, 2, 200], 2).tolist())
                found, _ = tracker.update(fenced(picture, dice))
                numbers = np.array([found, *tracker.box, tracker.confidence, *tracker.look])
                assert np.isfinite(numbers).all()
                assert 0 <= tracker.confidence <= 1
                assert found == (tracker.confidence >= 0.5) or method.endswith("paper")
                results.update(numbers.tobytes())
    return results.hexdigest()


if __name__ == "__main__":
    print(digest(int(sys.argv[1]), sys.argv[2:] or ["dlcs", "dlcs-paper", "scale-dlcs-paper"]))
