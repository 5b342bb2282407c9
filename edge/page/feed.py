"""The live pictures. They are made only while somebody asks for them."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from edge.errors import InputError
from edge.geometry import Box, Image
from edge.history.playback import TRAIL_S
from edge.messages import Message
from edge.outputs.pictures import Picture, Recent, decode, encode, shrunk
from edge.page.view import LONGEST_SIDE_PX, trails_of

if TYPE_CHECKING:
    from edge.follow.recovery import Recovery

PICTURE_GAP_S = 0.06  # every second frame at 30 fps; less is smoother, and dearer while somebody watches
WATCHED_S = 2.0  # pictures go on this long after a request, which bridges a slow network
WAIT_S = 1.0  # a request waits this long for a new picture, and then gets the rest without one
DRAG_S = 15.0  # how old the picture under a drag may be
CATCH_UP_ROUNDS = 4  # more pictures come during each round, and fewer each time


class Shot(NamedTuple):
    frame: Message
    jpeg: bytes
    extras: Message  # the trails, and what was explained


class Feed:
    """`explain` is called in the frame loop, for each frame that becomes a picture."""

    def __init__(self, explain: Callable[[], Message]) -> None:
        self._explain = explain
        self._recent = Recent(DRAG_S)
        self._newest: Shot | None = None
        self._changed = threading.Condition()  # guards both
        self._encoder = ThreadPoolExecutor(1, "page pictures")
        self._encoding: Future[None] | None = None  # None while nobody watches
        self._watched_until = self._due = 0.0
        self._closed = False

    def offer(self, frame: Message, image: Image | None) -> None:
        """The frame loop calls this on each turn."""
        now = monotonic()
        if now < self._watched_until:
            if image is not None and now >= self._due and (self._encoding is None or self._encoding.done()):
                self._due = now + PICTURE_GAP_S
                self._encoding = self._encoder.submit(
                    self._keep, frame, shrunk(image, LONGEST_SIDE_PX), self._explain()
                )
        elif self._encoding and self._encoding.done():
            with self._changed:
                self._encoding = self._newest = None
                self._recent.take()

    def after(self, frame: int, wants_pictures: bool) -> Shot | None:
        """The newest picture after this frame. A browser pulls each one, so a slow one skips and never lags."""

        def fresh() -> Shot | None:
            return self._newest if wants_pictures and self._newest and self._newest.frame["frame"] > frame else None

        if wants_pictures:
            self._watched_until = monotonic() + WAIT_S + WATCHED_S
        with self._changed:
            self._changed.wait_for(lambda: self._closed or fresh(), WAIT_S)
            return fresh()

    def catch_up(self, frame: int, box: Box, width_px: int, method: str) -> "Recovery":
        """Start on the picture that the person saw, and follow it up to now here, away from the frame loop."""
        from edge.follow.tracker import Tracker

        seen = next(iter(self._since(frame)), None)
        if seen is None or seen.frame["frame"] != frame:
            raise InputError("that picture is too old by now; drag again")
        image, tracker = decode(seen.jpeg), Tracker(method)
        tracker.init(image, [side * image.shape[1] / width_px for side in box])
        for _ in range(CATCH_UP_ROUNDS):
            for picture in self._since(seen.frame["frame"] + 1):
                seen = picture
                tracker.update(decode(picture.jpeg))
        return tracker.hand_over()

    def close(self) -> None:
        """Those who wait are answered at once."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._encoder.shutdown()

    def _keep(self, frame: Message, image: Image, explained: Message) -> None:
        picture = Picture(frame, encode(image))
        with self._changed:
            self._recent.add(picture)
            frames = (one.frame for one in reversed(self._recent.pictures))
            trails = trails_of(takewhile(lambda one: one["time"] >= frame["time"] - TRAIL_S, frames))
            self._newest = Shot(*picture, {**explained, "trails": trails})
            self._changed.notify_all()

    def _since(self, frame: int) -> list[Picture]:
        with self._changed:
            return [picture for picture in self._recent.pictures if picture.frame["frame"] >= frame]
