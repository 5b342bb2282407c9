"""What `run` shows a person: changes as they happen, how far it has got, and a summary."""

from __future__ import annotations

import select
import shlex
import shutil
import sys
from time import monotonic
from typing import TYPE_CHECKING, TextIO

from edge.outputs import Output
from edge_tools.narrator import Narrator, describe_counts, describe_target, printable

if TYPE_CHECKING:
    from edge.geometry import Image
    from edge.messages import Message
    from edge.outputs.log.writer import LogWriter
    from edge.settings.acquire import AcquireConfig
    from edge.sources import Source

REDRAW_S = 0.1
PLAIN_S = 5.0  # between lines of progress where they cannot be redrawn


class Progress(Output):
    """Into a pipe or the journal, a live source gives only its changes of state."""

    def __init__(self, source: Source, stream: TextIO) -> None:
        self._source, self._stream, self._terminal = source, stream, stream.isatty()
        self._narrator = Narrator()
        self._began = monotonic()
        self._every_s = REDRAW_S if self._terminal else float("inf") if source.live else PLAIN_S
        self._due = self._began + self._every_s
        self._frame: Message | None = None

    def publish(self, messages: list[Message], image: Image | None) -> None:
        for message in messages:
            for line in self._narrator.tell(message):
                self.say(line)
        if image is not None:
            self._frame = frame = messages[0]
            if (now := monotonic()) >= self._due:
                self._due = now + self._every_s
                self._show(frame)

    def say(self, line: str) -> None:
        self._write("\r\x1b[K" * self._terminal + line + "\n")

    def summarise(self, log: LogWriter | None, acquire: AcquireConfig, others_seen: list[str]) -> None:
        if not self._frame:
            self.say("No frame came.")
            return
        told, frames, took_s = self._narrator, self._frame["frame"] + 1, monotonic() - self._began
        dropped = f", {self._source.dropped} dropped" if self._source.dropped else ""
        events = ", ".join(f"{name} ×{count}" for name, count in told.events.items())
        self.say("\nSummary")
        self.say(f"  frames   {frames} in {took_s:.1f} s ({frames / took_s:.0f} a second){dropped}")
        self.say(f"  targets  {told.targets}" + (f", lost ×{told.losses}" if told.losses else ""))
        if not told.targets and acquire.method == "motion":
            self.say("           Motion needs a fixed camera. Else give --box X,Y,W,H, or drag one with --view.")
        elif not told.targets and acquire.detector:
            seen = f"It saw: {', '.join(others_seen)}. Choose with --class." if others_seen else "It saw nothing else."
            self.say(printable(f"           The detector found no {' or '.join(acquire.classes)}. {seen}"))
        self.say(printable(f"  events   {events or 'none'}"))
        if told.counts:
            self.say(printable(f"  counts   {describe_counts(told.counts)}"))
        if log and (log.unlogged or log.problems):
            self.say(printable(f"  log      {log.unlogged} messages were lost; {''.join(log.problems) or log.folder}"))
        elif log:
            self.say(printable(f"  log      {log.folder}"))
            self.say("\n" + printable(f"See it again: edgetrack replay {shlex.quote(str(log.folder))} --view"))

    def _show(self, frame: Message) -> None:
        length, count = self._source.length, frame["frame"] + 1
        share = f" of {length} ({100 * count // length}%)" if length and count <= length else ""
        targets = "; ".join(map(describe_target, frame["targets"])) or "no target"
        line = printable(f"{frame['time']:8.2f} s  frame {count}{share}: {targets}")
        if self._terminal:
            self._write(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}")
        else:
            print(line, file=sys.stderr, flush=True)

    def _write(self, text: str) -> None:
        """A paused terminal or a stalled journal must not hold up a camera."""
        if not self._source.live or select.select([], [self._stream], [], 0)[1]:
            print(text, end="", file=self._stream, flush=True)
