"""One run on the replay page. Any moment can be shown at once; the rest fills in as a thread reads the whole."""

import math
import threading
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from edge.history.entries import Batch, history
from edge.history.footage import Footage
from edge.history.notes import read_notes
from edge.history.playback import Playback
from edge.history.search import Search
from edge.messages import Message
from edge.outputs.clip_file import read_clip
from edge.outputs.log import Segment, first_time
from edge.page.view import LONGEST_SIDE_PX
from edge_tools.replay.changes import Change
from edge_tools.replay.selection import Run, Span
from edge_tools.replay.summary import Summary
from edge_tools.replay.what_if_entries import with_changes

QUICK_S = 0.2  # a run that is read in this time is shown whole from the first


class Original(NamedTuple):
    """Of a run that has been made again with other zones or models."""

    run: Run
    changes: list[Change]


class RunView:
    def __init__(self, run: Run, source: Path | None, original: Original | None) -> None:
        self.run, self._original, self._summary = run, original, Summary()
        self.playback = Playback(Footage(run, source), LONGEST_SIDE_PX)
        self._batches: list[Batch] | None = None
        self._notes: dict[Path, tuple[int, list[Message]]] = {}  # each with the size at which its file was read
        self._clip_spans: dict[Path, tuple[int, Span]] = {}
        self._reading: threading.Thread | None = None
        self._sizes: list[int] = []
        self._lock = threading.Lock()
        self._start = max(first_time(run.segments[0]) or 0.0, run.spans[0][0])
        last = max(first_time(run.segments[-1]) or 0.0, self._start)
        times = (message["time"] for message in run.between(last, math.inf, {"frame"}))
        self._end = min(max(times, default=last), run.spans[-1][1])

    def overview(self, run: Run) -> Message:
        """`run` is the same run as the folder has it now."""
        sizes = [file.size for file in run.segments + run.clips]
        with self._lock:
            if sizes != self._sizes and not (self._reading and self._reading.is_alive()):
                self.run = self.playback.footage.run = run
                self._sizes, self._reading = sizes, threading.Thread(target=self._read, daemon=True)
                self._reading.start()
        assert self._reading
        self._reading.join(QUICK_S)
        summary, entries = self._summary, [entry for batch in self._batches or () for entry in batch.entries]
        end, tracks = max(self._end, summary.end), list(summary.tracks.items())
        is_read = not self._reading.is_alive() or (summary.end >= end and self._batches is not None)
        clips = [span for _, span in list(self._clip_spans.values())]
        shown = ("kind", "name", "time", "began", "end", "change")
        return {
            "key": run.full_key,
            "start": self._start,
            "end": end,
            "read": 1 if is_read else min(max(summary.end - self._start, 0) / (end - self._start or 1), 0.99),
            "wall_offsets": [(max(since, 0), offset) for since, offset in run.wall.offsets if not run.wall.unknown],
            "tracks": [(track.start, track.end, id, track.label) for id, track in tracks],
            "losses": [(*loss, id) for id, track in tracks for loss in track.losses],
            "entries": [{key: it[key] for key in shown if key in it} for it in entries if it["kind"] != "loss"],
            "pictures": [(self._start, end)] if self.playback.footage.whole else clips,
            "changes": self._original and Counter(change.kind for change in self._original.changes),
        }

    def history(self, search: Search) -> Message:
        batches = [batch for batch in self._batches or () if batch.entries]
        total = sum(search.fits(entry) for batch in batches for entry in batch.entries)
        return search.page(batches) | {"total": None if self._batches is None else total}

    def _read(self) -> None:
        run = self.run
        batches = self._history(run)
        if self._original:
            batches = with_changes(batches, self._history(self._original.run), self._original.changes)
        self._batches = batches
        self._summary.add(run.between(max(self._summary.end, run.spans[0][0]), run.spans[-1][1], {"frame"}))
        for clip in run.clips:
            self._measure(clip)

    def _history(self, run: Run) -> list[Batch]:
        """Of the chosen part, with the times of day that the summary and the report give."""
        footage = self.playback.footage

        def dated(entry: Message) -> Message:
            wall = None if run.wall.unknown else run.wall.at(entry["time"])
            return entry | {"wall": wall, "pictured": footage.whole or bool(run.clips)}

        def is_chosen(entry: Message) -> bool:
            return any(
                start <= (entry.get("end") or entry["time"]) and entry["time"] <= end for start, end in run.spans
            )

        batches = history([run], self._notes_of)
        return [Batch(batch.position, list(map(dated, filter(is_chosen, batch.entries)))) for batch in batches]

    def _notes_of(self, segment: Segment) -> list[Message]:
        if self._notes.get(segment.path, [None])[0] != (size := segment.size):
            self._notes[segment.path] = size, read_notes(segment)
        return self._notes[segment.path][1]

    def _measure(self, clip: Segment) -> None:
        size = clip.size
        if self._clip_spans.get(clip.path, [None])[0] != size and (times := [at for at, _ in read_clip(clip.path)]):
            self._clip_spans[clip.path] = size, (times[0], times[-1])
