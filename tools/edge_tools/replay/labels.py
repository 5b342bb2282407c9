"""The label sheet that the page edits and `train --labels` reads."""

import csv
import io
import threading
from pathlib import Path
from typing import Annotated

import msgspec

from edge.errors import InputError
from edge.files import read_small, write_atomically
from edge_tools.tables import Table, as_text, text
from edge_tools.training.labels import read_labels

COLUMNS = ["stream", "event", "start", "end"]
MAX_BYTES = 4 << 20
Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e10)]


class Label(msgspec.Struct, frozen=True):
    run: str
    target: Annotated[int, msgspec.Meta(ge=0)] | None
    event: Annotated[str, msgspec.Meta(max_length=100)]
    start: Seconds
    end: Seconds

    def cells(self) -> list[str]:
        stream = self.run if self.target is None else f"{self.run}/{self.target}"
        return [as_text(stream), as_text(text(self.event)), f"{self.start:.3f}", f"{self.end:.3f}"]


class LabelSheet:
    """The file is read again before each change, so that what was typed into it meanwhile is kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()

    def read(self) -> list[Label]:
        if not self.path.exists() or not any(Table(self.path, COLUMNS[1:])):
            return []
        labels = []
        for row in read_labels(self.path):
            run, _, target = row.stream.rpartition("/")
            run, number = (run, int(target)) if run and target.isdecimal() else (row.stream, None)
            labels.append(Label(run, number, row.event, row.start, row.end))
        return labels

    def add(self, label: Label) -> None:
        if not text(label.event) or not label.event.isprintable() or round(label.start, 3) >= round(label.end, 3):
            raise InputError("a label needs a name, and a start before its end")
        with self._lock:
            rows = self._rows()
            self._write(rows if label.cells() in rows else [*rows, label.cells()])

    def remove(self, label: Label) -> None:
        with self._lock:
            self._write([row for row, other in zip(self._rows(), self.read(), strict=True) if other != label])

    def _rows(self) -> list[list[str]]:
        """Raises for a sheet with anything that writing it back would lose, such as a title or another column."""
        if not self.path.exists():
            return []
        labels = self.read()
        rows = [
            row for row in csv.reader(io.StringIO(read_small(self.path, MAX_BYTES).decode("utf-8-sig"), None)) if row
        ]
        if rows[0] != COLUMNS or len(rows) != len(labels) + 1:
            raise InputError(
                f"{self.path} has a layout of its own, which saving would spoil; name another with --labels"
            )
        return rows[1:]

    def _write(self, rows: list[list[str]]) -> None:
        sheet = io.StringIO()
        csv.writer(sheet).writerows([COLUMNS, *rows])
        write_atomically(self.path, sheet.getvalue().encode("utf-8-sig"))
