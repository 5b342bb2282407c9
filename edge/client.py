"""Reading a running edgetrack from another program. It needs no numpy and no kernel."""

import math
import select
import socket
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import msgspec

from edge import places
from edge.errors import InputError
from edge.files import PathLike
from edge.messages import Message, Newest

RETRY_S = 0.05
STALE_S = 3.0  # a service that has said nothing for this long has no newest frame
FIRST_FRAME_S = 0.5  # `latest` waits this long, once, for a service that has only just started
BEHIND_LINES = 100  # with this many unread, the service may be holding newer ones
_decode = msgspec.json.Decoder(Message).decode
_encode = msgspec.json.Encoder(enc_hook=lambda array: array.tolist()).encode


class Client:
    """A connection that comes back by itself when the service does. Read from one thread; any may `close` it."""

    def __init__(self, path: PathLike | None = None, *, camera: str | None = None, reconnect: bool = True) -> None:
        """Without a path: the user's socket for this camera, else the service's.

        Without `reconnect`, iterating ends with the run.
        """
        self.path = None if path is None else Path(path)
        self.camera = None if camera is None else places.camera_name(camera)
        self.hello: Message | None = None
        self._reconnect, self._closed = reconnect, False
        self._peer: socket.socket | None = None
        self._partial = b""
        self._zero: float | None = None  # when the source's time was 0, on the system's monotonic clock
        self._lines: deque[bytes] = deque()
        self._newest, self._asked, self._heard_at = Newest(), False, 0.0
        if not self._connect() and not reconnect:
            raise ConnectionError(f"no edgetrack is running at {' or '.join(map(str, self._paths()))}{self.hint()}")

    @property
    def connected(self) -> bool:
        return self._peer is not None

    def hint(self) -> str:
        """For someone who finds none running: the cameras that they may have meant."""
        others = [] if self.path else [name for name in places.running_cameras() if name != self.camera]
        return f"; --camera can name {', '.join(others)}" if others else ""

    def __iter__(self) -> Iterator[Message]:
        while (message := self.receive()) is not None:
            yield message

    def receive(self, timeout_s: float = math.inf) -> Message | None:
        """The next message, or None if none comes in time."""
        deadline = monotonic() + timeout_s
        while not self._lines:
            if self._peer:
                self._read(deadline - monotonic())
            elif self._closed or not self._reconnect:
                return None
            else:
                sleep(max(min(RETRY_S, deadline - monotonic()), 0))
                self._connect()
            if not self._lines and monotonic() >= deadline:
                return None
        message = _decode(self._lines.popleft())
        if message.get("type") == "hello":
            self.hello, self._zero = message, None
        elif message.get("type") == "status" and "taken" in message:
            self._zero = message["taken"] - message["time"]
        self._newest.note(message)
        return message

    def latest(self) -> Message | None:
        """The newest frame message, skipping all before it; None while the service or its camera is down."""
        if not self._peer and (self._closed or not self._reconnect or not self._connect()):
            return None
        while self._peer and len(self._lines) < BEHIND_LINES and self._read(0):
            pass
        if len(self._lines) >= BEHIND_LINES or not self._asked:
            deadline, self._asked = monotonic() + (0 if self._asked else FIRST_FRAME_S), True
            with suppress(OSError):
                self._newest.frame = self._ask({"command": "latest"}, STALE_S).get("latest")
            while not self._newest.frame and self._peer and monotonic() < deadline:
                self.receive(deadline - monotonic())
        while self._lines:
            self.receive()
        return self._newest.frame if self._peer and monotonic() - self._heard_at < STALE_S else None

    def age_s(self, frame: Message) -> float:
        """How long ago the camera took this frame of the current run."""
        if self._zero is None:
            status = self.command("status")
            self._zero = status["taken"] - status["time"]
        return float(monotonic() - self._zero - frame["time"])

    def command(self, command: str, timeout_s: float = 10.0, **arguments: Any) -> Message:
        """Send a command, such as `command("track", box=[10, 20, 60, 80])`. A refusal raises ValueError."""
        # A line of its own, so that no message is taken from this one.
        with Client(self.path, camera=self.camera, reconnect=False) as line:
            answer = line._ask({"command": command, **arguments}, timeout_s)
        if not answer["ok"]:
            raise InputError(answer["error"])
        return answer

    def close(self) -> None:
        self._closed = True
        self._hang_up()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, command: Message, timeout_s: float) -> Message:
        if self._peer:
            with suppress(ConnectionError):  # the service may have said why
                self._peer.sendall(_encode(command) + b"\n", socket.MSG_NOSIGNAL)
        deadline = monotonic() + timeout_s
        while self._peer or self._lines:
            if self._lines:
                if (message := self.receive()) and message.get("type") == "reply":
                    return message
            elif not self._read(deadline - monotonic()) and self._peer:
                self._hang_up()  # a late reply must not be taken for the next command's
                raise TimeoutError(f"edgetrack did not answer within {timeout_s:g} s")
        raise ConnectionError("edgetrack stopped before it answered")

    def _paths(self) -> list[Path]:
        return [self.path] if self.path else [places.user_socket(self.camera), places.service_socket(self.camera)]

    def _connect(self) -> bool:
        for path in self._paths():
            peer = socket.socket(socket.AF_UNIX)
            peer.settimeout(STALE_S)
            try:
                peer.connect(str(path))
            except OSError as error:
                peer.close()
                if isinstance(error, PermissionError):
                    raise PermissionError(f"no permission to open {path}; join the group that owns it") from None
                if not isinstance(error, ConnectionError | FileNotFoundError | BlockingIOError | TimeoutError):
                    raise OSError(f"cannot open the socket {path}: {error.strerror or error}") from None
                continue
            self._peer, self._poll = peer, select.poll()
            self._poll.register(peer, select.POLLIN)
            self._read(1.0)  # once greeted, it misses nothing
            return True
        return False

    def _read(self, timeout_s: float) -> bool:
        if not (peer := self._peer) or not self._poll.poll(max(min(timeout_s, 3600), 0) * 1000):
            return False
        try:
            data = peer.recv(1 << 16)
        except OSError:
            data = b""
        if not data:
            self._hang_up()
        *lines, self._partial = (self._partial + data).split(b"\n")
        self._lines += lines
        self._heard_at = monotonic()
        return bool(data)

    def _hang_up(self) -> None:
        if peer := self._peer:
            with suppress(OSError):
                peer.shutdown(socket.SHUT_RDWR)  # wakes a thread that is reading
            peer.close()
        self._peer, self._partial, self._asked = None, b"", False
