"""Dates in sheets, as Unix times. One without a zone is in this machine's."""

import re
from datetime import datetime

from edge.errors import InputError

DAY_S = 86_400
DATED_S = 1e9  # a time beyond this counts from 1970
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)")
_HOUR = re.compile(r"[ T_,]*(?:(\d\d?)(:\d\d[\d:.,]*) *([AP]M)? *(Z|UTC|[-+][\d:]+)?)?")


def looks_dated(cell: str) -> bool:
    return bool(_YEAR_FIRST.match(cell) or _YEAR_LAST.match(cell))


def is_plain_date(cell: str) -> bool:
    """Spelt in a way that has only one order of day and month."""
    return bool(_YEAR_FIRST.match(cell) or ((found := _YEAR_LAST.match(cell)) and found[2] == "."))


def unix_time(cell: str) -> float:
    """Of a cell that `looks_dated`, with or without a time of day."""
    if found := _YEAR_FIRST.match(cell):
        year, month, day = map(int, found.groups())
    elif found := _YEAR_LAST.match(cell):
        day, month, year = map(int, found.group(1, 3, 4))
        if month > 12:
            day, month = month, day
        elif day <= 12 and day != month and found[2] != ".":
            raise InputError("countries order day and month differently; write YYYY-MM-DD")
    if not (found and (typed := _HOUR.fullmatch(cell[found.end() :].upper()))):
        raise InputError("that is not a date and time; write it like 2027-01-31 22:00:05.5")
    hours, rest, half, zone = typed.groups("")
    hour = int(hours or 0) % 12 + 12 * (half == "PM") if half else int(hours or 0)
    try:
        text = f"{year:04}-{month:02}-{day:02}T{hour:02}{rest}{zone.replace('UTC', 'Z')}"
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError) as error:
        raise InputError(f"that is not a date and time: {error}") from None
