"""Everything around the pipeline: it gathers commands and detections, numbers the messages and hands them out."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from time import monotonic
from time import time as wall_clock
from typing import TYPE_CHECKING, Any

import numpy as np

from edge.addresses import URL
from edge.config import Config, ConfigLike, load_config
from edge.detect import open_detector
from edge.detections import Detections, checked_detections
from edge.errors import InputError
from edge.geometry import checked_box, checked_frame
from edge.messages import Message, Published, SourceFile, Target, reply
from edge.outputs.hub import Hub
from edge.runtime import commands
from edge.runtime.clock import SteadyTime
from edge.runtime.health import Health
from edge.runtime.inbox import Inbox, Request
from edge.runtime.marks import Marks
from edge.runtime.pipeline import Pipeline
from edge.runtime.rules import Rulebook
from edge.sources import Source
from edge.sources.fingerprint import described

if TYPE_CHECKING:
    from pathlib import Path

    from edge.follow.recovery import Recovery
    from edge.geometry import Image
    from edge.page.live import Page
    from edge.runtime.sight import Sight


BLIND_S = 2.0  # without a frame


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
        self._taken = monotonic()  # when the latest frame was
        self._clock, self._health, self._inbox = SteadyTime(), Health(), Inbox()
        self._closed = False
        self._targets: list[Target] = []
        self._status: Message = {}
        self._page: Page | None = None
        self._sight: Sight | None = None
        with ExitStack() as undo:
            source_file = described(self._source)
            self.outputs = Hub(self.config, self.submit, source_file)
            undo.callback(self.outputs.close)
            self._marks = Marks(self.outputs.run.full_key)
            folder = self.outputs.log.folder if self.outputs.log else None
            self._detector = open_detector(self.config.acquire, self._source.live)
            by_motion = source and self.config.acquire.method == "motion"
            classes = self._detector.model.classes if self._detector else [] if by_motion else None
            reread = reread or (lambda: load_config(config))
            view = self.config.source if URL.match(self.config.source) else self._source.name  # that is redacted
            self._rulebook = Rulebook(self.config, reread, folder, view, classes)
            self._rules = self._rulebook.rules
            self._pipeline = Pipeline(self._rules.config, self._rules.models, keeps_steps=bool(folder))
            if self._source.live and self.config.method == "dlcs-assisted":
                from concurrent.futures import ThreadPoolExecutor

                self._pipeline.tracks.worker = ThreadPoolExecutor(1, thread_name_prefix="network")
            self._greet()
            for box in self.config.boxes:
                self.track(box)
            if self.config.page.enabled:
                self._open_page(folder, source_file)
            self.outputs.start(lossless=not self._source.live)
            undo.pop_all()

    def step(self, frame: Image, time: float, detections: Any = None) -> list[Message]:
        """Handle a frame taken at `time` seconds. Gives what was published: its `frame` message, then any others.

        `detections` are the caller's own for this frame, as for `MultiTracker.update`.
        """
        began = monotonic()
        if self._closed:
            raise InputError("this Runtime is closed")
        image, found = checked_frame(frame), None if detections is None else checked_detections(detections)
        time = self._clock.advance(time)
        self._taken = began if self._source.zero is None else self._source.zero + time
        if (size := (image.shape[1], image.shape[0])) != self._size:
            self._size = size
            self._greet()
        orders, marks = self._sort(self._inbox.take()) if self._inbox.waiting else ((), ())
        told = [(order.command, order.handover) for order in orders] if orders else ()
        if found is not None:
            seen: Detections | None = Detections(time, found)
        else:
            seen = self._detector.look(image, time, self._pipeline.tracks.focus) if self._detector else None
        made, steps, replies = self._pipeline.step(image, time, told, seen)
        if self._sight:
            self._sight.note(time, seen)
        messages = self.outputs.publish(self._dated(made) if len(made) > 1 else made, frame, steps)
        self._targets = messages[0]["targets"]
        self._marks.note(self._targets, time)
        if orders or marks:
            for order, answer in zip(orders, replies, strict=True):
                self._answer(order, answer)
            messages += self._mark(marks)
        if self._health.count(time, monotonic() - began):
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
        self._inbox.put(Request(command, _guarded(on_reply or _warn_of_refusal)), patient=True)

    def drop(self, target: int | None = None, on_reply: commands.OnReply | None = None) -> None:
        """Stop following one target, or all."""
        self._inbox.put(
            Request(commands.parse({"command": "drop", "target": target}), _guarded(on_reply or _warn_of_refusal))
        )

    def submit(self, command: object, on_reply: commands.OnReply, handover: Recovery | None = None) -> None:
        """Take any command of the socket's. A `track` may come with a follower that is already on its box."""
        on_reply = _guarded(on_reply)
        try:
            match parsed := commands.parse(command):
                case commands.Status():
                    on_reply(reply(**self.status()))
                case commands.NewAddress():  # answered here, since what reaches the frame loop is logged
                    if not self._page:
                        raise InputError("the page is off")
                    self._page.replace_secret()
                    on_reply(reply(page=self._page.url))
                case commands.Reload() | commands.KeepZone() | commands.RemoveZone():
                    with self._rulebook.lock:
                        self._inbox.check_room()
                        self._inbox.put(Request(parsed, on_reply, rules=self._rulebook.change(parsed, self._size)))
                case _:
                    self._inbox.put(Request(parsed, on_reply, handover))
        except (ValueError, OSError) as error:
            on_reply(reply(error))

    def status(self) -> dict[str, Any]:
        """The run, its health and where its outputs are."""
        merged = {**self._status, **self.outputs.hello, **self.outputs.places(), "problems": self._problems()}
        now = {
            "time": self._clock.now,
            "taken": round(self._taken, 4),
            "frames": self._pipeline.frames,
            "targets": self._targets,
            "states": self._zone_states(),
            "counts": self._pipeline.monitor.counts(),
            "acquiring": self._pipeline.is_acquiring,
            **({"page": self._page.url} if self._page else {}),
        }
        return {key: value for key, value in (merged | now).items() if key not in ("type", "seq")}

    @property
    def others_seen(self) -> list[str]:
        """If the detector has found nothing of the wanted classes: the classes that it did see, commonest first."""
        return self._detector.model.others_seen() if self._detector else []

    def close(self, patience_s: float = 30.0) -> None:
        """End the events under way, and wait up to `patience_s` for the log to reach the disk."""
        if self._closed:
            return
        self._closed = True
        try:
            self._without_frame(self._inbox.close(), "edgetrack stopped before the next frame")
            if self.outputs.published:
                self.outputs.publish(self._dated(self._pipeline.monitor.finish()))
                self._report()
        finally:
            self.outputs.close(patience_s)
            if self._detector:
                self._detector.close()
            if worker := self._pipeline.tracks.worker:
                worker.shutdown(cancel_futures=True)

    def __enter__(self) -> Runtime:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_page(self, log: Path | None, source_file: SourceFile | None) -> None:
        from edge.page.live import Page, Run
        from edge.runtime.sight import Sight

        file = source_file["path"] if source_file else "demo" if self._source.name == "demo" else None
        self._sight = Sight(self._pipeline, self.config.acquire)
        self._page = Page(self.config, Run(self.outputs.run, log, file), self.submit, self._sight)
        self.outputs.add(self._page)

    def _sort(self, requests: list[Request]) -> tuple[list[Request], list[Request]]:
        """Put new rules in force, and give the pipeline's requests and the marks."""
        orders, marks = [], []
        for request in requests:
            if rules := request.rules:
                self._rules = rules
                self._pipeline.monitor.reconfigure(rules.config.zones, rules.models)
                self._greet()
                self._answer(request, reply(needs_restart=rules.needs_restart))
            elif isinstance(request.command, commands.Mark | commands.Unmark):
                marks.append(request)
            else:
                orders.append(request)
        return orders, marks

    def _without_frame(self, requests: list[Request], why: str) -> list[Message]:
        orders, marks = self._sort(requests)
        for order in orders:
            needs_one = isinstance(order.command, commands.Track)
            self._answer(order, reply(why) if needs_one else self._pipeline.obey(order.command))
        return self._mark(marks)

    def _mark(self, requests: Sequence[Request]) -> list[Message]:
        made = []
        for request in requests:
            assert isinstance(request.command, commands.Mark | commands.Unmark)
            message, answer = self._marks.obey(request.command, self._clock.now, self._is_blind)
            if message:
                made += self.outputs.publish([message])
            self._answer(request, answer)
        return made

    def _answer(self, request: Request, answer: Message) -> None:
        self.outputs.record(request.command, answer, self._clock.now)
        request.on_reply(answer)

    def _greet(self) -> None:
        monitor = self._pipeline.monitor
        if self._size:
            monitor.fit(self._size)
        rules = self._rules
        self.outputs.greet(self._source.name, self._size, monitor.zones, rules.config, rules.models, rules.drawn)

    def _dated(self, messages: Sequence[Published]) -> Sequence[Published]:
        for message in messages:
            if message["type"] == "event" or message["type"] == "muted":
                message["wall"] = round(wall_clock() - (monotonic() - self._taken), 3)
        return messages

    @property
    def _is_blind(self) -> bool:
        is_down = self._source.live and (monotonic() - self._taken > BLIND_S or bool(self._source.problem))
        return is_down or not self._pipeline.frames

    def _zone_states(self) -> dict[str, str]:
        return self._pipeline.monitor.states(self._is_blind)

    def _problems(self) -> list[str]:
        own = (self._source.problem, self._detector and self._detector.problem, self._pipeline.tracks.problem)
        return [problem for problem in (*own, *self._pipeline.monitor.problems, *self.outputs.problems) if problem]

    def _report(self) -> list[Message]:
        unlogged = self.outputs.log.unlogged if self.outputs.log else 0
        status = self._health.status(
            self._clock.now,
            self._taken,
            self._source.dropped,
            unlogged,
            self._problems(),
            self._zone_states(),
            self._pipeline.monitor.counts(),
        )
        [self._status] = self.outputs.publish([status])
        return [self._status]


def _guarded(on_reply: commands.OnReply) -> commands.OnReply:
    """A caller's fault must not end the frame, or take others' replies with it."""

    def call(answer: Message) -> None:
        try:
            on_reply(answer)
        except Exception as error:
            logging.getLogger("edge").exception("on_reply raised %r", error)

    return call


def _warn_of_refusal(answer: Message) -> None:
    if not answer["ok"]:
        logging.getLogger("edge").warning("%s", answer["error"])
