"""One target: a tracker with an id and a short memory."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from edge.detect.backlog import thinned
from edge.follow.tracker import Tracker
from edge.geometry import Box, Image

CATCH_UP_FRAMES = 3  # past frames gone through in one update: with the current one, as dear as being lost
TRAIL_FRAMES = 256  # how late a detection can be and still be matched with where the target was


class Target:
    def __init__(self, id: int, tracker: Tracker, frames: Sequence[Image], time: float) -> None:
        """`tracker` has seen the first of `frames`. The last is the current one, at `time`."""
        self.id = id
        self.tracker = tracker
        self.label: str | None = None
        self.chosen = False  # by a person, as opposed to acquired
        self.announced = False  # not until it has caught up with the present
        self.found = False
        self.box: Box = tracker.box  # where it was last found
        self.started_at = self.found_at = self.found_since = self._found_before = time
        self.confirmed_at, self.misses = time, 0  # when the acquirer last saw it, and how many looks ago
        self._trail: deque[tuple[float, Box]] = deque(maxlen=TRAIL_FRAMES)
        self.resume(frames, time)

    def resume(self, frames: Sequence[Image], time: float) -> None:
        """Go on from the first of `frames`, where the tracker has just been put on the thing."""
        self._shape = frames[0].shape
        self._behind = deque(thinned(frames[:-1])[1:])
        self.box, self.found_at = self.tracker.box, time
        if len(frames) > 1:
            self.update(frames[-1], time)
        else:
            self._note(True, time)

    @property
    def catching_up(self) -> bool:
        return bool(self._behind)

    def update(self, frame: Image, time: float) -> None:
        if self._behind:
            for _ in range(min(len(self._behind), CATCH_UP_FRAMES)):
                self._follow(self._behind.popleft())
            if self._behind:
                self._behind.append(frame.copy())
                return
        self._note(self._follow(frame), time)

    def correct(self, frame: Image, box: Box, time: float) -> None:
        self.tracker.correct(frame, box)
        self._note(True, time)

    def hide(self) -> None:
        """Call it lost on this frame, although the tracker has found something."""
        self.found, self.found_at = False, self._found_before

    def box_at(self, time: float) -> Box:
        """Where it had last been found at `time`."""
        return next((box for then, box in reversed(self._trail) if then <= time), self.box)

    def published(self) -> dict[str, Any]:
        confidence = round(self.tracker.confidence * 100) / 100  # several times faster than round(x, 2)
        target: dict[str, Any] = {"id": self.id, "state": "lost", "box": None, "confidence": confidence}
        if self.found:
            x, y, w, h = self.box
            target["state"] = "tracking"
            target["box"] = [round(x * 10) / 10, round(y * 10) / 10, round(w * 10) / 10, round(h * 10) / 10]
            if (angle := self.tracker.angle) is not None:
                target["angle"] = round(angle * 10) / 10
        if self.label is not None:
            target["class"] = self.label
        return target

    def _follow(self, frame: Image) -> bool:
        if frame.shape != self._shape:
            sx, sy = frame.shape[1] / self._shape[1], frame.shape[0] / self._shape[0]
            self.tracker.rescale(sx, sy)
            self._shape = frame.shape
            self.box = self.box[0] * sx, self.box[1] * sy, self.box[2] * sx, self.box[3] * sy
            self._trail.clear()
        return self.tracker.update(frame)[0]

    def _note(self, found: bool, time: float) -> None:
        if found:
            if not self.found:
                self.found_since = time
            self.box, self._found_before, self.found_at = self.tracker.box, self.found_at, time
            self._trail.append((time, self.box))
        self.found, self.announced = found, True
