"""Writing one MCAP file."""

import os
import platform
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any, BinaryIO

import msgspec
from mcap.writer import Writer

from edge import messages
from edge.files import replacing, sync_folder
from edge.outputs.log import layout
from edge.outputs.log.folder import LogFolder
from edge.outputs.log.reader import Idle

Heading = tuple[bytes, bytes]  # the hello and the settings, as JSON
Record = tuple[str, float, int, bytes]  # topic, time, seq, content
Entry = tuple[str, float, int, bytes, messages.Steps | None, Heading]  # the same, its steps, the heading in force

QUIET_RECORDS = 4  # a chunk, on average, in a segment that is worth shrinking
QUIET_CHUNKS = 60  # that are then joined into one
CHUNK_ENTRIES = 1000  # a source's clock may stand still
_NO_TARGETS = b'"targets":[]'
_SHAPES = {
    "hello": messages.Hello,
    "config": messages.LoggedConfig,
    "frame": messages.Frame,
    "idle": Idle,
    "event": messages.Event,
    "status": messages.Status,
    "mark": messages.Mark,
    "command": messages.LoggedCommand,
    "muted": messages.Event,
}


def seconds(batch: list[Entry]) -> Iterator[list[Entry]]:
    """Cut a batch into chunks."""
    first = 0
    for at, entry in enumerate(batch):
        if (
            entry[1] - batch[first][1] >= layout.CHUNK_S
            or entry[5] is not batch[first][5]
            or at - first >= CHUNK_ENTRIES
        ):
            yield batch[first:at]
            first = at
    if batch:
        yield batch[first:]


class SegmentFile:
    def __init__(self, disk: LogFolder, time: float, heading: Heading) -> None:
        self._disk, self._began, self._heading = disk, time, heading
        self._file = disk.create()
        self._writer: Any = None
        self._quiet: list[list[Record]] | None = []  # every chunk so far, while there is little in them
        self._used = self._named = False

    def takes(self, time: float, heading: Heading, longest_s: float) -> bool:
        fits = time - self._began < longest_s and self._file.tell() < self._disk.segment_bytes
        return fits and heading is self._heading and os.fstat(self._file.fileno()).st_nlink > 0

    def write(self, entries: list[Entry]) -> None:
        """Write one chunk."""
        records = list(_packed(entries))
        if not messages.NOTABLE_TYPES.isdisjoint([record[0] for record in records]):
            self._disk.treasure()
            self._quiet = None
        self._writer = self._writer or self._begin(self._file)
        _write_chunk(self._writer, records)
        self._used = True
        if self._quiet is not None:
            self._quiet.append(records)
            if len(records) > QUIET_RECORDS and sum(map(len, self._quiet)) > QUIET_RECORDS * len(self._quiet) + 300:
                self._quiet = None

    def sync(self) -> None:
        os.fdatasync(self._file.fileno())
        if not self._named:
            sync_folder(self._disk.path)
            self._named = True

    def finish(self) -> None:
        self._writer.finish()
        self._file.flush()
        self.sync()
        still_there = os.fstat(self._file.fileno()).st_nlink
        self._file.close()
        if still_there and self._quiet and len(self._quiet) > QUIET_CHUNKS:
            with suppress(OSError, ValueError):  # it is whole as it stands
                self._shrink(self._quiet)

    def abandon(self) -> None:
        """After an error. What was written stays readable, and a file with nothing in it goes."""
        with suppress(OSError):
            self._file.close()
        if not self._used:
            self._disk.discard()

    def _shrink(self, chunks: list[list[Record]]) -> None:
        """Write a quiet segment again in longer chunks, since most of its bytes are the chunks' own."""
        with replacing(self._file.name) as scratch, scratch.open("wb") as file:
            writer = self._begin(file)
            for at in range(0, len(chunks), QUIET_CHUNKS):
                _write_chunk(writer, [record for chunk in chunks[at : at + QUIET_CHUNKS] for record in chunk])
            writer.finish()

    def _begin(self, file: BinaryIO) -> Any:
        writer = Writer(file, chunk_size=layout.MAX_CHUNK_BYTES // 2)
        writer.start()
        for topic in layout.TOPICS:
            if topic in _SHAPES:
                schema = writer.register_schema(f"edgetrack.{topic}", "jsonschema", _schema(topic))
                writer.register_channel(topic, "json", schema)
            else:
                writer.register_channel(topic, "msgpack", 0)
        hello, settings = self._heading
        config = {"type": "config", "format": layout.FORMAT, "versions": _versions(), **msgspec.json.decode(settings)}
        heading = {"hello": hello, "config": msgspec.json.encode(config)}
        _write_chunk(writer, [(topic, self._began, 0, content) for topic, content in heading.items()])
        return writer


def _write_chunk(writer: Any, records: list[Record]) -> None:
    add, channels = writer.add_message, layout.CHANNELS
    for topic, time, seq, content in records:
        time_ns = round(time * 1e6) * 1000
        add(channels[topic], time_ns, content, time_ns, seq & 0xFFFFFFFF)
    writer.flush()


def _packed(entries: list[Entry]) -> Iterator[Record]:
    """One record of all the steps by `seq`; then the messages, with like frames without targets joined as `idle`."""
    if by_seq := {entry[2]: entry[4] for entry in entries if entry[4]}:
        yield "steps", entries[0][1], 0, msgspec.msgpack.encode(by_seq)
    at = 0
    while at < len(entries):
        topic, time, seq, content, _, _ = entries[at]
        first, at = at, at + 1
        if topic == "frame" and (found := content.find(_NO_TARGETS)) > 0:
            rest, gaps_us = content[found:], []
            while at < len(entries) and entries[at][2] == seq + at - first and entries[at][3].endswith(rest):
                gaps_us.append(round(entries[at][1] * 1e6) - round(entries[at - 1][1] * 1e6))
                at += 1
            if gaps_us:
                topic, content = "idle", msgspec.json.encode({"first": msgspec.Raw(content), "gaps_us": gaps_us})
        yield topic, time, seq, content


@cache
def _schema(topic: str) -> bytes:
    """A JSON schema in the plain form that Foxglove reads: no references, and one type for each value."""
    (top,), parts = msgspec.json.schema_components([_SHAPES[topic]], ref_template="{name}")

    def plain(node: messages.Message) -> messages.Message:
        node = parts[node["$ref"]] if "$ref" in node else node
        if "anyOf" in node:
            return plain(next(option for option in node["anyOf"] if option.get("type") != "null"))
        if "properties" in node:
            return {"type": "object", "properties": {key: plain(value) for key, value in node["properties"].items()}}
        return (
            {"type": "array", "items": plain(node["items"])}
            if "items" in node
            else {"type": node.get("type", "string")}
        )

    return msgspec.json.encode(plain(top))


@cache
def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "machine": platform.machine()}
    for name in ("edgetrack", "numpy", "opencv-python-headless", "mcap"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
