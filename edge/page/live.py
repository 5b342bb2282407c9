"""The live page as an output: what it says of the run, and what it may ask of it."""

import os
import queue
import shlex
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import msgspec

from edge import places
from edge.config import Config
from edge.errors import InputError
from edge.geometry import Image
from edge.history.entries import Batch, entry_of
from edge.history.search import Search
from edge.messages import EVENT_TYPES, Message, marked
from edge.outputs import Output
from edge.outputs.log import RunName
from edge.page.address import Address
from edge.page.archive_client import ArchiveClient
from edge.page.feed import WAIT_S, Feed
from edge.page.server import Answer, PageServer
from edge.page.today import Today
from edge.page.view import view_of
from edge.settings.outputs import LOOPBACK

REPLY_S = 5.0
FAREWELL_S = 0.3  # for those who are watching to hear that the run has ended
RECENT_ENTRIES = 100  # are all the history there is while the log is off
COMMANDS = ("drop", "mark", "unmark", "zone", "unzone", "acquire")


class Sight(Protocol):
    def pick_up(self) -> Message: ...

    def explain(self) -> Message: ...


class Run(NamedTuple):
    name: RunName
    log: Path | None
    file: str | None  # what it plays, if it is no camera


class Drag(msgspec.Struct):
    frame: int
    box: tuple[float, float, float, float]


class Page(Output):
    """`submit` is the runtime's: it takes a command from any thread, and calls back with the reply."""

    def __init__(self, config: Config, run: Run, submit: Callable[..., None], sight: Sight) -> None:
        self._config, self._run, self._submit, self._sight = config, run, submit, sight
        self._session = os.urandom(6).hex()  # tells a browser that the ids and frames it knows are another run's
        self._latest: dict[str, Message] = {"hello": {}, "frame": {}, "status": {}}
        self._entries: deque[Message] = deque(maxlen=RECENT_ENTRIES)
        self._frame_at = self._asked_at = -float("inf")
        self._ended = False
        self._feed, self._catching_up = Feed(sight.explain), threading.Lock()
        self._archive = ArchiveClient(run.log, run.name.full_key, run.file) if run.log else None
        self._today = Today(run.name.number, None if run.file else self._history)
        routes = {
            "GET about": lambda _: ({"mode": "live"}, b""),
            "GET view": self._view,
            "GET history": self._history,
            "GET moment": self._moment,
            "POST track": self._track,
            "POST command": self._command,
        }
        socket = Path(config.socket) if isinstance(config.socket, str) else None
        self._address = Address(places.page_address(config.camera.name, socket), run.log)
        ports = [] if config.page.port else self._address.ports()
        self._server = PageServer(config.page, routes, self._address.secret, ports)
        self._address.keep(self._server.port if ports else 0)

    @property
    def url(self) -> str:
        return self._server.url

    @property
    def problems(self) -> list[str]:
        return [self._address.problem] if self._address.problem else []

    def replace_secret(self) -> None:
        self._server.secret = self._address.replace()

    def publish(self, messages: list[Message], image: Image | None) -> None:
        for message in messages:
            if message["type"] in self._latest:
                self._latest[message["type"]] = message
            else:
                self._note(message)
        if image is not None:
            self._frame_at = time.monotonic()
        self._feed.offer(self._latest["frame"], image)

    def close(self) -> None:
        self._ended = True
        self._feed.close()
        if self._archive:
            self._archive.close()
        if time.monotonic() - self._asked_at < 2 * WAIT_S:
            time.sleep(FAREWELL_S)
        self._server.close()

    def _note(self, message: Message) -> None:
        if message["type"] == "unmark":
            rest = (entry for entry in self._entries if entry.get("mark") != message["mark"])
            self._entries = deque(rest, RECENT_ENTRIES)
            if "instead" not in message or message["run"] != self._run.name.full_key:
                return
            message = {"type": "mark", "seq": message["seq"], **marked(message["instead"])}
        if message["type"] in EVENT_TYPES:
            if message["phase"] == "end":
                return
            self._today.own.add(message)
        entry = entry_of(message)
        entry.setdefault("wall", time.time() - (self._latest["frame"].get("time", 0) - entry["time"]))
        entry |= {"run": self._run.name.full_key, "position": (self._run.name.number, message["seq"])}
        self._entries.append(entry)

    def _view(self, query: dict[str, Any]) -> Answer:
        """With the next picture `after` a frame of this `session`, unless the browser is `away` in the history."""
        self._asked_at = time.monotonic()
        after = int(query.get("after", -1)) if query.get("session", self._session) == self._session else -1
        shot = self._feed.after(after, wants_pictures="away" not in query)
        run, latest = self._run, self._latest
        view = view_of(latest["hello"], shot.frame if shot else latest["frame"], latest["status"])
        view |= {
            "session": self._session,
            "run": run.name.full_key,
            "now": time.time(),
            "age_s": time.monotonic() - self._frame_at if latest["frame"] else None,
            "ended": self._ended,
            "is_file": bool(run.file),
            "replay": run.log and f"edgetrack replay {shlex.quote(str(run.log))} --run {run.name.number} --view",
            "is_private": self._config.page.address in LOOPBACK,
            "pick_up": self._sight.pick_up(),
            "counts": self._today.counts(0 if run.file else float(query.get("midnight", 0))),
            "is_counted": self._today.is_whole,
            "latest": next((entry for entry in reversed(self._entries.copy()) if not entry.get("muted")), None),
        }
        return (view | shot.extras, shot.jpeg) if shot else (view, b"")

    def _history(self, query: dict[str, Any]) -> Answer:
        if self._archive:
            return self._archive.ask("history", query)
        return Search.of(query).page(Batch(entry["position"], [entry]) for entry in reversed(self._entries.copy())), b""

    def _moment(self, query: dict[str, Any]) -> Answer:
        if not self._archive:
            raise InputError("the log is off, so there is nothing to play")
        return self._archive.ask("moment", query)

    def _command(self, command: dict[str, Any]) -> Answer:
        self._check_session(command)
        if command.get("command") not in COMMANDS:
            raise InputError(f"the page's commands are {', '.join(COMMANDS)}")
        return self._ask(command)

    def _track(self, body: dict[str, Any]) -> Answer:
        self._check_session(body)
        drag = msgspec.convert(body, Drag)
        with self._catching_up:
            width_px = (self._latest["hello"].get("size") or [1])[0]
            follower = self._feed.catch_up(drag.frame, drag.box, width_px, self._config.method)
            return self._ask({"command": "track", "box": list(drag.box)}, follower)

    def _check_session(self, body: dict[str, Any]) -> None:
        if body.pop("session", self._session) != self._session:
            raise InputError("edgetrack has restarted since; look again")

    def _ask(self, command: Message, *handover: object) -> Answer:
        replies: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._submit(command, replies.put, *handover)
        try:
            reply = replies.get(timeout=REPLY_S)
        except queue.Empty:
            raise InputError("edgetrack has not answered yet; it may be waiting for a frame") from None
        if not reply["ok"]:
            raise InputError(reply["error"])
        return reply, b""
