"""Commands on their way from any thread to the frame loop."""

from __future__ import annotations

import math
import threading
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from edge.errors import InputError
from edge.runtime.commands import Command, OnReply, Track

if TYPE_CHECKING:
    from edge.follow.recovery import Recovery
    from edge.runtime.rules import Rules

MAX_WAITING = 256
FRAME_WAIT_S = 3.0  # a box drawn longer ago than this no longer says where the thing is


class Request(NamedTuple):
    command: Command
    on_reply: OnReply
    handover: Recovery | None = None  # for a box that was drawn on an earlier frame
    rules: Rules | None = None  # already loaded, for a command that changes them


class Inbox:
    def __init__(self) -> None:
        self.waiting: list[tuple[Request, float]] = []  # each with the moment at which it gives up on a frame
        self._lock = threading.Lock()
        self._closed = False

    def check_room(self) -> None:
        if self._closed:
            raise InputError("edgetrack has stopped")
        if len(self.waiting) >= MAX_WAITING:
            raise InputError(f"{MAX_WAITING} commands are already waiting")

    def put(self, request: Request, patient: bool = False) -> None:
        wait_s = math.inf if patient else FRAME_WAIT_S if isinstance(request.command, Track) else 0.0
        with self._lock:
            if request.rules is None:  # new rules are already on disk, so their room was checked beforehand
                self.check_room()
            self.waiting.append((request, monotonic() + wait_s))

    def take(self, now: float = math.inf) -> list[Request]:
        with self._lock:
            taken = [request for request, deadline in self.waiting if deadline <= now]
            self.waiting = [entry for entry in self.waiting if entry[1] > now]
        return taken

    def take_without_frame(self) -> list[Request]:
        """All but the `track` commands that can still wait."""
        return self.take(monotonic())

    def close(self) -> list[Request]:
        self._closed = True
        return self.take()
