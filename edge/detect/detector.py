"""Running a detector: in the frame loop on a file, beside it on a live source."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from edge.detect.attention import CALL_PX, Attention
from edge.detect.backlog import Backlog
from edge.detect.second_look import TILE_PX, second_look
from edge.detect.yolo import Yolo, suppressed
from edge.detections import FEW, Detection, Detections, Focus, Window
from edge.geometry import Box, Image, grown, iou, size_of

CUT_PX = 3  # of the model's input; a box this near a window's side is only the part of a thing that is inside
SECOND_LOOK_S = 0.3  # between second looks, for each time that the thing has been missed
LONGEST_SECOND_LOOK_S = 10.0


class Detector:
    """Waits for the model, so that a file gives the same result every time."""

    def __init__(self, model: Yolo, every_s: float, idle_fps: float = 0.0) -> None:
        self.model = model
        self.problem: str | None = None
        self._attention = Attention(every_s, model.size, model.input_size)
        self._looked_again_at = self._looked_at = -math.inf
        self._idle_every_s = 1 / idle_fps if idle_fps else 0.0

    def look(self, image: Image, time: float, focus: Callable[[], Focus]) -> Detections | None:
        """Call with every frame, before the tracks see it. None means no news, not an empty scene."""
        windows, missed = self._plan(image, time, focus)
        return self._detect(image, time, windows, missed) if windows else None

    def close(self) -> None:
        pass

    def _plan(self, image: Image, time: float, focus: Callable[[], Focus]) -> tuple[list[Window], Box | None]:
        """Where to look, and what to look for again if it is not found there."""
        if not self._attention.due(time):
            return [], None
        seen = focus()
        if not seen.expected and time - self._looked_at < self._idle_every_s:
            return [], None
        if windows := self._attention.plan((image.shape[1], image.shape[0]), time, seen):
            self._looked_at = time
        missed = min((each for each in seen.expected if each.misses), key=lambda each: each.misses, default=None)
        if not (windows and missed and len(seen.expected) <= FEW):
            return windows, None
        if time - self._looked_again_at < min(SECOND_LOOK_S * missed.misses, LONGEST_SECOND_LOOK_S):
            return windows, None
        self._looked_again_at = time
        self._attention.spend(math.prod(self.model.input_size(2 * TILE_PX, 2 * TILE_PX)) + CALL_PX, time)
        return windows, missed.box

    def _detect(self, image: Image, time: float, windows: list[Window], missed: Box | None) -> Detections | None:
        try:
            seen = [each for window in windows for each in self._detect_in(image, window)]
            found = [detection for detection, whole in seen if whole]
            if missed and all(iou(missed, detection.box) < 0.3 for detection in found):
                found += second_look(self.model, image, missed)
        except RuntimeError as error:  # such as a lack of memory; tracking goes on, and the next look may work
            self.problem = str(error)
            return None
        self.problem, found = None, suppressed(found)
        weak = [detection.box for detection in found if detection.score < self.model.min_score]
        cut = [grown(detection.box, size_of(detection.box) / 2) for detection, whole in seen if not whole]
        self._attention.note(weak + cut)
        return Detections(time, found, windows)

    def _detect_in(self, image: Image, window: Window) -> Iterator[tuple[Detection, bool]]:
        """What is in the window, and whether each is wholly inside."""
        left, top, width, height = map(int, window.box)
        margin = CUT_PX / window.scale
        least_x, most_x = margin if left else -1, width - margin if left + width < image.shape[1] else math.inf
        least_y, most_y = margin if top else -1, height - margin if top + height < image.shape[0] else math.inf
        for detection in self.model.detect(image[top : top + height, left : left + width], window.scale):
            x, y, w, h = detection.box
            whole = least_x < x and x + w < most_x and least_y < y and y + h < most_y
            yield detection._replace(box=(x + left, y + top, w, h)), whole


class LiveDetector(Detector):
    """Never waits. A result comes some frames late, along with the frames that are needed to catch up.

    It rests for as long as each look took, so a board that is too slow looks less often and keeps half its time.
    """

    def __init__(self, model: Yolo, every_s: float, idle_fps: float = 0.0) -> None:
        super().__init__(model, every_s, idle_fps)
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="detector")
        self._job: tuple[Future[Detections | None], Backlog] | None = None
        self._rest_until = -math.inf

    def look(self, image: Image, time: float, focus: Callable[[], Focus]) -> Detections | None:
        if self._job is None:
            windows, missed = self._plan(image, time, focus) if time >= self._rest_until else ([], None)
            if windows:
                backlog = Backlog(time, image)
                self._job = self._worker.submit(self._detect, backlog.frames[0][1], time, windows, missed), backlog
            return None
        result, backlog = self._job
        if not result.done():
            backlog.add(time, image)
            return None
        self._job, self._rest_until = None, time + backlog.span_s
        late = result.result()
        same_size = all(frame.shape == image.shape for _, frame in backlog.frames)
        return late._replace(earlier=backlog.frames) if late and same_size else None

    def close(self) -> None:
        self.model.abort()
        self._worker.shutdown()
