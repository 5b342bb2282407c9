"""Turning a person's `mark` commands into stretches of source time."""

from collections.abc import Sequence

from edge import messages
from edge.errors import InputError
from edge.runtime.commands import Mark

DEFAULT_LAST_S = 2.0
MAX_OPEN = 32


class Marks:
    def __init__(self) -> None:
        self._open: dict[str, tuple[float, int | None]] = {}

    def resolve(self, mark: Mark, now: float, targets: Sequence[messages.Target]) -> messages.Mark | None:
        """The `mark` message, or None for a start that now waits for its end."""
        start, end = (now if edge == "now" else edge for edge in (mark.start, mark.end))
        target = mark.target
        if start is None and end is None:
            start, end = max(now - (mark.last_s or DEFAULT_LAST_S), 0.0), now
        elif start is None:
            if mark.name not in self._open:
                raise InputError(f"the mark {mark.name!r} has no start")
            start, begun_on = self._open[mark.name]
            target = begun_on if target is None else target
        if target is None:
            likely = [one for one in targets if one["box"]] or targets
            target = likely[0]["id"] if len(likely) == 1 else None
        if max(start, end or 0) > now:
            raise InputError(f"a mark cannot lie in the future, and the time is {now:.2f} s")
        if end is None:
            if len(self._open) >= MAX_OPEN and mark.name not in self._open:
                raise InputError(f"{MAX_OPEN} marks are already waiting for their ends")
            self._open[mark.name] = start, target
            return None
        if end < start:
            raise InputError(f"the mark ends at {end:g} s, before its start at {start:g} s")
        if mark.start is None and mark.end is not None:
            del self._open[mark.name]
        start, end = round(start, 6), round(end, 6)
        return {"type": "mark", "seq": 0, "name": mark.name, "target": target, "start": start, "end": end, "time": now}
