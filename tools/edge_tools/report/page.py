"""The report as one HTML file, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from edge_tools.replay.wording import counted
from edge_tools.report import charts, words
from edge_tools.report.board import Board
from edge_tools.report.gather import Report
from edge_tools.report.maps import maps, snapshot
from edge_tools.report.markup import tag
from edge_tools.report.pictures import Album
from edge_tools.report.tally import IN_VIEW, Tally

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
PICTURES = 12  # of events, for one board; many boards share twice as many, down to two each
CHARTED_BOARDS = 12  # with more, only their sum has charts
MOST_SCENES = 4  # of one board: the latest
MOST_HOURS = 32 * 24  # in the table


def page(report: Report) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
        tag("title", f"What happened: {words.headline(report)}"),
        tag("style", Path(__file__).with_name("style.css").read_text("utf-8")),
    )
    album, (first, *others) = Album(), report.boards
    tables = enumerate(words.tables(report, MOST_HOURS))
    body = tag(
        "body",
        tag("header", tag("h1", "What happened"), tag("p", words.headline(report)), _coverage(report)),
        _overview(report),
        None if others else _scenes(first, album),
        _charts(report),
        [_board(report, board, album) for board in report.boards] if others else _events(first, album, PICTURES),
        _section(
            "All the numbers", [_table(f"By {rows[0][0].lower()}", rows, "numbers", not at) for at, rows in tables]
        ),
        _section("Notes", _list(words.notes(report))),
        tag("footer", "Made by edgetrack. A camera misses some things and counts others twice: these are estimates."),
    )
    return "<!doctype html>\n" + tostring(tag("html", head, body, lang="en"), "unicode", method="html")


def _coverage(report: Report) -> Element:
    if not report.hours:
        return tag("p.badge.warn", "No times of day: see the notes")
    if (watched := report.watched(report.hours)) >= words.WATCHED_WHOLE:
        return tag("p.badge", f"Watched {words.share(watched)} of the time")
    return tag("p.badge.warn", f"Watched {words.share(watched)} of the time, so the true counts may be higher")


def _cards(report: Report) -> Iterator[Element]:
    def card(title: str, numbers: dict[str, int], facts: Iterable[tuple[str, str]]) -> Element:
        big = [tag("p", tag("b", f"{count:,}"), name) for name, count in numbers.items()]
        rows = [[tag("dt", name), tag("dd", value)] for name, value in facts]
        return tag("article", tag("h2", title), tag("div.big", big), tag("dl", rows))

    for zone in report.ways:
        yield card(zone, _counts(report, zone, report.total), words.zone_facts(report, zone))
    alerts = [(name, f"{count:,}") for name, count in words.alerts(report.total).most_common()]
    yield card("Whole picture", {"at once, at most": report.total.most[IN_VIEW]}, alerts)


def _counts(report: Report, zone: str, tally: Tally) -> dict[str, int]:
    counts = tally.counts(report.ways)[zone]
    return {"entered" if way == "enter" else f"going {way}": counts[way] for way in sorted(counts)}


def _present(zone: str, tally: Tally) -> dict[str, int]:
    return {"at once": tally.most[zone]}


def _charts(report: Report) -> Iterator[Element | None]:
    def present(zone: str) -> Iterator[Element]:
        return charts.over_time(report, partial(_present, zone), "Most at once", grid=False)

    for zone, ways in report.ways.items():
        counts = charts.over_time(report, partial(_counts, report, zone), "Entries" if "enter" in ways else "Crossings")
        stays = report.stays.get(zone)
        yield _section(
            zone, [*counts, *([tag("div.pair", present(zone), charts.stay_lengths(stays))] if stays else [])]
        )
    if not report.ways:
        yield _section("In view", list(present(IN_VIEW)))
    if alerts := words.alerts(report.total):
        yield _section(
            "Other events" if len(alerts) > 1 else f"Events: {next(iter(alerts))}",
            list(charts.over_time(report, words.alerts, "Events")),
        )


def _board(report: Report, board: Board, album: Album) -> Element:
    """One of many, folded away."""
    title = tag("summary", f"Board {board.name}", tag("small", ", ".join(board.scenes)))
    events = _events(board, album, max(2 * PICTURES // len(report.boards), 2))
    own = report.of(board)
    charted = _charts(own) if len(report.boards) <= CHARTED_BOARDS else None
    return tag("details.board", title, _overview(own), _scenes(board, album), charted, events)


def _overview(report: Report) -> list[Element | None]:
    return [tag("div.cards", _cards(report)), _section("When nobody was watching", _list(words.downtime(report)))]


def _scenes(board: Board, album: Album) -> Iterator[Element | None]:
    for source, scene in list(board.scenes.items())[-MOST_SCENES:]:
        if scene.traffic.heat:
            title = "Where they went" + f": {source}" * (len(board.scenes) > 1)
            yield _section(title, [maps(scene, album.background(scene))])


def _events(board: Board, album: Album, pictures: int) -> Element | None:
    if not (sightings := board.sightings):
        return None
    gallery = [snapshot(*pair) for pair in album.of_events(board, pictures)]
    rows = [["When", "Who", "What"], *map(words.sighting, reversed(sightings))]
    listed = _table(f"{counted(len(sightings), 'event')}, the latest of each kind", rows, "words", opened=not gallery)
    hint = tag("p.hint", "With [clips] turned on in the config, events have pictures here.")
    return _section("Latest events", [tag("div.gallery", gallery[::-1]) if gallery else hint, listed])


def _section(title: str, content: list[Element]) -> Element | None:
    return tag("section", tag("h2", title), content) if content else None


def _list(lines: Iterable[str]) -> list[Element]:
    items = [tag("li", line) for line in lines]
    return [tag("ul", items)] if items else []


def _table(title: str, rows: list[words.Row], kind: str, opened: bool) -> Element:
    heading = tag("tr", [tag("th", cell) for cell in rows[0]])
    body = [tag("tr", [tag("td", cell) for cell in row]) for row in rows[1:]]
    details = tag("details", tag("summary", title), tag("div.scroll", tag(f"table.{kind}", heading, body)))
    if opened:
        details.set("open", "")
    return details
