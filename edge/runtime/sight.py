"""What the detector and motion see, for the page to show."""

from collections import deque
from pathlib import PurePath

from edge.detections import Detections, Patch
from edge.geometry import Box
from edge.messages import Message
from edge.runtime.pipeline import Pipeline
from edge.settings.acquire import AcquireConfig
from edge.tracks.movers import SHARP

LOOKS, LOOK_LASTS_S = 8, 1.0  # a detector looks at windows in turn, so its latest look is only a part of what it sees


class Sight:
    def __init__(self, pipeline: Pipeline, config: AcquireConfig) -> None:
        self._pipeline, self._config = pipeline, config
        self._looks: deque[Detections] = deque(maxlen=LOOKS)
        self._time = 0.0

    def note(self, time: float, seen: Detections | None) -> None:
        self._time = time
        if seen is not None:
            self._looks.append(Detections(time, seen.found, seen.windows))

    def pick_up(self) -> Message:
        config, by = self._config, self._pipeline.acquire_by
        state = {
            "on": self._pipeline.is_acquiring,
            "by": "motion" if by == "off" else by,
            "min_score": config.min_score,
        }
        if config.detector:
            state |= {"by": "detector", "detector": PurePath(config.detector).name, "classes": config.classes}
        return state

    def explain(self) -> Message:
        """Call in the frame loop."""
        insight = self._pipeline.tracks.explain()
        looks = [look for look in self._looks if self._time - look.time < LOOK_LASTS_S]
        found = [
            (_whole(detection.box), round(detection.score, 2), detection.label)
            for at, look in enumerate(looks)
            for detection in look.found
            if not any(later.covers(detection.box) for later in looks[at + 1 :])
        ]
        patches = None if insight.patches is None else [(_whole(it.box), _kind(it)) for it in insight.patches]
        sight = {
            "detections": found,
            "windows": [_whole(window.box) for look in looks[-1:] for window in look.windows or ()],
            "patches": patches,
            "passed_over": [(_whole(box), why) for box, why in insight.passed_over],
        }
        return {"origins": insight.origins, "sight": sight}


def _kind(patch: Patch) -> str:
    if not patch.sizeable:
        return "small"
    if not patch.moving:
        return "still"
    return "moving" if patch.opaque and patch.sharpness > SHARP else "faint"


def _whole(box: Box) -> list[int]:
    return [round(side) for side in box]
