"""`dlcs-assisted`: DLCS on every frame, and a network's opinion while the target does not look as it used to.

While it does, DLCS has the better box: the network would shrink it to whatever part is not hidden.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from edge.follow import nanotrack
from edge.follow.doubt import DoubtingRecovery
from edge.follow.nanotrack import SEARCH_PX, Crop, Found, Subject
from edge.geometry import Box, around, centre, iou, shift, touches_edge

if TYPE_CHECKING:
    from concurrent.futures import Future

CHANGED = 0.5  # likeness to the usual look, under which the network is asked
EVERY, URGENTLY_EVERY = 4, 2  # frames; the second while lost or unsure
UNSURE = 0.75  # confidence
# The network gives high scores to almost anything, so it needs a far higher one to end a loss.
BELIEVED, BELIEVED_WHILE_LOST = 0.9, 0.999
AGREED_IOU = 0.9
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
        self._unasked_frames = 0

    def correct(self, box: Box) -> None:
        super().correct(box)
        self._asked = None

    def rescale(self, x_factor: float, y_factor: float) -> None:
        super().rescale(x_factor, y_factor)
        self._asked = None

    def follow(self) -> None:
        super().follow()
        self._unasked_frames += 1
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

    def _is_due(self) -> bool:
        has_changed = self.lost_frames > 0 or self.follower.model.looks.like_usual <= CHANGED
        return has_changed and self._unasked_frames >= (URGENTLY_EVERY if self.confidence < UNSURE else EVERY)

    def _hear(self, found: Found) -> None:
        """Take its middle and half of its change in size. A late box is moved on by as much as the target has."""
        dlcs, lost = self.follower, self.lost_frames > 0
        if found.score < (BELIEVED_WHILE_LOST if lost else BELIEVED):
            return
        if not lost and iou(found.box, found.near) > AGREED_IOU:
            return
        (x, y), (dx, dy) = centre(found.box), shift(found.near, dlcs.box)
        w, h = (max((own + theirs) / 2, MIN_SIDE_PX) for own, theirs in zip(dlcs.box[2:], found.box[2:], strict=True))
        box = around(x + dx, y + dy, w, h)
        # At the edge it also boxes what a thing that has just gone out has left there.
        if not touches_edge(box, dlcs.workspace.size) and self.strangeness(box) <= STRANGER:
            self.correct(box)
