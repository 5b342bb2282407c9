import http.client
import itertools
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import closing
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest

import edge
from edge.sources import Source
from edge_tools import cli
from tests.runtime import rig


class Walk:
    """A patterned square walks right at 30 px a second, through a door from 4.0 s to 6.1 s. Ten seconds at 30 fps."""

    size = (400, 160)
    door = {"name": "door", "polygon": [[172, 20], [202, 20], [202, 140], [172, 140]]}  # noqa: RUF012

    def __init__(self):
        chance = np.random.default_rng(1)
        self._square = cv2.resize(chance.integers(0, 256, (6, 6, 3), np.uint8), (32, 32), interpolation=0)
        self._ground = cv2.resize(chance.integers(90, 120, (8, 20, 3), np.uint8), self.size)

    def box(self, index):
        return [20 + index, 64, 32, 32]

    def image(self, index):
        """The frame's number is written in binary along its top edge."""
        image, (x, y, w, h) = self._ground.copy(), self.box(index)
        image[y : y + h, x : x + w] = self._square
        image[:16, :160] = np.repeat([255 * (index >> bit & 1) for bit in range(10)], 16)[:, None]
        return image

    def index_of(self, image):
        return sum(1 << bit for bit in range(10) if image[8, 16 * bit + 8].mean() > 128)

    def record(self, folder, frames=300, commands=None, rate=30, **config):
        """Writes a log and gives its messages. `commands` holds one for each of some frames."""
        config = {"socket": False, "log": str(folder), "zones": [self.door], "boxes": [self.box(0)], **config}
        source = Source()
        source.name, source.size = config.get("source", "picamera"), self.size
        with edge.Runtime(config, source=source) as runtime:
            for index in range(frames):
                if command := (commands or {}).get(index):
                    runtime.submit(command, lambda reply: reply["ok"] or pytest.fail(reply["error"]))
                runtime.step(self.image(index), index / rate)
        return list(edge.read_log(folder, run=runtime.status()["run"]))


class Pair(Walk):
    """A second square walks the other way, lower down."""

    def other_box(self, index):
        return [350 - index // 2, 116, 32, 32]

    def image(self, index):
        image, (x, y, w, h) = super().image(index), self.other_box(index)
        image[y : y + h, x : x + w] = 255 - self._square
        return image


@pytest.fixture(scope="session")
def pair():
    return Pair()


@pytest.fixture(scope="session")
def walk():
    return Walk()


@pytest.fixture(scope="session")
def walked(walk, tmp_path_factory):
    """A log of the walk with one second of clips around each event, and its messages. Tests must not change it."""
    folder = tmp_path_factory.mktemp("walked")
    return folder, walk.record(folder, clips={"enabled": True, "before_s": 1, "after_s": 1})


@pytest.fixture
def replay(capfd, tmp_path, monkeypatch):
    """Runs the command in a scratch folder and gives its output, or with `fails` its one line of complaint."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        capfd.readouterr()
        status = cli.main(["replay", *map(str, arguments)])
        out, err = capfd.readouterr()
        assert status == (2 if fails else 0), err
        assert not fails or err.count("\n") == 1
        return err if fails else out

    return run


@pytest.fixture
def launch(tmp_path):
    """Starts an edgetrack command, and gives the process and the line's match once it has printed `ready`."""
    processes = []

    def start(*arguments, ready=r"http://\S+"):
        command = [sys.executable, "-m", "edge_tools", *map(str, arguments)]
        environment = {**os.environ, "XDG_RUNTIME_DIR": str(tmp_path)}
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, cwd=tmp_path, env=environment)
        processes.append(process)
        said = ""
        while not (found := re.search(ready, said)):
            said += (line := process.stderr.readline())
            assert line, said
        return process, found[0]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def fetch():
    """One request to a page of the test's own. Gives the status, the first line of the body, and the rest."""

    def request(url, path="", body=None, **headers):
        parts = urlsplit(url)
        with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
            data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
            target = path if path.startswith("/") else parts.path + path
            connection.request("GET" if body is None else "POST", target, data, headers)
            response = connection.getresponse()
            line, _, rest = response.read().partition(b"\n")
        is_data = response.headers["Content-Type"] == "application/octet-stream"
        return response.status, json.loads(line) if is_data else line.decode(), rest

    return request


@pytest.fixture(scope="session")
def until():
    return rig.until


class Camera:
    """Feeds a Runtime about 30 frames a second. The scene moves only as far as `goal`, however slow the test is."""

    def __init__(self, render, config):
        self.source = Source()
        self.source.name, self.source.live = "picamera", True
        self.runtime = edge.Runtime({"socket": False, "page": {"enabled": True}, **config}, source=self.source)
        self.url = self.runtime.status()["page"]
        self.index = self.goal = 0
        self.messages, self.targets, self.time = [], [], 0.0
        self._render, self._stopping = render, threading.Event()
        self._thread = threading.Thread(target=self._feed)
        self._thread.start()

    def go_to(self, index):
        self.goal = index
        rig.until(lambda: self.index == index)

    def wait(self, seconds):
        """On its own clock."""
        until = self.time + seconds
        rig.until(lambda: self.time >= until)

    def tell(self, command, **fields):
        answers = []
        self.runtime.submit({"command": command, **fields}, answers.append)
        return rig.until(lambda: answers)[0]

    def stop(self):
        self._stopping.set()
        self._thread.join()
        self.runtime.close()

    def _feed(self):
        """No frame comes while the source has a `problem`."""
        for count in itertools.count():
            if self._stopping.wait(1 / 30):
                return
            if self.source.problem:
                self.messages += self.runtime.idle()
            else:
                index = self.index + (self.index < self.goal)
                frame, *others = self.runtime.step(self._render(index), count / 30)
                self.messages += others
                self.index, self.targets = index, frame["targets"]
            self.time = count / 30


@pytest.fixture
def camera(tmp_path):
    cameras = []

    def start(render, **config):
        cameras.append(Camera(render, {"log": str(tmp_path / "log"), **config}))
        return cameras[-1]

    yield start
    for one in cameras:
        one.stop()


@pytest.fixture(autouse=True)
def own_state(tmp_path, monkeypatch):
    """The page keeps its address there."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.delenv("JOURNAL_STREAM", raising=False)
