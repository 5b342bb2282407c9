"""How the events of a rerun differ from those in the log."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from edge.messages import Message
from edge_tools.replay.selection import Run
from edge_tools.replay.summary import Episode, Summary
from edge_tools.replay.wording import clock, counted

SAME_WITHIN_S = 2.0  # two alerts of one name and target are the same event if they overlap, or nearly


class Change(NamedTuple):
    time: float
    kind: str  # "new", "gone", "earlier", "later" or "same"
    event: Episode
    shift_s: float = 0.0

    def __str__(self) -> str:
        by = f", by {abs(self.shift_s):.2f} s" if self.shift_s else ""
        return f"  {self.kind:9}{clock(self.time):>10}  {self.event.name}, target {self.event.target}{by}"


def compare(logged: Iterable[Episode], again: Iterable[Episode]) -> list[Change]:
    """Every event of either, in order of time."""
    alerts: dict[tuple[str, int | None], tuple[deque[Episode], deque[Episode]]]
    alerts = defaultdict(lambda: (deque(), deque()))
    for side, episodes in enumerate((logged, again)):
        for episode in episodes:
            if episode.fired is not None:
                alerts[episode.name, episode.target][side].append(episode)
    return sorted((change for pair in alerts.values() for change in _pair_off(*pair)), key=lambda change: change.time)


def changes_of(run: Run, again: Iterable[Message], kept: Collection[str]) -> list[Change]:
    """In the chosen part of a run. `kept` names the events that were not run again, once `again` has been read."""
    sides = Summary(), Summary()
    sides[0].add(run.between(-math.inf, run.spans[-1][1], {"event"}))
    sides[1].add(message for message in again if message["type"] == "event")
    redone = [[event for event in side.episodes if event.name not in kept] for side in sides]
    return [change for change in compare(*redone) if any(start <= change.time <= end for start, end in run.spans)]


def describe(changes: list[Change]) -> Iterator[str]:
    counts = Counter(change.kind for change in changes)
    yield from (str(change) for change in changes if change.kind != "same")
    if counts["same"] == len(changes):
        yield f"  no change: {counted(len(changes), 'event')}, each at the same time as in the log"
    else:
        yield "  in all: " + ", ".join(
            f"{counts[kind]:,} {kind}" for kind in ("new", "gone", "earlier", "later", "same")
        )


def _pair_off(old: deque[Episode], new: deque[Episode]) -> Iterator[Change]:
    while old or new:
        if not new or (old and _is_alone(old, new[0])):
            yield Change(_fired(old[0]), "gone", old.popleft())
        elif not old or _is_alone(new, old[0]):
            yield Change(_fired(new[0]), "new", new.popleft())
        else:
            shift_s = _fired(new[0]) - _fired(old.popleft())
            kind = "same" if not shift_s else "earlier" if shift_s < 0 else "later"
            yield Change(_fired(new[0]), kind, new.popleft(), shift_s)


def _is_alone(alerts: deque[Episode], other: Episode) -> bool:
    """Whether the first of `alerts` is over before `other`, or the one after it fits `other` better."""
    ended = math.inf if alerts[0].ended is None else alerts[0].ended
    rival = len(alerts) > 1 and abs(_fired(alerts[1]) - _fired(other)) < abs(_fired(alerts[0]) - _fired(other))
    return ended + SAME_WITHIN_S < _fired(other) or rival


def _fired(episode: Episode) -> float:
    return episode.fired or 0.0
