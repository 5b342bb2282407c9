"""Loading picamera2, and opening a camera with it."""

import atexit
import gc
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from importlib.machinery import PathFinder
from typing import Any

PIPELINE_FILE = "LIBCAMERA_RPI_CONFIG_FILE"  # picamera2 sets this at import, for the platform that it has found


def load_picamera2() -> Any:
    # Their own messages would come at every retry. LIBCAMERA_LOG_LEVELS=INFO brings libcamera's back.
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "FATAL")
    logging.getLogger("picamera2").setLevel(logging.CRITICAL)
    try:
        picamera2 = import_module("picamera2")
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
    if not hasattr(picamera2.Picamera2, "cancel_all_and_flush"):
        raise OSError(
            "picamera2 is older than 0.3.20, and would wait for ever for a camera that fails: "
            "sudo apt update && sudo apt install python3-picamera2"
        )
    return picamera2


class Library:
    """picamera2 decides once, at import, which Pi it is on, by the video devices that it can open then.

    At boot they may not be ready. So while no camera is found it is imported afresh, ever more seldom.
    """

    def __init__(self) -> None:
        self._users_file = os.environ.get(PIPELINE_FILE)
        self.module = load_picamera2()
        self._failures = 0

    def open(self, number: int) -> Any:
        if self._failures.bit_count() == 1:
            self._import_afresh()
        # Made in two steps because a failed Picamera2() leaks half a pipe, and we may try for months.
        camera = self.module.Picamera2.__new__(self.module.Picamera2)
        try:
            camera.__init__(number)
        except (RuntimeError, IndexError):
            self._failures += 1
            if hasattr(camera, "notifyme_w") and not camera.is_open:
                os.close(camera.notifyme_w)
            raise OSError("not found, or in use by another program; try rpicam-hello --list-cameras") from None
        self._failures = 0
        atexit.unregister(camera.close)  # a camera that hangs must not hold up the exit
        return camera

    def _import_afresh(self) -> None:
        manager = getattr(self.module.Picamera2, "_cm", None)
        if not PathFinder.find_spec("picamera2") or getattr(manager, "cameras", None):  # another one is open
            return
        with suppress(AttributeError):
            manager._cms = None  # type: ignore[union-attr]  # libcamera looks for cameras only as its manager starts
        for name in [name for name in sys.modules if name.partition(".")[0] == "picamera2"]:
            del sys.modules[name]
        if not self._users_file:
            os.environ.pop(PIPELINE_FILE, None)
        self.module = load_picamera2()
        gc.collect()
