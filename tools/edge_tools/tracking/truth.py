"""Ground-truth files: one region a frame, in any of the forms that datasets publish."""

import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.files import read_small

Boxes = NDArray[np.float64]  # a row of x, y, w, h for each frame, 0-based; NaN where the target is absent

TABLES = {".txt", ".csv", ".tsv"}
MAX_BYTES = 64 << 20
ABSENT = [math.nan] * 4
_NUMBER = re.compile(r"m?[-+]?\.?\d|nan\b", re.IGNORECASE)
BOX_COLUMNS = ["x left bb_left", "y top bb_top", "w width bb_width", "h height bb_height"]


def read_truth(path: Path, one_based: bool = False) -> Boxes:
    rows: list[list[float]] = []
    above: list[str] = []
    columns = None
    text = read_small(path, MAX_BYTES).decode("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as that")
    for number, line in enumerate(text.splitlines(), 1):
        cells = cells_of(line)
        if not cells or (rows and cells[0].startswith("#") and is_words(cells)):
            continue
        try:
            if not rows and is_words(cells):
                above = cells_of(line.replace("#", ""))  # a title, or the header
                continue
            if not rows:
                columns = columns_of(above, BOX_COLUMNS)
            rows.append(_box(cells, columns, len(above)))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    truth = np.array(rows, np.float64).reshape(-1, 4)
    truth[:, :2] -= one_based
    return truth


def cells_of(line: str) -> list[str]:
    """A comma separates, unless it is in quotes or semicolons or tabs already make a whole row: then it is decimal."""
    line = re.sub(r'"(-?\d+),(\d+)"', r"\1.\2", line.replace("−", "-"))
    if len(re.findall(r"[^;\t]+", line)) >= 4:
        line = re.sub(r"(?<=\d),(?=\d)", ".", line)
    return re.findall(r'[^,;|"\s]+', line)


def is_words(cells: list[str]) -> bool:
    return sum(bool(_NUMBER.match(cell)) for cell in cells) <= len(cells) / 2


def columns_of(header: list[str], wanted: list[str]) -> list[int] | None:
    """Where each stands, if a header has one of its names for each."""
    names = [name.lower() for name in header]
    places = [index for aliases in wanted for index, name in enumerate(names) if name in aliases.split()]
    if len(places) == len(wanted):
        return places
    if {"x2", "xmax", "right"} & set(names) and "x4" not in names:
        raise InputError(f"the columns {', '.join(header)} are corners; give x, y, width and height")
    return None


def _box(cells: list[str], columns: list[int] | None, width: int) -> list[float]:
    if columns and len(cells) > 1:
        if len(cells) != width:
            raise InputError(f"{len(cells)} values under {width} columns; write nan where the target is absent")
        cells = [cells[index] for index in columns]
    elif re.fullmatch(r"m\d+", cells[0]):  # a VOT mask starts with the box around it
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


def number_of(cell: str) -> float:
    try:
        if not abs(value := float(cell)) > 1e6:
            return value
    except ValueError:
        pass
    raise InputError(f"{cell[:30]!r} is not a number up to a million")
