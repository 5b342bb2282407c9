"""The tensor graph-embedding tracker. Its state is affine, so it follows a thing that turns."""

import math

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.follow.follower import Follower, Proposal, Search, Workspace
from edge.geometry import Box

X, Y, SIZE, ANGLE, ASPECT, SKEW = range(6)  # a pose, as in kernels/tensor/warp.py
SIDE = 32
CONTEXT = 1.4  # the patch over the box: a thing's outline says much about its size and angle
MIN_VIEW_PX, SMALLEST_VIEW_PX = 24, 10  # of the patch, at the start and ever
SHAPE_PULL = 0.01  # back towards the first aspect and no skew, each frame; without it they wander off over hours
SCOUT_REACH = 0.45  # in sizes, as in kernels/tensor/particles.py
USUAL_RATE = 0.05

# Evidence is a logistic regression on three cues.
SCORE, LIKE_LAST, LIKE_BLOCKS, BIAS = 7.0, 2.5, 21.0, -6.5


class Tensor(Follower):
    unit = "tensor"
    windows_when_lost = 8  # a lost frame then costs about three tracked ones
    transfers = False  # docs/tensor.md has the measurement behind this default

    def __init__(self, workspace: Workspace, guided: bool = False) -> None:
        super().__init__(workspace, guided)
        new = self.kernels.new
        self.region = new("Region")
        self.particles, self.samples, self.ensemble = new("Particles"), new("Samples"), new("Ensemble")
        self.scatter, self.blocks, self.memory = new("Scatter"), new("Blocks"), new("Memory")
        self.transfer = new("Transfer")
        self.pose, self.origin = native.view(self.particles.pose), native.view(self.particles.origin)
        self.found = native.view(self.particles.found)

    def start(self, box: Box) -> None:
        self.place(box)
        width, height = max(CONTEXT * self.width, MIN_VIEW_PX), max(CONTEXT * self.height, MIN_VIEW_PX)
        self.share_x, self.share_y = self.width / width, self.height / height
        self.first_aspect = math.log(width / height) / 2
        self.pose[:] = self.x, self.y, math.log(width * height) / 2, 0, self.first_aspect, 0
        self.angle, self.frames = 0.0, 0
        self._learn_pose()

    def correct(self, box: Box) -> None:
        self._stretch(box[2] / self.width, box[3] / self.height)
        self.place(box)
        self.pose[[X, Y]] = self.x, self.y
        self.particles.count = 0
        self._learn_pose()

    def rescale(self, x_factor: float, y_factor: float) -> None:
        super().rescale(x_factor, y_factor)
        self._stretch(x_factor, y_factor)

    def look(self) -> NDArray[np.float32]:
        """For each of 3 rows by 2 columns of the patch: its brightness, and how far its edges are upright."""
        patch = native.view(self.memory.last).reshape(SIDE, SIDE)
        inner = patch[1:-1, 1:-1]
        planes = np.stack([inner, abs(patch[1:-1, 2:] - inner) - abs(patch[2:, 1:-1] - inner)])
        means = planes.reshape(2, 3, 10, 2, 15).mean((2, 4)).ravel()
        return np.asarray(np.clip(0.5 + means / 4, 0, 1), np.float32)

    def reach_px(self) -> tuple[float, float]:
        reach = SCOUT_REACH * math.exp(self.pose[SIZE])
        return reach, reach

    def propose(self, x: float, y: float, scale: float, search: Search) -> Proposal:
        scouting = search is Search.SCOUT
        kernels, particles, region, ensemble = self.kernels, self.particles, self.region, self.ensemble
        self.origin[:] = self.pose
        self.origin[:ANGLE] = x, y, self.pose[SIZE] + math.log(scale)
        kernels.spread(particles, region, ensemble, self.frame, self.patch, scouting)
        if self.transfers and not scouting:
            kernels.take_candidates(self.samples, particles, region)
            kernels.boost(self.transfer, self.blocks, ensemble, self.samples, self.scatter)
            kernels.rank_candidates(self.transfer, particles)
        score = kernels.refine(particles, region, ensemble, scouting)
        memory = self.memory
        kernels.compare_found(memory, self.blocks, particles, region)
        evidence = SCORE * score + LIKE_LAST * memory.like_last + LIKE_BLOCKS * memory.like_blocks + BIAS
        x, y = self.inside(*self.found[:SIZE].tolist())
        return Proposal(evidence, x, y, scale)

    def commit(self, proposal: Proposal) -> None:
        _, _, size, angle, aspect, skew = self.found.tolist()
        aspect += SHAPE_PULL * (self.first_aspect - aspect)
        before = self.pose[SIZE]
        smallest = min(math.log(SMALLEST_VIEW_PX) + abs(aspect), before)
        largest = max(math.log(CONTEXT * max(self.frame.width, self.frame.height)) - abs(aspect), before)
        size, angle = min(max(size, smallest), largest), math.remainder(angle, math.tau)
        self.pose[:] = proposal.x, proposal.y, size, angle, aspect, skew * (1 - SHAPE_PULL)

        # The box is upright, as every method's is: the one around the ellipse that fits in the turned target.
        width, height = math.exp(size + aspect) * self.share_x, math.exp(size - aspect) * self.share_y
        cos, sin = math.cos(angle), math.sin(angle)
        self.width, self.height = math.hypot(width * cos, height * sin), math.hypot(width * sin, height * cos)
        self.x, self.y, self.angle = proposal.x, proposal.y, math.degrees(angle)
        self._learn_pose()

    def _learn_pose(self) -> None:
        kernels, particles, region = self.kernels, self.particles, self.region
        kernels.cut_around_pose(particles, region, self.frame, self.patch)
        self.found[:] = self.pose
        kernels.compare_found(self.memory, self.blocks, particles, region)
        kernels.keep_compared(self.memory, max(USUAL_RATE, 1 / (self.frames + 1)))
        kernels.renew_target_set(self.samples, particles, region, self.frames)
        kernels.train_first(self.ensemble, self.samples, self.scatter, self.frames == 0)
        if self.transfers:
            kernels.grow_auxiliary_set(self.transfer, self.blocks, particles, region, self.frames)
        self.frames += 1

    def _stretch(self, x_factor: float, y_factor: float) -> None:
        """Scale the pose's sides as the frame's axes are scaled."""
        cos, sin = math.cos(self.pose[ANGLE]), math.sin(self.pose[ANGLE])
        wider, higher = math.hypot(x_factor * cos, y_factor * sin), math.hypot(x_factor * sin, y_factor * cos)
        self.pose[SIZE] += math.log(wider * higher) / 2
        self.pose[ASPECT] += math.log(wider / higher) / 2
        self.first_aspect = self.pose[ASPECT]


class TransferringTensor(Tensor):
    transfers = True
