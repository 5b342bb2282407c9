"""Rate, focus and exposure, as libcamera's controls."""

import logging
from collections.abc import Collection
from typing import Any

from edge.settings.camera import DEFAULT_FPS, CameraConfig

MANUAL_FOCUS, CONTINUOUS_FOCUS = 0, 2  # of AfMode. Unless told, libcamera leaves the lens at one metre.
LONG_EXPOSURES = 2  # of AeExposureMode; the usual mode stops at a fifteenth of a second
LEAST_GAIN = 1.1  # times the sensor's lowest
SETTLING_FRAMES = 15  # a control takes some frames to act, and the gain some more to follow


def controls_for(config: CameraConfig, offered: Collection[str]) -> dict[str, Any]:
    """Those that this camera has; picamera2 refuses any other."""
    fps = config.fps or DEFAULT_FPS
    wanted: dict[str, Any] = {"FrameDurationLimits": (round(1e6 / fps), round(1e6 / (config.min_fps or fps)))}
    if config.min_fps and config.min_fps < 15:
        wanted["AeExposureMode"] = LONG_EXPOSURES
    if config.exposure_ev:
        wanted["ExposureValue"] = config.exposure_ev
    if config.focus == "auto":
        wanted["AfMode"] = CONTINUOUS_FOCUS
    else:
        wanted |= {"AfMode": MANUAL_FOCUS, "LensPosition": 0.0 if config.focus == "infinity" else 1 / config.focus}
        if "LensPosition" not in offered:
            logging.getLogger("edge").warning("`focus` does nothing: this camera's lens has no motor")
    return {name: value for name, value in wanted.items() if name in offered}


class ExposureLimit:
    """libcamera has no such control. Past the limit the exposure is held, and the gain alone follows the light."""

    def __init__(self, camera: Any, longest_ms: float) -> None:
        self._camera, self._longest_us = camera, round(1e3 * longest_ms)
        self._least_gain = LEAST_GAIN * camera.camera_controls["AnalogueGain"][0]
        self._held, self._settling = False, 0

    def follow(self, metadata: dict[str, Any]) -> None:
        self._settling -= 1
        is_too_long = not self._held and metadata["ExposureTime"] > self._longest_us
        is_light_again = self._held and metadata["AnalogueGain"] <= self._least_gain
        if self._settling <= 0 and (is_too_long or is_light_again):
            self._held, self._settling = is_too_long, SETTLING_FRAMES
            self._camera.set_controls({"ExposureTime": self._longest_us if self._held else 0})  # 0 is automatic
