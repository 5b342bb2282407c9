"""Raspberry Pi cameras, through picamera2."""

import atexit
import gc
import logging
import math
import os
from functools import partial
from typing import Any

import cv2

from edge.geometry import Image
from edge.settings.camera import DEFAULT_FPS, DEFAULT_SIZE, CameraConfig
from edge.sources.live import PATIENCE_S, Driver, Frames
from edge.sources.shape import shaped

BUFFERS = 4  # each is given back at once, so few are enough; they come out of a Zero 2 W's small CMA pool


def pi_driver(number: int, config: CameraConfig) -> Driver:
    return partial(_frames, load_picamera2(), number, config)


def load_picamera2() -> Any:
    # Their own messages would come at every retry. LIBCAMERA_LOG_LEVELS=INFO brings libcamera's back.
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "FATAL")
    logging.getLogger("picamera2").setLevel(logging.CRITICAL)
    try:
        import picamera2
    except ModuleNotFoundError:
        raise OSError(
            "a Pi camera needs picamera2: sudo apt install python3-picamera2, "
            "and make the venv with --system-site-packages"
        ) from None
    except (ImportError, ValueError) as error:  # ValueError is how compiled modules refuse another numpy
        raise OSError(
            f"picamera2 does not load ({error}); if pip has put a numpy of its own in the venv, "
            "uninstall that so that the system's is used"
        ) from None
    return picamera2


def _frames(picamera2: Any, number: int, config: CameraConfig) -> Frames:
    camera = _open(picamera2, number)
    try:
        form = _configure(camera, config.size or DEFAULT_SIZE, config.fps or DEFAULT_FPS)
        camera.start()
        while True:
            request = camera.capture_request(wait=PATIENCE_S)
            try:
                with picamera2.MappedArray(request, "main", write=False) as mapped:
                    image = _copied_out(mapped.array, form, config)
                moment = request.get_metadata().get("SensorTimestamp", 0) / 1e9
            finally:
                request.release()
            yield image, moment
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


def _open(picamera2: Any, number: int) -> Any:
    # Made in two steps because a failed Picamera2() leaks half a pipe, and we may try for months.
    camera = picamera2.Picamera2.__new__(picamera2.Picamera2)
    try:
        camera.__init__(number)
    except (RuntimeError, IndexError):
        if hasattr(camera, "notifyme_w") and not camera.is_open:
            os.close(camera.notifyme_w)
        raise OSError("not found, or in use by another program; try rpicam-hello --list-cameras") from None
    atexit.unregister(camera.close)  # a camera that hangs must not hold up the exit
    return camera


def _configure(camera: Any, size: tuple[int, int], fps: float) -> str:
    """Set the camera up, and return the pixel format that it agreed to."""
    wanted = camera.create_video_configuration(
        main={"size": size, "format": "RGB888"},  # B, G, R in memory
        sensor=_widest_mode(camera.sensor_modes, size, fps),
        controls={"FrameDurationLimits": (round(1e6 / fps),) * 2}
        if "FrameDurationLimits" in camera.camera_controls
        else {},
        buffer_count=BUFFERS,
    )
    camera.configure(wanted)
    form: str = camera.camera_configuration()["main"]["format"]
    if form not in ("RGB888", "NV12"):
        raise OSError(f"it gives {form} pictures, not RGB888; a USB camera is called /dev/videoN")
    return form


def _widest_mode(modes: list[dict[str, Any]], size: tuple[int, int], fps: float) -> dict[str, Any]:
    """Left alone, picamera2 picks the sensor mode nearest in size, which on most sensors sees only the middle."""

    def merit(mode: dict[str, Any]) -> tuple[float, ...]:
        sharp_enough = mode["size"][0] >= size[0] and mode["size"][1] >= size[1]
        view = math.prod(mode["crop_limits"][2:])
        return min(mode["fps"], fps), sharp_enough, view, -math.prod(mode["size"]), mode["bit_depth"]

    best = max((mode for mode in modes if "fps" in mode), key=merit, default=None)
    return {"output_size": best["size"], "bit_depth": best["bit_depth"]} if best else {}
