"""The report in a terminal."""

from collections.abc import Callable, Iterable, Iterator

from edge_tools.report import words
from edge_tools.report.gather import Report

LISTED_EVENTS = 10


def text(report: Report) -> Iterator[str]:
    yield words.headline(report)
    for zone, counts in report.total.counts(report.ways).items():
        heading = f"{zone}: " + ", ".join(f"{count:,} {way}" for way, count in counts.items())
        yield from _section(heading, [f"{name:14}{value}" for name, value in words.zone_facts(report, zone)] or [""])
    if not report.ways:
        yield from ("", "There are no zones. To count at lines or polygons drawn afterwards, give --config.")
    for rows in words.tables(report):
        yield from ("", *_aligned(rows, str.rjust))
    if len(report.boards) == 1:
        latest = report.boards[0].sightings[-LISTED_EVENTS:]
        yield from _section("Latest events", _aligned([words.sighting(one) for one in latest], str.ljust))
    yield from _section("Not watching", words.downtime(report))
    yield from _section("Notes", words.notes(report))


def _section(title: str, lines: Iterable[str]) -> list[str]:
    body = list(lines)
    return ["", title, *(f"  {line}" for line in body if line)] if body else []


def _aligned(rows: list[words.Row], justify: Callable[[str, int], str]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        yield "  ".join([first.ljust(widths[0]), *map(justify, rest, widths[1:])]).rstrip()
