"""Charts made of plain elements, which fit any width and need no script."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element

from edge_tools.report import words
from edge_tools.report.calendar import by_day
from edge_tools.report.gather import Report
from edge_tools.report.markup import Content, tag
from edge_tools.report.tally import Stays, Tally

Measure = Callable[[Tally], dict[str, int]]  # a number for each series
MOST_DAYS = 62  # past this, bars are weeks and the grid's rows are weekdays
MOST_RUNS = 3  # without times of day that get a chart each
LABELS = 6
SERIES = 6  # colours in the style sheet
STAY_BANDS_S = (0, 5, 15, 60, 300, 900, 3600)


class Column(NamedTuple):
    label: str
    title: str
    values: dict[str, int]
    watched: float = 1.0


def over_time(report: Report, measure: Measure, what: str, grid: bool = True) -> Iterator[Element]:
    def column(label: str, title: str, hours: dict[int, Tally]) -> Column:
        return Column(label, title, measure(Tally.sum(hours.values())), report.watched(hours))

    def is_empty(tallies: dict[int, Tally]) -> bool:
        return not any(measure(Tally.sum(tallies.values())).values())

    dated = not is_empty(report.hours)
    if dated and len(report.hours) > words.MOST_HOURS:  # bars are days, and a grid shows the hours
        days = list(by_day(report.hours).values())
        step = 1 if len(days) <= MOST_DAYS else 7
        joined = [{at: one for day in days[n : n + step] for at, one in day.items()} for n in range(0, len(days), step)]
        names = [words.day(min(hours)) for hours in joined]
        columns = [column(name[4:], name, hours) for name, hours in zip(names, joined, strict=True)]
        yield bars(f"{what} by {'day' if step == 1 else 'week'}", columns)
        if grid:
            yield _grid(report, measure, words.day if step == 1 else lambda at: words.hour(at, "%A"))
    elif dated:
        hours = report.hours.items()
        yield bars(
            f"{what} by hour", [column(words.hour(at), words.hour(at, "%a %H:%M"), {at: one}) for at, one in hours]
        )
    for run in [one for board in report.boards for one in board.undated if not is_empty(one.steps)][-MOST_RUNS:]:
        columns = [Column(words.run_time(at), words.run_time(at), measure(one)) for at, one in run.steps.items()]
        yield bars(f"{what} in each {words.length(run.step_s)} of run {run.run.number}", columns)


def stay_lengths(stays: Stays) -> Element:
    counts = dict.fromkeys(STAY_BANDS_S, 0)
    for length_s, count in stays.lengths_s.items():
        counts[max((band for band in STAY_BANDS_S if band <= length_s), default=0)] += count
    names = [f"{words.length(band)}+" if band else f"< {words.length(STAY_BANDS_S[1])}" for band in counts]
    columns = [Column(name, name, {"stays": n}) for name, n in zip(names, counts.values(), strict=True)]
    return bars("How long they stayed", columns, len(columns))


def bars(title: str, columns: list[Column], labels: int = LABELS) -> Element:
    series = list({name: None for column in columns for name in column.values})
    top = max(sum(column.values.values()) for column in columns)
    every = -(-len(columns) // labels)

    def bar(at: int, column: Column) -> Element:
        values = [column.values.get(name, 0) for name in series]
        parts = [tag(f"i.s{n % SERIES}", style=f"height:{value / top:.1%}") for n, value in enumerate(values) if value]
        number = tag("b", f"{sum(values):,}") if sum(values) else None
        label = None if at % every else tag("small", column.label)
        gap = f"--gap:{1 - column.watched:.0%}"
        return tag(f"div{_hatching(column)}", parts, number, label, title=_told(column), style=gap)

    key = [tag("span", tag(f"i.s{n % SERIES}"), name) for n, name in enumerate(series) if len(series) > 1]
    if any(map(_hatching, columns)):
        key.append(tag("span", tag("i.down"), "not watched, or only in part"))
    density = ".dense" if len(columns) > 32 else ".close" if len(columns) > 12 else ""
    plot = tag(f"div.bars{density}", map(bar, range(len(columns)), columns), data_top=f"{top:,}")
    return tag("figure", tag("figcaption", tag("strong", title), key), plot)


def _grid(report: Report, measure: Measure, row_of: Callable[[int], str]) -> Element:
    rows: dict[str, dict[int, dict[int, Tally]]] = defaultdict(lambda: {hour: {} for hour in range(24)})
    for at, tally in report.hours.items():
        rows[row_of(at)][datetime.fromtimestamp(at).hour][at] = tally
    cells = {
        (name, hour): Column("", f"{name}, {hour:02}:00", measure(Tally.sum(hours.values())), report.watched(hours))
        for name, row in rows.items()
        for hour, hours in row.items()
        if hours
    }
    top = max(sum(cell.values.values()) for cell in cells.values()) or 1

    def square(cell: Column | None) -> Element:
        if cell is None:
            return tag("span")
        style = f"--heat:{sum(cell.values.values()) / top:.0%};--gap:{1 - cell.watched:.0%}"
        return tag(f"i{_hatching(cell)}", title=_told(cell), style=style)

    body: Content = [[tag("small", name), [square(cells.get((name, hour))) for hour in range(24)]] for name in rows]
    axis: Content = [tag("span"), [tag("small.axis", f"{hour:02}:00") for hour in range(0, 24, 4)]]
    caption = tag("figcaption", tag("strong", "By time of day"), tag("span", f"stronger is busier, up to {top:,}"))
    return tag("figure", caption, tag("div.grid", body, axis))


def _hatching(column: Column) -> str:
    return "" if column.watched >= words.WATCHED_WHOLE else ".down"


def _told(column: Column) -> str:
    numbers = ", ".join(f"{value:,} {name}" for name, value in column.values.items()) or "none"
    watched = f" (watched {words.share(column.watched)})" if _hatching(column) else ""
    return f"{column.title}: {numbers + watched if column.watched else 'not watching'}"
