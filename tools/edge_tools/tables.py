"""Read a CSV file as people and spreadsheets write it: any separator, a title above the header, decimal commas."""

import csv
import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge_tools.dates import DATED_S, is_plain_date, looks_dated, unix_time

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 30
MAX_LINE_CHARACTERS = 1 << 16
MISSING = frozenset(("", "nan", "na", "n/a", "#n/a", "null", "none", "-"))
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,6}):([0-5]\d(?:[.,]\d+)?)")
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_GROUPED = re.compile(r"[-+]?\d{1,3}([,.\s'])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")  # 1,234.5 or 1.234,5
_OTHER_NAMES = {
    "time": (
        "timestamp",
        "time stamp",
        "time_stamp",
        "datetime",
        "date time",
        "date_time",
        "date/time",
        "t",
        "seconds",
    ),
    "start": ("start time", "start_time", "begin", "from"),
    "end": ("end time", "end_time", "stop", "to"),
    "event": ("label",),
}
_IN_SECONDS = re.compile(r"[ _]*[(\[_](s|secs?|seconds|mm:ss)[)\]]?$")


class Table:
    """Iterating gives each row's line number and cells. `columns` are the header's names, in lower case."""

    def __init__(self, path: Path, required: Collection[str]) -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file")
        self.path = path
        self._point_at = self._comma_at = self._doubt_at = 0  # the first line with each kind of number
        self._comma_is_decimal, self._other_date = False, ""
        with self._open() as file:
            for line, text in enumerate(islice(self._lines(file), HEADER_WITHIN_LINES), 1):
                for separator in SEPARATORS:
                    self._header_line, self._separator = line, separator
                    self._header = [_column(cell) for cell in next(self._split([text.lstrip("#")]), [])]
                    self.columns = _renamed(self._header, required)
                    if set(required) <= set(self.columns):
                        if repeated := [name for name in self.columns if name and self.columns.count(name) > 1]:
                            raise self.error(line, f"two columns are named {repeated[0]!r}")
                        return
        raise InputError(f"{path} needs a header row with the columns {', '.join(required)}")

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        width = len(self.columns)
        with self._open() as file:
            rows = self._split(islice(self._lines(file), self._header_line, None))
            try:
                for cells in rows:
                    line = self._header_line + rows.line_num
                    if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                        raise self.error(line, f"there are {len(cells)} cells under a header of {width}")
                    if not "".join(cells).strip() or (cells[0].startswith("#") and not any(cells[2:])):
                        continue
                    if cells[0].strip().lower() == self._header[0] and list(map(_column, cells)) == self._header:
                        continue  # files that were joined
                    yield line, cells if len(cells) == width else (cells + [""] * width)[:width]
            except csv.Error as error:
                raise self.error(
                    self._header_line + rows.line_num, f"{error}; is a quotation mark left open?"
                ) from None
        if self._doubt_at and not self._comma_is_decimal:
            raise self.error(self._doubt_at, "a comma in a number could mark decimals or thousands; use a point")

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    def number(self, line: int, column: str, cell: str) -> float:
        """NaN for a cell that is left empty."""
        cell = cell.strip().replace("−", "-")
        if cell.lower() in MISSING:
            return math.nan
        if grouped := _GROUPED.fullmatch(cell):
            cell = cell.replace(grouped[1], "")
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            value = math.inf
        if math.isinf(value):
            raise self.error(line, f"{column} is {cell[:40]!r}, which is not a plain number")
        if "," in cell:
            self._comma_at = self._comma_at or line
            if _COULD_BE_THOUSANDS.fullmatch(cell) and self._separator != ";":
                self._doubt_at = self._doubt_at or line
            else:
                self._comma_is_decimal = True
        elif "." in cell:
            self._point_at = self._point_at or line
        self._check_marks(line)
        return value

    def seconds(self, line: int, column: str, cell: str) -> float:
        """From seconds, mm:ss or h:mm:ss; or Unix time, from a date or from a count since 1970 in any unit."""
        if looks_dated(cell.strip()):
            try:
                return unix_time(cell.strip())
            except InputError as error:
                raise self.error(line, f"{column} is {cell[:40]!r}: {error}") from None
        if clock := _CLOCK.fullmatch(cell.strip()):
            hours, minutes, seconds = clock.groups("0")
            return 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))
        if ":" in cell or not any(map(str.isdigit, cell)):
            raise self.error(
                line, f"{column} is {cell[:40]!r}; write it in seconds, or as mm:ss, or like 2027-01-31 22:00:05"
            )
        value = self.number(line, column, re.sub(r"(?i)(?<=\d)\s*(s|secs?|seconds)\s*$", "", cell))
        if value > 100 * DATED_S:
            value /= 1000 ** (round(math.log10(value / DATED_S)) // 3)
            if not DATED_S < value < 4 * DATED_S:
                raise self.error(line, f"{column} is {cell[:40]!r}, which is neither seconds nor Unix time")
        return value

    def day(self, line: int, cells: list[str], column: str) -> float:
        """Unix time at the start of a row's `date`, if there is one and `column` holds a time of day; or else 0."""
        date = cells[self.columns.index("date")].strip() if "date" in self.columns else ""
        time = cells[self.columns.index(column)].strip()
        if date and column == "time" and re.fullmatch(r"([01]?\d|2[0-3]):\d\d", time):
            raise self.error(line, f"beside a date, {time} could be hours or minutes; write it as h:mm:ss")
        if not (date and re.fullmatch(r"\d\d?:\d\d:[\d.,]+", time)):
            return 0.0
        if is_plain_date(date):
            with suppress(InputError):
                return unix_time(date)
        self._other_date = self._other_date or date  # while it stays the same it is only a note
        if date != self._other_date and column == "time":
            raise self.error(line, f"the date {date[:40]!r} could mean more than one day; write YYYY-MM-DD")
        return 0.0

    @property
    def layout(self) -> tuple[int, str, bool]:
        """The header's line, the separator, and whether the numbers read so far have a decimal comma."""
        return self._header_line, self._separator, bool(self._comma_at)

    def is_renamed(self, column: str) -> bool:
        return column not in self._header

    def numbers(self, rows: Sequence[tuple[int, list[str]]], columns: Sequence[str]) -> NDArray[np.float64]:
        """Many rows at once. A column named `time` is read by `seconds`."""
        places = [self.columns.index(name) for name in columns]
        try:
            values = np.array([cells[place] for _, cells in rows for place in places], np.float64)
            plain = bool((np.abs(values) < 100 * DATED_S).all())
        except ValueError:
            plain = False
        if not plain:
            read = [(self.seconds if name == "time" else self.number, name) for name in columns]
            return np.array(
                [
                    [how(line, name, cells[at]) for (how, name), at in zip(read, places, strict=True)]
                    for line, cells in rows
                ]
            )
        if (values % 1).any():
            self._point_at = self._point_at or rows[np.flatnonzero(values % 1)[0] // len(places)][0]
            self._check_marks(self._point_at)
        return values.reshape(len(rows), len(places))

    def _check_marks(self, line: int) -> None:
        if self._point_at and self._comma_at:
            raise self.error(
                line,
                f"numbers have a point on line {self._point_at} and a comma on line {self._comma_at}; use only one",
            )

    def _open(self) -> TextIO:
        return self.path.open(encoding="utf-8-sig")

    def _split(self, lines: Iterator[str] | list[str]) -> Any:
        return csv.reader(lines, delimiter=self._separator, skipinitialspace=True)

    def _lines(self, file: TextIO) -> Iterator[str]:
        try:
            while line := file.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise InputError(f"{self.path} has a line over the limit of {MAX_LINE_CHARACTERS} characters")
                yield line
        except UnicodeDecodeError:
            raise InputError(f'{self.path} is not UTF-8 text; save it as "CSV UTF-8"') from None


def text(cell: str) -> str:
    """A cell's text, without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return re.sub(r"^'(?=[=+\-@])", "", " ".join(unicodedata.normalize("NFC", cell).split()))


def as_text(name: str) -> str:
    """A cell that a spreadsheet shows as it is."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name


def _column(cell: str) -> str:
    return _IN_SECONDS.sub("", text(cell).lower())


def _renamed(header: list[str], required: Collection[str]) -> list[str]:
    """A required column may go by another name."""
    names = list(header)
    for wanted in (name for name in required if name not in header):
        if other := next((name for name in _OTHER_NAMES.get(wanted, ()) if name in header), None):
            names[header.index(other)] = wanted
    return names
