"""A stand-in for picamera2 0.3.38 on a Zero 2 W that keeps its contract, traps included.

A file in the folder $FAKE_CAMERA changes it: `absent`, `stall` (no frames), `hang` (no call returns), `yuyv`, `old`
(before 0.3.20), `booting` (the video devices are not ready), `module3` (in place of a Camera Module 2), and `light`,
which holds a number.
"""

import atexit
import math
import os
import threading
import time
from pathlib import Path

import numpy as np

BLUE = (200, 60, 20)  # the top left corner, as B, G, R
CMA_BYTES = 50e6
DISCARDED = 10  # frames at the start
# Each mode's size, bits, rate, and the part of the sensor that it sees.
MODULE_2 = [
    ((640, 480), 10, 103.33, (1000, 752, 1280, 960)),
    ((1640, 1232), 10, 41.85, (0, 0, 3280, 2464)),
    ((1920, 1080), 10, 47.57, (680, 692, 1920, 1080)),
    ((3280, 2464), 10, 21.19, (0, 0, 3280, 2464)),
    ((1640, 1232), 8, 83.7, (0, 0, 3280, 2464)),
]
MODULE_3 = [
    ((1536, 864), 10, 120.13, (768, 432, 3072, 1728)),
    ((2304, 1296), 10, 56.03, (0, 0, 4608, 2592)),
    ((4608, 2592), 10, 14.35, (0, 0, 4608, 2592)),
]
opened = []


def told(fault):
    return Path(os.environ["FAKE_CAMERA"], fault).exists()


def maybe_hang():
    while told("hang"):
        time.sleep(0.02)


def misfit(mode, size, bits):
    """A mode that is too small is eight times as bad as one that is too large, and its shape and bits count too."""
    (width, height), mode_bits = mode[:2]
    shorts = size[0] - width, size[1] - height, 1500 * (size[0] / size[1] - width / height)
    return sum(max(2 * short, -short / 4) for short in shorts) + 500 * abs(bits - mode_bits)


WRONG_PLATFORM = told("booting")  # decided once, at import


class Picamera2:
    def __init__(self, camera_num=0):
        read_end, self.notifyme_w = os.pipe()  # the write end leaks if opening fails
        self.notifymeread = os.fdopen(read_end, "rb")
        self.is_open = False
        if WRONG_PLATFORM or told("absent") or camera_num > 1 or any(camera.is_open for camera in opened):
            self.notifymeread.close()
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.is_open, self.started, self.jobs, self.held = True, False, 0, 0
        self.number, self.stamps, self.exposures = camera_num, [], []
        self.modes = MODULE_3 if told("module3") else MODULE_2
        self.sensor_resolution = max(self.modes)[0]
        self.camera_properties = {"Model": "imx708" if told("module3") else "imx219"}
        self.camera_controls = dict.fromkeys(["FrameDurationLimits", "ExposureTime", "ExposureValue", "AeExposureMode"])
        self.camera_controls["AnalogueGain"] = 1.0, 16.0, None
        self.camera_controls |= dict.fromkeys(["AfMode", "LensPosition"] * told("module3"))
        opened.append(self)
        atexit.register(self.close)

    @property
    def sensor_modes(self):
        for size, *_ in self.modes:
            self.configure(self.create_video_configuration({}, raw={"size": size}, buffer_count=4))
        return [dict(zip(("size", "bit_depth", "fps", "crop_limits"), mode, strict=True)) for mode in self.modes]

    def create_video_configuration(self, main, raw={}, buffer_count=6, controls=(), sensor=()):  # noqa: B006
        main = {"format": "XBGR8888", "size": (1280, 720)} | main
        controls = {"FrameDurationLimits": (33333, 33333)} | dict(controls)
        return {"main": main, "raw": raw, "buffer_count": buffer_count, "controls": controls, "sensor": dict(sensor)}

    def configure(self, config):
        asked, raw = config["sensor"], config["raw"]
        size = asked.get("output_size") or (raw or {}).get("size") or config["main"]["size"]
        size, bits, fps, crop = min(self.modes, key=lambda mode: misfit(mode, size, asked.get("bit_depth", 10)))
        buffer_bytes = 3 * math.prod(config["main"]["size"]) + (raw is not None) * math.prod(size) * bits / 8
        if config["buffer_count"] * buffer_bytes > CMA_BYTES:
            raise OSError(12, "Cannot allocate memory")
        self.config, self.controls = config | {"sensor": {"output_size": size, "bit_depth": bits}}, {}
        self.camera_controls["FrameDurationLimits"] = round(1e6 / fps), 11766829, None
        self.camera_controls["ScalerCrop"] = (0, 0, 64, 64), crop, crop
        self.set_controls(config["controls"])
        if told("yuyv"):
            config["main"]["format"] = "YUYV"  # without a word
        width, height = config["main"]["size"]
        rows = np.zeros((height, (3 * width // 64 + 1) * 64), np.uint8)  # padded
        self.buffer = rows[:, : 3 * width].reshape(height, width, 3)
        self.scene = np.random.default_rng(0).integers(0, 256, (height // 8 + 1, width // 8 + 1, 3), np.uint8)
        self.scene[0, 0] = BLUE
        self.scene = self.scene.repeat(8, 0).repeat(8, 1)[:height, :width]

    def set_controls(self, controls):
        if unknown := controls.keys() - self.camera_controls.keys():
            raise RuntimeError(f"Control {unknown.pop()} is not advertised by libcamera")
        self.controls |= controls

    def camera_configuration(self):
        return self.config

    def start(self):
        self.started = True

    def capture_request(self, wait=None):
        maybe_hang()
        light = Path(os.environ["FAKE_CAMERA"], "light")
        needed_us = 1000 / float((light.exists() and light.read_text()) or 1)
        shortest_us, longest_us = self.controls["FrameDurationLimits"]
        exposure_us = self.controls.get("ExposureTime") or min(needed_us, longest_us)
        period_s = max(shortest_us, exposure_us) / 1e6
        starting_s = 0 if self.stamps else DISCARDED * period_s
        stalled = told("stall") or not self.started or self.held == self.config["buffer_count"]
        if stalled or (wait and starting_s + period_s > wait):
            self.jobs += 1
            threading.Event().wait(wait)
            raise TimeoutError
        time.sleep(starting_s)
        self.stamps.append(time.monotonic_ns())
        self.exposures.append((exposure_us, min(max(needed_us / exposure_us, 1.0), 16.0)))
        time.sleep(period_s)
        self.buffer[:] = self.scene
        self.held += 1
        return CompletedRequest(self)

    if not told("old"):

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
        self.camera, self.stamp, self.exposure = camera, camera.stamps[-1], camera.exposures[-1]

    def get_metadata(self):
        assert self.camera, "released"
        return {"SensorTimestamp": self.stamp, "ExposureTime": self.exposure[0], "AnalogueGain": self.exposure[1]}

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
