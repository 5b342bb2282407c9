"""After each frame, bring the target set and the auxiliary set up to date."""

import numpy as np

from kernels.aot.language import export, inline, kernel
from kernels.tensor.graphs import Samples, put
from kernels.tensor.particles import Particles, copy, perturb, uniform
from kernels.tensor.similarity import Blocks
from kernels.tensor.transfer import AUXILIARY, Transfer, remember
from kernels.tensor.warp import ANGLE, SIZE, Region, X, Y, cos_sin, extent, sides, warp

# The slots of the target set, in order.
ANCHORS = 5  # positives of the first frame, kept for good so that the target is not slowly swapped for another thing
RECENT = 30
NEGATIVES = 48  # from around the latest result
HARD = 16  # negatives that scored well, two from each recent frame

JITTER = np.array([0.016, 0.016, 0.01, 0.02, 0.0, 0.0])  # of the first frame's positives
MISFITS = 8  # of the negatives are the target at a wrong size or angle, which holds those two in place
WRONG_SIZE, WRONG_ANGLE = 0.25, 0.4
NEAREST, FARTHEST = 0.12, 0.8  # the others are this many of its sides away
HARD_DISTANCE = 0.24
GOLDEN_ANGLE = 2.399963
AUXILIARY_EVERY, AUXILIARY_NEGATIVES = 5, 4


@kernel
def pose_negative(particles: Particles, number: int, turn: float) -> None:
    """Into `spare`."""
    pose = particles.spare
    copy(particles.pose, pose)
    if number < MISFITS:
        amount = (1 + 0.3 * uniform(particles)) * (1 if number % 2 else -1)
        pose[SIZE] += WRONG_SIZE * amount * (number % 4 < 2)
        pose[ANGLE] += WRONG_ANGLE * amount * (number % 4 >= 2)
    else:
        distance = NEAREST + (FARTHEST - NEAREST) * (1 + uniform(particles)) / 2
        (across, down), (width, height) = cos_sin(number * GOLDEN_ANGLE + turn), sides(pose)
        (cos, sin), dx, dy = cos_sin(pose[ANGLE]), across * distance * width, down * distance * height
        pose[X] += dx * cos - dy * sin
        pose[Y] += dx * sin + dy * cos


@inline
def add_hard_negatives(samples: Samples, particles: Particles, region: Region, frames: int) -> None:
    (width, height), added = extent(particles.pose), 0
    for place in range(particles.count):
        pose = particles.poses[particles.order[place]]
        dx, dy = (pose[X] - particles.pose[X]) / width, (pose[Y] - particles.pose[Y]) / height
        if added < 2 and dx * dx + dy * dy > HARD_DISTANCE * HARD_DISTANCE:
            put(samples, ANCHORS + RECENT + NEGATIVES + (2 * frames + added) % HARD, warp(region, pose), -1)
            added += 1


@export
def renew_target_set(samples: Samples, particles: Particles, region: Region, frames: int) -> None:
    """From the region around `pose`, which is the result of frame number `frames`. Frame 0 starts afresh."""
    if frames == 0:
        samples.labels[:] = 0
        particles.seed = particles.count = 0
        for slot in range(ANCHORS + RECENT):
            perturb(particles, particles.pose, JITTER, 1.0, particles.spare)
            put(samples, slot, warp(region, particles.spare if slot else particles.pose), 1)
    put(samples, ANCHORS + frames % RECENT, warp(region, particles.pose), 1)
    for number in range(NEGATIVES):
        pose_negative(particles, number, float(frames % 710))  # 710 radians are 113 turns
        put(samples, ANCHORS + RECENT + number, warp(region, particles.spare), -1)
    add_hard_negatives(samples, particles, region, frames)


@export
def grow_auxiliary_set(transfer: Transfer, blocks: Blocks, particles: Particles, region: Region, frames: int) -> None:
    if frames == 0:
        transfer.remembered = 0
    if frames % AUXILIARY_EVERY == 0 and transfer.remembered < AUXILIARY:
        copy(particles.pose, particles.spare)
        for number in range(1 + AUXILIARY_NEGATIVES):
            warp(region, particles.spare)
            remember(transfer, blocks, region, -1 if number else 1)
            pose_negative(particles, MISFITS + number, float(frames))
