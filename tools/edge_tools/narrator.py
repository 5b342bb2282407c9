"""Messages told in words, for `run` and `watch`: a line for each change of state."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from edge.messages import Message, kind_of

MOMENTARY = ("cross", "leave")  # their `end` comes with their `start`


def printable(text: object) -> str:
    """Names come from users, and must not steer a terminal or forge a line in the journal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", "?", str(text))


def print_rows(rows: Sequence[Mapping[str, object]], as_json: bool) -> None:
    """As a table with words to the left and figures to the right, or as one JSON object a row."""
    if as_json:
        print(msgspec.json.Encoder().encode_lines(rows).decode(), end="")
        return
    words = [key for key, value in rows[0].items() if isinstance(value, str)]
    widths = {key: max(len(key), *(len(str(row[key])) for row in rows)) for key in words}
    for cells in [{key: key for key in rows[0]}, *rows]:
        print(*(printable(_cell(value, widths.get(key))) for key, value in cells.items()), sep="  ")


def _cell(value: object, width: int | None) -> str:
    return f"{value:{width}}" if width else f"{value:9.3f}" if isinstance(value, float) else f"{value:>9}"


def describe_target(target: Message) -> str:
    name = f"target {target['id']}" + (f" ({target['class']})" if "class" in target else "")
    if not target["box"]:
        return f"{name} has left" if target.get("left") else f"{name} lost"
    return f"{name} at {','.join(f'{side:.0f}' for side in target['box'])}, confidence {target['confidence']:.2f}"


def describe_mark(mark: Message) -> str:
    whose = "" if mark["target"] is None else f" for target {mark['target']}"
    return f"{mark['name']} from {mark['start']:.2f} s to {mark['end']:.2f} s{whose}"


def describe_reload(answer: Message) -> str:
    if not answer["ok"]:
        return f"Not reloaded: {answer['error']}"
    return "Reloaded" + (f"; a restart is needed for {', '.join(keys)}" if (keys := answer["needs_restart"]) else "")


def describe_counts(counts: dict[str, dict[str, int]]) -> str:
    return "; ".join(f"{zone}: {', '.join(f'{key} {n}' for key, n in each.items())}" for zone, each in counts.items())


def event_name(event: Message) -> str:
    return f"{event['name']}:{event['zone']}" if event.get("zone") else str(event["name"])


def run_of(hello: Message) -> object:
    return hello["board"], hello["run"], hello.get("run_id")


class Narrator:
    def __init__(self) -> None:
        self.events: Counter[str] = Counter()
        self.targets = self.losses = 0
        self._states: list[tuple[int, str]] = []
        self.counts: dict[str, dict[str, int]] = {}
        self._problems: list[str] = []
        self._run: object = None

    def tell(self, message: Message) -> list[str]:
        kind = message.get("type")
        if kind == "frame":
            states = [(target["id"], target["state"]) for target in message["targets"]]
            if states == self._states:
                return []
            lines = list(self._changes(message["targets"]))
            self._states = states
        elif kind == "event":
            lines = [] if message["phase"] == "end" and message["name"] in MOMENTARY else [self._event(message)]
        elif kind == "mark":
            lines = [f"marked {describe_mark(message)}"]
        elif kind == "unmark":
            instead = f", for {describe_mark(message['instead'])}" if "instead" in message else ""
            lines = [f"took back the mark {describe_mark(message['mark'])}{instead}"]
        elif kind == "status":
            lines, counts = list(self._troubles(message["problems"])), message.get("counts", {})
            if counts != self.counts and any(any(each.values()) for each in counts.values()):
                lines.append(f"counts: {describe_counts(counts)}")
            self.counts = counts
        elif kind == "silence":
            return [f"No frame has come for {message['seconds']:g} s"]
        elif kind == "hello":
            return [printable(self._hello(message))]
        else:
            return []
        return [printable(f"{message['time']:8.2f} s  {line}") for line in lines]

    def _hello(self, hello: Message) -> str:
        if self._run != run_of(hello):
            self._run, self._states, self._problems = run_of(hello), [], []
        parts = [f"camera {hello['camera']}"] if "camera" in hello else []
        parts += [hello["source"], "×".join(map(str, hello["size"] or ["no picture yet"]))]
        for key in ("zones", "models"):
            if hello.get(key):
                parts.append(f"{key}: {' '.join(one['name'] for one in hello[key])}")
        return (f"Run {hello['run']}: " if hello["run"] else "") + ", ".join(parts)

    def _changes(self, targets: list[Message]) -> Iterator[str]:
        before = dict(self._states)
        for target in targets:
            was = before.pop(target["id"], None)
            if was != target["state"]:
                self.targets += was is None
                self.losses += not (target["box"] or target.get("left"))
                lead = "" if not target["box"] else "found " if was else "tracking "
                yield lead + describe_target(target)
        yield from (f"target {number} dropped" for number in before)

    def _event(self, event: Message) -> str:
        name = event_name(event)
        if event["phase"] == "end":
            return f"{name} is over for target {event['target']}"
        self.events[name] += 1
        since = f", under way for {event['time'] - event['began']:.2f} s" if event["began"] < event["time"] else ""
        way, label = (f" {event['direction']}" if "direction" in event else ""), event.get("class")
        who = f"target {event['target']}" + (f" ({label})" if label else "")
        clock = time.strftime(" at %H:%M:%S", time.localtime(event["wall"])) if "wall" in event else ""
        notes = since * (event["name"] not in MOMENTARY) + ", there from the start" * event.get("at_start", False)
        return f"EVENT {name}{way}, {who}{clock}{notes}"

    def _troubles(self, problems: list[str]) -> Iterator[str]:
        known = [kind_of(problem) for problem in self._problems]
        yield from (f"problem: {problem}" for problem in problems if kind_of(problem) not in known)
        if self._problems and not problems:
            yield "no more problems"
        self._problems = problems
