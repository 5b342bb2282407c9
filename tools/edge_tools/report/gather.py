"""Logs in, a report out, with each run read on whichever core or worker is free."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import groupby
from time import time

from edge_tools.replay.selection import Map, Run, Span, with_clocks
from edge_tools.report.board import Board
from edge_tools.report.calendar import by_hour
from edge_tools.report.survey import WhatIf, survey
from edge_tools.report.tally import Stays, Tally, Ways, add_ways

BEYOND_LOG_S = 31 * 86400  # of a period that reaches further past the log than this, the rest is not shown


@dataclass
class Report:
    """Of one board or of many. Zones of the same name are added up."""

    boards: list[Board]
    period: Span | None  # None if no run has a time of day
    chosen: bool  # whether a period was asked for, which leaves out such runs

    @cached_property
    def ways(self) -> Ways:
        ways: Ways = {}
        for board in self.boards:
            add_ways(ways, board.ways)
        return ways

    @cached_property
    def total(self) -> Tally:
        return Tally.sum(board.total for board in self.boards)

    @cached_property
    def stays(self) -> dict[str, Stays]:
        total: dict[str, Stays] = defaultdict(Stays)
        for board in self.boards:
            for zone, stays in board.stays.items():
                total[zone].add(stays)
        return dict(total)

    @cached_property
    def due_s(self) -> dict[int, float]:
        """For each hour, the seconds that would have been watched with no downtime."""
        dated = sum(any(not run.wall.unknown for run in board.runs) for board in self.boards)
        return {hour: seconds * dated for hour, seconds in by_hour(self.period)} if self.period and dated else {}

    @cached_property
    def hours(self) -> dict[int, Tally]:
        """Every hour of the period, watched or not."""
        return {hour: Tally.sum(one.hours[hour] for one in self.boards if hour in one.hours) for hour in self.due_s}

    def watched(self, hours: dict[int, Tally]) -> float:
        """The share of these hours."""
        return min(sum(tally.watched_s for tally in hours.values()) / sum(self.due_s[hour] for hour in hours), 1.0)

    def of(self, board: Board) -> "Report":
        return Report([board], self.period, self.chosen)


def gather(runs: list[Run], period: Span, what_if: WhatIf | None = None, each: Map = map) -> Report:
    runs = with_clocks(runs, each)
    boards = {name: Board(list(own)) for name, own in groupby(runs, lambda run: run.whose)}
    parts = []
    for board in boards.values():
        parts += [part for run in board.runs if (part := run.during(period))] or [replace(board.runs[-1], spans=())]
    for found in each(partial(survey, what_if=what_if), parts):
        boards[found.run.whose].add(found)
    chosen = any(map(math.isfinite, period))
    return Report(list(boards.values()), _shown(period, runs, list(boards.values())), chosen)


def _shown(period: Span, runs: list[Run], boards: list[Board]) -> Span | None:
    """What was asked for, up to now; or with nothing asked, what the logs cover."""
    if not (walls := [run.wall for run in runs if not run.wall.unknown]):
        return None
    moments = [moment for board in boards for span in board.watched for moment in span]
    first = min(moments + [wall.began + 1 for wall in walls])
    last = max(moments + [wall.ended for wall in walls]) + 1e-3  # so that an event at the very end has an hour
    start, end = period
    if start > -math.inf or end < math.inf:
        last = min(end, max(last, min(time(), last + BEYOND_LOG_S)))
    if start > -math.inf:
        first = max(start, first - BEYOND_LOG_S)
    return (first, last) if first < last else None
