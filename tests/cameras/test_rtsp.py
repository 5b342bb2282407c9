"""Against MediaMTX, a real RTSP server, on loopback."""

import os
import socket
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
import pytest

from edge.settings.camera import CameraConfig
from edge.sources.camera import open_camera

SERVER = Path(__file__).parents[2] / "build/mediamtx/bin/mediamtx"
SETTINGS = """
logDestinations: [stdout]
rtspAddress: 127.0.0.1:{0}
rtpAddress: 127.0.0.1:{1}
rtcpAddress: 127.0.0.1:{2}
rtspTransports: [udp, tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers: [{{user: admin, pass: hunter2, permissions: [{{action: publish}}, {{action: read}}]}}]
paths: {{all_others: {{}}}}
"""


class Camera:
    """It publishes H.264 at 15 fps, with a key frame every 2 s. Each frame shows its own number."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        (folder / "server.yml").write_text(SETTINGS.format(port, port // 2 * 2, port // 2 * 2 + 1))
        self.url, self.folder, self.taken = f"rtsp://admin:hunter2@127.0.0.1:{port}/door", folder, []
        self.start()

    def start(self):
        with (self.folder / "said").open("w") as said:
            self.server = subprocess.Popen([SERVER, "server.yml"], cwd=self.folder, stdout=said)
        self.wait_for("listener opened")
        self.thread = threading.Thread(target=self.publish)
        self.thread.start()
        self.wait_for("is publishing")

    def wait_for(self, words):
        deadline = time.monotonic() + 30
        while words not in (said := (self.folder / "said").read_text()):
            assert time.monotonic() < deadline and self.server.poll() is None, said
            time.sleep(0.02)
        return said

    def publish(self):
        with suppress(av.FFmpegError), av.open(self.url, "w", "rtsp", options={"rtsp_transport": "tcp"}) as out:
            stream = out.add_stream("libx264", rate=15, options={"g": "30", "tune": "zerolatency", "sc_threshold": "0"})
            stream.width, stream.height = 192, 96
            began, first = time.monotonic(), len(self.taken)
            while self.server.poll() is None:
                number = len(self.taken)
                self.taken.append(began + (number - first) / 15)
                time.sleep(max(self.taken[-1] - time.monotonic(), 0))
                bits = np.uint8([255 * (number >> bit & 1) for bit in range(12)]).repeat(16)
                out.mux(stream.encode(av.VideoFrame.from_ndarray(np.tile(bits, (96, 1)), "gray")))

    def taken_at(self, image):
        return self.taken[sum(int(image[48, 16 * bit + 8, 0] > 128) << bit for bit in range(12))]

    def stop(self):
        self.server.kill()
        self.server.wait()
        self.thread.join()


@pytest.fixture
def rtsp(tmp_path):
    if not SERVER.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("make build/mediamtx/.built")
    yield (camera := Camera(tmp_path))
    camera.stop()


def test_frames_come_over_tcp_with_true_times_from_the_first_and_again_after_a_restart(rtsp, until, capfd):
    source = open_camera(rtsp.url, CameraConfig())
    try:
        for _ in range(2):
            frames = [until(source) for _ in range(15)]
            errors_s = [source.zero + seconds - rtsp.taken_at(image) for image, seconds in frames]
            assert max(map(abs, errors_s)) < 0.5, errors_s
            assert "with TCP" in rtsp.wait_for("is reading").partition("is reading")[2]
            rtsp.stop()
            until(source, lambda frame: not frame and source.problem)
            assert "hunter2" not in source.problem + capfd.readouterr().err
            rtsp.start()
    finally:
        source.close()


def test_a_wrong_password_is_named_as_a_possible_cause(rtsp, camera, until):
    source = camera(rtsp.url.replace("hunter2", "wrong-one"))
    until(source, lambda _: "user and password" in (source.problem or ""))
