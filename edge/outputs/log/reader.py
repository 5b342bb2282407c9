"""Reading a log back as the messages that were published."""

import logging
import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from edge.errors import InputError
from edge.files import PathLike, read_small
from edge.messages import Message, Steps
from edge.outputs.log import layout, salvage
from edge.outputs.log.names import EVENTS, Segment, segment_name, segments

PUBLISHED = frozenset(("hello", "frame", "event", "status", "mark", "muted"))
_TOPICS = dict(enumerate(layout.TOPICS, 1))
_decode = msgspec.json.Decoder(Message).decode
_decode_steps = msgspec.msgpack.Decoder(dict[int, Steps]).decode


class Damage(NamedTuple):
    path: Path
    offset: int
    what: str

    def __str__(self) -> str:
        return f"{self.path.name}, at byte {self.offset}: {self.what}"


class Idle(msgspec.Struct):
    """A run of frames without targets, which differ only in their numbers and times."""

    first: Message
    gaps_us: list[int]


OnDamage = Callable[[Damage], object]


def _warn(damage: Damage) -> None:
    logging.getLogger("edge").warning("%s", damage)


def read_log(
    path: PathLike,
    *,
    board: str | None = None,
    run: int | None = None,
    start: float = -math.inf,
    end: float = math.inf,
    types: Collection[str] = PUBLISHED,
    on_damage: OnDamage = _warn,
) -> Iterator[Message]:
    """Every intact message in a log folder or one segment, in order. Each run begins with its `hello`.

    `types` may also name "config", "command" and "steps"; the last adds a `steps` key to frames that have any.
    """
    found = segments(path)
    if not found:
        raise InputError(f"there are no log segments in {path}")
    chosen = [segment for segment in found if board in (None, segment.board) and run in (None, segment.run)]
    return read_messages(chosen, start=start, end=end, types=types, on_damage=on_damage)


def read_messages(
    chosen: list[Segment],
    *,
    start: float = -math.inf,
    end: float = math.inf,
    types: Collection[str] = PUBLISHED,
    on_damage: OnDamage = _warn,
) -> Iterator[Message]:
    """As `read_log`, for segments that are already chosen."""
    wanted = {*types, "idle"} if "frame" in types else set(types)
    for _, group in groupby(chosen, lambda segment: segment[:2]):
        said: dict[str, bytes] = {}
        for segment in spanning(list(group), start, end):
            steps: dict[int, Steps] = {}
            for topic, _, content in read_records(segment, start, end, on_damage):
                if topic not in wanted:
                    continue
                try:
                    if topic == "frame":
                        message = _decode(content)
                        if steps and message["seq"] in steps:
                            message["steps"] = steps[message["seq"]]
                        yield message
                    elif topic == "steps":
                        steps = _decode_steps(content)
                    elif topic == "idle":
                        yield from (frame for frame in _expand(content) if start <= frame["time"] <= end)
                    elif topic not in ("hello", "config"):
                        yield _decode(content)
                    elif said.get(topic) != content:
                        said[topic] = content
                        yield _decode(content)
                except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
                    on_damage(Damage(segment.path, 0, f"a {topic} record is not in edgetrack's format"))


def read_records(
    segment: Segment, start: float = -math.inf, end: float = math.inf, on_damage: OnDamage = _warn
) -> Iterator[tuple[str, float, bytes]]:
    """A segment's records as topic, time and undecoded content. Its `hello` and `config` come whatever the span."""
    data = _load(segment, on_damage)
    if data is None:
        return

    def report(offset: int, what: str) -> None:
        on_damage(Damage(segment.path, offset, what))

    # The first chunk holds only the heading, and a new heading starts a new segment.
    heading = next(salvage.chunks(data, -math.inf, math.inf, lambda *_: None), b"")
    for channel, time_ns, content in salvage.records(heading):
        if _TOPICS.get(channel) in ("hello", "config"):
            yield _TOPICS[channel], time_ns / 1e9, content
    lasting, config = (layout.CHANNELS["idle"], layout.CHANNELS["steps"]), layout.CHANNELS["config"]
    for chunk in salvage.chunks(data, (start - layout.CHUNK_S) * 1e9, end * 1e9 + 1e3, report):
        for channel, time_ns, content in salvage.records(chunk):
            time = time_ns // 1000 / 1e6
            if config < channel <= len(_TOPICS) and (start <= time <= end or channel in lasting):
                yield _TOPICS[channel], time, content


def first_time(segment: Segment) -> float | None:
    """When a segment begins, from its first few kilobytes; None if they are damaged."""
    try:
        with segment.path.open("rb") as file:
            data = file.read(1 << 16)
    except FileNotFoundError:
        return None
    heading = next(salvage.chunks(data, -math.inf, math.inf, lambda *_: None), b"")
    return next((time_ns / 1e9 for _, time_ns, _ in salvage.records(heading)), None)


def spanning(run: list[Segment], start: float, end: float) -> Iterator[Segment]:
    """The segments of one run that can hold times from start to end. One of unknown time is read to find out."""

    def begins(segment: Segment) -> float:
        time = first_time(segment)
        return math.inf if time is None else time

    first = max(bisect_left(run, start, key=begins) - 1, 0) if start > 0 else 0
    for segment in run[first:]:
        if end < math.inf and end < begins(segment) < math.inf:
            return
        yield segment


def _load(segment: Segment, on_damage: OnDamage) -> bytes | None:
    """A running service renames a segment at its first event, and deletes old ones."""
    for path in (segment.path, segment.path.with_name(segment_name(*segment[:3], EVENTS))):
        try:
            return read_small(path, layout.MAX_SEGMENT_BYTES)
        except FileNotFoundError:
            continue
        except PermissionError:
            raise
        except (OSError, ValueError) as error:
            on_damage(Damage(path, 0, str(error)))
            return None
    on_damage(Damage(segment.path, 0, "deleted while the log was being read"))
    return None


def _expand(content: bytes) -> Iterator[Message]:
    idle = msgspec.json.decode(content, type=Idle)
    first = idle.first
    yield dict(first)
    time_us = round(first["time"] * 1e6)
    for count, gap_us in enumerate(idle.gaps_us, 1):
        time_us += gap_us
        yield {
            **first,
            "seq": first["seq"] + count,
            "frame": first["frame"] + count,
            "time": time_us / 1e6,
            "targets": [],
        }
