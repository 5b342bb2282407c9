"""Finding things when nobody draws a box. It is told boxes, and knows nothing of tracks."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.detect.detector import Detector
    from edge.settings.acquire import AcquireConfig


def open_detector(config: AcquireConfig, live: bool) -> Detector | None:
    """The detector that `config` asks for, if any. It is imported only then."""
    if config.detector is None:
        return None

    from edge.detect.detector import Detector, LiveDetector
    from edge.detect.yolo import Yolo
    from edge.known_models import locate

    model = Yolo(locate(config.detector)[0], config.classes, config.min_score)
    return (LiveDetector if live else Detector)(model, config.every_s, config.idle_fps)
