"""The `[camera]` section of the config, and what names a camera."""

import re
from typing import Annotated, Literal

import msgspec

PI_CAMERA = re.compile(r"picamera(?::(\d{1,2}))?")
URL = re.compile(r"[A-Za-z][\w+.-]*://")
_Side = Annotated[int, msgspec.Meta(ge=32, le=4096)]


class CameraConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Unless told, a camera is asked for 640×480 at 30 fps and a stream is taken as it comes."""

    size: tuple[_Side, _Side] | None = None  # width and height, before rotation
    fps: Annotated[float, msgspec.Meta(ge=1, le=240)] | None = None
    flip: Literal["none", "horizontal", "vertical"] = "none"  # of the picture as it stands after rotation
    rotation: Literal[0, 90, 180, 270] = 0  # degrees clockwise


def is_camera(spec: str) -> bool:
    return bool(PI_CAMERA.fullmatch(spec) or URL.match(spec)) or spec.startswith(("/dev/video", "/dev/v4l/"))


def redact(spec: str) -> str:
    """A source as it may be shown. Cameras take passwords before the host, in the query and even in the path."""
    if not (scheme := URL.match(spec)):
        return spec
    rest = spec[scheme.end() :]
    secret = re.search(r"\?|(pass\w*|pwd|token|key|secret)=", rest, re.IGNORECASE)
    tail = secret.end() if secret else len(rest)
    login = rest.rfind("@")  # the last one, since people do not escape their passwords
    return scheme[0] + ("***" if login >= 0 else "") + rest[max(login, 0) : tail] + ("***" if secret else "")
