import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

import edge
from tests.runtime.rig import EDGETRACK, environment, start_service


@pytest.fixture
def home(monkeypatch):
    """A scratch folder whose path is short enough for a socket, which also stands for the XDG folders."""
    with tempfile.TemporaryDirectory(prefix="edge") as folder:
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        monkeypatch.setenv("XDG_STATE_HOME", folder)
        monkeypatch.setattr("edge.places.SERVICE_SOCKET", Path(folder) / "run/edgetrack/edgetrack.sock")
        monkeypatch.setattr("edge.places.SERVICE_LOG", Path(folder) / "service/log")
        yield Path(folder)


@pytest.fixture
def runtime(home):
    with edge.Runtime({"socket": home / "s", "log": home / "log"}) as running:
        yield running


@pytest.fixture
def processes(home):
    started = []
    # A test that hangs on a pipe fails instead, once the other end has gone.
    deadline = threading.Timer(120, lambda: [process.kill() for process in started])
    deadline.start()
    yield started
    deadline.cancel()
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def service(home, processes):
    def start(*flags, **options):
        processes.append(start_service(home, *flags, **options))
        return processes[-1]

    return start


@pytest.fixture
def launch(home, processes):
    def start(*words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        processes.append(subprocess.Popen([*EDGETRACK, *map(str, words)], cwd=home, env=environment(home), **options))
        return processes[-1]

    return start
