"""Which driver reads each live camera."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from edge.addresses import URL, redact
from edge.settings.camera import PI_CAMERA, CameraConfig

if TYPE_CHECKING:
    from edge.sources.live import LiveSource


def open_camera(spec: str, config: CameraConfig) -> "LiveSource":
    """Start capturing. A camera that is absent is no error: the source waits for it, and says so."""
    from edge.sources.live import LiveSource

    if named := PI_CAMERA.fullmatch(spec):
        from edge.sources.pi.driver import pi_driver

        return LiveSource(spec, pi_driver(int(named[1] or 0), config))
    from edge.sources.capture import device_frames, stream_frames

    if keys := config.only_for_pi:
        logging.getLogger("edge").warning(
            "Only a Pi camera obeys %s; set this one up by its own means", ", ".join(keys)
        )
    return LiveSource(redact(spec), partial(stream_frames if URL.match(spec) else device_frames, spec, config))
