"""The real process on live cameras, with this test in systemd's place."""

import io
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest
from mcap.stream_reader import StreamReader

import edge

SLOW_EXIT = """
import time

class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(3)

slow = Slow()
"""


class Service:
    def __init__(self, folder, *arguments):
        self.log, self.output = folder / "log", folder / "output"
        self.manager = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.manager.bind(str(folder / "n"))
        self.manager.settimeout(60)
        places = ["--socket", folder / "s", "--log", self.log]
        with self.output.open("w") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "edge_tools", "run", *arguments, *places],
                env=os.environ | {"NOTIFY_SOCKET": str(folder / "n")},
                stdout=output,
                stderr=output,
            )
        assert self.manager.recv(99) == b"READY=1"
        self.client = edge.Client(folder / "s", reconnect=False)

    def wait_for(self, kind, condition=bool):
        deadline = time.monotonic() + 60
        while message := self.client.receive(deadline - time.monotonic()):
            if message["type"] == kind and condition(message):
                return message
        raise AssertionError(self.output.read_text())

    def stop(self):
        """SIGTERM, and the seconds that it took."""
        began = time.monotonic()
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(60) == 0, self.output.read_text()
        return time.monotonic() - began


@pytest.fixture
def start(tmp_path):
    services = []
    yield lambda *arguments: services.append(Service(tmp_path, *arguments)) or services[-1]
    for service in services:
        service.process.kill()
        service.process.wait()
        service.manager.close()
        service.client.close()


def test_without_a_camera_it_says_so_once_feeds_the_watchdog_and_recovers(faults, start):
    (faults / "absent").touch()
    service = start("picamera")
    for _ in range(2):
        service.wait_for("status", lambda status: "not found" in str(status["problems"]))
        assert service.manager.recv(99) == b"WATCHDOG=1"
    (faults / "absent").unlink()
    service.wait_for("frame", lambda frame: frame["frame"] > 30)
    service.wait_for("status", lambda status: not status["problems"])
    service.stop()
    journal = service.output.read_text()
    assert journal.count("not found") == 1 and len(journal.splitlines()) < 20, journal


def test_a_camera_that_hangs_is_published_and_does_not_hold_up_the_exit(faults, start):
    service = start("picamera", "--box", "200,200,64,64")
    last = service.wait_for("frame", lambda frame: frame["targets"])
    (faults / "hang").touch()
    service.wait_for("status", lambda status: status["problems"] == ["camera picamera: no picture is arriving"])
    assert service.stop() < 2 * max(1, os.getloadavg()[0])
    assert last in list(edge.read_log(service.log))
    while (state := service.manager.recv(99)) == b"WATCHDOG=1":
        pass
    assert state == b"STOPPING=1"


def test_a_driver_that_wakes_during_the_exit_does_not_abort_it(stream, start, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SLOW_EXIT)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    service = start(stream.url)
    service.wait_for("frame")
    stream.silent = True
    service.wait_for("status", lambda status: status["problems"])
    threading.Timer(1.5, stream.done.set).start()  # the read returns, in C++ that cannot be unwound
    service.stop()


def test_boxes_and_zones_follow_a_stream_to_its_new_size_and_its_password_stays_hidden(stream, start, tmp_path):
    config = tmp_path / "config.toml"
    zone = "[[zones]]\nname = 'corner'\npolygon = [[0, 0], [40, 0], [0, 30]]"
    config.write_text(f"source = '{stream.url}'\nboxes = [[100, 80, 60, 60]]\n{zone}")
    service = start("--config", config, "--json")
    service.wait_for("frame", lambda frame: frame["frame"] > 10)
    stream.size = (640, 480)
    hello = service.wait_for("hello", lambda hello: hello["size"] == [640, 480])
    assert hello["zones"][0]["polygon"] == [[0, 0], [80, 0], [0, 60]]
    [target] = service.wait_for("frame", lambda frame: frame["targets"][0]["box"])["targets"]
    assert target["id"] == 1 and target["box"] == pytest.approx([200, 160, 120, 120], abs=8)

    status = service.client.command("status")
    service.stop()
    logged = [list(StreamReader(io.BytesIO(path.read_bytes())).records) for path in service.log.glob("*.mcap")]
    assert "log_quota_mb" in str(logged) and "***@127.0.0.1" in status["source"]
    assert stream.password not in f"{status} {logged} {service.output.read_text()}"
