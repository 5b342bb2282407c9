"""Finding every intact record in a segment, whatever has happened to the rest of it.

The `mcap` library's readers stop at the first damage and need the first chunk; this one needs neither.
"""

import zlib
from collections.abc import Callable, Iterator

import zstandard

from edge.outputs.log import layout

Record = tuple[int, int, bytes]  # channel, time in nanoseconds, content


def chunks(data: bytes, start_ns: float, end_ns: float, report: Callable[[int, str], None]) -> Iterator[bytes]:
    """The content of each chunk that touches the span of time and passes its CRC."""
    unpacker = zstandard.ZstdDecompressor()
    covered = _after_header(data)  # everything before this is accounted for
    search = 0
    while (found := data.find(layout.ZSTD, search + layout.ZSTD_OFFSET)) >= 0:
        at = found - layout.ZSTD_OFFSET
        search = at + 1
        if at + layout.CHUNK.size > len(data):
            break
        _, length, first_ns, last_ns, size, crc, _, packed = layout.CHUNK.unpack_from(data, at)
        end = at + layout.CHUNK.size + packed
        if end > len(data) or end != at + layout.RECORD.size + length or size > layout.MAX_CHUNK_BYTES:
            continue
        content = b""
        if last_ns >= start_ns and first_ns <= end_ns:
            content = _unpack(unpacker, memoryview(data)[at + layout.CHUNK.size : end], size)
            if not content or zlib.crc32(content) != crc:
                continue
        if at > covered:
            report(covered, f"{at - covered} bytes are damaged")
        search, covered = end, _after_indexes(data, end)
        if content:
            yield content
    if data[covered : covered + 9] != layout.RECORD.pack(layout.DATA_END_OPCODE, 4):
        rest = len(data) - covered
        if data.endswith(layout.MAGIC) and rest > 0:
            report(covered, "the end is damaged")
        else:
            unread = f", and the last {rest} bytes are unreadable" if rest > 0 else ""
            report(covered, f"not closed: cut short or still being written{unread}")


def records(content: bytes) -> Iterator[Record]:
    """The messages in one chunk."""
    at, last, unpack, head = 0, len(content) - layout.MESSAGE.size, layout.MESSAGE.unpack_from, layout.MESSAGE.size
    while at <= last:
        opcode, length, channel, _, time_ns, _ = unpack(content, at)
        end = at + 9 + length
        if opcode == layout.MESSAGE_OPCODE:
            yield channel, time_ns, content[at + head : end]
        at = end


def _after_indexes(data: bytes, at: int) -> int:
    """Skip the message indexes that follow a chunk. They are for other readers, and have no CRC."""
    while at + layout.INDEX.size <= len(data):
        opcode, length, _, listed = layout.INDEX.unpack_from(data, at)
        if opcode != layout.INDEX_OPCODE or length != listed + 6:
            break
        at += layout.RECORD.size + length
    return at


def _after_header(data: bytes) -> int:
    head = len(layout.MAGIC) + layout.RECORD.size
    if len(data) < head or not data.startswith(layout.MAGIC):
        return 0
    end = head + int(layout.RECORD.unpack_from(data, len(layout.MAGIC))[1])
    return end if end <= min(len(data), 256) else 0


def _unpack(unpacker: zstandard.ZstdDecompressor, packed: memoryview, size: int) -> bytes:
    try:
        # The library allocates whatever size the packed data claims, so the claim is checked first.
        return unpacker.decompress(packed) if zstandard.frame_content_size(packed) == size else b""
    except zstandard.ZstdError:
        return b""
