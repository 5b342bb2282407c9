"""Streams from a CSV file with the columns `stream`, `time` and then any channels."""

import logging
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from edge.errors import InputError
from edge.events.channels import box_first, is_boxed
from edge.events.model import MAX_INPUTS
from edge_tools.dates import DATED_S, DAY_S
from edge_tools.tables import Table, text
from edge_tools.training.streams import Doubles, Recordings, Stream

BATCH_ROWS = 4096
HUGE = 1e15
# A model must not learn how long a stream has run, or which one it is.
NOT_CHANNELS = ("", "stream", "time", "frame", "index", "seq", "id", "target", "date", "timestamp")
FOOTERS = ("total", "sum", "mean", "average")
HELD = 2.5  # of a channel's usual periods, for which a sample stands in the empty cells after it
_NUMERIC = re.compile(r"\W*\d(?!\d*(?::\d|([-/.])\d\d?\1\d))")  # and no date or time of day


def read_csv(path: Path, inputs: Sequence[str] | None = None) -> Recordings:
    table = Table(path, ["time"])
    inputs = _choose(table, inputs)
    columns = ["time", *box_first(inputs)]
    named = table.columns.index("stream") if "stream" in table.columns else None
    rows, batches, owners, days = iter(table), [], [], []
    numbers: dict[str, int] = {}
    while batch := list(islice(rows, BATCH_ROWS)):
        batches.append(table.numbers(batch, columns))
        for row in np.flatnonzero(np.isnan(batches[-1][:, 0]) | (np.abs(batches[-1]) > HUGE).any(axis=1)):
            raise table.error(batch[row][0], f"the time is missing, or a number is over {HUGE:g}")
        for line, cells in batch:
            name = path.stem if named is None else cells[named]
            if name not in numbers and not name.strip():
                raise table.error(line, "the stream is not named")
            days.append(table.day(line, cells, "time"))
            owners.append(numbers.setdefault(name, len(numbers)))
    if not batches:
        raise InputError(f"{path} has no rows under its header")
    values = np.concatenate(batches)
    spellings = {name.casefold(): name for name in map(text, reversed(numbers))}  # the first of each
    names = {name: at for at, name in enumerate(dict.fromkeys(spellings[text(name).casefold()] for name in numbers))}
    owner = np.array([names[spellings[text(name).casefold()]] for name in numbers])[owners]
    moments = np.unique(values[:, 0])
    if table.is_renamed("time") and moments[-1] < DATED_S and _could_be_milliseconds(moments):
        raise InputError(f"{path}: the times could be milliseconds; give seconds, in a column named `time`")
    if _are_serial_days(moments):
        raise InputError(
            f"{path}: the times look like a spreadsheet's count of days; format them as dates, or give seconds"
        )
    values[:, 0] += days
    order = np.argsort(owner, kind="stable")
    parts = np.split(order, np.searchsorted(owner[order], np.arange(1, len(names))))
    streams, left_out = [], 0
    for name, part in zip(names, parts, strict=True):
        zero = first if (first := values[part, 0].min()) > DATED_S else 0.0
        complete, incomplete = _complete_rows(_in_order(path, name, values[part]), is_boxed(inputs))
        times = (complete[:, 0] - zero).round(6) if zero else complete[:, 0].copy()
        group, left_out = name.partition("/")[0], left_out + incomplete
        streams += [Stream(name, group, group, times, complete[:, 1:].copy(), zero=zero)] * bool(len(times))
    if not streams:
        raise InputError(f"every row of {path} has an empty cell or an empty box; pick columns with --channels")
    if left_out:
        logging.warning("%s: left out %d rows with an empty box, or in a gap in a channel", path, left_out)
    return Recordings(inputs, [one for one in streams if len(one.times) > 1 or one.name.lower() not in FOOTERS])


def _choose(table: Table, inputs: Sequence[str] | None) -> tuple[str, ...]:
    if {"x", "y", "width", "height"} <= set(table.columns) and not {"w", "h"} & {*table.columns}:
        table.columns = [{"width": "w", "height": "h"}.get(name, name) for name in table.columns]
    if absent := [name for name in inputs or () if name not in table.columns]:
        raise InputError(f"{table.path} has no column {absent[0]!r}")
    names = list(inputs or (name for name in table.columns if name not in NOT_CHANNELS))
    if not inputs and (sample := [cells for _, cells in islice(table, BATCH_ROWS)]):
        columns = dict(zip(table.columns, zip(*sample, strict=True), strict=True))
        for name in (name for name in names if not any(columns[name])):  # it may begin later
            at = table.columns.index(name)
            columns[name] = tuple(islice((cells[at] for _, cells in table if cells[at]), 1))
        if wordy := [name for name in names if not any(map(_NUMERIC.match, columns[name]))]:
            logging.warning("%s: left out the columns without numbers: %s", table.path, ", ".join(wordy))
            names = [name for name in names if name not in wordy]
    if not 1 <= len(names) <= MAX_INPUTS:
        raise InputError(f"{table.path} has {len(names)} channels; a model takes 1 to {MAX_INPUTS}")
    return tuple(names)


def _could_be_milliseconds(times: Doubles) -> bool:
    return bool(len(times) > 1 and not (times % 1).any() and np.median(np.diff(times)) >= 5)


def _are_serial_days(times: Doubles) -> bool:
    """Days since 1900, of this century and under a minute apart. As seconds they would be a rate of kilohertz."""
    return bool(len(times) > 1 and 36_500 < times[0] < times[-1] < 73_000 and np.median(np.diff(times)) < 7e-4)


def _in_order(path: Path, name: str, rows: Doubles) -> Doubles:
    times = rows[:, 0]
    steps = np.diff(times, prepend=times[0])
    if times.max() < DAY_S and (steps[steps < 0] < -0.75 * DAY_S).all():  # times of day, past midnight
        times += DAY_S * np.cumsum(steps < 0)
    elif (steps < 0).any():
        turn, *others = np.flatnonzero(steps < 0)
        if (
            not others
            and min((times[:turn] > times[turn:].min()).sum(), (times[turn:] < times[:turn].max()).sum()) > 10
        ):
            raise InputError(
                f"{path}: the time of stream {name!r} goes back and covers a stretch again; give each recording its own"
                " name in the `stream` column, or if the clocks were changed, give times with their zone"
            )
        rows = np.unique(np.nan_to_num(rows, nan=np.inf), axis=0)  # a sheet that was sorted by another column
        rows[np.isinf(rows)] = np.nan
        if len(clashes := np.flatnonzero(np.diff(rows[:, 0]) == 0)):
            raise InputError(
                f"{path}: the time of stream {name!r} goes back, and {rows[clashes[0], 0]:g} comes twice;"
                " give each recording its own name in the `stream` column"
            )
    return rows


def _complete_rows(rows: Doubles, boxed: bool) -> tuple[Doubles, int]:
    """And how many others there were. A channel that is sampled less often keeps its value; a box does not."""
    times = rows[:, 0]
    for channel in rows.T[5 if boxed else 1 :]:
        if 0 < len(known := np.flatnonzero(~np.isnan(channel))) < len(rows):
            period_s = np.median(np.diff(times[known])) if len(known) > 1 else np.inf
            latest = known[np.maximum(np.searchsorted(known, np.arange(len(rows)), "right") - 1, 0)]
            channel[:] = np.where(np.abs(times - times[latest]) <= HELD * period_s, channel[latest], np.nan)
    usable = ~np.isnan(rows).any(axis=1) & ((rows[:, 3:5] > 0).all(axis=1) if boxed else True)
    return rows[usable], int((~usable).sum())
