"""The page's web server. It shows a camera, so it answers only its own page, by its own name, with its secret."""

import errno
import hmac
import io
import secrets
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec

from edge.errors import InputError
from edge.settings.outputs import LOOPBACK, PageConfig

MAX_CONNECTIONS = 32  # a browser opens up to six while it loads, and then needs two
MAX_BODY_BYTES = 16_384
MAX_REQUEST_BYTES = 65_536  # head and body; the head carries the cookies of anything else on this host
MAX_POSTS_PER_S = 20
REQUEST_TIMEOUT_S = 10.0

STATIC = Path(__file__).with_name("static")
MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".webmanifest": "application/manifest+json",
}
REFUSAL = """<!doctype html><html lang="en"><meta charset="utf-8"><title>edgetrack</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="dark">
<h1>edgetrack</h1><h2>{}</h2>"""  # for a person who has opened the address; the reason is never theirs to choose
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

Answer = tuple[Any, bytes]  # sent as one line of JSON, and then a JPEG or nothing
Route = Callable[[dict[str, Any]], Answer]  # takes the query or the JSON body; a ValueError is shown to the person


class Refused(Exception):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        self.status, self.reason = status, reason


def new_secret() -> str:
    return secrets.token_hex(12)


class PageServer(socketserver.ThreadingTCPServer):
    """Serves the static files and `routes`, keyed like "GET view", below a secret path, until it is closed."""

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    request_queue_size = MAX_CONNECTIONS

    def __init__(
        self, config: PageConfig, routes: Mapping[str, Route], secret: str = "", ports: Sequence[int] = ()
    ) -> None:
        """`ports` are tried in turn, in place of the config's."""
        self.address_family = socket.AF_INET6 if ":" in config.address else socket.AF_INET
        self.routes, self.secret, self._ports = routes, secret or new_secret(), ports or [config.port]
        files = (file for file in STATIC.rglob("*") if file.suffix in MEDIA_TYPES)
        self.files = {file.relative_to(STATIC).as_posix(): file for file in files}
        self._connections: set[socket.socket] = set()
        self._posts_lock = threading.Lock()
        self._posts = (0, 0)  # a second, and how many came in it
        try:
            super().__init__((config.address, config.port), _Handler)
        except OSError as error:
            raise OSError(f"cannot serve the page at {config.address}, port {config.port}: {error.strerror}") from None
        machine = socket.gethostname().lower()
        local_name = machine.partition(".")[0] + ".local"
        host = local_name if config.address in ("0.0.0.0", "::") else config.address
        self.names = {*LOOPBACK, machine, local_name, host.lower()}
        self.port = self.server_address[1]
        self._origin = f"http://{f'[{host}]' if ':' in host else host}:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.25,), name="page", daemon=True).start()

    @property
    def url(self) -> str:
        return f"{self._origin}/{self.secret}/"

    def server_bind(self) -> None:
        for tried, port in enumerate(self._ports, 1):
            self.server_address = str(self.server_address[0]), port
            try:
                return super().server_bind()
            except OSError as error:
                if error.errno != errno.EADDRINUSE or tried == len(self._ports):
                    raise

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in list(self._connections):
            super().shutdown_request(connection)

    def process_request(self, request: Any, client_address: Any) -> None:
        if len(self._connections) < MAX_CONNECTIONS:
            self._connections.add(request)
            super().process_request(request, client_address)
        else:
            reason = f"The page takes {MAX_CONNECTIONS} connections at once.\n"
            request.send(f"HTTP/1.1 503 Busy\r\nContent-Length: {len(reason)}\r\n\r\n{reason}".encode())
            self.shutdown_request(request)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # a browser that goes away is no news
            super().handle_error(request, client_address)

    def count_post(self) -> None:
        with self._posts_lock:
            second = int(time.monotonic())
            self._posts = (second, self._posts[1] + 1 if self._posts[0] == second else 1)
            if self._posts[1] > MAX_POSTS_PER_S:
                raise Refused(HTTPStatus.TOO_MANY_REQUESTS, f"The page takes {MAX_POSTS_PER_S} commands a second.")


class _Allowance(io.RawIOBase):
    """Reads a connection within one request's time and bytes, so that a trickle or a flood cannot hold a thread."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection

    def renew(self) -> None:
        self._deadline, self._bytes_left = time.monotonic() + REQUEST_TIMEOUT_S, MAX_REQUEST_BYTES

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        time_left_s = self._deadline - time.monotonic()
        if time_left_s <= 0 or self._bytes_left <= 0:
            raise ConnectionAbortedError
        self._connection.settimeout(time_left_s)
        count = self._connection.recv_into(buffer)
        self._connection.settimeout(REQUEST_TIMEOUT_S)
        self._bytes_left -= count
        return count


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: PageServer

    def setup(self) -> None:
        super().setup()
        self.rfile.close()
        self._allowance = _Allowance(self.connection)
        self.rfile = io.BufferedReader(self._allowance)

    def handle_one_request(self) -> None:
        self._allowance.renew()
        super().handle_one_request()

    def do_GET(self) -> None:
        try:
            self._send(HTTPStatus.OK, *self._answer())
        except Refused as refusal:
            self.close_connection = True  # its body may be unread
            if "text/html" in self.headers.get("Accept", ""):
                self._send(refusal.status, "text/html", REFUSAL.format(refusal.reason).encode())
            else:
                self._send(refusal.status, "text/plain; charset=utf-8", refusal.reason.encode())
        except ValueError as error:
            self.close_connection = self.command == "POST"
            self._send(HTTPStatus.BAD_REQUEST, "text/plain; charset=utf-8", str(error).encode())

    do_POST = do_GET

    def _answer(self) -> tuple[str, bytes]:
        url = urlsplit(self.path)
        secret, slash, name = url.path.removeprefix("/").partition("/")
        self._admit(secret)
        if not slash:
            return "text/html", f'<meta http-equiv="refresh" content="0; url=/{secret}/">'.encode()
        if self.command == "GET" and (file := self.server.files.get(name or "index.html")):
            return MEDIA_TYPES[file.suffix], file.read_bytes()
        if not (route := self.server.routes.get(f"{self.command} {name}")):
            raise Refused(HTTPStatus.NOT_FOUND, "There is nothing at this address.")
        data, jpeg = route(self._body() if self.command == "POST" else dict(parse_qsl(url.query)))
        return "application/octet-stream", msgspec.json.encode(data) + b"\n" + jpeg

    def _admit(self, secret: str) -> None:
        host = self.headers.get("Host", "")
        own_address = self.connection.getsockname()[0].removeprefix("::ffff:")
        if urlsplit(f"//{host}").hostname not in {own_address, *self.server.names}:  # stops DNS rebinding
            raise Refused(HTTPStatus.FORBIDDEN, "The page does not answer to this host name. Use its IP address.")
        if self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise Refused(HTTPStatus.FORBIDDEN, "The page does not answer other sites.")
        if not hmac.compare_digest(secret.encode(), self.server.secret.encode()):
            reason = "This address is incomplete, or has been replaced. “edgetrack ctl status” gives the right one."
            raise Refused(HTTPStatus.FORBIDDEN, reason)

    def _body(self) -> dict[str, Any]:
        self.server.count_post()
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_BODY_BYTES:
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A command is at most {MAX_BODY_BYTES} bytes.")
        try:
            return msgspec.json.decode(self.rfile.read(length), type=dict[str, Any])
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"A command is a JSON object: {error}") from None

    def _send(self, status: HTTPStatus, media_type: str, body: bytes) -> None:
        self.send_response_only(status)
        for key, value in {**HEADERS, "Content-Type": media_type, "Content-Length": str(len(body))}.items():
            self.send_header(key, value)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Say nothing: each request's path holds the secret."""
