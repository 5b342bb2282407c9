"""`dlcs-assisted`: DLCS on every frame, and a network's opinion now and then, more often while the look changes.

The network finds something almost anywhere, so whether the target is there stays for DLCS to say.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from edge.follow import nanotrack
from edge.follow.doubt import GLIMPSE, DoubtingRecovery
from edge.follow.nanotrack import SEARCH_PX, Crop, Found, Subject
from edge.geometry import Box, around, centre, iou, shift, touches_edge

if TYPE_CHECKING:
    from concurrent.futures import Future

CHANGED = 0.5  # likeness to the usual look
EVERY, CHANGED_EVERY, UNSURE_EVERY = 10, 4, 2  # frames
UNSURE = 0.75  # confidence
BELIEVED, BELIEVED_WHILE_LOST = 0.9, 0.999  # of the network's scores
AGREED_IOU = 0.9
STEADY_FRAMES, JUMP_IOU = 30, 0.25  # after so long with no change or doubt, a box elsewhere holds a look-alike
STRANGER = 1.0  # evidence against its colours
MIN_SIDE_PX = 4.0


class AssistedRecovery(DoubtingRecovery):
    @classmethod
    def prepare(cls) -> None:
        nanotrack.load()

    def start(self, box: Box) -> None:
        super().start(box)
        self._subject = Subject(nanotrack.load(), box, self.follower.workspace)
        self._asked: Future[Found] | None = None
        self._unasked_frames = self._steady_frames = 0

    def correct(self, box: Box) -> None:
        super().correct(box)
        self._asked = None

    def rescale(self, x_factor: float, y_factor: float) -> None:
        super().rescale(x_factor, y_factor)
        self._asked = None

    def follow(self) -> None:
        super().follow()
        self._unasked_frames += 1
        self._steady_frames = 0 if self._doubting or self._has_changed() else self._steady_frames + 1
        if self._asked:
            if self._asked.done():
                asked, self._asked = self._asked, None
                self._hear(asked.result())
        elif self._is_due():
            crop, self._unasked_frames = Crop.around(self.follower.box, self.follower.workspace, SEARCH_PX), 0
            if self.worker:
                self._asked = self.worker.submit(self._subject.find, crop)
            else:
                self._hear(self._subject.find(crop))

    def _has_changed(self) -> bool:
        return self.lost_frames > 0 or self.follower.model.looks.like_usual <= CHANGED

    def _is_due(self) -> bool:
        every = EVERY if not self._has_changed() else CHANGED_EVERY if self.confidence >= UNSURE else UNSURE_EVERY
        return self._unasked_frames >= every and self.lost_frames < GLIMPSE

    def _hear(self, found: Found) -> None:
        """Take its middle and half of its change in size. A late box is moved on by as much as the target has."""
        dlcs, lost = self.follower, self.lost_frames > 0
        if found.score < (BELIEVED_WHILE_LOST if lost else BELIEVED):
            return
        overlap = iou(found.box, found.near)
        if (overlap > AGREED_IOU and not lost) or (overlap < JUMP_IOU and self._steady_frames > STEADY_FRAMES):
            return
        (x, y), (dx, dy) = centre(found.box), shift(found.near, dlcs.box)
        w, h = (max((own + theirs) / 2, MIN_SIDE_PX) for own, theirs in zip(dlcs.box[2:], found.box[2:], strict=True))
        box = around(x + dx, y + dy, w, h)
        # At the edge it also boxes what a thing that has just gone out has left there.
        if not touches_edge(box, dlcs.workspace.size) and self.strangeness(box) <= STRANGER:
            self.suggest(box)
