"""`edgetrack run`: a source, a Runtime, and the loop between them."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from time import monotonic, sleep
from typing import Any

from edge.config import Config, load_config
from edge.notify import Notifier
from edge.outputs.lines import Lines
from edge.sources import KINDS, Image, Source, open_source
from edge_tools import arguments
from edge_tools.narrator import describe_reload
from edge_tools.progress import Progress

TURN_S = 0.25
# After SIGTERM these add up to under 2 s with the camera's own half second.
STOP_S, CLOSE_S = 0.4, 0.8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help=KINDS)
    add("--box", dest="boxes", action="append", type=arguments.box, metavar="X,Y,W,H", help="follow this; may repeat")
    add("--acquire", metavar="motion|off|DETECTOR.onnx", help="pick up targets; motion, if there is no box")
    add("--class", dest="classes", action="append", metavar="NAME", help="what a detector picks up (person)")
    add("--model", dest="models", action="append", metavar="FILE", help="an event model; may repeat")
    add("--method", metavar="NAME", help="dlcs, dlcs-paper, scale-dlcs-paper or tensor")
    add("--socket", metavar="PATH", help="where to publish, or off")
    add("--log", metavar="FOLDER", help="where to log, or off")
    add("--view", action="store_true", help="serve a live page; a file then plays in real time")
    add("--json", action="store_true", help="print the messages, and nothing else, on standard output")
    add("--realtime", action="store_true", default=None, help="play a file at its own speed")
    add("--fps", type=float, metavar="N", help="the source's rate, in place of its own")


def run(args: argparse.Namespace) -> int:
    # numpy's pool of threads costs time and memory, and OpenCV's complaints are said better by the sources.
    for name, value in (("OPENBLAS_NUM_THREADS", "1"), ("OPENCV_LOG_LEVEL", "OFF"), ("OPENCV_FFMPEG_LOGLEVEL", "-8")):
        os.environ.setdefault(name, value)
    config = _configure(args)
    with Signals() as signals, closing(open_source(config)) as source:
        from edge.runtime import Runtime

        runtime = Runtime(_configure(args, source), source=source, reread=lambda: _configure(args, source))
        progress = Progress(source, sys.stderr if args.json else sys.stdout)
        lines = Lines(sys.stdout.fileno(), lossless=not source.live) if args.json else None
        notifier = Notifier()
        try:
            _check_boxes(runtime.config, source)
            runtime.outputs.add(progress)
            if lines:
                runtime.outputs.add(lines)
            if page := runtime.outputs.places().get("page"):
                print(
                    f"Page: {page}"
                    if sys.stderr.isatty() or not source.live or args.view
                    else "Page: `edgetrack ctl status` gives its address",
                    file=sys.stderr,
                    flush=True,
                )
            notifier.ready()
            paced = not source.live and (config.realtime or config.page.enabled)
            log = None if source.live else runtime.outputs.log
            with suppress(Stuck):
                for frame in _in_real_time(source) if paced else source:
                    while log and log.congested and not signals.stop:
                        runtime.idle()
                        sleep(0.005)
                    if signals.stop or (lines and lines.broken):
                        break
                    if signals.reload:
                        signals.reload = False
                        runtime.submit({"command": "reload"}, lambda answer: progress.say(describe_reload(answer)))
                    if frame is None:
                        runtime.idle()
                    else:
                        runtime.step(*frame)
                    notifier.alive()
        finally:
            signals.disarm()
            notifier.stopping()
            if lines and signals.stop:
                lines.stop_waiting()
            runtime.close(CLOSE_S if signals.stop else 3600)
        if lines and lines.broken:
            raise BrokenPipeError
        progress.summarise(runtime.outputs.places().get("log"))
    return 0


class Stuck(BaseException):
    """Breaks into a frame loop that did not answer a request to stop."""


class Signals:
    """SIGTERM and SIGINT ask the loop to stop, and SIGHUP to reload."""

    def __init__(self) -> None:
        self.stop = self.reload = False
        self._armed = True

    def __enter__(self) -> "Signals":
        numbers = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM)
        self._before = {number: signal.signal(number, self._handle) for number in numbers}
        return self

    def __exit__(self, kind: type | None, *_: object) -> bool:
        self.disarm()
        for number, handler in self._before.items():
            signal.signal(number, handler)
        return kind is Stuck

    def disarm(self) -> None:
        self._armed = False
        signal.setitimer(signal.ITIMER_REAL, 0)

    def _handle(self, number: int, _: object) -> None:
        if number == signal.SIGHUP:
            self.reload = True
        elif number == signal.SIGALRM:
            if self._armed:
                raise Stuck
        elif not self.stop:
            self.stop = True
            if self._armed:
                signal.setitimer(signal.ITIMER_REAL, STOP_S)


def _configure(args: argparse.Namespace, source: Source | None = None) -> Config:
    """The config file, then the flags, then what the source brings with it."""
    flags = {key: getattr(args, key) for key in ("source", "boxes", "models", "method", "realtime", "fps")}
    flags |= {key: getattr(args, key) != "off" and getattr(args, key) for key in ("socket", "log")}
    flags["acquire"] = _given({"method": args.acquire, "classes": args.classes})
    flags["page"] = {"enabled": True} if args.view else None
    config = load_config(args.config, _given(flags))
    if source is None:
        return config
    boxes = config.boxes or (() if config.acquire.method else source.boxes)
    method = config.acquire.method or ("off" if boxes else "motion")
    if args.classes and method in ("motion", "off"):
        raise ValueError("--class needs a detector: add --acquire DETECTOR.onnx")
    return load_config(
        config, {"boxes": boxes, "models": config.models or source.models, "acquire": {"method": method}}
    )


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not None}


def _check_boxes(config: Config, source: Source) -> None:
    """Where the picture's size is known, a box that cannot be followed is a mistake and not a warning."""
    if source.size and config.boxes:
        import numpy as np
        from edge.tracking.tracker import Tracker

        for box in config.boxes:
            Tracker(config.method).init(np.zeros(source.size[::-1], np.uint8), box)


def _in_real_time(source: Source) -> Iterator[tuple[Image, float] | None]:
    zero = None
    for frame in source:
        if frame:
            zero = monotonic() - frame[1] if zero is None else zero
            while (wait_s := zero + frame[1] - monotonic()) > TURN_S:
                sleep(TURN_S)
                yield None
            sleep(max(wait_s, 0))
        yield frame
