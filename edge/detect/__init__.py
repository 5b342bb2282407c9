"""Acquisition: picking up targets when nobody draws a box."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.detect.acquirer import Acquirer
    from edge.settings.acquire import AcquireConfig


def open_acquirer(config: "AcquireConfig", live: bool) -> "Acquirer | None":
    """The acquirer that `config` asks for, if any. Each is imported only when it is used."""
    if config.method is None or config.method.lower() == "off":
        return None
    if config.method.lower() == "motion":
        from edge.detect.motion import MotionAcquirer

        return MotionAcquirer(config.idle_fps)

    from edge.detect.detector import DetectorAcquirer, LiveDetectorAcquirer
    from edge.detect.yolo import Yolo

    model = Yolo(Path(config.method).expanduser(), config.classes, config.min_score)
    return (LiveDetectorAcquirer if live else DetectorAcquirer)(model, config.every_s, config.idle_fps)
