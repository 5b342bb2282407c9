"""The log as an output. The frame loop only queues bytes; a thread of its own touches the disk."""

from __future__ import annotations

import atexit
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import msgspec

from edge.messages import NOTABLE_TYPES
from edge.outputs import Output
from edge.outputs.log.folder import LogFolder

if TYPE_CHECKING:
    from edge.geometry import Image
    from edge.messages import Message, Steps
    from edge.outputs.log.segment import Entry, SegmentFile

SYNC_S = 0.95  # a little under a second, so that a live source's chunks close on this clock alone
SEGMENT_S = 600.0
STALL_S = 2.0
QUEUE_BYTES = 8 << 20  # about six minutes of one target
HURRY_BYTES = 256 << 10
ENTRY_BYTES = 300  # what Python spends on an entry, besides its JSON and as much again for its steps

_encode = msgspec.json.Encoder().encode


class LogWriter(Output):
    def __init__(self, folder: Path, board: str, quota_bytes: int) -> None:
        self.disk = LogFolder(folder, board, quota_bytes)
        self.folder, self.run = self.disk.path, self.disk.run.number
        self._queue: deque[Entry] = deque()
        self._heading = (b"", b"")
        # Each count is changed by one thread only.
        self._bytes_in = self._bytes_out = self._refused = self._failed = 0
        self._failure: str | None = None
        self._cause = "the disk is not answering"  # of the latest loss
        self._busy_since: float | None = None
        self._segment: SegmentFile | None = None
        self._wake, self._closing = threading.Event(), False
        self._thread = threading.Thread(target=self._work, name="log", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # for a program that forgets to

    @property
    def unlogged(self) -> int:
        return self._refused + self._failed

    @property
    def loss(self) -> str | None:
        lost = self.unlogged or (self._closing and len(self._queue))
        return f"{lost} messages were not logged to {self.folder}: {self._cause}" if lost else None

    @property
    def congested(self) -> bool:
        """Whoever can wait, such as a file, should do so."""
        return self._bytes_in - self._bytes_out > 4 * HURRY_BYTES

    @property
    def problems(self) -> list[str]:
        since = self._busy_since
        stalled = since is not None and monotonic() - since > STALL_S
        cause = "the disk is not answering" if stalled else self._failure or self.disk.shortage
        return [f"log {self.folder}: {cause}"] if cause else []

    def head(self, hello: Message, settings: dict[str, Any]) -> None:
        """Set what each segment begins with. If that is a change, the next message starts a new one."""
        if (heading := (_encode(hello), _encode(settings))) != self._heading:
            self._heading = heading

    def publish(self, messages: list[Message], image: Image | None, steps: Steps | None = None) -> None:
        queued = self._bytes_in - self._bytes_out
        if queued > HURRY_BYTES:
            if not self._wake.is_set():
                self._wake.set()
            if queued > QUEUE_BYTES and (queued > 2 * QUEUE_BYTES or all(map(_routine, messages))):
                self._refused += len(messages)
                return
        for message in messages:
            content = _encode(message)
            self._queue.append((message["type"], message["time"], message.get("seq", 0), content, steps, self._heading))
            self._bytes_in += 2 * len(content) + ENTRY_BYTES
            steps = None

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closing = True
        self._wake.set()
        self._thread.join()

    def _work(self) -> None:
        with suppress(OSError):  # tried again with the first segment
            self.disk.count_run()
        due, last = monotonic(), False
        while not last:
            if not self._wake.wait(max(due + SYNC_S - monotonic(), 0)):
                due = monotonic()
            self._wake.clear()
            last = self._closing
            batch = [self._queue.popleft() for _ in range(len(self._queue))]
            self._busy_since = monotonic()
            self._store(batch, last)
            self._busy_since = None
            self._bytes_out += sum(2 * len(entry[3]) + ENTRY_BYTES for entry in batch)
        self.disk.release()

    def _store(self, batch: list[Entry], last: bool) -> None:
        from edge.outputs.log.segment import SegmentFile, seconds  # slow to import, so not before the first result

        stored = 0
        try:
            for second in seconds(batch):
                _, time, *_, heading = second[0]
                if self._segment and not self._segment.takes(time, heading, SEGMENT_S):
                    self._finish_segment()
                self._segment = self._segment or SegmentFile(self.disk, time, heading)
                self._segment.write(second)
                stored += len(second)
                self._failure = None
            if self._segment and last:
                self._finish_segment()
            elif self._segment and batch:
                self._segment.sync()
        except Exception as error:  # whatever it is, this thread must live to say so and to try again
            self._cause = str(getattr(error, "strerror", None) or error)
            self._failure = f"{self._cause}; messages are not being logged"
            self._failed += len(batch) - stored
            if self._segment:
                self._segment.abandon()
                self._segment = None

    def _finish_segment(self) -> None:
        assert self._segment
        self._segment.finish()
        self._segment = None


def _routine(message: Message) -> bool:
    """Events and marks are few and matter most, so they still find room when frames no longer do."""
    return message["type"] not in NOTABLE_TYPES
