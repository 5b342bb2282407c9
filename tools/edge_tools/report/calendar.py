"""Hours and days of this machine's time zone, in which a day may have 23 or 25 hours."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime

from edge_tools.replay.selection import Span
from edge_tools.report.survey import QUARTER_S
from edge_tools.report.tally import Tally


def hour_of(wall: float) -> int:
    """When the hour that holds this moment starts."""
    local = datetime.fromtimestamp(whole := int(wall))
    return whole - 60 * local.minute - local.second


def by_hour(span: Span) -> Iterator[tuple[int, float]]:
    """Each hour that the span touches, and the span's seconds in it."""
    start, end = span
    seconds: dict[int, float] = defaultdict(float)
    for quarter in range(int(start // QUARTER_S) * QUARTER_S, int(end) + 1, QUARTER_S):
        if (shared_s := min(end, quarter + QUARTER_S) - max(start, quarter)) > 0:
            seconds[hour_of(quarter)] += shared_s
    yield from seconds.items()


def by_day(hours: dict[int, Tally]) -> dict[date, dict[int, Tally]]:
    days: dict[date, dict[int, Tally]] = defaultdict(dict)
    for hour, tally in hours.items():
        days[date.fromtimestamp(hour)][hour] = tally
    return days
