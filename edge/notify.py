"""Tell systemd how the service is doing (see sd_notify(3)). Outside systemd nothing is sent."""

import os
import socket
from contextlib import suppress
from time import monotonic

FEED_S = 1.0


class Notifier:
    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address  # "@" is the abstract namespace
        self._next_feed = 0.0

    def ready(self) -> None:
        self._send(b"READY=1")

    def alive(self) -> None:
        """Feed the watchdog. Only the frame loop calls this, so that a loop which hangs is restarted."""
        if self._address and (now := monotonic()) >= self._next_feed:
            self._next_feed = now + FEED_S
            self._send(b"WATCHDOG=1")

    def stopping(self) -> None:
        self._send(b"STOPPING=1")

    def _send(self, state: bytes) -> None:
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                line.sendto(state, socket.MSG_DONTWAIT, self._address)
