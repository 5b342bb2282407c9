"""The particle filter over the six affine parameters."""

import numpy as np

from kernels.aot.language import Doubles, Ints, array, export, inline, kernel, record
from kernels.aot.maths import exp
from kernels.tensor.embedding import Ensemble, score
from kernels.tensor.warp import POSE, SIZE, Region, X, Y, cut_region, warp
from kernels.tracker.sampling import Frame, Patch

WIDE, NEAR, SCOUTS = 200, 80, 140  # how many particles of each kind
STAYING = 30  # of the wide ones take short steps, since fine texture has a peak too narrow to hit by chance
NARROWING = 0.6  # how much of their step the near ones have lost by the last
AVERAGED = 5  # the result is the mean of the best few
PRIOR = 0.3  # the score that a move of one size costs; it settles ties between lookalikes
# Standard deviations of x and y in sizes, and of log size, angle, log aspect and skew.
LONG, SHORT, SCOUT = range(3)
STEPS = np.array(
    [[0.15, 0.15, 0.01, 0.04, 0.003, 0.001], [0.03, 0.03, 0.01, 0.035, 0.003, 0.001], [0, 0, 0.01, 0.05, 0, 0]]
)
SCOUT_REACH = 0.45  # in sizes


@record
class Particles:
    seed: int
    count: int
    pose: Doubles = array(np.float64, POSE)  # the target's
    origin: Doubles = array(np.float64, POSE)  # of the present search
    found: Doubles = array(np.float64, POSE)  # by that search
    spare: Doubles = array(np.float64, POSE)
    poses: Doubles = array(np.float64, WIDE + NEAR, POSE)
    scores: Doubles = array(np.float64, WIDE + NEAR)
    order: Ints = array(np.int32, WIDE + NEAR)  # best first


@inline
def uniform(particles: Particles) -> float:
    """In ±1, from the high bits of a linear congruential generator."""
    particles.seed = np.int64(np.uint64(particles.seed) * np.uint64(6364136223846793005) + np.uint64(1))  # type: ignore[assignment]
    return (particles.seed >> 32) / (1 << 31)


@inline
def copy(pose: Doubles, out: Doubles) -> None:
    for i in range(POSE):
        out[i] = pose[i]


@kernel
def perturb(particles: Particles, origin: Doubles, steps: Doubles, stride: float, out: Doubles) -> None:
    """A Gaussian step, near enough: the sum of three uniforms has a variance of 1."""
    size = exp(origin[SIZE])
    for i in range(POSE):
        gaussian = uniform(particles) + uniform(particles) + uniform(particles)
        out[i] = origin[i] + gaussian * steps[i] * stride * (size if i < SIZE else 1.0)


@kernel
def rank(particles: Particles, new: int, likelihood: float, prior: float) -> None:
    """Give a particle its weight, and its place among the `count` that have one."""
    dx, dy = particles.poses[new, X] - particles.origin[X], particles.poses[new, Y] - particles.origin[Y]
    weight = likelihood - prior * (dx * dx + dy * dy) / exp(2 * particles.origin[SIZE])
    particles.scores[new], place = weight, particles.count
    while place > 0 and particles.scores[particles.order[place - 1]] < weight:
        particles.order[place], place = particles.order[place - 1], place - 1
    particles.order[place] = new
    particles.count += 1


@export
def spread(particles: Particles, region: Region, ensemble: Ensemble, frame: Frame, patch: Patch, scouting: int) -> None:
    """Begin a search around `origin`, which is itself the first particle. Scouts cover a square evenly."""
    cut_region(region, frame, patch, particles.origin)
    particles.count, ensemble.members = 0, 1
    reach = SCOUT_REACH * exp(particles.origin[SIZE])
    for new in range(SCOUTS if scouting else WIDE):
        pose = particles.poses[new]
        perturb(particles, particles.origin, STEPS[SCOUT if scouting else SHORT if new < STAYING else LONG], 1.0, pose)
        if scouting:  # the R₂ sequence
            pose[X] += reach * (2 * (new * 49472 % 65536) / 65536 - 1)
            pose[Y] += reach * (2 * (new * 37345 % 65536) / 65536 - 1)
        elif new == 0:
            copy(particles.origin, pose)
        rank(particles, new, score(ensemble, warp(region, pose)), 0.0 if scouting else PRIOR)


@export
def refine(particles: Particles, region: Region, ensemble: Ensemble, scouting: int) -> float:
    """End a search with particles around the best so far, set `found`, and give the best one's score."""
    for new in range(WIDE, WIDE + (NEAR // 2 if scouting else NEAR)):
        if particles.count < WIDE + NEAR:
            perturb(
                particles,
                particles.poses[particles.order[0]],
                STEPS[SHORT],
                1 - NARROWING * (new - WIDE) / NEAR,
                particles.poses[new],
            )
            rank(particles, new, score(ensemble, warp(region, particles.poses[new])), 0.0 if scouting else PRIOR)
    for i in range(POSE):
        particles.found[i] = 0
        for place in range(AVERAGED):
            particles.found[i] += particles.poses[particles.order[place], i] / AVERAGED
    ensemble.members = 1  # the others were trained on this very frame's candidates, and would flatter them
    return score(ensemble, warp(region, particles.poses[particles.order[0]]))
