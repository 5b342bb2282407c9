"""What the runtime's tests and long checks share: a scene, a real service process, and made-up logs."""

import json
import math
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from edge.outputs.log import find_runs, holds_log
from edge.outputs.log.names import parse
from edge.outputs.log.writer import LogWriter

ROOT = Path(__file__).parents[2]
EDGETRACK = [sys.executable, "-m", "edge_tools"]
BOX = [40, 45, 30, 30]
HELLO = {"type": "hello", "protocol": 1, "board": "0000aaaa", "run": 1, "source": "test", "size": [160, 120]}
_random = np.random.default_rng(1)
_GROUND = _random.integers(90, 110, (120, 160, 3), np.uint8)
_THING = np.kron(_random.integers(0, 255, (5, 5, 3), np.uint8), np.ones((6, 6, 1), np.uint8))


def true_x(index):
    """The thing swings from x = 40 to 120 and back, every four seconds at 30 fps."""
    return round(80 - 40 * math.cos(index * math.pi / 60))


def scene(index, hidden=False):
    frame = _GROUND.copy()
    if not hidden:
        frame[45:75, true_x(index) : true_x(index) + 30] = _THING
    return frame


def until(condition, timeout_s=60):
    """Wait for a true value, and give it."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def first(client, condition, timeout_s=60):
    """The next message that meets a condition."""
    deadline = time.monotonic() + timeout_s
    while True:
        message = client.receive(max(deadline - time.monotonic(), 0))
        assert message and time.monotonic() < deadline, "no such message came"
        if condition(message):
            return message


def of_type(kind, messages):
    return [message for message in messages if message["type"] == kind]


def connect(path):
    peer = socket.socket(socket.AF_UNIX)
    peer.settimeout(60)
    peer.connect(str(path))
    return peer


def replies(peer):
    return (message for message in map(json.loads, peer.makefile("rb")) if message["type"] == "reply")


def environment(folder):
    paths = os.pathsep.join([str(ROOT), str(ROOT / "tools")])
    return {**os.environ, "XDG_RUNTIME_DIR": str(folder), "XDG_STATE_HOME": str(folder), "PYTHONPATH": paths}


def start_service(folder, *flags, camera="steady", wrap=(), **options):
    """`edgetrack run` in a process of its own, on one of the cameras of `fake_camera.py`."""
    places = ["--socket", str(folder / "s"), "--log", str(folder / "log")]
    command = [*wrap, sys.executable, "-m", "tests.runtime.fake_camera", camera, "run", "picamera", *places, *flags]
    options = {"stdout": subprocess.DEVNULL, **options}
    return subprocess.Popen(list(map(str, command)), cwd=folder, env=environment(folder), **options)


def usage(pid):
    """A process's memory in MB, its descriptors and its threads."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmRSS"].split()[0]) / 1024, len(list(Path(f"/proc/{pid}/fd").iterdir())), int(status["Threads"])


def made_up_frames(count, events=(), idle=range(0)):
    """Messages at 30 fps, with an event after each frame named in `events`, and no target in those of `idle`."""
    random, messages = np.random.default_rng(2), []
    for index in range(count):
        box, now = (random.integers(0, 3000, 4) / 10).tolist(), round(index / 30, 6)
        targets = [] if index in idle else [{"id": 1, "state": "tracking", "box": box, "confidence": 0.9}]
        messages.append({"type": "frame", "seq": len(messages), "frame": index, "time": now, "targets": targets})
        if index in events:
            messages.append({"type": "event", "seq": len(messages), "name": "fall", "time": now})
    return messages


def write_log(folder, messages, quota_bytes=10**9, board=HELLO["board"]):
    log = LogWriter(folder, board, quota_bytes)
    log.head({**HELLO, "board": board, "run": log.run}, {})
    for message in messages:
        while log.congested:
            time.sleep(0.001)
        log.publish([message], None)
    log.close()
    return log


def segments(folder):
    return [segment for run in find_runs([folder]) for segment in run.segments] if holds_log(folder) else []


def clips(folder):
    return sorted(parse(path) for path in folder.rglob("*-clip.mcap"))
