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
from edge.outputs.log.names import EVENTS, UNMARKS
from edge.outputs.log.schemas import register

Heading = tuple[bytes, bytes]  # the hello and the settings, as JSON
Record = tuple[str, float, int, bytes]  # topic, time, seq, content
Entry = tuple[str, float, int, bytes, messages.Steps | None, Heading]  # the same, its steps, the heading in force

QUIET_RECORDS = 4  # a chunk, on average, in a segment that is worth shrinking
QUIET_CHUNKS = 60  # that are then joined into one
CHUNK_ENTRIES = 1000  # a source's clock may stand still
_NO_TARGETS = b'"targets":[]'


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
        if notable := messages.NOTABLE_TYPES.intersection([record[0] for record in records]):
            self._disk.rename_as(UNMARKS if "unmark" in notable else EVENTS)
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
            register(writer, topic)
        hello, settings = self._heading
        config = {"type": "config", "format": layout.FORMAT, "versions": versions(), **msgspec.json.decode(settings)}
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
        yield "steps", entries[0][1], 0, msgspec.json.encode(by_seq)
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
def versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), "machine": platform.machine()}
    for name in ("edgetrack", "numpy", "opencv-python-headless", "mcap"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
