"""Label sheets and marks, and finding the stream that each one means."""

import logging
from codecs import BOM_UTF8
from collections.abc import Iterable
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from edge.errors import InputError
from edge.events.channels import is_boxed
from edge_tools.dates import DATED_S, DAY_S
from edge_tools.tables import MAX_LINE_CHARACTERS, Table, text
from edge_tools.training.streams import Label, Recordings, Span, Stream, within

MAX_LABELS = 100_000
MAX_NAME = 100
NEEDED_COLUMNS = ("event", "start", "end")


def read_labels(path: Path) -> list[Label]:
    return list(labels_by_line(Table(path, NEEDED_COLUMNS)).values()) if is_filled(path) else []


def is_filled(path: Path) -> bool:
    """A sheet with nothing in it, not even a header, is a sheet with no labels."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file")
    with path.open("rb") as file:
        return bool(file.read(MAX_LINE_CHARACTERS).removeprefix(BOM_UTF8).strip(b" \t\r\n,;"))


def labels_by_line(table: Table) -> dict[int, Label]:
    labels: dict[int, Label] = {}
    for line, cells in table:
        row = dict(zip(table.columns, cells, strict=True))
        event = text(row["event"])
        if not (event or row["start"].strip() or row["end"].strip()):
            continue  # a stream that is listed as having no event, or a note
        start, end = (table.seconds(line, column, row[column]) for column in ("start", "end"))
        if not 1 <= len(event) <= MAX_NAME or not event.isprintable():
            raise table.error(line, f"the event needs a name of 1 to {MAX_NAME} printable characters")
        is_clock = row["start"].count(":") == 2 and start < DAY_S
        day = table.day(line, cells, "start")
        end += DAY_S * (bool(day) and start - end > DAY_S / 2)  # past midnight
        if not start < end:
            raise table.error(line, f"the end, {end:g} s, must come after the start, {start:g} s")
        if len(labels) == MAX_LABELS:
            raise table.error(line, f"that is over the limit of {MAX_LABELS} labels")
        labels[line] = Label(
            text(row.get("stream", "")), event, start, end, f"{table.path}, line {line}", is_clock, day
        )
    return labels


def apply_labels(recordings: Recordings, labels: Iterable[Label], guess: bool = False) -> list[str]:
    """Put each label on its stream, and give the events' names.

    Where a label names a run with several targets, `guess` takes the liveliest; so does a video, whose ids nobody saw.
    """
    choices: dict[str, list[Stream]] = {}
    runs: dict[str, list[Stream]] = {run: [] for run in recordings.runs.values()}
    for stream in recordings.streams:
        choices[stream.name] = [stream]
        runs.setdefault(stream.run, []).append(stream)
    for alias, run in recordings.runs.items():
        choices[alias] = runs[run]
        choices |= {alias + stream.name.removeprefix(run): [stream] for stream in runs[run]}
    if len(runs) == 1:
        choices[""] = recordings.streams
    folded = {text(name).casefold(): streams for name, streams in choices.items()}
    spellings: dict[str, str] = {}
    for label in labels:
        label = label._replace(event=spellings.setdefault(label.event.casefold(), label.event))
        streams = choices.get(label.stream, folded.get(label.stream.casefold()))
        if streams is None:
            if fitting := recordings.doubtful.get(label.stream.partition("/")[0]):
                raise InputError(f"{label.where}: {label.stream!r} could be {' or '.join(fitting[:8])}; name one")
            names = [name for name in choices if name]
            hint = get_close_matches(label.stream[:200], names, 3) or names[:3]
            raise InputError(f"{label.where}: there is no stream {label.stream[:80]!r}; the data has {', '.join(hint)}")
        _place(recordings, _on_clock_of(streams[0], label) if streams else label, streams, guess)
    for stream in recordings.streams:
        stream.spans = _merged(stream.spans)
    return list(spellings.values())


def _on_clock_of(stream: Stream, label: Label) -> Label:
    """On a stream with dates, plain seconds count from its first row, and h:mm:ss is read in the way that fits."""
    if stream.zero and (label.could_be_time_of_day or label.start > DATED_S):
        midnight = datetime.fromtimestamp(stream.zero).replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
        day = 0.0 if label.start > DATED_S else label.day or midnight + DAY_S * (midnight + label.end < stream.zero)
        start, end = (round(day + time - stream.zero, 6) for time in (label.start, label.end))
        if label.day or label.start > stream.times[-1] or start == label.start:
            return label._replace(start=start, end=end)
        if start <= stream.times[-1]:
            raise InputError(f"{label.where}: that could be a time of day or a time from the start; add its date")
    if label.start > DATED_S > stream.times[0]:
        raise InputError(f"{label.where}: that is a date, and {stream.name} counts seconds; write those")
    return label


def _place(recordings: Recordings, label: Label, streams: list[Stream], guess: bool) -> None:
    near = (stream for stream in streams if stream.times[0] <= label.end and label.start <= stream.times[-1])
    frames = ((stream, slice(*within(stream.times, label.start, label.end))) for stream in near)
    present = [(stream, span) for stream, span in frames if span.start < span.stop]
    if not present:
        if streams and label.start > recordings.ends_s.get(streams[0].run, -np.inf):
            first, last = min(stream.times[0] for stream in streams), max(stream.times[-1] for stream in streams)
            raise InputError(
                f"{label.where}: {label.start:g} to {label.end:g} s has no data; the stream runs from {first:g} to"
                f" {last:g} s (a spreadsheet may have turned mm:ss into hours and minutes)"
            )
        logging.warning("%s: nothing was tracked from %g to %g s", label.where, label.start, label.end)
        recordings.unseen.append(label)
        return
    # A target that is lost in an event may come back under a new id. The event belongs to the one that began it.
    earliest = min(stream.times[span][0] for stream, span in present)
    rivals = [(stream, span) for stream, span in present if stream.times[span][0] <= earliest]
    names = ", ".join(stream.name for stream, _ in rivals)
    if len(rivals) > 1 and not ((guess or rivals[0][0].run in recordings.videos) and is_boxed(recordings.inputs)):
        raise InputError(f"{label.where}: there were several targets at {label.start:g} s; name one of {names}")
    chosen, _ = max(rivals, key=lambda rival: rival[0].values[rival[1], :4].std(axis=0).sum())
    if len(rivals) > 1:
        logging.warning("%s: of %s, taking %s, which moved most", label.where, names, chosen.name)
    event = Span(label.event, label.start, label.end)
    for stream, _ in present:
        stream.spans.append(event if stream is chosen else event.doubtful())


def _merged(spans: list[Span]) -> list[Span]:
    """An event that was labelled twice is one event."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.name or "", span.start)):
        if merged and merged[-1].name == span.name and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged
