"""Acquisition by a detector: in the frame loop on a file, beside it on a live source."""

from concurrent.futures import Future, ThreadPoolExecutor

from edge.tracking.acquire.acquirer import Acquirer
from edge.tracking.acquire.detections import Detection, Detections
from edge.tracking.acquire.yolo import Yolo
from edge.tracking.backlog import Backlog, Frame
from edge.tracking.targets import Targets


class DetectorAcquirer(Acquirer):
    """Waits for the detector, so that a file gives the same result every time."""

    def __init__(self, model: Yolo, every_s: float, idle_fps: float) -> None:
        super().__init__(every_s, idle_fps)
        self._model = model

    def look(self, frame: Frame, time: float, targets: Targets) -> Detections | None:
        if not self._due(time, busy=len(targets) > 0):
            return None
        found = self._detect(frame)
        return None if found is None else Detections(time, found)

    def _detect(self, frame: Frame) -> list[Detection] | None:
        try:
            found = self._model.detect(frame)
        except RuntimeError as error:  # such as a lack of memory; tracking goes on, and the next look may work
            self.problem = str(error)
            return None
        self.problem = None
        return self._heeding_zones(found)


class LiveDetectorAcquirer(DetectorAcquirer):
    """Never waits. A result comes some frames late, along with the frames that are needed to catch up."""

    def __init__(self, model: Yolo, every_s: float, idle_fps: float) -> None:
        super().__init__(model, every_s, idle_fps)
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="detector")
        self._job: tuple[Future[list[Detection] | None], Backlog] | None = None

    def look(self, frame: Frame, time: float, targets: Targets) -> Detections | None:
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
            self._job = self._worker.submit(self._detect, backlog.frames[0]), backlog
        return late

    def close(self) -> None:
        self._model.abort()
        self._worker.shutdown()
