"""The live page as an output. Pictures are made only while somebody asks for them."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import msgspec

from edge.errors import InputError
from edge.geometry import Image
from edge.messages import Message
from edge.outputs import Output
from edge.outputs.page.server import Answer, PageServer
from edge.outputs.page.view import RECENT_EVENTS, is_news, view_of
from edge.outputs.pictures import Picture, Recent, decode, encode, shrunk
from edge.settings.outputs import PageConfig

LONGEST_SIDE_PX = 960
PICTURE_GAP_S = 0.06  # every second frame at 30 fps; less is smoother, and dearer while somebody watches
WATCHED_S = 2.0  # pictures go on this long after a request, which bridges a slow network
WAIT_S = 1.5  # a request waits this long for a new picture, and then gets the rest without one
DRAG_S = 15.0  # how old the picture under a drag may be
CATCH_UP_ROUNDS = 4  # more pictures come during each round, and fewer each time
REPLY_S = 5.0
COMMANDS = ("drop", "mark", "zone", "unzone")


class Drag(msgspec.Struct):
    frame: int
    box: tuple[float, float, float, float]


class Page(Output):
    """`submit` is the runtime's: it takes a command from any thread, and calls back with the reply."""

    def __init__(self, config: PageConfig, submit: Callable[..., None], method: str = "dlcs") -> None:
        self._submit, self._method = submit, method
        self._latest: dict[str, Message] = {"hello": {}, "frame": {}, "status": {}}
        self._events: deque[Message] = deque(maxlen=RECENT_EVENTS)
        self._recent = Recent(DRAG_S)
        self._changed = threading.Condition()  # guards `_recent`
        self._catching_up = threading.Lock()
        self._encoder = ThreadPoolExecutor(1, "page pictures")
        self._encoding: Future[None] | None = None  # None while nobody watches
        self._watched_until = self._due = 0.0
        routes = {
            "GET about": lambda _: ({"mode": "live"}, b""),
            "GET view": self._view,
            "POST track": self._track,
            "POST command": self._command,
        }
        self._server = PageServer(config, routes)
        self.url = self._server.url

    def publish(self, messages: list[Message], image: Image | None) -> None:
        for message in messages:
            if message["type"] in self._latest:
                self._latest[message["type"]] = message
            elif is_news(message):
                self._events.append(message)
        now = time.monotonic()
        if now < self._watched_until:
            if image is not None and now >= self._due and (self._encoding is None or self._encoding.done()):
                self._due = now + PICTURE_GAP_S
                self._encoding = self._encoder.submit(self._keep, messages[0], shrunk(image, LONGEST_SIDE_PX))
        elif self._encoding and self._encoding.done():
            self._encoding = None
            with self._changed:
                self._recent.take()

    def close(self) -> None:
        self._server.close()
        self._encoder.shutdown()

    def _keep(self, frame: Message, image: Image) -> None:
        picture = Picture(frame, encode(image))
        with self._changed:
            self._recent.add(picture)
            self._changed.notify_all()

    def _view(self, query: dict[str, Any]) -> Answer:
        """The newest picture after frame `after`. A browser pulls each one, so a slow one skips and never lags."""
        after = int(query.get("after", -1))
        self._watched_until = time.monotonic() + WAIT_S + WATCHED_S
        with self._changed:
            fresh = self._changed.wait_for(
                lambda: (p := self._recent.pictures) and p[-1].frame["frame"] > after, WAIT_S
            )
            frame, jpeg = self._recent.pictures[-1] if fresh else (self._latest["frame"], b"")
        view = view_of(self._latest["hello"], frame, self._latest["status"], self._events.copy())
        if jpeg:
            view["frame"] = frame["frame"]
        return view, jpeg

    def _command(self, command: dict[str, Any]) -> Answer:
        if command.get("command") not in COMMANDS:
            raise InputError(f"the page's commands are {', '.join(COMMANDS)}")
        return self._ask(command)

    def _track(self, body: dict[str, Any]) -> Answer:
        """Start on the picture that the person saw, and follow it up to now here, away from the frame loop."""
        from edge.follow.tracker import Tracker

        drag = msgspec.convert(body, Drag)
        with self._catching_up:
            seen = next(iter(self._after(drag.frame - 1)), None)
            if seen is None or seen.frame["frame"] != drag.frame:
                raise InputError("that picture is too old by now; drag again")
            image = decode(seen.jpeg)
            scale = image.shape[1] / self._latest["hello"]["size"][0]
            tracker = Tracker(self._method)
            tracker.init(image, [side * scale for side in drag.box])
            for _ in range(CATCH_UP_ROUNDS):
                for picture in self._after(seen.frame["frame"]):
                    seen, image = picture, decode(picture.jpeg)
                    tracker.update(image)
            return self._ask({"command": "track", "box": list(drag.box)}, tracker.hand_over())

    def _after(self, frame: int) -> list[Picture]:
        with self._changed:
            return [picture for picture in self._recent.pictures if picture.frame["frame"] > frame]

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
