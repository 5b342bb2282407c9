"""The set of targets that the pipeline steps. It knows no clock and no thread."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from edge.detections import Detection, Detections
from edge.follow.tracker import Tracker
from edge.geometry import Box, Image, shift
from edge.tracks import matching
from edge.tracks.target import Target

STUCK_LOOKS = 3  # a target is given up only after this many looks have missed it, however rare looks are


class Targets:
    """Call `update` once a frame; `track`, `drop` and `observe` then act on that frame."""

    def __init__(self, method: str = "dlcs", max_targets: int = 8, forget_s: float = 5.0) -> None:
        self.method = method
        self.max_targets = max_targets
        self.forget_s = forget_s
        self._targets: list[Target] = []
        self._next_id = 1
        self._frame: Image | None = None
        self._time = 0.0

    def __len__(self) -> int:
        return len(self._targets)

    def __iter__(self) -> Iterator[Target]:
        """The targets by id, without a new one that has yet to catch up with the current frame."""
        return iter([target for target in self._targets if target.announced])

    def published(self) -> list[dict[str, Any]]:
        return [target.published() for target in self._targets if target.announced]

    def update(self, frame: Image, time: float) -> None:
        self._frame, self._time = frame, time
        for target in self._targets:
            target.update(frame, time)
        self._hide_twins()
        self._targets = [target for target in self._targets if target.chosen or not self._long_lost(target)]

    def track(self, box: Box, earlier: Sequence[Image] = (), tracker: Tracker | None = None) -> int:
        """Follow a box that a person chose, on the current frame or else on the first of the `earlier` ones.

        A `tracker` that is already following it there is taken over. With every slot in use, the acquired target
        that was found least recently makes way.
        """
        acquired = [target for target in self._targets if not target.chosen]
        full = len(self) >= self.max_targets
        if full and not acquired:
            raise ValueError(f"max_targets is {self.max_targets} and all are in use: drop a target first")
        target = self._start(box, earlier, tracker)
        target.chosen = True
        if full:
            self._targets.remove(min(acquired, key=lambda other: (other.found_at, -other.id)))
        self._hide_twins()
        return target.id

    def drop(self, id: int | None) -> None:
        """Stop following one target, or all of them."""
        ids = [target.id for target in self._targets]
        if id is not None and id not in ids:
            in_use = f"the ids in use are {', '.join(map(str, ids))}" if ids else "none is being tracked"
            raise ValueError(f"there is no target {id}: {in_use}")
        self._targets = [target for target in self._targets if id is not None and target.id != id]

    def observe(self, detections: Detections) -> None:
        """Confirm and correct the targets that were seen, give up those that are stuck, and start on what is new."""
        pairs = matching.match(self._targets, detections)
        for target in list(self._targets):
            if target in pairs:
                with suppress(ValueError):  # a box that the tracker refuses leaves it as it was
                    self._correct(target, pairs[target], detections)
            if target in pairs or matching.is_occupied(target.box_at(detections.time), detections):
                target.confirmed_at, target.misses = self._time, 0
            else:
                target.misses += 1
                if self._stuck(target):
                    self._targets.remove(target)
        for detection in detections.found:
            if detection.sure and detection.starts and detection not in pairs.values():
                with suppress(ValueError):
                    self._acquire(detection, detections)
        self._hide_twins()

    def _correct(self, target: Target, detection: Detection, detections: Detections) -> None:
        time = detections.time
        target.label = target.label or detection.label
        others = [other.box_at(time) for other in self._targets if other is not target and other.found]
        if target.catching_up or not matching.needs_correcting(target, detection, others, time):
            return
        frames = self._frames(detections.earlier)
        if target.found:  # it knows how the thing has moved since the detector saw it
            (x, y, w, h), (dx, dy) = detection.box, shift(target.box_at(time), target.box)
            target.correct(frames[-1], (x + dx, y + dy, w, h), self._time)
        else:
            target.tracker.init(frames[0], detection.box)
            target.resume(frames, self._time)

    def _acquire(self, detection: Detection, detections: Detections) -> None:
        full = len(self) >= self.max_targets
        spare = next(filter(self._long_lost, self._targets), None)  # a chosen one is kept until its slot is needed
        if (spare or not full) and not matching.is_tracked(detection, self._targets, detections.time):
            self._start(detection.box, detections.earlier).label = detection.label
            if spare and full:
                self._targets.remove(spare)

    def _start(self, box: Box, earlier: Sequence[Image], tracker: Tracker | None = None) -> Target:
        frames = self._frames(earlier)
        if tracker is None:
            tracker = Tracker(self.method)
            tracker.init(frames[0], box)
        self._targets.append(Target(self._next_id, tracker, frames, self._time))
        self._next_id += 1
        return self._targets[-1]

    def _frames(self, earlier: Sequence[Image]) -> list[Image]:
        if self._frame is None:
            raise ValueError("there is no frame to start a track on yet")
        return [*earlier, self._frame]

    def _hide_twins(self) -> None:
        """Call a second target on one thing lost. If it is only passing behind, it comes back with its id."""
        if len(self._targets) > 1:
            for target in matching.twins(self._targets):
                target.hide()

    def _long_lost(self, target: Target) -> bool:
        return not target.found and self._time - target.found_at > self.forget_s

    def _stuck(self, target: Target) -> bool:
        return not target.chosen and target.misses >= STUCK_LOOKS and self._time - target.confirmed_at > self.forget_s
