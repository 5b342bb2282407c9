"""Counts that can be added up: over hours, runs and boards."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from edge.messages import Message

IN_VIEW = ""  # stands for the whole picture where a zone's name is expected
Ways = dict[str, tuple[str, ...]]  # what each zone counts: a line's directions, or `enter`


class Kind(NamedTuple):
    name: str
    zone: str | None
    direction: str | None
    label: str | None  # the target's class

    @classmethod
    def of(cls, event: Message) -> "Kind":
        return cls(event["name"], event.get("zone"), event.get("direction"), event.get("class"))

    @property
    def way(self) -> str | None:
        """The key under which its zone counts it, if that does."""
        return self.direction or ("enter" if self.zone and self.name == "enter" else None)


@dataclass(slots=True)
class Tally:
    """Of one stretch of time."""

    events: Counter[Kind] = field(default_factory=Counter)
    most: Counter[str] = field(default_factory=Counter)  # present at once, by zone
    watched_s: float = 0.0

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for tally in tallies:
            total.add(tally)
        return total

    def add(self, other: "Tally") -> None:
        self.events.update(other.events)
        self.most |= other.most
        self.watched_s += other.watched_s

    def counts(self, ways: Ways) -> dict[str, dict[str, int]]:
        """In the form of `status`."""
        counts = {zone: dict.fromkeys(names, 0) for zone, names in ways.items()}
        for kind, count in self.events.items():
            if kind.zone and kind.way:
                zone = counts.setdefault(kind.zone, {})
                zone[kind.way] = zone.get(kind.way, 0) + count
        return counts

    def of_class(self, label: str) -> "Tally":
        return Tally(Counter({kind: count for kind, count in self.events.items() if kind.label == label}))


@dataclass(slots=True)
class Stays:
    """How long targets stayed in one zone. Lengths are kept to two figures, so that any number of them fit."""

    lengths_s: Counter[float] = field(default_factory=Counter)
    total_s: float = 0.0
    longest_s: float = 0.0

    @classmethod
    def one(cls, length_s: float) -> "Stays":
        return cls(Counter([float(f"{length_s:.2g}")]), length_s, length_s)

    def add(self, other: "Stays") -> None:
        self.lengths_s.update(other.lengths_s)
        self.total_s += other.total_s
        self.longest_s = max(self.longest_s, other.longest_s)

    @property
    def count(self) -> int:
        return self.lengths_s.total()

    @property
    def median_s(self) -> float:
        lengths, half = sorted(self.lengths_s), self.count / 2
        so_far = accumulate(self.lengths_s[length] for length in lengths)
        return min(next(length for length, n in zip(lengths, so_far, strict=True) if n >= half), self.longest_s)


def add_ways(ways: Ways, more: Ways) -> None:
    """A line that was drawn again at another slope keeps its earlier directions too."""
    for zone, names in more.items():
        ways[zone] = tuple(dict.fromkeys((*ways.get(zone, ()), *names)))
