"""A stand-in for picamera2 0.3.38 that keeps its contract, traps included, with the modes of a Camera Module 2.

A file in the folder $FAKE_CAMERA makes it misbehave: `absent`, `stall` (no frames), `hang` (no call returns), `yuyv`.
"""

import atexit
import os
import threading
import time
from pathlib import Path

import numpy as np

BLUE = (200, 60, 20)  # the top left corner, as B, G, R
opened = []


def told(fault):
    return Path(os.environ["FAKE_CAMERA"], fault).exists()


def maybe_hang():
    while told("hang"):
        time.sleep(0.02)


def mode(size, bit_depth, fps, crop):
    return {"size": size, "bit_depth": bit_depth, "fps": fps, "crop_limits": crop}


class Picamera2:
    sensor_modes = (
        mode((640, 480), 10, 103.33, (1000, 752, 1280, 960)),
        mode((1640, 1232), 10, 41.85, (0, 0, 3280, 2464)),
        mode((1920, 1080), 10, 47.57, (680, 692, 1920, 1080)),
        mode((3280, 2464), 10, 21.19, (0, 0, 3280, 2464)),
        mode((1640, 1232), 8, 83.7, (0, 0, 3280, 2464)),
    )

    def __init__(self, camera_num=0):
        read_end, self.notifyme_w = os.pipe()  # the write end leaks if opening fails
        self.notifymeread = os.fdopen(read_end, "rb")
        self.is_open = False
        if told("absent") or camera_num > 1 or any(camera.is_open for camera in opened):
            self.notifymeread.close()
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.is_open, self.started, self.jobs, self.held = True, False, 0, 0
        self.number, self.stamps = camera_num, []
        self.camera_controls = {"FrameDurationLimits": (9674, 11766829, 33333)}
        opened.append(self)
        atexit.register(self.close)

    def create_video_configuration(self, main, buffer_count=6, controls=(), sensor=()):
        main = {"format": "XBGR8888", "size": (1280, 720)} | main
        controls = {"FrameDurationLimits": (33333, 33333)} | dict(controls)
        return {"main": main, "buffer_count": buffer_count, "controls": controls, "sensor": sensor}

    def configure(self, config):
        self.config = config
        if told("yuyv"):
            config["main"]["format"] = "YUYV"  # without a word
        width, height = config["main"]["size"]
        rows = np.zeros((height, (3 * width // 64 + 1) * 64), np.uint8)  # padded
        self.buffer = rows[:, : 3 * width].reshape(height, width, 3)
        self.scene = np.random.default_rng(0).integers(0, 256, (height // 8 + 1, width // 8 + 1, 3), np.uint8)
        self.scene[0, 0] = BLUE
        self.scene = self.scene.repeat(8, 0).repeat(8, 1)[:height, :width]

    def camera_configuration(self):
        return self.config

    def start(self):
        self.started = True

    def capture_request(self, wait=None):
        maybe_hang()
        if told("stall") or not self.started or self.held == self.config["buffer_count"]:
            self.jobs += 1
            threading.Event().wait(wait)
            raise TimeoutError
        self.stamps.append(time.monotonic_ns())
        time.sleep(self.config["controls"]["FrameDurationLimits"][0] / 1e6)
        self.buffer[:] = self.scene
        self.held += 1
        return CompletedRequest(self)

    def cancel_all_and_flush(self):
        self.jobs = 0

    def close(self):
        atexit.unregister(self.close)
        maybe_hang()
        if self.jobs:  # stopping queues behind a capture that timed out
            threading.Event().wait()
        if self.is_open:
            self.notifymeread.close()
            os.close(self.notifyme_w)
        self.is_open = False


class CompletedRequest:
    def __init__(self, camera):
        self.camera, self.stamp = camera, camera.stamps[-1]

    def get_metadata(self):
        assert self.camera, "released"
        return {"SensorTimestamp": self.stamp}

    def release(self):
        assert self.camera, "released twice"
        self.camera.buffer[:] = 0  # the sensor writes over it
        self.camera.held -= 1
        self.camera = None


class MappedArray:
    def __init__(self, request, stream, reshape=True, write=True):
        self.array = request.camera.buffer

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.array = None
