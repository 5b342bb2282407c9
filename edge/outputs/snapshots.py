"""Pictures for the socket's `snapshot` command. They are held in memory, briefly, and nothing is stored."""

from __future__ import annotations

import base64
from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from edge.messages import Message, reply

if TYPE_CHECKING:
    from edge.geometry import Image

LONGEST_SIDE_PX = 960
MAX_MOMENTS, KEEP_S = 6, 5.0  # of the frames on which an event started
WAIT_S = 2.0  # for the next frame
MAX_WAITING = 16

Answer = Callable[[Message], None]


class Snapshot(msgspec.Struct, forbid_unknown_fields=True, tag_field="command", tag="snapshot"):
    time: float | None = None  # of an event, for the frame on which it started; else, or if that is gone, the next
    target: int | None = None  # whose box is drawn; by default everyone's


class Moment(NamedTuple):
    frame: Message
    image: Image
    scale: float
    kept_at: float


class Snapshots:
    """The frame loop calls `publish`, which only copies. The socket's thread calls the rest, and does the encoding."""

    def __init__(self) -> None:
        self._moments: deque[Moment] = deque(maxlen=MAX_MOMENTS)
        self._waiting: list[tuple[Snapshot, Answer, float]] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._moments)

    def publish(self, messages: list[Message], image: Image) -> bool:
        """Keep this frame if it may be asked for, and say whether it was."""
        if not (self._waiting or any(it["type"] == "event" and it["phase"] == "start" for it in messages[1:])):
            return False
        from edge.outputs.pictures import shrunk

        copy = shrunk(image, LONGEST_SIDE_PX)
        self._moments.append(Moment(messages[0], copy, copy.shape[1] / image.shape[1], monotonic()))
        return True

    def ask(self, request: Snapshot, answer: Answer) -> None:
        if moment := next((it for it in self._moments.copy() if it.frame["time"] == request.time), None):
            answer(_drawn(moment, request.target))
        elif len(self._waiting) >= MAX_WAITING:
            answer(reply(f"{MAX_WAITING} snapshots are already waiting"))
        else:
            self._waiting.append((request, answer, monotonic()))

    def serve(self) -> None:
        """Answer those who have waited for a frame, and forget old pictures."""
        now, newest, waiting, self._waiting = (
            monotonic(),
            self._moments[-1] if self._moments else None,
            self._waiting,
            [],
        )
        for request, answer, asked_at in waiting:
            if newest and newest.kept_at >= asked_at:
                answer(_drawn(newest, request.target))
            elif now - asked_at > WAIT_S:
                answer(reply("no picture is arriving"))
            else:
                self._waiting.append((request, answer, asked_at))
        while self._moments and now - self._moments[0].kept_at > KEEP_S:
            self._moments.popleft()


def _drawn(moment: Moment, chosen: int | None) -> Message:
    from edge.outputs.pictures import draw_box, encode, in_colour

    image = in_colour(moment.image)
    for target in moment.frame["targets"]:
        if box := target["box"] if chosen is None else target["id"] == chosen and (target["box"] or target["last_box"]):
            draw_box(image, [side * moment.scale for side in box], f"{target.get('class', 'target')} {target['id']}")
    return reply(time=moment.frame["time"], jpeg=base64.b64encode(encode(image)).decode())
