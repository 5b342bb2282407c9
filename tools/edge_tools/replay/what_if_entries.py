"""The history of a rerun, with what is new, gone, earlier or later than in the log."""

from collections.abc import Iterable, Iterator
from heapq import merge

from edge.history.entries import Batch
from edge.messages import Message
from edge_tools.narrator import event_name
from edge_tools.replay.changes import Change


def with_changes(again: Iterable[Batch], logged: Iterable[Batch], changes: list[Change]) -> list[Batch]:
    """Those that are gone come from the log. The two are numbered differently, so all are numbered afresh."""
    by_event = {(one.event.name, one.event.target, one.time, one.kind == "gone"): one for one in changes}

    def told(batches: Iterable[Batch], only_gone: bool) -> Iterator[Message]:
        for entry in (entry for batch in batches for entry in batch.entries):
            change = by_event.get((event_name(entry), entry.get("target"), entry["time"], only_gone))
            if entry["kind"] == "event" and not entry["muted"] and change and change.kind != "same":
                yield entry | {"change": change.kind, "shift_s": change.shift_s}
            elif not only_gone:
                yield entry

    entries = list(merge(told(again, False), told(logged, True), key=lambda entry: -entry["time"]))
    positions = [(entry["position"][0], len(entries) - at) for at, entry in enumerate(entries)]
    return [Batch(at, [entry | {"position": at}]) for at, entry in zip(positions, entries, strict=True)]
