"""Marks as they stand. A log is never rewritten, so a later `unmark` takes one back or puts another in its place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from edge.messages import Message, marked
from edge.outputs.log.names import RunName, Segment
from edge.outputs.log.reader import ignore, read_messages


@dataclass(frozen=True)
class Unmarks:
    run: RunName
    segments: Sequence[Segment]  # all that hold an `unmark`, in order, since a later run may name this one

    def applied_to(self, mark: Message) -> Message | None:
        """None if it has been taken back."""
        says, stands = marked(mark), True
        for unmark in self._messages:
            if unmark["mark"] == says:
                says, stands = unmark.get("instead", says), "instead" in unmark
        return {**mark, **says} if stands else None

    @cached_property
    def _messages(self) -> list[Message]:
        later = (segment for segment in self.segments if segment.run.number >= self.run.number)
        said = (message for segment in later for message in _read(segment, segment.size))
        return [message for message in said if message["run"] in (self.run.full_key, self.run.short_key)]


@lru_cache(256)
def _read(segment: Segment, size: int) -> list[Message]:
    """The size is part of the key, since a segment may still be growing."""
    return list(read_messages([segment], types={"unmark"}, on_damage=ignore))
