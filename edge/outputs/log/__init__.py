"""The log: a folder of MCAP segments. Reading needs no kernel and nothing that only Linux has."""

from edge.outputs.log.names import RunName, Segment
from edge.outputs.log.reader import Damage, first_time, read_messages, read_records
from edge.outputs.log.runs import LoggedRun, find_runs, holds_log, read_log

__all__ = [
    "Damage",
    "LoggedRun",
    "RunName",
    "Segment",
    "find_runs",
    "first_time",
    "holds_log",
    "read_log",
    "read_messages",
    "read_records",
]
