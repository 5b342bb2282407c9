"""`--csv` and `--parquet`: a row for each target on each frame."""

import csv
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from edge.files import replacing
from edge.messages import Message
from edge.outputs.log.reader import OnDamage
from edge_tools.narrator import event_name
from edge_tools.replay.period import iso
from edge_tools.replay.selection import Run
from edge_tools.replay.wording import with_progress
from edge_tools.tables import as_text

COLUMNS = {  # with their types in Parquet
    "stream": "string",
    "time": "double",
    **dict.fromkeys(("frame", "target"), "int64"),
    **dict.fromkeys(("class", "state"), "string"),
    **dict.fromkeys(("x", "y", "w", "h", "confidence", "angle"), "double"),
    **dict.fromkeys(("events", "marks"), "string"),
}
WALL = "wall"  # comes last, so that a program which counts columns finds the others where they have always been
GROUP_ROWS = 1 << 15
NO_BOX = (None,) * 4


def write_csv(path: Path, runs: list[Run], on_damage: OnDamage) -> int:
    """Gives the number of rows."""
    models, count = _models(runs), 0
    # Without the byte-order mark, Excel garbles any name that is not ASCII.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*_columns(models), WALL])
        for run in runs:
            for row in _rows(run, models, on_damage, as_text, lambda wall: iso(wall, "milliseconds")):
                writer.writerow(row)
                count += 1
    return count


def write_parquet(path: Path, runs: list[Run], on_damage: OnDamage) -> int:
    """The same table with types: names are as they were given, and an empty cell is null."""
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    models, count = _models(runs), 0
    schema = pyarrow.schema([*_columns(models).items(), (WALL, pyarrow.timestamp("ms", "UTC"))])
    rows = (row for run in runs for row in _rows(run, models, on_damage, str, lambda wall: round(wall * 1000)))
    with replacing(path) as scratch, ParquetWriter(scratch, schema, compression="zstd") as writer:
        while group := list(islice(rows, GROUP_ROWS)):
            writer.write_table(pyarrow.table(list(zip(*group, strict=True)), schema=schema))
            count += len(group)
    return count


def _models(runs: list[Run]) -> list[str]:
    hellos = [hello for run in runs for hello in run.messages({"hello"})]
    return list({model["name"]: None for hello in hellos for model in hello["models"]})


def _columns(models: list[str]) -> dict[str, str]:
    return COLUMNS | {f"score {name}": "double" for name in models}


def _rows(
    run: Run, models: list[str], on_damage: OnDamage, text: Callable[[str], str], date: Callable[[float], Any]
) -> Iterator[list[object]]:
    """`text` and `date` make the cells of a name and of a Unix time."""
    # A mark is said after the stretch that it labels, perhaps after the selection.
    marks = sorted(run.between(run.spans[0][0], float("inf"), {"mark"}), key=lambda mark: -mark["start"])
    marked: list[Message] = []
    key = run.key
    for frame, events in _frames(with_progress(run.messages({"frame", "event"}, on_damage), "Writing the table")):
        time = frame["time"]
        while marks and marks[-1]["start"] <= time:
            marked.append(marks.pop())
        marked = marked and [mark for mark in marked if time <= mark["end"]]
        scores = {(score["name"], score["target"]): score["score"] for score in frame.get("scores", ())}
        wall = date(run.wall.at(time)) if frame["targets"] and not run.wall.unknown else None
        for target in frame["targets"]:
            id, label = target["id"], text(target.get("class", "")) or None
            yield [
                *(f"{key}/{id}", time, frame["frame"], id, label, target["state"]),
                *(target["box"] or NO_BOX),
                *(target["confidence"], target.get("angle"), _names(events, id, text), _names(marked, id, text)),
                *[scores.get((name, id)) for name in models],
                wall,
            ]


def _frames(messages: Iterator[Message]) -> Iterator[tuple[Message, list[Message]]]:
    """Each frame with the events under way, among them any that start and end on it."""
    frame: Message | None = None
    events: list[Message] = []
    for message in messages:
        if message["type"] == "frame":
            if frame:
                yield frame, events
            frame, events = message, list(message.get("events", ()))
        elif message["phase"] == "start":
            events.append(message)
    if frame:
        yield frame, events


def _names(events: list[Message], target: int, text: Callable[[str], str]) -> str | None:
    if not events:
        return None
    return " | ".join({text(event_name(event)): None for event in events if event["target"] in (target, None)}) or None
