"""The time of day of a run's times, from a board that has no clock battery.

Each `status` pairs the source's steady `time` with the board's `wall`. Where `wall` jumps the clock was set, and all
before the jump moves with it.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from operator import itemgetter
from pathlib import PurePath
from statistics import median

from edge.errors import InputError
from edge.messages import Message
from edge.outputs.log import Segment, read_messages
from edge.outputs.log.reader import ignore
from edge.settings.camera import is_camera
from edge.sources import VIDEO_SUFFIXES

JITTER_S = 1.5  # `wall` is read a little after its frame was taken
JUMP_S = 5.0  # statuses come a second apart, so a longer step of `wall` alone is the clock being set
BELIEVABLE = (1577836800, 7258118400)  # the years 2020 to 2199
NO_STATUS = "its log has no status"
UNSET = "the board's clock was not set"


@dataclass(frozen=True)
class WallClock:
    unknown: str | None = UNSET  # why there are no times of day
    offsets: tuple[tuple[float, float], ...] = ()  # after this time in the run, add this for Unix time
    began: float = 0.0  # Unix times of the first and last status
    ended: float = 0.0
    corrected_s: float = 0.0  # how far behind the board's clock was at first
    boots: tuple[float, float] = (math.nan, math.nan)  # when the board started, by its clock at first and at last

    def at(self, time: float) -> float:
        """Unix time; or `time` itself where that is unknown."""
        if self.unknown:
            return time
        return time + self.offsets[bisect_left(self.offsets, time, key=itemgetter(0)) - 1][1]

    def time_of(self, wall: float) -> float:
        """The inverse of `at`."""
        for (start, offset), (end, _) in pairwise([*self.offsets, (math.inf, 0.0)]):
            if wall - offset <= end:
                return round(max(wall - offset, start + 1e-6), 6)
        raise InputError(f"the time of day is unknown: {self.unknown}")

    def moved(self, by_s: float) -> "WallClock":
        offsets = tuple((time, offset + by_s) for time, offset in self.offsets)
        began, ended = self.began + by_s, self.ended + by_s
        return replace(self, offsets=offsets, began=began, ended=ended, corrected_s=self.corrected_s + by_s)


def is_file(source: str) -> bool:
    named_so = source == "demo" or "/" in source or PurePath(source).suffix.lower() in VIDEO_SUFFIXES
    return named_so and not is_camera(source)


def is_from_file(heading: dict[str, Message]) -> bool:
    return "source_file" in heading.get("config", {}) or is_file(heading.get("hello", {}).get("source", ""))


def read_clock(segments: list[Segment]) -> WallClock:
    """What one run says of its own clock. `reconciled` says whether to believe it."""
    if why := _why_not_live(segments):
        return WallClock(why)
    offsets: list[tuple[float, float]] = []  # by the clock as it was at first
    first: Message = {}
    last: Message = {}
    live: list[Message] = []  # the first and the latest status that had frames
    jumped_s = unexplained_s = 0.0
    for status in _telling_statuses(segments):
        unexplained_s += clock_jump_s(last, status) if last else 0.0
        if status["fps"]:
            offset = status["wall"] - status["time"] - jumped_s
            if not offsets or abs(offset - offsets[-1][1]) > JITTER_S:
                if abs(unexplained_s) > JITTER_S:
                    jumped_s, offset = jumped_s + unexplained_s, offset - unexplained_s
                # What is left is the source's own clock slipping, as when it stands still while the camera is down.
                offsets.append((last["time"] if offsets else -math.inf, offset))
            unexplained_s, live = 0.0, [*live[:1], status]
        first, last = first or status, status
    if not first:
        return WallClock(NO_STATUS)
    jumped_s += unexplained_s
    offsets = offsets or [(-math.inf, first["wall"] - first["time"])]
    boots = [status["wall"] - status.get("taken", math.nan) - status.get("slept", 0) for status in live] or [math.nan]
    clock = WallClock(None, tuple(offsets), first["wall"] - 1, last["wall"] - jumped_s, boots=(boots[0], boots[-1]))
    return clock.moved(jumped_s)


def reconciled(clocks: Sequence[WallClock]) -> list[WallClock]:
    """One board's runs, in order. A jump also corrects the earlier runs since the board started.

    A clock that never jumped was not set if it is unbelievable, or behind the end of an earlier run.
    """
    found = list(clocks)
    for at in reversed(range(len(found) - 1)):
        earlier, later = found[at : at + 2]
        same_boot = abs(earlier.boots[1] - later.boots[0]) < JITTER_S
        if same_boot and earlier.ended < later.began - later.corrected_s + JUMP_S:
            found[at] = earlier.moved(later.corrected_s)
    latest = -math.inf
    for at, clock in enumerate(found):
        if not clock.unknown:
            behind = not clock.corrected_s and clock.began < latest - JUMP_S
            if behind or not BELIEVABLE[0] < clock.began <= clock.ended < BELIEVABLE[1]:
                found[at] = WallClock(UNSET)
            else:
                latest = clock.ended
    return found


def clock_jump_s(before: Message, after: Message) -> float:
    """How much further `wall` has moved between two statuses than the steady clocks allow."""
    step_s = after["wall"] - before["wall"] - (after.get("slept", 0) - before.get("slept", 0))
    monotonic_s = after.get("taken", math.nan) - before.get("taken", math.nan)
    if -JITTER_S < step_s < JUMP_S or abs(step_s - monotonic_s) < JITTER_S:
        return 0.0
    return float(step_s - (after["time"] - before["time"] if before["fps"] and after["fps"] else 1.0))


def _read(segments: list[Segment], *types: str) -> Iterator[Message]:
    return read_messages(segments, types=types, on_damage=ignore)


def _why_not_live(segments: list[Segment]) -> str | None:
    messages = list(islice(_read(segments, "hello", "config", "status"), 10))
    heading = {message["type"]: message for message in messages}
    config = heading.get("config", {}).get("config", {})
    paced = config.get("realtime") or config.get("page", {}).get("enabled")
    if is_from_file(heading) and not paced:
        return "it was played from a file"
    steps = pairwise(message for message in messages if message["type"] == "status")
    paces = [(b["wall"] - a["wall"]) / (b["time"] - a["time"]) for a, b in steps if b["time"] - a["time"] > 0.5]
    return "it ran faster than real time" if paces and abs(median(paces)) < 0.5 else None


def _telling_statuses(segments: list[Segment]) -> Iterator[Message]:
    """Only the first of a segment if the next segment begins with the clocks as far apart, which spares reading it."""
    firsts = [next(_read([segment], "status"), None) for segment in segments]
    for segment, (first, following) in zip(segments, pairwise([*firsts, None]), strict=True):
        if first and following and first["fps"] and following["fps"]:
            slip_s = (following["wall"] - following["time"]) - (first["wall"] - first["time"])
            if abs(slip_s) < JITTER_S:
                yield first
                continue
        yield from _read([segment], "status")
