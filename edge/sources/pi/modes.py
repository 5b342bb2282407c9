"""A sensor's modes. Left alone, picamera2 picks the one nearest in size, which on most sensors sees only the middle."""

import math
from typing import Any, NamedTuple

from edge.geometry import Size
from edge.settings.camera import DEFAULT_SIZE

BINNINGS = (1, 2, 3, 4, 8)
PROBE_SIZE = (64, 64)


class Mode(NamedTuple):
    size: Size
    bit_depth: int
    fps: float
    view: Size  # how much of the sensor it sees, in the sensor's pixels

    def __str__(self) -> str:
        (width, height), (across, down) = self.size, self.view
        return f"{width}×{height}, {self.bit_depth} bits, up to {self.fps:.0f} fps, sees {across}×{down}"


def modes_of(camera: Any) -> list[Mode]:
    """By asking for some sizes and reading back what the sensor does.

    picamera2's own `sensor_modes` takes four full raw buffers for each, which a Zero 2 W's CMA pool does not hold.
    """
    (width, height), modes = camera.sensor_resolution, set()
    for size in [*((width // binning, height // binning) for binning in BINNINGS), (1920, 1080), DEFAULT_SIZE]:
        for depth in {}, {"bit_depth": 8}:
            asked = {"output_size": size, **depth}
            main = {"size": PROBE_SIZE}
            camera.configure(camera.create_video_configuration(main=main, raw=None, sensor=asked, buffer_count=1))
            sensor, controls = camera.camera_configuration().get("sensor"), camera.camera_controls
            if not (sensor and "ScalerCrop" in controls):  # a camera that has no raw sensor
                return []
            fps, view = 1e6 / controls["FrameDurationLimits"][0], controls["ScalerCrop"][1][2:]
            modes.add(Mode(tuple(sensor["output_size"]), sensor["bit_depth"], fps, tuple(view)))
    return sorted(modes)


def widest(modes: list[Mode], size: Size | None, fps: float) -> Mode | None:
    """Of those that are fast and sharp enough, if any is."""
    width, height = size or (DEFAULT_SIZE[0], 0)

    def merit(mode: Mode) -> tuple[float, ...]:
        sharp_enough = mode.size[0] >= width and mode.size[1] >= height
        return min(mode.fps, fps), sharp_enough, math.prod(mode.view), -math.prod(mode.size), mode.bit_depth

    return max(modes, key=merit, default=None)


def whole_view(mode: Mode | None) -> Size:
    """The usual width, in the sensor's own shape: a picture of any other shape is cut out of the view."""
    width, height = DEFAULT_SIZE
    return width, 8 * round(width * mode.view[1] / mode.view[0] / 8) if mode else height
