"""The `[camera]` section of the config, and what names a camera."""

import re
from typing import Annotated, Literal

import msgspec

from edge.addresses import URL
from edge.errors import InputError
from edge.places import camera_name

DEFAULT_SIZE = (640, 480)
DEFAULT_FPS = 30.0
PI_CAMERA = re.compile(r"picamera(?::(\d{1,2}))?")
_Side = Annotated[int, msgspec.Meta(ge=32, le=4096)]
_Rate = Annotated[float, msgspec.Meta(ge=1, le=240)]


class CameraConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Unless told, a camera is asked for 640 px across at 30 fps and a stream is taken as it comes."""

    name: str | None = None  # one of several on a board; it gets a socket and a log of its own
    size: tuple[_Side, _Side] | None = None  # width and height, before rotation
    fps: _Rate | None = None
    flip: Literal["none", "horizontal", "vertical"] = "none"  # of the picture as it stands after rotation
    rotation: Literal[0, 90, 180, 270] = 0  # degrees clockwise
    # The rest is for Pi cameras.
    min_fps: _Rate | None = None  # to which the rate may fall in the dark, for longer exposures
    max_exposure_ms: Annotated[float, msgspec.Meta(ge=0.1, le=1000)] | None = (
        None  # shorter blurs less, and is grainier
    )
    exposure_ev: Annotated[float, msgspec.Meta(ge=-8, le=8)] = 0.0  # stops brighter or darker than it would choose
    focus: Literal["auto", "infinity"] | Annotated[float, msgspec.Meta(ge=0.03, le=1e6)] = "auto"  # or metres

    def __post_init__(self) -> None:
        if self.name is not None:
            msgspec.structs.force_setattr(self, "name", camera_name(self.name))
        if self.min_fps and self.min_fps > (self.fps or DEFAULT_FPS):
            raise InputError(f"`min_fps` is {self.min_fps:g}, which is over the rate of {self.fps or DEFAULT_FPS:g}")

    @property
    def only_for_pi(self) -> list[str]:
        """The keys that are set and that other cameras do not obey."""
        keys = "min_fps", "max_exposure_ms", "exposure_ev", "focus"
        return [key for key in keys if getattr(self, key) != getattr(CameraConfig(), key)]


def is_camera(spec: str) -> bool:
    return bool(PI_CAMERA.fullmatch(spec) or URL.match(spec)) or spec.startswith(("/dev/video", "/dev/v4l/"))
