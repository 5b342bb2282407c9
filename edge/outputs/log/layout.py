"""What the writer and the reader agree on. See https://mcap.dev/spec for the records."""

import struct

FORMAT = 2  # in format 1 a run has no id, and the steps are MessagePack
MAGIC = b"\x89MCAP0\r\n"

# A topic's channel id is its place here, from 1. Ids never change, so a chunk can be read when all else is lost.
TOPICS = ("hello", "config", "frame", "steps", "idle", "event", "status", "mark", "command", "muted", "unmark")
CHANNELS = {topic: number for number, topic in enumerate(TOPICS, 1)}

CHUNK_S = 1.0  # also the longest that an `idle` or `steps` record lasts
MAX_CHUNK_BYTES = 16 << 20  # before compression; the reader takes a larger claim for damage
MAX_SEGMENT_BYTES = 256 << 20

MESSAGE_OPCODE, INDEX_OPCODE, DATA_END_OPCODE = 0x05, 0x07, 0x0F
RECORD = struct.Struct("<BQ")  # opcode, length
MESSAGE = struct.Struct("<BQHIQQ")  # opcode, length, channel, sequence, log time, publish time
CHUNK = struct.Struct("<BQQQQI8sQ")  # opcode, length, first and last time, size, CRC, compression, packed size
INDEX = struct.Struct("<BQHI")  # opcode, length, channel, length of its list
ZSTD = b"\x04\x00\x00\x00zstd"
ZSTD_OFFSET = CHUNK.size - 16
