"""A clip on disk: an MCAP file of JPEG pictures that, like a segment, can be read up to wherever it was cut."""

import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from mcap.writer import Writer

from edge.messages import Message
from edge.outputs.log import layout, salvage
from edge.outputs.log.schemas import register

_INTEGER, _STRING = {"type": "integer"}, {"type": "string"}
PICTURE_SCHEMA = {
    "type": "object",
    "properties": {
        "timestamp": {"type": "object", "properties": {"sec": _INTEGER, "nsec": _INTEGER}},
        "frame_id": _STRING,
        "data": {"type": "string", "contentEncoding": "base64"},
        "format": _STRING,
    },
}
PICTURE_CHANNEL = 2


class CompressedImage(msgspec.Struct):
    """Foxglove's message of this name."""

    timestamp: dict[str, int]
    data: bytes
    frame_id: str = "camera"
    format: str = "jpeg"


class ClipFile:
    """Its first chunk holds only the run's `hello`, at the time of the first picture."""

    def __init__(self, path: Path, hello: Message, start_s: float) -> None:
        self.start_s = start_s
        self._file = path.open("xb")
        writer: Any = Writer(self._file)
        self._writer = writer
        writer.start(library=f"edgetrack clip {layout.FORMAT}")
        self._add(register(writer, "hello"), start_s, hello)
        picture = writer.register_schema("foxglove.CompressedImage", "jsonschema", msgspec.json.encode(PICTURE_SCHEMA))
        writer.register_channel("picture", "json", picture)
        writer.flush()

    def write(self, pictures: Iterable[tuple[float, bytes]]) -> None:
        for time, jpeg in pictures:
            seconds, nanoseconds = divmod(_nanoseconds(time), 10**9)
            self._add(PICTURE_CHANNEL, time, CompressedImage({"sec": seconds, "nsec": nanoseconds}, jpeg))
        self._writer.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        with self._file:
            self._writer.finish()
            self._file.flush()

    def _add(self, channel: int, time: float, content: object) -> None:
        self._writer.add_message(channel, _nanoseconds(time), msgspec.json.encode(content), _nanoseconds(time))


def read_clip(path: Path, start: float = -math.inf, end: float = math.inf) -> Iterator[tuple[float, bytes]]:
    """The time and JPEG of each intact picture, in the chunks from start to end; nothing if the quota has taken it."""
    try:
        with path.open("rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, layout.MAX_SEGMENT_BYTES))
    except FileNotFoundError:
        return
    for chunk in salvage.chunks(data, start * 1e9, end * 1e9, lambda *_: None):
        for channel, time_ns, content in salvage.records(chunk):
            if channel == PICTURE_CHANNEL:
                yield time_ns // 1000 / 1e6, msgspec.json.decode(content, type=CompressedImage).data


def _nanoseconds(time: float) -> int:
    return max(round(time * 1e6), 0) * 1000
