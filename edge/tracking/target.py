"""One target: a tracker with an id and a short memory."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from edge.tracking.acquire.detections import Box
from edge.tracking.backlog import Frame, thinned
from edge.tracking.tracker import Tracker

CATCH_UP_FRAMES = 4  # tracker updates in one frame for a target that began in the past: as dear as being lost


class Target:
    def __init__(self, id: int, method: str, box: Box, frames: Sequence[Frame], time: float) -> None:
        """Start on `box` in the first of `frames`. The last is the current one, at `time`."""
        self.id = id
        self.label: str | None = None
        self.chosen = False  # by a person, as opposed to acquired
        self.found = True
        self.found_at = time
        self.tracker = Tracker(method)
        self.tracker.init(frames[0], box)
        self.behind = deque(thinned(frames[:-1])[1:])  # frames that the tracker has yet to see
        self._shape = frames[0].shape
        if len(frames) > 1:
            self.update(frames[-1], time)

    def update(self, frame: Frame, time: float) -> None:
        for _ in range(min(len(self.behind), CATCH_UP_FRAMES)):
            self._follow(self.behind.popleft())
        if self.behind:
            self.behind.append(frame.copy())
            return
        self._follow(frame)
        if self.found:
            self.found_at = time

    def _follow(self, frame: Frame) -> None:
        if frame.shape != self._shape:
            self.tracker.rescale(frame.shape[1] / self._shape[1], frame.shape[0] / self._shape[0])
            self._shape = frame.shape
        self.found = self.tracker.update(frame)[0]

    def published(self) -> dict[str, Any]:
        tracker = self.tracker
        x, y, w, h = tracker.box
        target: dict[str, Any] = {
            "id": self.id,
            "state": "tracking" if self.found else "lost",
            "box": [round(x * 10) / 10, round(y * 10) / 10, round(w * 10) / 10, round(h * 10) / 10]
            if self.found
            else None,
            "confidence": round(tracker.confidence * 100) / 100,
        }
        if self.label is not None:
            target["class"] = self.label
        if tracker.angle is not None:
            target["angle"] = round(tracker.angle * 10) / 10 if self.found else None
        return target
