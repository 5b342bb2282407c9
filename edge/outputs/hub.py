"""Opens the outputs that a config asks for, numbers the messages, and hands them to each."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, cast

import msgspec

from edge import places
from edge.events.steps import STEP_CHANNELS, STEP_VERSION
from edge.messages import PROTOCOL
from edge.outputs import Output
from edge.outputs.log.names import RunName
from edge.outputs.log.writer import LogWriter
from edge.outputs.socket import SocketServer

if TYPE_CHECKING:
    from edge.config import Config
    from edge.events.model import Model
    from edge.geometry import Image, Size
    from edge.messages import Hello, Message, Published, SourceFile, Steps
    from edge.settings.zones import Zone


class Hub:
    def __init__(self, config: Config, submit: Callable[..., None], source_file: SourceFile | None) -> None:
        self.run, camera = RunName(places.board_id(), 0), config.camera.name
        self.log: LogWriter | None = None
        self._config, self._submit = config, submit
        self._about_source = {"source_file": source_file} if source_file else {}
        self._outputs: list[Output] = []  # all but the log, which only queues; the socket leads, as its readers wait
        self._places: dict[str, str] = {}
        self.hello: Message = {}
        self.published = 0
        if config.log:
            folder = places.user_log(camera) if config.log is True else Path(config.log)
            self.log = LogWriter(folder, self.run.board, round(config.log_quota_mb * 1e6))
            self.run, self._places["log"] = self.log.disk.run, str(self.log.folder)

    def start(self, lossless: bool) -> None:
        """Open the rest, once there is a Runtime to obey their commands. `lossless` outputs may hold a frame back."""
        config = self._config
        if config.socket:
            path = places.user_socket(config.camera.name) if config.socket is True else Path(config.socket)
            self._outputs.insert(0, SocketServer(path, self._submit, self.hello))
            self._places["socket"] = str(path.absolute())
        if config.clips.enabled and self.log:
            from edge.outputs.clips import Clips

            self.add(Clips(config.clips, self.log.folder, self.run, self.log.disk.make_room, lossless))

    def add(self, output: Output) -> None:
        """Hand this output every message from now on, and close it with the others."""
        self._outputs.append(output)
        output.publish([self.hello], None)

    def places(self) -> dict[str, Any]:
        return dict(self._places)

    @property
    def problems(self) -> list[str]:
        return [problem for output in (*self._outputs, self.log) if output for problem in output.problems]

    def losses(self) -> str:
        """What has not reached the disk in this run, if anything."""
        return "; ".join(filter(None, (output.loss for output in (*self._outputs, self.log) if output)))

    def greet(
        self,
        source: str,
        size: Size | None,
        zones: Sequence[Zone],
        config: Config,
        models: Sequence[Model],
        drawn: list[str],
    ) -> None:
        """Say `hello`, at the start and whenever something in it may have changed."""
        events = [event for model in models for event in model.events]
        hello: Hello = {
            "type": "hello",
            "protocol": PROTOCOL,
            "board": self.run.board,
            "run": self.run.number,
            "source": source,
            "size": list(size) if size else None,
            "zones": msgspec.json.decode(msgspec.json.encode(zones)),
            "drawn": drawn,
            "models": [{"name": event.name, "threshold": event.threshold} for event in events],
        }
        if self.run.id:
            hello["run_id"] = self.run.id
        if self._config.camera.name:
            hello["camera"] = self._config.camera.name
        self.hello = dict(hello)
        for output in self._outputs:
            output.publish([self.hello], None)
        if self.log:
            steps = {"version": STEP_VERSION, "channels": STEP_CHANNELS}
            self.log.head(self.hello, {"config": config.shown(), "drawn": drawn, "steps": steps, **self._about_source})

    def publish(
        self, made: Sequence[Published], image: Image | None = None, steps: Steps | None = None
    ) -> list[Message]:
        """Number the messages, hand them out, and give them back."""
        messages = cast("list[Message]", made)
        for message in messages:
            message["seq"] = self.published
            self.published += 1
        if self.log:
            self.log.publish(messages, image, steps)
        for output in self._outputs:
            output.publish(messages, image)
        return messages

    def record(self, command: object, answer: Message, time: float) -> None:
        if self.log:
            self.log.publish([{"type": "command", "time": time, "command": command, "reply": answer}], None)

    def close(self, patience_s: float = 30.0) -> None:
        """All close at once, so that their waits do not add up."""
        closers = [output.close for output in self._outputs] + ([self.log.close] if self.log else [])
        threads = [threading.Thread(target=close, name="closing", daemon=True) for close in closers]
        deadline = monotonic() + patience_s
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(max(deadline - monotonic(), 0))
