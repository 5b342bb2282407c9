"""Acquisition by a detector: in the frame loop on a file, beside it on a live source."""

from concurrent.futures import Future, ThreadPoolExecutor

from edge.detect.acquirer import Acquirer
from edge.detect.backlog import Backlog
from edge.detect.second_look import second_look
from edge.detect.yolo import Yolo
from edge.detections import Detection, Detections
from edge.geometry import Box, Image, iou, nesting
from edge.tracks.matching import INSIDE, NEAR_IOU
from edge.tracks.targets import Targets


class DetectorAcquirer(Acquirer):
    """Waits for the detector, so that a file gives the same result every time."""

    def __init__(self, model: Yolo, every_s: float, idle_fps: float) -> None:
        super().__init__(every_s, idle_fps)
        self._model = model
        self._second_looks = 0

    def look(self, frame: Image, time: float, targets: Targets) -> Detections | None:
        if not self._due(time, busy=len(targets) > 0):
            return None
        found = self._detect(frame, _expected(targets))
        return None if found is None else Detections(time, found)

    def _detect(self, frame: Image, expected: list[Box]) -> list[Detection] | None:
        try:
            found = self._model.detect(frame)
            missed = [box for box in expected if not any(it.sure and iou(box, it.box) > NEAR_IOU for it in found)]
            if missed:  # one a look, in turn, so that a look never costs more than two runs
                self._second_looks += 1
                found = self._look_again(frame, missed[self._second_looks % len(missed)], found)
        except RuntimeError as error:  # such as a lack of memory; tracking goes on, and the next look may work
            self.problem = str(error)
            return None
        self.problem = None
        sure = [it.box for it in found if it.sure]  # an unsure box inside a sure one is a part of the same thing
        return self._heeding_zones([it for it in found if it.sure or all(nesting(it.box, b) <= INSIDE for b in sure)])

    def _look_again(self, frame: Image, box: Box, found: list[Detection]) -> list[Detection]:
        again = second_look(self._model, frame, box)
        known = (it.box for it in found if again and it.sure >= again.sure)
        if again is None or any(nesting(other, again.box) > INSIDE for other in known):
            return found
        return [again, *(it for it in found if it.sure or iou(it.box, again.box) <= NEAR_IOU)]


class LiveDetectorAcquirer(DetectorAcquirer):
    """Never waits. A result comes some frames late, along with the frames that are needed to catch up."""

    def __init__(self, model: Yolo, every_s: float, idle_fps: float) -> None:
        super().__init__(model, every_s, idle_fps)
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="detector")
        self._job: tuple[Future[list[Detection] | None], Backlog] | None = None

    def look(self, frame: Image, time: float, targets: Targets) -> Detections | None:
        late = None
        if self._job is not None:
            result, backlog = self._job
            if not result.done():
                backlog.add(frame)
                return None
            self._job = None
            if (found := result.result()) is not None and backlog.frames[0].shape == frame.shape:
                late = Detections(self._looked_at, found, backlog.frames)
        if self._due(time, busy=len(targets) > 0):
            backlog = Backlog(frame)
            self._job = self._worker.submit(self._detect, backlog.frames[0], _expected(targets)), backlog
        return late

    def close(self) -> None:
        self._model.abort()
        self._worker.shutdown()


def _expected(targets: Targets) -> list[Box]:
    """Where the detector should find something, since it has before."""
    return [target.box for target in targets if target.label is not None]
