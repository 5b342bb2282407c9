"""One client of the socket: what waits to be sent to it, and the commands that it sends."""

import socket
from collections import deque
from contextlib import suppress
from time import monotonic

from edge.errors import InputError

BACKLOG_BYTES = 256 << 10  # past this a client loses its oldest lines, and sees a gap in `seq`
MAX_COMMAND_BYTES = 16 << 10
COMMANDS_PER_S = 100  # and as many in one burst


class Connection:
    def __init__(self, peer: socket.socket) -> None:
        peer.setblocking(False)
        self.peer = peer
        self.listening = True  # until it has no more to say
        self.refused = False  # it is closed as soon as it has been told why
        self.unsent = b""  # the rest of what was begun, which must go before anything else
        self._backlog: deque[bytes] = deque()
        self._backlog_bytes = 0
        self._heard = b""
        self._allowance, self._allowed_at = float(COMMANDS_PER_S), monotonic()

    def send(self, lines: bytes) -> bool:
        """Never waits. True if this is what made the client fall behind."""
        if self.refused:
            return False
        if not self.unsent:
            self._write(lines)
            return bool(self.unsent)
        self._backlog.append(lines)
        self._backlog_bytes += len(lines)
        while self._backlog_bytes > BACKLOG_BYTES:
            self._backlog_bytes -= len(self._backlog.popleft())
        return False

    def refuse(self, why: bytes) -> None:
        """Make this the last line. Closing with input unread would reset the connection, and the line could be lost."""
        with suppress(OSError):
            self.peer.shutdown(socket.SHUT_RD)
            while self.peer.recv(1 << 16):
                pass
        self.send(why)
        self.listening, self.refused = False, True

    def flush(self) -> None:
        self._write(self.unsent)
        while self._backlog and not self.unsent:
            some = b"".join([self._backlog.popleft() for _ in range(min(len(self._backlog), 64))])
            self._backlog_bytes -= len(some)
            self._write(some)

    def receive(self) -> list[bytes]:
        """The lines that have come. Raises ValueError for one that is too long."""
        try:
            data = self.peer.recv(4096)
        except BlockingIOError:
            return []
        except OSError:
            data = b""
        self.listening = bool(data)
        *lines, self._heard = (self._heard + (data or b"\n")).split(b"\n")
        if max(map(len, (self._heard, *lines))) > MAX_COMMAND_BYTES:
            raise InputError(f"a command may be at most {MAX_COMMAND_BYTES} bytes long")
        return [line for line in lines if line.strip()]

    def spend(self) -> None:
        """Count one command. Raises ValueError if they come too fast."""
        now = monotonic()
        self._allowance = min(self._allowance + (now - self._allowed_at) * COMMANDS_PER_S, COMMANDS_PER_S) - 1
        self._allowed_at = now
        if self._allowance < 0:
            raise InputError(f"a client may send at most {COMMANDS_PER_S} commands a second")

    def _write(self, data: bytes) -> None:
        try:
            self.unsent = data[self.peer.send(data, socket.MSG_NOSIGNAL) :]
        except BlockingIOError:
            self.unsent = data
        except OSError:  # it has gone, which the server's poll will see
            self.unsent = b""
