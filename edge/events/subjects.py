"""What is remembered of each target, so that an event can say what it is about."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from edge.geometry import Box
from edge.messages import Event


@dataclass(slots=True)
class Subject:
    box: Box  # where it was last seen
    velocity: tuple[float, float] = (0.0, 0.0)  # then
    label: str | None = None
    visible: bool = True
    left: bool = False
    first_box: Box | None = None  # these two only on its first frame
    at_start: bool = False


class Subjects:
    def __init__(self) -> None:
        self.now: dict[int, Subject] = {}
        self._before: dict[int, Subject] = {}

    def update(self, targets: Iterable[Mapping[str, Any]]) -> None:
        self._before, self.now = self.now, {}
        for target in targets:
            box = target["box"]
            if not (subject := self._before.get(target["id"]) or (box and Subject(box))):
                continue
            subject.at_start = target.get("at_start", False)
            subject.visible, subject.left = box is not None, target.get("left", False)
            subject.label, subject.first_box = target.get("class"), target.get("first_box")
            if box:
                subject.box, subject.velocity = box, target.get("velocity", (0.0, 0.0))
            self.now[target["id"]] = subject

    def describe(self, events: list[Event]) -> list[Event]:
        for event in events:
            if (target := event["target"]) is not None and (
                subject := self.now.get(target) or self._before.get(target)
            ):
                event["box"] = list(subject.box)
                if subject.label is not None:
                    event["class"] = subject.label
        return events
