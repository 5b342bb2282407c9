"""`--json`: the report as plain data."""

from collections import Counter

from edge.messages import Message
from edge_tools.narrator import event_name
from edge_tools.replay.period import iso
from edge_tools.report.board import Board, Sighting
from edge_tools.report.calendar import by_day
from edge_tools.report.gather import Report
from edge_tools.report.tally import IN_VIEW, Stays, Tally, Ways

EVENT_KEYS = ("name", "zone", "direction", "class", "target", "time", "box")


def facts(report: Report) -> Message:
    since, until = map(iso, report.period) if report.period else (None, None)
    return {"since": since, "until": until, **_totals(report)}


def board_facts(report: Report, board: Board) -> Message:
    return {
        "board": board.name,
        "camera": board.runs[0].camera_name or None,
        **_totals(report.of(board)),
        "down": [
            {"since": iso(start), "until": iso(end), "seconds": round(end - start), "cause": cause}
            for start, end, cause in (board.outages(report.period) if report.period else ())
        ],
        "undated": [
            {
                "run": one.run.number,
                "source": one.source,
                "why": one.run.wall.unknown,
                **_tally(Tally.sum(one.steps.values()), board.ways),
            }
            for one in board.undated
        ],
        "left_out": [run.number for run in board.runs if run.wall.unknown and report.chosen],
        "recounted": board.recounted,
        "latest": [_event(sighting) for sighting in board.sightings],
        "paths": [
            {"source": source, "count": route.count, "points": (route.points * scene.size).round().tolist()}
            for source, scene in board.scenes.items()
            for route in scene.traffic.usual()
        ],
        "problems": dict(board.problem_seconds),
        "damage": [str(damage) for damage in board.damage],
    }


def _totals(report: Report) -> Message:
    def stretch(hours: dict[int, Tally]) -> Message:
        return {"watched": round(report.watched(hours), 3), **_tally(Tally.sum(hours.values()), report.ways)}

    return {
        **_tally(report.total, report.ways),
        "stays": {zone: _stays(stays) for zone, stays in report.stays.items()},
        "days": [{"day": str(day), **stretch(hours)} for day, hours in by_day(report.hours).items()],
        "hours": [{"hour": iso(hour), **stretch({hour: tally})} for hour, tally in report.hours.items()],
    }


def _tally(tally: Tally, ways: Ways) -> Message:
    events: Counter[str] = Counter()
    for kind, count in tally.events.items():
        events[event_name(kind._asdict())] += count
    labels = sorted({kind.label for kind in tally.events if kind.label and kind.way})
    return {
        "counts": tally.counts(ways),
        "classes": {label: tally.of_class(label).counts(ways) for label in labels},
        "events": dict(events),
        "most_present": {zone: tally.most[zone] for zone in ways if "enter" in ways[zone]},
        "most_in_view": tally.most[IN_VIEW],
    }


def _stays(stays: Stays) -> Message:
    lengths = {"mean_s": stays.total_s / stays.count, "median_s": stays.median_s, "longest_s": stays.longest_s}
    return {"count": stays.count} | {name: round(seconds, 1) for name, seconds in lengths.items()}


def _event(sighting: Sighting) -> Message:
    told = {key: sighting.event[key] for key in EVENT_KEYS if key in sighting.event}
    return {"when": sighting.wall and iso(sighting.wall), "run": sighting.run.number, **told}
