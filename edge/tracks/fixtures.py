"""Fixed objects that a detector takes for what it was asked to find, such as a coat on a hook."""

from collections import deque
from typing import NamedTuple

from edge.detections import Detection
from edge.geometry import Box, iou
from edge.tracks.life import MISSES
from edge.tracks.track import Origin, State, Track

MAX_FIXTURES = 32
SAME_IOU = 0.5
SURE = 0.75  # a score from which a thing that has never moved is believed, even when the detector stops seeing it
STOCK_STILL_S, SURE_STOCK_STILL_S = 30.0, 600.0  # no person is so still for longer, by a weak score and by a sure one
TRIAL_S = 1.0  # to stir in, before a weak score is held against it
BETTER = 0.2  # a score this much higher is something else in that place


class Fixture(NamedTuple):
    box: Box
    score: float


class Fixtures:
    def __init__(self, min_score: float) -> None:
        self.min_score = min_score
        self._known: deque[Fixture] = deque(maxlen=MAX_FIXTURES)

    def retire(self, track: Track) -> bool:
        """Whether this track has shown itself to be one. It is then remembered."""
        if track.has_moved or track.origin is not Origin.DETECTOR or track.state is not State.TRACKING:
            return False
        sure, age_s = track.best_score >= SURE, track.time - track.born_at
        doubted = track.mean_score < self.min_score or (track.misses >= MISSES and track.time - track.measured_at > 1)
        lifeless = track.label == "person" and age_s > (SURE_STOCK_STILL_S if sure else STOCK_STILL_S)
        if lifeless or (doubted and not sure and track.support is not None and age_s > TRIAL_S):
            self._known.append(Fixture(track.box, max(track.mean_score, self.min_score)))
            return True
        return False

    def explain(self, detection: Detection) -> bool:
        here = (fixture for fixture in self._known if iou(fixture.box, detection.box) > SAME_IOU)
        return any(detection.score < fixture.score + BETTER for fixture in here)

    def forget(self) -> None:
        self._known.clear()
