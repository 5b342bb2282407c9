"""The log: a folder of MCAP segments. Reading needs no kernel and nothing that only Linux has."""

from edge.outputs.log.names import Segment, clip_name, clips, segments
from edge.outputs.log.reader import Damage, first_time, read_log, read_messages, read_records

__all__ = [
    "Damage",
    "Segment",
    "clip_name",
    "clips",
    "first_time",
    "read_log",
    "read_messages",
    "read_records",
    "segments",
]
