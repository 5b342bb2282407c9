"""Times and counts as a person reads them, and progress while they wait."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic

from edge.messages import Message


def clock(seconds: float) -> str:
    """As m:ss.cc or h:mm:ss.cc, which `--from` and `--to` take back."""
    minutes, hundredths = divmod(round(max(seconds, 0) * 100), 6000)
    head = f"{minutes // 60}:{minutes % 60:02}" if minutes >= 60 else str(minutes)
    return f"{head}:{hundredths / 100:05.2f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_progress(messages: Iterable[Message], doing: str, every: int = 1000) -> Iterator[Message]:
    """Says on standard error how far a long job has come, looking at the clock once in `every` messages."""
    terminal = sys.stderr.isatty()
    gap_s = 0.5 if terminal else 5.0
    due = monotonic() + gap_s
    for count, message in enumerate(messages):
        if not count % every and monotonic() > due and "time" in message:
            due = monotonic() + gap_s
            print(f"{doing}: at {clock(message['time'])}", end="\r" if terminal else "\n", file=sys.stderr)
        yield message
    if terminal:
        print("\x1b[K", end="", file=sys.stderr, flush=True)
