"""The label sheet that the page edits and `train --labels` reads."""

import csv
import io
import os
import threading
import zlib
from pathlib import Path
from typing import Annotated

import msgspec

from edge import places
from edge.errors import InputError
from edge.files import read_small, write_atomically
from edge.outputs.log import LoggedRun
from edge_tools.tables import Table, as_text, text
from edge_tools.training.labels import MAX_NAME, NEEDED_COLUMNS, is_filled, labels_by_line

NAME = "labels.csv"
HEADER = "stream,event,start,end\r\n"
MAX_BYTES = 4 << 20
Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e10)]


class Label(msgspec.Struct, frozen=True):
    run: str
    target: Annotated[int, msgspec.Meta(ge=0)] | None
    event: str
    start: Seconds
    end: Seconds

    def cells(self, decimal_comma: bool) -> dict[str, str]:
        stream = self.run if self.target is None else f"{self.run}/{self.target}"
        start, end = (f"{time:.3f}".replace(".", "," if decimal_comma else ".") for time in (self.start, self.end))
        return {"stream": as_text(stream), "event": as_text(text(self.event)), "start": start, "end": end}

    def checked(self) -> "Label":
        """As it will be read back."""
        if not text(self.event):
            raise InputError("a label needs a name")
        if len(text(self.event)) > MAX_NAME or not text(self.event).isprintable():
            raise InputError(f"a label's name is at most {MAX_NAME} printable characters")
        if round(self.start, 3) >= round(self.end, 3):
            raise InputError("a label must start before it ends")
        return Label(self.run, self.target, text(self.event), round(self.start, 3), round(self.end, 3))


def sheet_of(run: LoggedRun) -> Path:
    """In its log folder. Where that cannot be written, as the service's cannot, among the user's own files."""
    folder = run.segments[0].path.parent.resolve()
    apart = places.user_state() / "labels" / f"{folder.name}-{zlib.crc32(os.fsencode(folder)):08x}.csv"
    is_here = (folder / NAME).exists() or (os.access(folder, os.W_OK) and not apart.exists())
    return folder / NAME if is_here else apart


class LabelSheet:
    """It is read again before each change, and only the row in question is touched, so all that was typed is kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()

    def read(self) -> list[Label]:
        return list(self._read()[1].values())

    def change(self, old: Label | None, new: Label | None) -> Label | None:
        """Add, replace or remove one label. Gives the new one as it was saved."""
        new = new and new.checked()
        with self._lock:
            table, labels = self._read()
            line = next((line for line, label in labels.items() if label == old), None)
            if old and line is None:
                raise InputError("that label is no longer in the sheet")
            if new != old:
                self._write(table, line, None if new in labels.values() else new)
        return new

    def _read(self) -> tuple[Table | None, dict[int, Label]]:
        if not (self.path.exists() and is_filled(self.path)):
            return None, {}
        table, labels = Table(self.path, NEEDED_COLUMNS), {}
        for line, row in labels_by_line(table).items():
            run, _, target = row.stream.rpartition("/")
            run, number = (run, int(target)) if run and target.isdecimal() else (row.stream, None)
            labels[line] = Label(run, number, row.event, row.start, row.end)
        return table, labels

    def _write(self, table: Table | None, line: int | None, new: Label | None) -> None:
        """Put `new` in the row that ends on `line`, or in a new one."""
        content = read_small(self.path, MAX_BYTES).decode("utf-8-sig") if table else HEADER
        columns = table.columns if table else HEADER.strip().split(",")
        header_line, separator, decimal_comma = table.layout if table else (1, ",", False)
        lines = io.StringIO(content, newline="").readlines()
        ending = lines[0][len(lines[0].rstrip("\r\n")) :] or "\r\n"
        lines[-1] = lines[-1].rstrip("\r\n") + ending
        first, last, cells = len(lines), len(lines), list[str]()
        if line is not None:
            rows = csv.reader(lines[header_line:], delimiter=separator, skipinitialspace=True)
            last = header_line
            while last < line:
                first, cells, last = last, next(rows), header_line + rows.line_num
        row = io.StringIO()
        if new:
            if new.run and "stream" not in columns:
                raise InputError(f"{self.path} needs a column named stream, to say whose each label is")
            own, cells = new.cells(decimal_comma), cells + [""] * (len(columns) - len(cells))
            written = [own.get(column, cell) for column, cell in zip(columns, cells, strict=False)]
            csv.writer(row, delimiter=separator, lineterminator=ending).writerow(written)
        lines[first:last] = [row.getvalue()]
        if self.path.parent.is_relative_to(places.user_state()):
            self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, "".join(lines).encode("utf-8-sig"))
