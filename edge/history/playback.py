"""Any moment of a run: its frame, its picture, and the trails that led there; or why there is none."""

import math
import threading
from bisect import bisect_right
from collections import deque
from typing import NamedTuple

from edge.history.entries import gap_between
from edge.history.footage import Footage
from edge.history.notes import PAUSE_S
from edge.messages import Message
from edge.outputs.log import Damage, first_time, read_messages
from edge.outputs.log.reader import ignore

TRAIL_S = 3.0
AHEAD_S = 5.0  # is read at a time, so that playing does not open the log for each frame
HAIR_S = 5e-7  # times are whole microseconds, and a browser's may fall a hair short


class Moment(NamedTuple):
    hello: Message
    frames: list[Message]  # of the last seconds, ending with its own; none in a gap
    status: Message = {}  # noqa: RUF012 - it is never changed
    jpeg: bytes = b""
    notice: str = ""


class Playback:
    def __init__(self, footage: Footage, longest_side_px: int) -> None:
        self.footage, self._longest_side_px = footage, longest_side_px
        self._lock = threading.Lock()  # a video has one position
        self._span = math.inf, -math.inf  # the times for which what is held is enough
        self._hellos: list[tuple[float, Message]] = []
        self._frames: list[Message] = []  # those read, between the frames before and after them
        self._statuses: list[Message] = []

    def at(self, time: float, step: int = 0) -> Moment:
        """With a `step` of 1 or -1, the very next frame that way. Otherwise a clip's picture has its own frame."""
        with self._lock:
            last, following = self._around(time + HAIR_S)
            if step > 0 and following:
                last = following
            elif step < 0 and last:
                last = self._around(time - HAIR_S)[0] or last
            elif not step and (notice := self._why_none(last, following, time)):
                return Moment(self._hello(time), [], notice=notice)
            return self._moment(last or following, exact=bool(step))

    def _moment(self, frame: Message | None, exact: bool) -> Moment:
        if not frame:
            return Moment(self._hello(0), [], notice="The log has no frames here.")
        time, jpeg = frame["time"], b""
        if self.footage.whole:
            from edge.outputs.pictures import encode, shrunk

            image = self.footage.image(frame)
            jpeg = b"" if image is None else encode(shrunk(image, self._longest_side_px))
        elif found := self.footage.from_clips(time):
            time, jpeg = time if exact else found[0], found[1]
        self._around(time + HAIR_S)
        frames = [one for one in self._frames if time - TRAIL_S <= one["time"] <= time] or [frame]
        status = min(self._statuses, key=lambda one: (one["time"] < time, abs(one["time"] - time)), default={})
        return Moment(self._hello(time), frames, status, jpeg, "" if jpeg else f"No picture: {self.footage.why_none}.")

    def _why_none(self, last: Message | None, following: Message | None, time: float) -> str:
        if last and time - last["time"] <= 2 * HAIR_S:
            return ""
        if last and following:
            gap = gap_between(last, following, self.footage.is_from_file)
            return f"{gap[0]}: {gap[1] or 'none came from the camera'}." if gap else ""
        nearest = last or following
        return "" if nearest and abs(time - nearest["time"]) <= PAUSE_S else "The log has no frames here."

    def _hello(self, time: float) -> Message:
        return next((hello for since, hello in reversed(self._hellos) if since <= time), self._hellos[0][1])

    def _around(self, time: float) -> tuple[Message | None, Message | None]:
        """The last frame up to this time, and the first after it."""
        if not self._span[0] <= time < self._span[1]:
            self._read(time)
        at = bisect_right(self._frames, time, key=lambda frame: frame["time"])
        return self._frames[at - 1] if at else None, self._frames[at] if at < len(self._frames) else None

    def _read(self, time: float) -> None:
        """From well before `time` to the first frame that is well after it."""
        run, start, damage = self.footage.run, time - 2 * TRAIL_S, list[Damage]()
        self._hellos, self._frames, self._statuses, hello = [], [], [], None
        for message in run.between(start, math.inf, {"hello", "frame", "status"}, damage.append):
            if message["type"] == "hello":
                hello = message
            elif message["type"] == "status":
                self._statuses += [message] * bool(message["fps"])
            else:
                if hello and not (self._hellos and self._hellos[-1][1] is hello):
                    self._hellos.append((message["time"], hello))
                self._frames.append({**message, "after_damage": True} if damage else message)
                damage.clear()
                if message["time"] > time + AHEAD_S:
                    break
        self._hellos = self._hellos or [(0.0, hello or {})]
        if not (self._frames and self._frames[0]["time"] <= time - TRAIL_S):
            self._frames[:0] = self._last_before(start)
        self._span = time - TRAIL_S, self._frames[-1]["time"] if self._frames else -math.inf

    def _last_before(self, time: float) -> deque[Message]:
        """One frame, or none."""
        segments = self.footage.run.segments
        place = bisect_right(segments, time, key=lambda segment: first_time(segment) or 0.0)
        for segment in reversed(segments[:place]):
            if last := deque(read_messages([segment], end=time - HAIR_S, types={"frame"}, on_damage=ignore), 1):
                return last
        return deque()
