"""Everything around the pipeline: it gathers commands and detections, numbers the messages and hands them out."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from edge.config import Config, ConfigLike, load_config
from edge.detect import open_acquirer
from edge.geometry import checked_box, checked_frame
from edge.messages import Message, reply
from edge.outputs.hub import Hub
from edge.runtime import commands
from edge.runtime.clock import SteadyTime
from edge.runtime.health import Health
from edge.runtime.inbox import Inbox, Request
from edge.runtime.marks import Marks
from edge.runtime.pipeline import Pipeline
from edge.runtime.rules import Rulebook
from edge.sources import Source

if TYPE_CHECKING:
    from edge.geometry import Image


class _Caller(Source):
    """Stands for a program that owns its camera, which must not be kept waiting."""

    name, live = "library", True


class Runtime:
    """Call `step` with each frame, from one thread. Any thread may call `track`, `drop` and `submit`."""

    def __init__(
        self, config: ConfigLike = None, *, source: Source | None = None, reread: Callable[[], Config] | None = None
    ) -> None:
        """`source` is asked for its name and its problems, never for frames. `reread` gives the config on a reload."""
        self.config = load_config(config)
        self._source = source or _Caller()
        self._size = self._source.size
        self._shape: tuple[int, ...] = ()
        self._clock, self._health, self._marks, self._inbox = SteadyTime(), Health(), Marks(), Inbox()
        self._closed = False
        self._targets: list[Message] = []
        self._status: Message = {}
        with ExitStack() as undo:
            self.outputs = Hub(self.config, self.submit)
            undo.callback(self.outputs.close)
            folder = self.outputs.log.folder if self.outputs.log else None
            self._rulebook = Rulebook(self.config, reread or (lambda: load_config(config)), folder, self._source.name)
            self._rules = self._rulebook.rules
            self._pipeline = Pipeline(self._rules.config, self._rules.models)
            self._acquirer = open_acquirer(self.config.acquire, self._source.live)
            self._greet()
            for box in self.config.boxes:
                self.track(box)
            self.outputs.start(lossless=not self._source.live)
            undo.pop_all()

    def step(self, frame: Image, time: float) -> list[Message]:
        """Handle a frame taken at `time` seconds. Gives what was published: its `frame` message, then any others."""
        began = perf_counter()
        if self._closed:
            raise ValueError("this Runtime is closed")
        if getattr(frame, "shape", None) != self._shape or frame.dtype.char != "B":
            self._resize(frame)
        time = self._clock.advance(time)
        orders, marks = self._sort(self._inbox.take()) if self._inbox.waiting else ((), ())
        told = [(order.command, order.past) for order in orders] if orders else ()
        pipeline, acquirer = self._pipeline, self._acquirer
        detections = acquirer.look(frame, time, pipeline.targets) if acquirer else None
        messages, steps, replies = pipeline.step(frame, time, told, detections)
        self._targets = messages[0]["targets"]
        self.outputs.publish(messages, frame, steps)
        if orders or marks:
            for order, answer in zip(orders, replies, strict=True):
                self._answer(order, answer)
            messages += self._mark(marks)
        if self._health.count(time, perf_counter() - began):
            messages += self._report()
        return messages

    def idle(self) -> list[Message]:
        """Call a few times a second while no frame comes, so that commands are answered and `status` goes on."""
        marks = self._without_frame(self._inbox.take_without_frame(), "no picture is arriving")
        return marks + (self._report() if self._health.overdue else [])

    def track(self, box: Sequence[float], on_reply: commands.OnReply | None = None) -> None:
        """Follow x, y, w, h of the next frame given to `step`. The reply gives its id."""
        if self._size:
            box = checked_box(box, np.empty((*self._size[::-1], 0), np.uint8))
        command = commands.parse({"command": "track", "box": box})
        self._inbox.put(Request(command, on_reply or _warn_of_refusal), patient=True)

    def drop(self, target: int | None = None, on_reply: commands.OnReply | None = None) -> None:
        """Stop following one target, or all."""
        self._inbox.put(Request(commands.parse({"command": "drop", "target": target}), on_reply or _warn_of_refusal))

    def submit(self, command: object, on_reply: commands.OnReply, **past: Any) -> None:
        """Take any command of the socket's. For a box on an earlier frame, `past` goes to `Targets.track`."""
        try:
            match parsed := commands.parse(command):
                case commands.Status():
                    on_reply(reply(**self.status()))
                case commands.Reload() | commands.KeepZone() | commands.RemoveZone():
                    with self._rulebook.lock:
                        self._inbox.check_room()
                        self._inbox.put(Request(parsed, on_reply, rules=self._rulebook.change(parsed, self._size)))
                case _:
                    self._inbox.put(Request(parsed, on_reply, past))
        except (ValueError, OSError) as error:
            on_reply(reply(error))

    def status(self) -> dict[str, Any]:
        """The run, its health and where its outputs are."""
        merged = {**self._status, **self.outputs.hello, **self.outputs.places(), "problems": self._problems()}
        now = {"time": self._clock.now, "frames": self._pipeline.frames, "targets": self._targets}
        return {key: value for key, value in (merged | now).items() if key not in ("type", "seq")}

    def close(self, patience_s: float = 30.0) -> None:
        """End the events under way, and wait up to `patience_s` for the log to reach the disk."""
        if self._closed:
            return
        self._closed = True
        try:
            self._without_frame(self._inbox.close(), "edgetrack stopped before the next frame")
            if self.outputs.published:
                self.outputs.publish(self._pipeline.monitor.finish())
                self._report()
        finally:
            self.outputs.close(patience_s)
            if self._acquirer:
                self._acquirer.close()

    def __enter__(self) -> Runtime:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _sort(self, requests: list[Request]) -> tuple[list[Request], list[Request]]:
        """Put new rules in force, and give the pipeline's requests and the marks."""
        orders, marks = [], []
        for request in requests:
            if rules := request.rules:
                self._rules = rules
                self._pipeline.monitor.reconfigure(rules.config.zones, rules.models)
                self._greet()
                self._answer(request, reply(needs_restart=rules.needs_restart))
            elif isinstance(request.command, commands.Mark):
                marks.append(request)
            else:
                orders.append(request)
        return orders, marks

    def _without_frame(self, requests: list[Request], why: str) -> list[Message]:
        orders, marks = self._sort(requests)
        for order in orders:
            needs_one = isinstance(order.command, commands.Track)
            self._answer(order, reply(why) if needs_one else self._pipeline.obey(order.command, {}))
        return self._mark(marks)

    def _mark(self, requests: Sequence[Request]) -> list[Message]:
        made = []
        for request in requests:
            assert isinstance(request.command, commands.Mark)
            try:
                mark = self._marks.resolve(request.command, self._clock.now, self._targets)
            except ValueError as error:
                self._answer(request, reply(error))
                continue
            if mark:
                self.outputs.publish([mark])
                made.append(mark)
            self._answer(request, reply(mark=mark))
        return made

    def _answer(self, request: Request, answer: Message) -> None:
        self.outputs.record(request.command, answer, self._clock.now)
        request.on_reply(answer)

    def _resize(self, frame: Image) -> None:
        height, width, _ = checked_frame(frame).shape
        self._shape = frame.shape
        if (width, height) != self._size:
            self._size = width, height
            self._greet()

    def _greet(self) -> None:
        monitor = self._pipeline.monitor
        if self._size:
            monitor.fit(self._size)
            if self._acquirer:
                self._acquirer.ignore([zone.points for zone in monitor.zones if zone.ignore])
        rules = self._rules
        self.outputs.greet(self._source.name, self._size, monitor.zones, rules.config, rules.models, rules.drawn)

    def _problems(self) -> list[str]:
        own = (self._source.problem, self._acquirer and self._acquirer.problem)
        return [problem for problem in (*own, *self.outputs.problems) if problem]

    def _report(self) -> list[Message]:
        unlogged = self.outputs.log.unlogged if self.outputs.log else 0
        self._status = self._health.status(self._clock.now, self._source.dropped, unlogged, self._problems())
        self.outputs.publish([self._status])
        return [self._status]


def _warn_of_refusal(answer: Message) -> None:
    if not answer["ok"]:
        logging.getLogger("edge").warning("%s", answer["error"])
