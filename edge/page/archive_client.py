"""Starts the process of `archive.py` when it is first needed, and again after it has gone, and asks it."""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from edge.errors import InputError
from edge.page.server import Answer

IDLE_S = 60.0  # after which the process ends, and its memory is free again
PATIENCE_S = 20.0  # for those who asked earlier


class ArchiveClient:
    def __init__(self, folder: Path, running: str, file: str | None) -> None:
        self._about = folder, running, file
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def ask(self, route: str, query: dict[str, Any]) -> Answer:
        if not self._lock.acquire(timeout=PATIENCE_S):
            raise InputError("the log's disk is not answering")
        try:
            answer = self._try(route, query) or self._try(route, query)  # it may just have ended for want of work
        finally:
            self._lock.release()
        if not isinstance(answer, tuple):
            raise InputError(answer or "the log could not be read")
        return answer

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()

    def _try(self, route: str, query: dict[str, Any]) -> Answer | str | None:
        try:
            if not (self._process or self._closed):
                self._process = _start()
                _exchange(self._process, (*self._about, IDLE_S))
            return _exchange(self._process, (route, query)) if self._process else None
        except (OSError, EOFError, pickle.UnpicklingError):
            if process := self._process:
                process.kill()
                with suppress(OSError), process:  # which closes its pipes
                    self._process = None
            return None


def _start() -> subprocess.Popen[bytes]:
    """In a session of its own, out of the way of Ctrl-C. It ends when its input does."""
    settings = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "edge.page.archive"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | settings,
        start_new_session=True,
    )
    threading.Thread(target=process.wait, name="archive", daemon=True).start()
    return process


def _exchange(process: subprocess.Popen[bytes], question: object) -> Answer | str:
    assert process.stdin and process.stdout
    pickle.dump(question, process.stdin)
    process.stdin.flush()
    answer: Answer | str = pickle.load(process.stdout)
    return answer
