"""For `watch --on EVENT --exec PROGRAM`: when to act, and running the program."""

import logging
import shlex
import shutil
import subprocess
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic, time

import msgspec

from edge.errors import InputError
from edge.messages import Message, kind_of
from edge_tools.narrator import event_name, run_of

ZONE_EVENTS = ("enter", "leave", "cross", "approach", "linger")
MAX_RUNNING, MAX_WAITING = 8, 256
LONGEST_RUN_S = 60.0  # a program older than this gives way, if others are waiting

_log = logging.getLogger("edge")


class Triggers:
    """Fires once for each event, each new problem and each spell of silence."""

    def __init__(self, names: Sequence[str], silence_s: float, now: float) -> None:
        self._names, self._silence_s = {name.casefold() for name in names}, silence_s
        self._frame_at: float | None = now  # None during a silence that has been told
        self._problems: list[str] = []
        self._told: deque[tuple[object, ...]] = deque(maxlen=4096)
        self._under_way: list[Message] = []
        self._run: object = None

    def check(self, message: Message | None, now: float) -> list[Message]:
        fired = self._read(message, now) if message else []
        if self._frame_at is not None and now - self._frame_at >= self._silence_s:
            self._frame_at = None
            if "silence" in self._names:
                fired.append({"type": "silence", "seconds": self._silence_s})
        return fired

    def unknown_to(self, message: Message) -> list[str]:
        """The names that the run behind this `hello` cannot give, which are probably mistyped."""
        if message.get("type") != "hello":
            return []
        known = {"silence", "problem", *(model["name"] for model in message.get("models", ()))}
        for zone in message.get("zones", ()):
            known |= {*ZONE_EVENTS, *(f"{name}:{zone['name']}" for name in ZONE_EVENTS)}
            known |= {f"cross:{zone['name']}:{way}" for way in ("left", "right", "up", "down", "in", "out")}
        return sorted(self._names - {name.casefold() for name in known})

    def _read(self, message: Message, now: float) -> list[Message]:
        match message.get("type"):
            case "hello" if self._run != run_of(message) or not message["run"]:
                self._run, self._problems = run_of(message), []
                self._told.clear()
            case "event" if message["phase"] == "start":
                return self._new([message])
            case "frame":
                # An event's own message follows the first frame that lists it. If a second frame comes first, that
                # message was missed: this client came late, or fell behind.
                listed, self._under_way, self._frame_at = self._under_way, message.get("events", []), now
                return self._new([_as_start(event, message) for event in listed if self._is_new(event)])
            case "status":
                known, self._problems = self._problems, [kind_of(problem) for problem in message["problems"]]
                if "problem" in self._names and any(problem not in known for problem in self._problems):
                    return [message]
        return []

    def _is_new(self, event: Message) -> bool:
        names = {event["name"], name := event_name(event), f"{name}:{event.get('direction')}"}
        return any(name.casefold() in self._names for name in names) and _key(event) not in self._told

    def _new(self, events: list[Message]) -> list[Message]:
        fresh = [event for event in events if self._is_new(event)]
        self._told.extendleft(map(_key, fresh))
        return fresh


def _key(event: Message) -> tuple[object, ...]:
    return event_name(event), event["target"], event["began"]


def _as_start(event: Message, frame: Message) -> Message:
    """The message that an event under way would have had, as far as a frame tells."""
    target: Message = next((target for target in frame.get("targets", ()) if target["id"] == event["target"]), {})
    about = {"box": target.get("box") or target.get("last_box"), "class": target.get("class")}
    start = {"type": "event", "phase": "start", "time": frame["time"], "wall": round(time(), 3)}
    return start | event | {key: value for key, value in about.items() if value}


class Program:
    """Never waited for, so a slow one does not delay the next alert."""

    def __init__(self, command: str) -> None:
        try:
            self._words = [command] if shutil.which(command) else shlex.split(command)
        except ValueError as error:
            raise InputError(f"--exec: {error}") from None
        if not self._words or not shutil.which(self._words[0]):
            raise InputError(f"--exec: there is no executable program {command!r} (one in this folder is ./NAME)")
        self._waiting: deque[Message] = deque(maxlen=MAX_WAITING)
        self._running: list[tuple[subprocess.Popen[bytes], float]] = []

    def run(self, messages: list[Message]) -> None:
        """Call this often, also with nothing, so that finished programs are collected."""
        if (excess := len(self._waiting) + len(messages) - MAX_WAITING) > 0:
            _log.warning("Over %d alerts wait for %s, so the oldest %d went", MAX_WAITING, self._words[0], excess)
        self._waiting += messages
        for process, began in list(self._running):
            if (status := process.poll()) is not None:
                self._running.remove((process, began))
                if status:
                    _log.warning("%s ended with status %d", self._words[0], status)
            elif self._waiting and len(self._running) == MAX_RUNNING and monotonic() - began > LONGEST_RUN_S:
                _log.warning("%s has run for %g s while alerts wait, and is ended", self._words[0], LONGEST_RUN_S)
                process.kill()
        while self._waiting and len(self._running) < MAX_RUNNING:
            line = msgspec.json.encode(self._waiting.popleft()) + b"\n"
            try:
                process = subprocess.Popen(self._words, stdin=subprocess.PIPE)
            except OSError as error:
                _log.warning("%s could not be run: %s", self._words[0], error.strerror)
                continue
            self._running.append((process, monotonic()))
            assert process.stdin
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(line)
        if messages and self._waiting:
            waiting = len(self._waiting)
            _log.warning(
                "%d runs of %s have not ended, so alerts must wait: %d now", MAX_RUNNING, self._words[0], waiting
            )
