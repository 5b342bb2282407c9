"""What the terminal and the page both say."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from edge.history.wall import is_file
from edge_tools.replay.selection import Run, Span
from edge_tools.replay.wording import clock, counted
from edge_tools.report.board import CAUSES, Outage, Sighting
from edge_tools.report.calendar import by_day
from edge_tools.report.gather import Report
from edge_tools.report.survey import GAP_S
from edge_tools.report.tally import IN_VIEW, Kind, Tally

Row = list[str]
LISTED_OUTAGES, LISTED_PROBLEMS = 12, 3
MOST_HOURS = 49  # that are shown one by one: two days, one of which may be long
WATCHED_WHOLE = 0.995  # a restart of a few seconds does not mark its hour


def length(seconds: float) -> str:
    if seconds < 9.95:
        return f"{round(seconds, 1):g} s"
    whole = round(seconds)
    parts = [(whole // 86400, "d"), (whole // 3600 % 24, "h"), (whole // 60 % 60, "min"), (whole % 60, "s")]
    first = next(at for at, (count, _) in enumerate(parts) if count)
    return " ".join(f"{count} {unit}" for count, unit in parts[first : first + 2] if count)


def day(wall: float) -> str:
    local = datetime.fromtimestamp(wall)
    return f"{local:%a} {local.day} {local:%b}"


def hour(wall: float, form: str = "%H:%M") -> str:
    return datetime.fromtimestamp(wall).astimezone().strftime(form)


def stretch(span: Span, form: str = "%H:%M") -> str:
    start, end = span
    same_day = hour(start, "%F") == hour(end, "%F")
    return f"{day(start)}, {hour(start, form)} to {'' if same_day else day(end) + ', '}{hour(end, form)}"


def run_time(seconds: float) -> str:
    return clock(seconds)[:-3]


def share(fraction: float) -> str:
    return f"{fraction:.0%}"


def headline(report: Report) -> str:
    boards = f"board {report.boards[0].name}" if len(report.boards) == 1 else f"{len(report.boards)} {_unit(report)}s"
    if report.period and report.hours:
        return f"{stretch(report.period)} {hour(report.period[1], '(%Y, %Z)')} · {boards}"
    nothing = "Nothing is logged" + " for that time" * report.chosen
    return f"{length(report.total.watched_s) + ' of footage' if report.total.watched_s else nothing} · {boards}"


def happening(kind: Kind) -> str:
    if kind.direction:
        return f"crossed {kind.zone}, going {kind.direction}"
    verbs = {"enter": "entered", "linger": "lingered in", "approach": "approached"}
    return f"{verbs.get(kind.name, kind.name)} {kind.zone}" if kind.zone else kind.name


def sighting(one: Sighting) -> Row:
    """When, who and what."""
    kind, target = Kind.of(one.event), one.event["target"]
    when = f"{run_time(one.event['time'])} in run {one.run.number}"
    if one.wall:
        when = f"{day(one.wall)}, {hour(one.wall, '%H:%M:%S')}"
    return [when, f"{kind.label or 'target'} {target}", happening(kind)]


def alerts(tally: Tally) -> Counter[str]:
    """The events that are not in any zone's counts, nor the other half of one that is."""
    found: Counter[str] = Counter()
    for kind, count in tally.events.items():
        if not kind.way and not (kind.zone and kind.name == "leave"):
            found[happening(kind)] += count
    return found


def zone_facts(report: Report, zone: str) -> Iterator[tuple[str, str]]:
    totals = {start: sum(tally.counts(report.ways)[zone].values()) for start, tally in report.hours.items()}
    if len(totals) > 1 and totals[busiest := max(totals, key=totals.__getitem__)]:
        yield "Busiest hour", f"{day(busiest)}, {hour(busiest)} ({totals[busiest]:,})"
    if "enter" in report.ways[zone]:
        yield "Most at once", str(report.total.most[zone])
    if stays := report.stays.get(zone):
        yield "Usual stay", length(stays.median_s)
        yield "Longest stay", length(stays.longest_s)
    labels: Counter[str] = Counter()
    for kind, count in report.total.events.items():
        if kind.zone == zone and kind.way and kind.label:
            labels[kind.label] += count
    if labels:
        yield "By class", ", ".join(f"{label} {count:,}" for label, count in labels.most_common())


def table(report: Report, title: str, tallies: list[tuple[str, Tally, float | None]]) -> list[Row]:
    """A heading, and a row for each name, tally and share watched. What nobody watched is a dash, never a zero."""
    ways, others = report.ways, list(alerts(report.total))
    heading = [f"{zone} {way}" for zone in ways for way in ways[zone]]
    rows = [[title, *heading, *others, "most in view", "watched"]]
    for name, tally, watched in tallies:
        counts, alerted = tally.counts(ways), alerts(tally)
        numbers = [*(counts[zone][way] for zone in ways for way in ways[zone]), *(alerted[one] for one in others)]
        blind = watched == 0 and not tally.events
        cells = ["–" if blind else f"{number:,}" for number in (*numbers, tally.most[IN_VIEW])]
        rows.append([name, *cells, "" if watched is None else share(watched)])
    return rows if any(row[-1] for row in rows[1:]) else [row[:-1] for row in rows]


def tables(report: Report, most_hours: int = MOST_HOURS) -> Iterator[list[Row]]:
    """By board, day, hour and run without a time of day: those that have something to say."""
    if len(report.boards) > 1:
        parts = [report.of(board) for board in report.boards]
        shares = [one.watched(one.hours) if one.hours else None if one.total.watched_s else 0.0 for one in parts]
        rows = [(board.name, board.total, watched) for board, watched in zip(report.boards, shares, strict=True)]
        yield table(report, _unit(report).capitalize(), rows)
    if len(days := by_day(report.hours).values()) > 1:
        yield table(report, "Day", [(day(min(one)), Tally.sum(one.values()), report.watched(one)) for one in days])
    if 0 < len(report.hours) <= most_hours:
        hours = report.hours.items()
        yield table(report, "Hour", [(hour(at, "%a %H:%M"), one, report.watched({at: one})) for at, one in hours])
    if undated := [one for board in report.boards for one in board.undated]:
        runs: list[tuple[str, Tally, float | None]]
        runs = [(one.run.key, Tally.sum(one.steps.values()), None) for one in undated]
        yield table(report, "Run without time of day", runs)


def downtime(report: Report) -> Iterator[str]:
    """The longest outages, in order of time."""
    found: list[tuple[Outage, str]] = [
        (outage, f"board {board.name}: " * (len(report.boards) > 1))
        for board in report.boards
        for outage in (board.outages(report.period) if report.period else ())
    ]
    found.sort(key=lambda one: one[0].start - one[0].end)
    for (start, end, cause), whose in sorted(found[:LISTED_OUTAGES]):
        yield f"{stretch((start, end))} ({length(end - start)}): {whose}{CAUSES[cause]}"
    if rest := found[LISTED_OUTAGES:]:
        yield f"and {len(rest):,} shorter, of {length(sum(one.end - one.start for one, _ in rest))} in all"


def notes(report: Report) -> Iterator[str]:
    """What a reader must know before trusting the numbers."""
    for board in report.boards:
        whose = f" of board {board.name}" * (len(report.boards) > 1)
        undated = sorted((run for run in board.runs if run.wall.unknown), key=lambda run: str(run.wall.unknown))
        for why, runs in groupby(undated, lambda run: run.wall.unknown):
            fate = "Left out" if report.chosen else "In the totals, but in no hour or day"
            yield f"{_runs(list(runs))}{whose}: the time of day is unknown, since {why}. {fate}."
        for source, scene in board.scenes.items():
            if is_file(source) and (played := [run for run in scene.runs if not run.wall.unknown]):
                yield f"{_runs(played)}{whose}: times of day are when {source} was played, not when it was filmed."
            if late := [run for run in scene.runs if run.wall.corrected_s]:
                yield f"{_runs(late)}{whose}: the board's clock was set late, and earlier times are corrected for it."
        if again := [run for run in board.runs if run.number in board.recounted]:
            yield f"{_runs(again)}{whose}: counted again from the logged boxes."
        for problem, seconds in board.problem_seconds.most_common(LISTED_PROBLEMS):
            if seconds >= GAP_S:
                yield f"A problem{whose}, for about {length(seconds)}: {problem}."
        if board.damage:
            yield f"The log{whose} is not whole in {counted(len(board.damage), 'place')}, such as {board.damage[0]}."


def _runs(runs: list[Run]) -> str:
    more = f" and {len(runs) - 5:,} more" if len(runs) > 5 else ""
    return f"Run{'s' * (len(runs) > 1)} {', '.join(str(run.number) for run in runs[:5])}{more}"


def _unit(report: Report) -> str:
    return "camera" if any(board.runs[0].camera_name for board in report.boards) else "board"
