"""Acquisition: picking up targets when nobody draws a box."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.tracking.acquire.acquirer import Acquirer
    from edge.tracking.acquire.config import AcquireConfig


def open_acquirer(config: "AcquireConfig", live: bool) -> "Acquirer | None":
    """The acquirer that `config` asks for, if any. Each is imported only when it is used."""
    if config.method is None or config.method.lower() == "off":
        return None
    if config.method.lower() == "motion":
        from edge.tracking.acquire.motion import MotionAcquirer

        return MotionAcquirer(config.idle_fps)

    from edge.tracking.acquire.detector import DetectorAcquirer, LiveDetectorAcquirer
    from edge.tracking.acquire.yolo import Yolo

    model = Yolo(Path(config.method).expanduser(), config.classes, config.min_score)
    return (LiveDetectorAcquirer if live else DetectorAcquirer)(model, config.every_s, config.idle_fps)
