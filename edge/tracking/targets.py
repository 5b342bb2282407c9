"""The set of targets that the pipeline steps. It knows no clock and no thread."""

from collections.abc import Iterator, Sequence
from typing import Any

from edge.tracking.acquire.detections import Box, Detections
from edge.tracking.backlog import Frame
from edge.tracking.target import Target


class Targets:
    """Call `update` once a frame; `track`, `drop` and `observe` then act on that frame."""

    def __init__(self, method: str = "dlcs", max_targets: int = 8, forget_s: float = 5.0) -> None:
        self.method = method
        self.max_targets = max_targets
        self.forget_s = forget_s
        self._targets: dict[int, Target] = {}
        self._next_id = 1
        self._frame: Frame | None = None
        self._time = 0.0

    def __len__(self) -> int:
        return len(self._targets)

    def __iter__(self) -> Iterator[Target]:
        """The targets by id, without any that has yet to catch up with the current frame."""
        return (target for target in self._targets.values() if not target.behind)

    def published(self) -> list[dict[str, Any]]:
        return [target.published() for target in self]

    def update(self, frame: Frame, time: float) -> None:
        self._frame, self._time = frame, time
        for target in self._targets.values():
            target.update(frame, time)

    def track(self, box: Box, earlier: Sequence[Frame] = ()) -> int:
        """Follow a box that a person chose, on the current frame or else on the first of the `earlier` ones.

        With every slot taken, it replaces the acquired target that was found least recently.
        """
        acquired = [target for target in self._targets.values() if not target.chosen]
        full = len(self) >= self.max_targets
        if full and not acquired:
            raise ValueError(f"max_targets is {self.max_targets} and all are in use: drop a target first")
        target = self._start(box, earlier)
        target.chosen = True
        if full:
            self.drop(min(acquired, key=lambda other: (other.found_at, -other.id)).id)
        return target.id

    def drop(self, id: int | None) -> None:
        """Stop following one target, or all of them."""
        if id is None:
            self._targets.clear()
        elif self._targets.pop(id, None) is None:
            ids = ", ".join(map(str, self._targets))
            raise ValueError(f"there is no target {id}: " + (f"the ids in use are {ids}" if ids else "none is tracked"))

    def observe(self, detections: Detections) -> None:
        """Start a target on each new thing."""
        for detection in detections.found:
            if not self._targets:
                self._start(detection.box, detections.earlier).label = detection.label

    def _start(self, box: Box, earlier: Sequence[Frame]) -> Target:
        if self._frame is None:
            raise ValueError("there is no frame to start a track on yet")
        target = Target(self._next_id, self.method, box, [*earlier, self._frame], self._time)
        self._targets[target.id] = target
        self._next_id += 1
        return target
