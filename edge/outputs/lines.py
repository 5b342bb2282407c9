"""Messages as JSON lines on a file descriptor, such as standard output."""

from __future__ import annotations

import os
import select
from typing import TYPE_CHECKING

import msgspec

from edge.outputs import Output

if TYPE_CHECKING:
    from edge.geometry import Image
    from edge.messages import Message

BACKLOG_BYTES = 256 << 10
_lines = msgspec.json.Encoder().encode_lines


class Lines(Output):
    """If `lossless`, a slow reader holds the frames back; otherwise it loses whole lines."""

    def __init__(self, descriptor: int, lossless: bool) -> None:
        self._descriptor, self._lossless = descriptor, lossless
        self._unsent = bytearray()
        self._lost, self._losing = 0, False
        self.broken = False  # the reader has gone

    @property
    def problems(self) -> list[str]:
        return [f"standard output is not being read, and has lost {self._lost} messages"] if self._losing else []

    def publish(self, messages: list[Message], image: Image | None) -> None:
        self._losing = len(self._unsent) > BACKLOG_BYTES
        if self._losing:
            self._lost += len(messages)
        else:
            self._unsent += _lines(messages)
        try:
            while self._unsent and (self._lossless or select.select([], [self._descriptor], [], 0)[1]):
                del self._unsent[: os.write(self._descriptor, self._unsent[: select.PIPE_BUF])]
        except BrokenPipeError:
            self.broken = True

    def stop_waiting(self) -> None:
        self._lossless = False
