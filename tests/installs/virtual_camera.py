"""Run our Pi driver on the real picamera2 and libcamera's virtual camera, and print what happened as JSON.

The virtual camera is not quite a Pi's, so the first half of this file bridges the gaps.
"""

import json
import os
import sys
import time
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import MagicMock

for unused in ["kms", "pykms", "prctl", "pidng", "pidng.camdefs", "pidng.core"]:  # previews, thread names, DNG files
    sys.modules[unused] = MagicMock()

import libcamera  # noqa: E402
from picamera2 import Picamera2  # noqa: E402
from picamera2.allocators import dmaallocator  # noqa: E402
from picamera2.dma_heap import UniqueFD  # noqa: E402

from edge.settings.camera import CameraConfig  # noqa: E402
from edge.sources.camera import open_camera  # noqa: E402
from edge.sources.pi import driver  # noqa: E402
from edge.sources.pi.library import Library  # noqa: E402


class PlainMemory:
    """In place of /dev/dma_heap."""

    def alloc(self, name, size):
        descriptor = os.memfd_create(name)
        os.ftruncate(descriptor, size)
        return UniqueFD(descriptor)

    def close(self):
        pass


def nv12_buffer(planes):
    """The virtual camera wants brightness and colour as two planes."""
    luma, chroma = planes[0], libcamera.FrameBuffer.Plane()
    chroma.fd, chroma.offset, chroma.length = luma.fd, luma.length * 2 // 3, luma.length // 3
    luma.length = chroma.offset
    return libcamera.FrameBuffer([luma, chroma])


def started_first(camera, make_requests=Picamera2._make_requests):
    """Its requests complete at once, before picamera2 has noted that it started."""
    camera.started = True
    cameras[:] = [camera]
    return make_requests(camera)


cameras = []
nv12_buffer.Plane = libcamera.FrameBuffer.Plane
dmaallocator.libcamera = SimpleNamespace(FrameBuffer=nv12_buffer)
dmaallocator.DmaHeap = PlainMemory
dmaallocator.fcntl = SimpleNamespace(ioctl=lambda *_: 0)
libcamera.FrameMetadata.status = property(lambda _: libcamera.FrameMetadata.Status.Success)  # 0.4 leaves it unset
Picamera2._make_requests = started_first
Picamera2._get_raw_modes = lambda _: [{"format": "SBGGR10", "size": (640, 480)}]  # it has no raw stream


def until(source, condition):
    return next(frame for frame in source if condition(frame))


def descriptors():
    return len(os.listdir("/proc/self/fd"))  # noqa: PTH208


driver.PATIENCE_S = 3.0
absent = open_camera("picamera:5", CameraConfig())
until(absent, lambda _: "not found" in (absent.problem or ""))
absent.close()

source = open_camera("picamera", CameraConfig(rotation=90))
frames = [until(source, bool) for _ in range(5)]
report = {"shape": frames[0][0].shape, "times": [time_s for _, time_s in frames], "contrast": frames[0][0].std()}

report["descriptors"] = []
for _ in range(3):
    stalled = cameras[:]
    cameras[-1].post_callback = lambda request: request.acquire()  # never given back, so the camera runs dry
    until(source, lambda _: "stopped sending" in (source.problem or ""))
    until(source, bool)
    assert cameras != stalled
    del stalled
    report["descriptors"].append(descriptors())

source.close()
while cameras[-1].is_open:
    time.sleep(0.1)

library, report["afresh"] = Library(), []
for _ in range(5):
    with suppress(OSError):
        library.open(5)
    report["afresh"].append((id(library.module.Picamera2), descriptors()))
library.module.Picamera2._get_raw_modes = Picamera2._get_raw_modes
sys.modules["picamera2.allocators.dmaallocator"].DmaHeap = PlainMemory
library.open(0).close()
print(json.dumps(report))
