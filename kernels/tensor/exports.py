"""What Python calls.

A search is `spread` and `refine`. Transfer goes between the two: `take_candidates`, `boost` and `rank_candidates`.
Learning is `cut_around_pose`, `renew_target_set` and `train_first`.
"""

from kernels.aot.language import export
from kernels.aot.vectors import at
from kernels.tensor.embedding import Ensemble, score, train_first
from kernels.tensor.graphs import SLOTS, Samples, put
from kernels.tensor.memory import compare_found, keep_compared
from kernels.tensor.particles import PRIOR, Particles, rank, refine, spread
from kernels.tensor.sets import grow_auxiliary_set, renew_target_set
from kernels.tensor.transfer import FIRST_UNLABELLED, UNLABELLED, Transfer, boost, remember
from kernels.tensor.warp import Region, cut_region, warp
from kernels.tracker.sampling import Frame, Patch

__all__ = [
    "boost",
    "compare_found",
    "grow_auxiliary_set",
    "keep_compared",
    "refine",
    "remember",
    "renew_target_set",
    "spread",
    "train_first",
]


@export
def cut_around_pose(particles: Particles, region: Region, frame: Frame, patch: Patch) -> None:
    cut_region(region, frame, patch, particles.pose)


@export
def take_candidates(samples: Samples, particles: Particles, region: Region) -> None:
    """The best particles become the unlabelled set."""
    for j in range(UNLABELLED):
        put(samples, FIRST_UNLABELLED + j, warp(region, particles.poses[particles.order[j]]), 0)


@export
def rank_candidates(transfer: Transfer, particles: Particles) -> None:
    """By the whole ensemble's score; the other particles are out."""
    particles.count = 0
    for j in range(UNLABELLED):  # an insertion sort in place
        rank(particles, particles.order[j], transfer.scores[j] / transfer.weight, PRIOR)


# These take the region's `patch` as it stands, so that the mathematics can be checked on any data.


@export
def set_sample(samples: Samples, region: Region, slot: int, label: int) -> None:
    put(samples, slot % SLOTS, at(region.patch, 0), label)


@export
def score_patch(ensemble: Ensemble, region: Region) -> float:
    return score(ensemble, at(region.patch, 0))
