"""DLCS-SSVM with the paper's recipe and parameters. It has no lost state."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge import native
from edge.follow.follower import Follower, Proposal, Search, Workspace
from edge.geometry import Box

SIDE, BORDER = 20, 4  # cells of a box, and pixels around a patch that give no cell
MAX_CELLS = 4000  # of a map
SPACING = 4  # cells between training candidates
EXPLORATIONS, REVISITS = 5, 10  # n₁ and n₂
KAPPA, NEAR_COST = 0.67, 2.0  # κ and C⁺; 1 and 1 switch cost sensitivity off
CERTAIN = 10.0  # the evidence of every proposal, as the paper has no measure of it
GREY_LEVELS = 2  # footage is grey if its channels differ by no more than a codec's rounding


class PaperDlcs(Follower):
    scales: tuple[float, ...] = (1.0,)

    def __init__(self, workspace: Workspace, guided: bool = False) -> None:
        super().__init__(workspace, guided)
        new = self.kernels.new
        self.svm, self.template, self.peak = self.new_learner(MAX_CELLS + SIDE * SIDE), new("Template"), new("Peak")
        self.scratch = workspace.scratch("PaperScratch")
        self.truth, self.scenes = new("Map"), [new("Map") for _ in self.scales]
        self.scene = self.scenes[0]

    def start(self, box: Box) -> None:
        self.place(box)
        stretch = min(max(math.sqrt(self.height / self.width), 0.5), 2.0)
        self.reach_x = min(4 * round((SIDE * stretch - 2) / 4) + 2, 38)  # patches are a multiple of 8 wide
        self.reach_y = min(round(SIDE / stretch), (MAX_CELLS // (SIDE + 2 * self.reach_x) - SIDE) // 2)
        self._sample(self.x, self.y, 1.0)
        pixels = native.view(self.patch.pixels)[: 4 * self.patch.width * self.patch.height].reshape(-1, 4)
        self.grey = int(np.ptp(pixels[:, :3], axis=1).max()) <= GREY_LEVELS
        scene = self.scene
        self.kernels.describe_as_paper(self.patch, self.scratch, self.grey, scene)
        self.kernels.start_learning(self.svm, scene, SPACING, KAPPA, NEAR_COST)
        self.kernels.focus_template(self.template, self.svm, 0.0, 0.0)
        self._learn(scene, self.reach_x, self.reach_y)

    def propose(self, x: float, y: float, scale: float, search: Search) -> Proposal:
        kernels, peak, results = self.kernels, self.peak, []
        for step, scene in zip(self.scales, self.scenes, strict=True):
            self._sample(x, y, scale * step)
            kernels.describe_as_paper(self.patch, self.scratch, self.grey, scene)
            kernels.search(peak, scene, self.template, False, 0.0, 0.0)
            results.append((peak.score, peak.floor, peak.x, peak.y, scale * step, scene))
        score, floor, column, row, scale, scene = max(results, key=lambda result: result[0])
        self._best, self._peak_height = (scene, int(column), int(row)), score - floor
        x += (column - self.reach_x) * (self.width * scale) / SIDE
        y += (row - self.reach_y) * (self.height * scale) / SIDE
        return Proposal(CERTAIN, *self.inside(x, y), scale)

    def commit(self, proposal: Proposal) -> None:
        _, self.x, self.y, scale = proposal
        self.width, self.height = self.width * scale, self.height * scale
        self._learn(*self._best)

    def confidence(self, evidence: float) -> float:
        return float(min(self._peak_height, 1.0))

    def reach_px(self) -> tuple[float, float]:
        return self.reach_x * self.width / SIDE, self.reach_y * self.height / SIDE

    def look(self) -> NDArray[np.float32]:
        """The first 8 channels, which are of L and rank, in 3 rows by 2 columns and 2 groups."""
        cells = native.view(self.truth.cells)[: SIDE * SIDE * 16].reshape(SIDE, SIDE, 16)[1:-1, :, :8]
        return np.asarray(cells.reshape(3, 6, 2, 10, 2, 4).mean((1, 3, 5)).ravel() / 127, np.float32)

    def _sample(self, x: float, y: float, scale: float) -> None:
        step_x, step_y = self.width * scale / SIDE, self.height * scale / SIDE
        columns, rows = SIDE + 2 * (self.reach_x + BORDER), SIDE + 2 * (self.reach_y + BORDER)
        self.kernels.sample(self.frame, self.patch, x, y, step_x, step_y, columns, rows)

    def _learn(self, scene: Any, column: int, row: int) -> None:
        self.kernels.cut_box(scene, column, row, self.truth)
        self.kernels.learn(self.svm, scene, self.truth, column, row, EXPLORATIONS, REVISITS)
        self.kernels.make_template(self.template, self.svm, 1.0, 1.0)


class ScalePaperDlcs(PaperDlcs):
    scales = (1.0, 0.995, 1.005)
