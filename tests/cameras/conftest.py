import base64
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge.settings.camera import CameraConfig
from edge.sources import capture, live
from edge.sources.camera import open_camera
from edge.sources.pi import driver as picamera

FAKE = Path(__file__).with_name("fake")
PASSWORD = "hunter2"


@pytest.fixture
def faults(tmp_path, monkeypatch):
    """Put the fake picamera2 in place, also for child processes. Files in the folder returned make it misbehave."""
    folder = tmp_path / "faults"
    folder.mkdir()
    monkeypatch.setenv("FAKE_CAMERA", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(FAKE), prepend=":")
    monkeypatch.syspath_prepend(FAKE)
    yield folder
    (folder / "hang").unlink(missing_ok=True)
    sys.modules.pop("picamera2", None)


@pytest.fixture
def camera(monkeypatch):
    """Open cameras whose waits are shortened, and close them afterwards."""
    for name, seconds in {"TURN_S": 0.02, "STALL_S": 0.3, "RETRY_S": 0.01}.items():
        monkeypatch.setattr(live, name, seconds)
    for driver in (capture, picamera):
        monkeypatch.setattr(driver, "PATIENCE_S", 1.0)
    sources = []

    def opened(spec, **settings):
        sources.append(open_camera(spec, CameraConfig(**settings)))
        return sources[-1]

    yield opened
    for source in sources:
        source.close()


@pytest.fixture
def until():
    """Take a source's turns until one meets the condition (by default, until a frame comes), and return that one."""

    def take(source, condition=lambda frame: frame):
        deadline = time.monotonic() + 60
        for frame in source:
            if condition(frame):
                return frame
            assert time.monotonic() < deadline, source.problem

    return take


class Mjpeg(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] != "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode():
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        size, self.server.connections = self.server.size, self.server.connections + 1
        blocks = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
        jpeg = cv2.imencode(".jpg", cv2.resize(blocks, size, interpolation=cv2.INTER_NEAREST))[1].tobytes()
        part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
        while self.server.size == size and not self.server.done.wait(1 / 50):
            if not self.server.silent:
                try:
                    self.wfile.write(part.replace(jpeg, self.server.spoilt.pop()(jpeg)) if self.server.spoilt else part)
                except OSError:
                    return

    def log_message(self, *_):
        pass


@pytest.fixture
def stream():
    """An MJPEG camera on loopback, behind a password. Set `silent` or `size` to make it stop or change."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Mjpeg) as server:
        server.size, server.silent, server.done, server.password = (320, 240), False, threading.Event(), PASSWORD
        server.connections, server.spoilt = 0, []  # functions, each of which spoils one frame
        server.url = f"http://admin:{PASSWORD}@127.0.0.1:{server.server_port}/video"
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.done.set()
        server.shutdown()
