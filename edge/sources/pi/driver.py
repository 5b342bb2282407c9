"""Frames from a Pi camera."""

import gc
from functools import partial
from typing import Any

import cv2

from edge.geometry import Image
from edge.settings.camera import DEFAULT_FPS, CameraConfig
from edge.sources.live import PATIENCE_S, Driver, Frames
from edge.sources.pi.controls import ExposureLimit, controls_for
from edge.sources.pi.library import Library
from edge.sources.pi.modes import modes_of, whole_view, widest
from edge.sources.shape import shaped

BUFFERS = 4  # each is given back at once, so few are enough; they come out of a Zero 2 W's small CMA pool
STARTING_FRAMES = 12  # libcamera discards up to ten while the exposure settles


def pi_driver(number: int, config: CameraConfig) -> Driver:
    return partial(_frames, Library(), number, config)


def _frames(library: Library, number: int, config: CameraConfig) -> Frames:
    camera = library.open(number)
    try:
        form = _configure(camera, config)
        limit = ExposureLimit(camera, config.max_exposure_ms) if config.max_exposure_ms else None
        camera.start()
        wait_s = PATIENCE_S + STARTING_FRAMES / (config.min_fps or config.fps or DEFAULT_FPS)
        while True:
            request, wait_s = camera.capture_request(wait=wait_s), PATIENCE_S
            try:
                with library.module.MappedArray(request, "main", write=False) as mapped:
                    image = _copied_out(mapped.array, form, config)
                metadata = request.get_metadata()
            finally:
                request.release()
            if limit:
                limit.follow(metadata)
            yield image, metadata.get("SensorTimestamp", 0) / 1e9
    except TimeoutError:
        raise OSError("it stopped sending pictures; check the ribbon cable") from None
    finally:
        camera.cancel_all_and_flush()  # or stopping would queue behind the capture that timed out
        camera.close()
        gc.collect()  # picamera2 leaves two descriptors in reference cycles


def _copied_out(buffer: Image, form: str, config: CameraConfig) -> Image:
    """One pass over the camera's buffer: a picture that had to be turned needs no other copy."""
    image = shaped(cv2.cvtColor(buffer, cv2.COLOR_YUV2BGR_NV12) if form == "NV12" else buffer, config)
    return image.copy() if image is buffer else image


def _configure(camera: Any, config: CameraConfig) -> str:
    """Set the camera up, and return the pixel format that it agreed to."""
    mode = widest(modes_of(camera), config.size, config.fps or DEFAULT_FPS)
    wanted = camera.create_video_configuration(
        main={"size": config.size or whole_view(mode), "format": "RGB888"},  # B, G, R in memory
        raw=None,
        sensor={"output_size": mode.size, "bit_depth": mode.bit_depth} if mode else {},
        controls=controls_for(config, camera.camera_controls),
        buffer_count=BUFFERS,
    )
    camera.configure(wanted)
    form: str = camera.camera_configuration()["main"]["format"]
    if form not in ("RGB888", "NV12"):
        raise OSError(f"it gives {form} pictures, not RGB888; a USB camera is called /dev/videoN")
    return form
