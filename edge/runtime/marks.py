"""Turning a person's `mark` commands into stretches of source time, and taking them back."""

from collections import deque
from collections.abc import Sequence
from operator import itemgetter
from typing import cast

import msgspec

from edge import messages
from edge.errors import InputError
from edge.messages import Marked, marked, reply
from edge.runtime.commands import Mark, Unmark

DEFAULT_LAST_S = 2.0
NOBODY = 0  # as a mark's target, since ids begin at 1: it happened to something that was not being followed
REPEAT_S = 1.0  # the same mark again within this time is a key or a finger that bounced
MAX_OPEN = 32
REMEMBERED = 1000  # marks, and targets that have gone

Outcome = tuple[messages.Mark | messages.Unmark | None, messages.Message]  # what to publish, and the reply


class Marks:
    def __init__(self, run: str) -> None:
        self._run = run
        self._open: dict[str, tuple[float, int | None]] = {}
        self._standing: deque[Marked] = deque(maxlen=REMEMBERED)
        self._targets: Sequence[messages.Target] = ()
        self._gone: deque[tuple[int, float]] = deque(maxlen=REMEMBERED)  # each id, and when it went

    def note(self, targets: Sequence[messages.Target], time: float) -> None:
        """Call with each frame. Ids only grow, so a list of the same length and last id is the same list."""
        before, self._targets = self._targets, targets
        if before and (len(before) != len(targets) or before[-1]["id"] != targets[-1]["id"]):
            staying = {target["id"] for target in targets}
            self._gone += [(target["id"], time) for target in before if target["id"] not in staying]

    def obey(self, command: Mark | Unmark, now: float, is_blind: bool) -> Outcome:
        try:
            return self._mark(command, now, is_blind) if isinstance(command, Mark) else self._unmark(command, now)
        except InputError as error:
            return None, reply(error)

    def _mark(self, command: Mark, now: float, is_blind: bool) -> Outcome:
        """A start alone waits for its end."""
        start, end = (now if edge == "now" else edge for edge in (command.start, command.end))
        target, is_of_now = command.target, command.start == "now" or (start is None and end is None)
        if is_of_now and is_blind:
            raise InputError("no picture is arriving, so there is nothing to mark")
        if start is None and end is None:
            start, end = max(now - (command.last_s or DEFAULT_LAST_S), 0.0), now
        elif start is None:
            if command.name not in self._open:
                raise InputError(f"the mark {command.name!r} has no start")
            start, begun_on = self._open[command.name]
            target = begun_on if target is None else target
        if target == NOBODY:
            target = None
        elif command.target is not None:
            self._check_target(command.target, start, is_of_now)
        elif target is None:
            likely = [one for one in self._targets if one["box"]] or self._targets
            target = likely[0]["id"] if len(likely) == 1 else None
        _check_past(max(start, end or 0), now)
        if end is None:
            if len(self._open) >= MAX_OPEN and command.name not in self._open:
                raise InputError(f"{MAX_OPEN} marks are already waiting for their ends")
            self._open[command.name] = start, target
            return None, reply(mark=None)
        if end < start:
            raise InputError(f"the mark ends at {end:g} s, before its start at {start:g} s")
        if command.start is None and command.end is not None:
            del self._open[command.name]
        start, end = round(start, 6), round(end, 6)
        says: Marked = {"name": command.name, "target": target, "start": start, "end": end, "time": now}
        if self._standing and _repeats(says, self._standing[-1], REPEAT_S if is_of_now else 0.0):
            return None, reply(mark=self._standing[-1])
        self._standing.append(mark := cast("messages.Mark", {"type": "mark", "seq": 0, **says}))
        return mark, reply(mark=mark)

    def _unmark(self, command: Unmark, now: float) -> Outcome:
        quoted, instead = (cast("Marked | None", msgspec.to_builtins(it)) for it in (command.mark, command.instead))
        if not quoted and (begun := _latest_named(list(self._open), command.name)):
            start, target = self._open[begun]
            if command.name or not self._standing or start >= self._standing[-1]["time"]:
                del self._open[begun]
                return None, reply(unmarked={"name": begun, "target": target, "start": start, "end": now, "time": now})
        latest = (marked(one) for one in reversed(self._standing) if command.name in (None, one["name"]))
        if not (mark := quoted or next(latest, None)):
            named = f" named {command.name!r}" if command.name else ""
            raise InputError(f"this run has no mark{named} to take back")
        run = command.run or self._run
        if run == self._run:
            if instead:
                _check_past(instead["end"], now)
            standing = [other for other in self._standing if marked(other) != mark] + ([instead] if instead else [])
            self._standing = deque(sorted(standing, key=itemgetter("time")), REMEMBERED)
        unmark: messages.Unmark = {"type": "unmark", "seq": 0, "time": now, "run": run, "mark": mark}
        if instead:
            unmark["instead"] = instead
        return unmark, reply(unmarked=mark)

    def _check_target(self, target: int, start: float, is_of_now: bool) -> None:
        if all(one["id"] != target for one in self._targets):
            went = dict(self._gone).get(target)
            if went is None and is_of_now:
                raise InputError(f"there is no target {target}")
            if went is not None and went <= start:
                raise InputError(f"target {target} had already gone, so nothing was marked")


def _check_past(time: float, now: float) -> None:
    if time > now:
        raise InputError(f"a mark cannot lie in the future, and the time is {now:.2f} s")


def _repeats(mark: Marked, last: Marked, within_s: float) -> bool:
    alike = (mark["name"], mark["target"]) == (last["name"], last["target"]) and mark["start"] <= last["end"]
    return alike and max(abs(mark["start"] - last["start"]), abs(mark["end"] - last["end"])) <= within_s


def _latest_named(names: list[str], wanted: str | None) -> str | None:
    return next((name for name in reversed(names) if wanted in (None, name)), None)
