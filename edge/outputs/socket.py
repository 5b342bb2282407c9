"""The Unix socket: messages out and commands in, one JSON object a line.

The frame loop sends without waiting. A thread accepts clients, reads their commands and serves those who fell behind.
"""

from __future__ import annotations

import os
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any

import msgspec

from edge import checking
from edge.errors import InputError
from edge.messages import Message, Newest, reply
from edge.outputs import Output
from edge.outputs.connection import Connection
from edge.outputs.snapshots import Snapshot, Snapshots

if TYPE_CHECKING:
    from edge.geometry import Image

MAX_CLIENTS = 64
MAX_PATH_BYTES = 107
SNAPSHOT_TURN_MS, IDLE_TURN_MS = 250, 1000
LINGER_S = 0.25  # at the end, for clients that are behind

OnCommand = Callable[[Any, Callable[[Message], None]], object]
_lines = msgspec.json.Encoder().encode_lines


class SocketServer(Output):
    def __init__(self, path: Path, on_command: OnCommand, hello: Message | None = None) -> None:
        self.path = Path(path).absolute()
        self._given, self._listener = Path(path), _listen(Path(path))  # as given, it may be short enough
        self._problem: str | None = None
        self._naming = threading.Lock()
        self._identity = self.path.stat()
        self._on_command = on_command
        self._greeting = _lines([hello] if hello else [])
        self._newest, self._snapshots = Newest(), Snapshots()
        self._clients: dict[int, Connection] = {}
        self._lock = threading.Lock()
        self._wake_read, self._wake_write = socket.socketpair()
        self._closing_at: float | None = None
        self._thread = threading.Thread(target=self._serve, name="socket", daemon=True)
        self._thread.start()

    @property
    def problems(self) -> list[str]:
        return [self._problem] if self._problem else []

    @property
    def clients(self) -> int:
        return len(self._clients)

    @property
    def behind(self) -> bool:
        with self._lock:
            return any(client.unsent for client in self._clients.values())

    def publish(self, messages: list[Message], image: Image | None) -> None:
        with self._lock:
            for message in messages:
                self._newest.note(message)
                if message["type"] == "hello":
                    self._greeting = _lines([message])
            if self._clients:
                if image is not None and self._snapshots.publish(messages, image):
                    self._wake()
                lines = _lines(messages)
                for client in self._clients.values():
                    if client.send(lines):
                        self._wake()

    def close(self) -> None:
        with self._naming, suppress(OSError):
            self._closing_at = monotonic() + LINGER_S
            if self._has_its_name():
                self.path.unlink()
        self._wake()
        self._thread.join(2 * LINGER_S)

    def _has_its_name(self) -> bool:
        try:
            return os.path.samestat(self._identity, self.path.stat())
        except OSError:
            return False

    def _listen_again(self) -> None:
        """If the file has been deleted, as by a cleaner of temporary files. Those who are connected stay so."""
        with self._naming:
            if self._closing_at or self._has_its_name():
                return
            try:
                listener = _listen(self._given if self._given.absolute() == self.path else self.path)
                self._listener.close()
                self._listener, self._identity, self._problem = listener, self.path.stat(), None
            except (OSError, InputError) as error:
                self._problem = str(error)

    def _wake(self) -> None:
        with suppress(OSError):
            self._wake_write.send(b".", socket.MSG_DONTWAIT)

    def _serve(self) -> None:
        while True:
            poll = select.poll()
            poll.register(self._listener, select.POLLIN)
            poll.register(self._wake_read, select.POLLIN)
            with self._lock:
                for number, client in self._clients.items():
                    poll.register(number, select.POLLIN * client.listening | select.POLLOUT * bool(client.unsent))
            if self._closing_at and not (self.behind and monotonic() < self._closing_at):
                break
            for number, happened in poll.poll(
                20 if self._closing_at else SNAPSHOT_TURN_MS if self._snapshots.busy else IDLE_TURN_MS
            ):
                if number == self._wake_read.fileno():
                    self._wake_read.recv(4096)
                elif number == self._listener.fileno():
                    self._accept()
                else:
                    self._attend(number, happened)
            self._snapshots.serve()
            self._listen_again()
        for number in list(self._clients):
            self._dismiss(number)
        for end in (self._listener, self._wake_read, self._wake_write):
            end.close()

    def _accept(self) -> None:
        try:
            client = Connection(self._listener.accept()[0])
        except OSError:  # out of descriptors
            sleep(0.05)
            return
        with self._lock:
            if len(self._clients) < MAX_CLIENTS:
                self._clients[client.peer.fileno()] = client
                client.send(self._greeting)
            else:
                client.refuse(_lines([reply(f"the limit of {MAX_CLIENTS} clients is reached")]))
                client.peer.close()

    def _attend(self, number: int, happened: int) -> None:
        client = self._clients[number]
        if happened & select.POLLOUT:
            with self._lock:
                client.flush()
        speaks = happened & select.POLLIN and client.listening
        gone = not speaks and happened & (select.POLLHUP | select.POLLERR)
        if speaks:
            try:
                for line in client.receive():
                    client.spend()
                    self._obey(line, partial(self._answer, client))
            except ValueError as error:
                with self._lock:
                    client.refuse(_lines([reply(f"{error}; closing the connection")]))
        if gone or (client.refused and not client.unsent):
            self._dismiss(number)

    def _obey(self, line: bytes, answer: Callable[[Message], None]) -> None:
        try:
            command = msgspec.json.decode(line)
        except (ValueError, RecursionError) as error:
            answer(reply(f"a command is one JSON object on a line: {error}"))
            return
        if command == {"command": "latest"}:
            answer(reply(latest=self._newest.frame))
        elif isinstance(command, dict) and command.get("command") == "snapshot":
            try:
                self._snapshots.ask(checking.convert(command, Snapshot), answer)
            except ValueError as error:
                answer(reply(error))
        else:
            self._on_command(command, answer)

    def _answer(self, client: Connection, message: Message) -> None:
        with self._lock:
            if client.send(_lines([message])):
                self._wake()

    def _dismiss(self, number: int) -> None:
        with self._lock:
            self._clients.pop(number).peer.close()


def _listen(path: Path) -> socket.socket:
    if len(os.fsencode(path)) > MAX_PATH_BYTES:
        raise InputError(f"the socket's path may be at most {MAX_PATH_BYTES} bytes long, and {path} is longer")
    path.parent.mkdir(parents=True, exist_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    try:
        _clear_stale(path)
        listener.bind(str(path))
        path.chmod(0o660)  # nobody can connect before `listen`
        listener.listen(128)
    except OSError as error:
        listener.close()
        raise OSError(f"cannot open the socket {path}: {error.strerror or error}") from None
    listener.setblocking(False)
    return listener


def _clear_stale(path: Path) -> None:
    if not os.path.lexists(path):
        return
    if not path.is_socket():
        raise OSError("something that is not a socket has that name")
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except ConnectionRefusedError:
            path.unlink()
            return
        except BlockingIOError:
            pass
    raise OSError("another edgetrack is using it; give this one a name with --camera, or its own --socket")
