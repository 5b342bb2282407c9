"""`--since` and `--until`: what a person types, as Unix times. Days and hours are those of this machine's zone."""

import argparse
import math
import re
from datetime import date, datetime, time, timedelta

from edge.errors import InputError

FORMS = "22:00, 'yesterday 22:00', 2027-01-31 or '2027-01-31 22:00'"
DAYS_AGO = {"today": 0, "yesterday": 1}
_TYPED = re.compile(r"(?P<day>today|yesterday|\d{4}-\d\d-\d\d)?[ t]*(?P<hour>\d\d?:\d\d[\d:.+\-z ]*)?")


def add_period(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--since", metavar="TIME", help=f"by the time of day: {FORMS}")
    parser.add_argument("--until", metavar="TIME", help="up to this, and not including it")


def period(since: str | None, until: str | None, now: float | None = None) -> tuple[float, float]:
    """A time with no day is the nearest that fits the other end, or else the latest that has passed."""
    present = datetime.now() if now is None else datetime.fromtimestamp(now)
    first, last = (None if text is None else _parse(text, present.date()) for text in (since, until))
    if isinstance(first, time):
        first = _nearest(first, last if isinstance(last, datetime) else present, -1)
    if isinstance(last, time):
        last = _nearest(last, first, 1) if first else _nearest(last, present, -1)
    # When clocks go back an hour comes twice, and both are taken.
    start = first.timestamp() if first else -math.inf
    end = max(last.replace(fold=fold).timestamp() for fold in (0, 1)) if last else math.inf
    if start >= end:
        raise InputError(f"--since ({local(start)}) is not before --until ({local(end)})")
    return start, end


def local(wall: float) -> str:
    return datetime.fromtimestamp(wall).astimezone().strftime("%Y-%m-%d %H:%M:%S %Z")


def iso(wall: float, timespec: str = "seconds") -> str:
    """With the offset from UTC, which tells apart the two of an hour that comes twice."""
    return datetime.fromtimestamp(wall).astimezone().isoformat(timespec=timespec)


def _parse(text: str, today: date) -> datetime | time:
    if re.match(r"\s*\d\d?[/.-]\d\d?[/.-]\d|\s*\d\d?/\d", text):
        raise InputError(f"{text!r} is ambiguous, since countries order day and month differently; write YYYY-MM-DD")
    typed = _TYPED.fullmatch(text.strip().lower())
    if not typed or not (typed["day"] or typed["hour"]):
        raise InputError(f"{text!r} is not a time; write it like {FORMS}")
    try:
        hour = time.fromisoformat(re.sub(r"^(?=\d:)", "0", typed["hour"] or "00:00").replace(" ", "").upper())
        if not (word := typed["day"]):
            return hour
        day = today - timedelta(DAYS_AGO[word]) if word in DAYS_AGO else date.fromisoformat(word)
        if not 1970 < day.year < 9000:
            raise InputError("the year is out of range")
        return datetime.combine(day, hour)
    except ValueError as error:
        raise InputError(f"{text!r} is not a time: {error}") from None


def _nearest(hour: time, moment: datetime, direction: int) -> datetime:
    """The first such time after `moment`, or with a `direction` of -1 before it."""
    days = (datetime.combine(moment.date() + timedelta(direction * step), hour) for step in range(-1, 3))
    return next(day for day in days if (day.timestamp() - moment.timestamp()) * direction > 0)
