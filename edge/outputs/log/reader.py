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
from edge.files import read_small
from edge.messages import Message, Steps
from edge.outputs.log import layout, salvage
from edge.outputs.log.names import EVENTS, UNMARKS, Segment

PUBLISHED = frozenset(("hello", "frame", "event", "status", "mark", "unmark", "muted"))
_TOPICS = dict(enumerate(layout.TOPICS, 1))
_decode = msgspec.json.Decoder(Message).decode
_decode_steps = msgspec.json.Decoder(dict[int, Steps]).decode
_unpack_steps = msgspec.msgpack.Decoder(dict[int, Steps]).decode


class Damage(NamedTuple):
    path: Path
    offset: int
    what: str

    def __str__(self) -> str:
        return f"{self.path.name}, at byte {self.offset}: {self.what}"


OnDamage = Callable[[Damage], object]


def warn(damage: Damage) -> None:
    logging.getLogger("edge").warning("%s", damage)


def ignore(damage: Damage) -> None:
    """For a second look at a log whose damage is reported elsewhere."""


def read_messages(
    chosen: list[Segment],
    *,
    start: float = -math.inf,
    end: float = math.inf,
    types: Collection[str] = PUBLISHED,
    on_damage: OnDamage = warn,
) -> Iterator[Message]:
    """As `read_log`, for segments that are already chosen."""
    wanted = {*types, "idle"} if "frame" in types else set(types)
    for _, group in groupby(chosen, lambda segment: segment.run):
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
                        steps = _decode_steps(content) if content.startswith(b"{") else _unpack_steps(content)
                    elif topic == "idle":
                        yield from (frame for frame in idle_frames(content) if start <= frame["time"] <= end)
                    elif topic not in ("hello", "config"):
                        yield _decode(content)
                    elif said.get(topic) != content:
                        said[topic], message = content, _decode(content)
                        if topic == "hello" and segment.run.id not in segment.path.name:  # see `namesakes.py`
                            message.setdefault("run_id", segment.run.id)
                        yield message
                except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
                    on_damage(Damage(segment.path, 0, f"a {topic} record is not in edgetrack's format"))


def read_records(
    segment: Segment, start: float = -math.inf, end: float = math.inf, on_damage: OnDamage = warn
) -> Iterator[tuple[str, float, bytes]]:
    """A segment's records as topic, time and undecoded content. Its `hello` and `config` come whatever the span."""
    data = _load(segment, on_damage)
    if data is None:
        return

    def report(offset: int, what: str) -> None:
        on_damage(Damage(segment.path, offset, what))

    yield from _heading(data)
    lasting, config = (layout.CHANNELS["idle"], layout.CHANNELS["steps"]), layout.CHANNELS["config"]
    for chunk in salvage.chunks(data, (start - layout.CHUNK_S) * 1e9, end * 1e9 + 1e3, report):
        for channel, time_ns, content in salvage.records(chunk):
            time = time_ns // 1000 / 1e6
            if config < channel <= len(_TOPICS) and (start <= time <= end or channel in lasting):
                yield _TOPICS[channel], time, content


def first_time(segment: Segment) -> float | None:
    """When a segment or a clip begins, from its first few kilobytes; None if they are damaged."""
    return next((time_ns / 1e9 for _, time_ns, _ in _first_records(_first_bytes(segment.path))), None)


def read_heading(path: Path) -> dict[str, Message]:
    """A segment's `hello` and `config`, by type, as far as they are intact."""
    try:
        heading = {topic: _decode(content) for topic, _, content in _heading(_first_bytes(path))}
    except (ValueError, RecursionError):
        return {}
    if isinstance(version := heading.get("config", {}).get("format"), int) and version > layout.FORMAT:
        raise InputError(f"{path} is a log of format {version}: upgrade edgetrack")
    hello = heading.get("hello", {})
    return heading if isinstance(hello.get("board"), str) and isinstance(hello.get("run"), int) else {}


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


def _first_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1 << 16)
    except (FileNotFoundError, IsADirectoryError):
        return b""


def _first_records(data: bytes) -> Iterator[salvage.Record]:
    return salvage.records(next(salvage.chunks(data, -math.inf, math.inf, lambda *_: None), b""))


def _heading(data: bytes) -> Iterator[tuple[str, float, bytes]]:
    """The first chunk holds only this, and a new heading starts a new segment."""
    for channel, time_ns, content in _first_records(data):
        if _TOPICS.get(channel) in ("hello", "config"):
            yield _TOPICS[channel], time_ns / 1e9, content


def _load(segment: Segment, on_damage: OnDamage) -> bytes | None:
    """A running service renames a segment at its first event, and deletes old ones."""
    renamed = (segment.path.with_name(segment.run.file_name(segment.number, kind)) for kind in (EVENTS, UNMARKS))
    for path in (segment.path, *renamed):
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


def idle_frames(content: bytes) -> Iterator[Message]:
    idle = _decode(content)
    first = idle["first"]
    yield dict(first)
    time_us = round(first["time"] * 1e6)
    for count, gap_us in enumerate(idle["gaps_us"], 1):
        time_us += gap_us
        yield {
            **first,
            "seq": first["seq"] + count,
            "frame": first["frame"] + count,
            "time": time_us / 1e6,
            "targets": [],
        }
