"""`edgetrack run`: a source, a Runtime, and the loop between them."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import closing, suppress
from threading import Thread
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any

from edge.config import Config, load_config
from edge.errors import InputError
from edge.geometry import Image
from edge.notify import Notifier
from edge.outputs.lines import Lines
from edge.sources import KINDS, Source, open_source
from edge_tools import arguments
from edge_tools.narrator import describe_reload
from edge_tools.progress import Progress
from edge_tools.signals import Signals, Stuck

if TYPE_CHECKING:
    from edge.runtime.runtime import Runtime

TURN_S = 0.25
CLOSE_S = 0.8  # with the loop's time to notice and the camera's half second, SIGTERM takes under 2 s
FILE_CLOSE_S = 60.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help=KINDS)
    add("--box", dest="boxes", action="append", type=arguments.box, metavar="X,Y,W,H", help="follow this; may repeat")
    add("--acquire", metavar="motion|off|yolox-nano|FILE.onnx", help="pick up targets; motion, if there is no box")
    add("--class", dest="classes", action="append", metavar="NAME", help="what a detector picks up (person)")
    add("--model", dest="models", action="append", metavar="FILE", help="an event model; may repeat")
    add("--method", metavar="NAME", help="dlcs, dlcs-assisted, dlcs-paper, scale-dlcs-paper, tensor or tensor-transfer")
    arguments.add_camera(parser, "name it, as one of several: it gets a socket and a log of its own")
    add("--socket", metavar="PATH", help="where to publish, or off")
    add("--log", metavar="FOLDER", help="where to log, or off")
    add("--view", action="store_true", help="serve a live page; a file then plays in real time")
    add("--json", action="store_true", help="print the messages, and nothing else, on standard output")
    add("--realtime", action="store_true", default=None, help="play a file at its own speed")
    add("--fps", type=float, metavar="N", help="the source's rate, in place of its own")


def run(args: argparse.Namespace) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's pool costs time and memory, and gains nothing here
    with Signals() as signals, closing(open_source(_configure(args))) as source:
        from edge.runtime.runtime import Runtime

        runtime = Runtime(_configure(args, source), source=source, reread=lambda: _configure(args, source))
        progress, notifier = Progress(source, sys.stderr if args.json else sys.stdout), Notifier()
        lines = Lines(sys.stdout.fileno(), lossless=not source.live) if args.json else None
        try:
            for output in filter(None, (lines, progress)):
                runtime.outputs.add(output)
            if page := runtime.status().get("page"):
                shown = sys.stderr.isatty() or (args.view and "JOURNAL_STREAM" not in os.environ)  # it holds the secret
                print(f"Page: {page if shown else 'see edgetrack ctl status'}", file=sys.stderr, flush=True)
            notifier.ready()
            reloading = None
            with suppress(Stuck):
                for frame in _turns(source, runtime):
                    if signals.stop or (lines and lines.broken):
                        break
                    if signals.reload and not (reloading and reloading.is_alive()):
                        signals.reload, reloading = False, _reload(runtime, progress)
                    if frame:
                        runtime.step(*frame)
                    else:
                        runtime.idle()
                    notifier.alive()
        finally:
            signals.disarm()
            notifier.stopping()
            if lines and signals.stop:
                lines.stop_waiting()
            runtime.close(CLOSE_S if signals.stop or source.live else FILE_CLOSE_S)
        if lines and lines.broken:
            raise BrokenPipeError
        progress.summarise(runtime.outputs.log, runtime.config.acquire, runtime.others_seen)
        if not source.live and (lost := runtime.outputs.losses()):
            raise OSError(lost)
    if source.lingers:  # finalising Python around a thread that is inside a driver can abort, or hang
        sys.stdout.flush()
        os._exit(0)
    return 0


def _reload(runtime: "Runtime", progress: Progress) -> Thread:
    """It reads files, and the card may be stalled."""
    words = {"command": "reload"}, lambda answer: progress.say(describe_reload(answer))
    (thread := Thread(target=runtime.submit, args=words, name="reload", daemon=True)).start()
    return thread


def _turns(source: Source, runtime: "Runtime") -> Iterator[tuple[Image, float] | None]:
    """A live source's frames as they come. A file's wait for the log and, if asked, for their time."""
    if source.live:
        yield from source
        return
    log, paced, zero = runtime.outputs.log, runtime.config.realtime or runtime.config.page.enabled, None
    for image, time in filter(None, source):
        zero = monotonic() - time if zero is None else zero
        while (wait_s := zero + time - monotonic() if paced else 0) > 0 or (log and log.congested):
            sleep(min(wait_s, TURN_S) if wait_s > 0 else 0.005)
            if not 0 < wait_s <= TURN_S:
                yield None
        yield image, time


def _configure(args: argparse.Namespace, source: Source | None = None) -> Config:
    """The config file, then the flags, then what the source brings with it."""
    flags = {
        key: getattr(args, key) for key in ("source", "boxes", "models", "method", "realtime", "fps", "socket", "log")
    }
    flags["acquire"] = _given({"method": args.acquire, "classes": args.classes})
    flags["camera"] = _given({"name": args.camera})
    flags["page"] = {"enabled": True} if args.view else None
    config = load_config(args.config, _given(flags))
    if source is None:
        return config
    boxes = config.boxes or (() if config.acquire.method else source.boxes)
    method = config.acquire.method or ("off" if boxes else "motion")
    if args.classes and method in ("motion", "off"):
        raise InputError("--class needs a detector: add --acquire yolox-nano")
    if method == "off" and (zone := next((zone for zone in config.zones if zone.classes), None)):
        raise InputError(f"zone {zone.name!r} is for a class, and that needs a detector: add --acquire yolox-nano")
    return load_config(
        config, {"boxes": boxes, "models": config.models or source.models, "acquire": {"method": method}}
    )


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not None}
