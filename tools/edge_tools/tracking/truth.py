"""Ground-truth files: one region a frame, in any of the forms that datasets publish."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.files import read_small
from edge_tools.tracking.columns import Columns, cells_of, number_of

Boxes = NDArray[np.float64]  # a row of x, y, w, h for each frame, 0-based; NaN where the target is absent

TABLES = {".txt", ".csv", ".tsv"}
MAX_BYTES = 64 << 20
ABSENT = [math.nan] * 4
_NUMBER = re.compile(r"m?[-+]?\.?\d|nan\b", re.IGNORECASE)


def read_truth(path: Path, one_based: bool = False, count_frames: Callable[[], int | None] = lambda: None) -> Boxes:
    """A row of bare separators is an absence and a blank line is nothing, unless only the other fits the footage."""
    rows: list[list[float] | str] = []  # a box, or the text of an empty row
    frames: dict[int, list[float]] = {}
    times: list[float] = []
    for number, line, columns in lines_of(path):
        with naming(path, number):
            if not (cells := cells_of(line)):
                rows.append(line.strip())
            elif columns and "frame" in columns.places:
                frame = columns.whole_number(line, "frame")
                if frames.setdefault(frame, box := _named_box(line, columns)) is not box:
                    raise InputError(f"frame {frame} comes twice; give each target a file of its own")
            else:
                times += [_time_of(line, columns)] if columns else []
                if len(times) > 1 and times[-1] < times[-2]:
                    raise InputError("the rows are not in order of time; sort them, or add a `frame` column")
                rows.append(
                    _named_box(line, columns) if columns and (len(cells) > 1 or cells[0].isalpha()) else _box(cells)
                )
    truth = np.array(_by_frame(frames, count_frames) if frames else _by_row(rows, count_frames), np.float64).reshape(
        -1, 4
    )
    if (shown := truth[~np.isnan(truth[:, 0])]).size and shown[:, 2:].max() <= 1 and shown.max() <= 1:
        raise InputError(f"{path} has boxes in fractions of the picture; give them in pixels")
    truth[:, :2] -= one_based
    return truth


def lines_of(path: Path) -> Iterator[tuple[int, str, Columns | None]]:
    """Each line under the title and the header, with its number and what that header says."""
    text = read_small(path, MAX_BYTES).decode("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as that")
    lines = list(enumerate(text.splitlines(), 1))
    first = next((at for at, (_, line) in enumerate(lines) if (cells := cells_of(line)) and not is_words(cells)), 0)
    above = [(number, line) for number, line in lines[:first] if cells_of(line)]
    columns = None
    for number, line in above:
        with naming(path, number) if number == above[-1][0] and not columns else suppress(InputError):
            columns = Columns.named_in(line, len(cells_of(lines[first][1]))) or columns
    for number, line in lines[above[-1][0] if above else 0 :]:
        is_comment = line.lstrip().startswith("#") and is_words(cells_of(line))
        if not is_comment and (number > first or line.strip()):
            yield number, line, columns


@contextmanager
def naming(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def _by_frame(frames: dict[int, list[float]], count_frames: Callable[[], int | None]) -> list[list[float]]:
    """They count from 1, or from 0, or as in the footage that this was cut from. One without a row is not scored."""
    first, last = min(frames), max(frames)
    is_cut = first > 1 and last - first < (count_frames() or 0) < last
    return [frames.get(frame, ABSENT) for frame in range(first if is_cut else min(first, 1), last + 1)]


def _by_row(rows: list[list[float] | str], count_frames: Callable[[], int | None]) -> list[list[float]]:
    end = max((at + 1 for at, row in enumerate(rows) if not isinstance(row, str)), default=0)
    readings = [
        [ABSENT if isinstance(row, str) else row for row in part if not isinstance(row, str) or is_absence(row)]
        for is_absence in (bool, lambda _: False, lambda _: True)
        for part in (rows, rows[:end])
    ]
    frames = count_frames() if any(isinstance(row, str) for row in rows) else None
    return next((reading for reading in readings if len(reading) == frames), readings[0])


def _time_of(line: str, columns: Columns) -> float:
    try:
        return columns.values(line, "time").get("time", math.nan)
    except InputError:  # a date, or a time of day
        return math.nan


def _named_box(line: str, columns: Columns) -> list[float]:
    box = columns.box(line)
    return box if min(box[2:]) > 0 and not any(map(math.isnan, box)) else ABSENT


def is_words(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.match(cell)) for cell in cells) <= len(cells) / 2


def _box(cells: list[str]) -> list[float]:
    if re.fullmatch(r"m\d+", cells[0]):  # a VOT mask starts with the box around it
        cells = [cells[0][1:], *cells[1:4]]
    values = [number_of(cell) for cell in cells]
    if any(map(math.isnan, values)) or values in ([0], [1], [2]):  # VOT's codes for a frame without a region
        return ABSENT
    if len(values) == 8:
        xs, ys = values[::2], values[1::2]
        values = [min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)]
    if len(values) != 4:
        raise InputError(f"{len(values)} values, where a box has 4 (x, y, w, h) and a polygon 8")
    return values if min(values[2:]) > 0 else ABSENT
