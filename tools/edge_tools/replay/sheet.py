"""`--csv`: a row for each target on each frame."""

import csv
from collections.abc import Iterator
from pathlib import Path

from edge.files import replacing
from edge.messages import Message
from edge.outputs.log.reader import OnDamage
from edge_tools.narrator import event_name
from edge_tools.replay.selection import Run
from edge_tools.replay.wording import with_progress
from edge_tools.tables import as_text

COLUMNS = ("stream", "time", "frame", "target", "class", "state", "x", "y", "w", "h", "confidence", "angle")
NO_BOX = (None,) * 4


def write_csv(path: Path, runs: list[Run], on_damage: OnDamage) -> int:
    """Gives the number of rows."""
    hellos = [hello for run in runs for hello in run.messages({"hello"})]
    models = list({model["name"]: None for hello in hellos for model in hello["models"]})
    count = 0
    # Without the byte-order mark, Excel garbles any name that is not ASCII.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*COLUMNS, "events", "marks", *(f"score {name}" for name in models)])
        for run in runs:
            for row in _rows(run, models, on_damage):
                writer.writerow(row)
                count += 1
    return count


def _rows(run: Run, models: list[str], on_damage: OnDamage) -> Iterator[list[object]]:
    # A mark is said after the stretch that it labels, perhaps after the selection.
    marks = sorted(run.between(run.spans[0][0], float("inf"), {"mark"}), key=lambda mark: -mark["start"])
    marked: list[Message] = []
    key = run.key
    for frame, events in _frames(with_progress(run.messages({"frame", "event"}, on_damage), "Writing the CSV")):
        time = frame["time"]
        while marks and marks[-1]["start"] <= time:
            marked.append(marks.pop())
        marked = marked and [mark for mark in marked if time <= mark["end"]]
        scores = {(score["name"], score["target"]): score["score"] for score in frame.get("scores", ())}
        for target in frame["targets"]:
            id, label = target["id"], as_text(target.get("class", ""))
            yield [
                *(f"{key}/{id}", time, frame["frame"], id, label, target["state"]),
                *(target["box"] or NO_BOX),
                *(target["confidence"], target.get("angle"), _names(events, id), _names(marked, id)),
                *[scores.get((name, id)) for name in models],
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


def _names(events: list[Message], target: int) -> str:
    if not events:
        return ""
    return " | ".join({as_text(event_name(event)): None for event in events if event["target"] in (target, None)})
