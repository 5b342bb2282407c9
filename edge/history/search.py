"""Finding entries in a history, a page at a time."""

import math
from collections.abc import Iterable
from time import monotonic
from typing import Annotated, Any, Literal

import msgspec

from edge.history.entries import AFTER_ALL, Batch, Position
from edge.messages import Message

PAGE = 30  # entries
PATIENCE_S = 0.4  # after this a search gives what it has, and is asked again
RECENT_SEGMENTS = 3


class Search(msgspec.Struct, frozen=True):
    words: Annotated[str, msgspec.Meta(max_length=200)] = ""  # each is in its name, zone, direction, class or #target
    kind: Literal["", "event", "mark", "loss", "outage", "changed"] = ""  # an outage may also be a problem
    until: float = math.inf  # Unix time
    before_run: int = AFTER_ALL  # where the last page ended
    before_seq: int = AFTER_ALL
    recent: bool = False  # look only as far as is needed to see what is new

    @classmethod
    def of(cls, query: dict[str, Any]) -> "Search":
        return msgspec.convert(query, cls, strict=False)

    def after(self, position: Position) -> "Search":
        return msgspec.structs.replace(self, before_run=position[0], before_seq=position[1])

    def fits(self, entry: Message) -> bool:
        kinds = ("", "outage" if entry["kind"] == "problem" else entry["kind"], "change" in entry and "changed")
        if self.kind not in kinds or (entry.get("wall") or 0) > self.until:
            return False
        return all(_has(entry, word) for word in self.words.casefold().replace(":", " ").split())

    def page(self, batches: Iterable[Batch]) -> Message:
        """`before` says where to go on, and is None at the end. An iterator is left just after that place."""
        found: list[Message] = []
        before, deadline, segments = (self.before_run, self.before_seq), monotonic() + PATIENCE_S, 0
        for batch in batches:
            if batch.position < before:
                found += filter(self.fits, batch.entries)
            segments += not batch.entries and batch.position[1] >= 0
            is_tired = not batch.entries and (monotonic() > deadline or (self.recent and segments >= RECENT_SEGMENTS))
            if len(found) >= PAGE or is_tired:
                return {"entries": found, "before": min(batch.position, before), "reached": batch.reached}
        return {"entries": found, "before": None}


def _has(entry: Message, word: str) -> bool:
    if word.startswith("#") and word[1:].isdecimal():
        return word[1:] == str(entry.get("target"))
    if word in ("in", "out", "up", "down", "left", "right") and "direction" in entry:  # only as a whole word
        return word == entry["direction"] or word in entry["zone"].casefold().split()
    return any(word in (entry.get(key) or "").casefold() for key in ("name", "zone", "class", "detail", "change"))
