"""`edgetrack replay`: a log summarised, said again, viewed, exported, or tried with other zones and models."""

from __future__ import annotations

import argparse
import math
import re
import signal
import sys
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import TYPE_CHECKING

import msgspec

from edge.errors import InputError
from edge.files import refuse_to_overwrite
from edge.outputs.log import Damage
from edge.places import find_log
from edge.sources import VIDEO_SUFFIXES
from edge_tools import arguments
from edge_tools.narrator import printable
from edge_tools.replay.changes import Change, changes_of, describe
from edge_tools.replay.period import add_period, period
from edge_tools.replay.report import report, title
from edge_tools.replay.selection import ALWAYS, Run, Selection
from edge_tools.replay.summary import Summary
from edge_tools.replay.wording import counted

if TYPE_CHECKING:
    from edge.settings.outputs import PageConfig
    from edge_tools.replay.rerun import Rerun

# What needs a kernel, a Unix socket or OpenCV is imported where it is used.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", nargs="?", type=Path, metavar="LOG", help="a folder or a segment; yours by default")
    add = parser.add_argument_group("what to give, in place of a summary").add_argument
    add("--json", action="store_true", help="the messages, one a line")
    add("--csv", type=Path, metavar="FILE", help="a row for each target on each frame")
    add("--parquet", type=Path, metavar="FILE", help="the same table, for pandas and DuckDB")
    add("--video", type=Path, metavar="FILE", help="the pictures with the results drawn on them: .webm, .mp4 or .avi")
    add("--socket", type=Path, metavar="PATH", help="serve the messages as if live")
    add("--view", action="store_true", help="a page with a timeline, on which labels can be drawn")
    part = parser.add_argument_group("which part of the log")
    add_period(part)
    add = part.add_argument
    add("--board", metavar="ID", help="its first letters are enough")
    arguments.add_camera(part)
    add("--run", type=str.lower, metavar="N|ID|last")
    add("--from", dest="start", type=_seconds, default=-math.inf, metavar="TIME", help="seconds, m:ss or h:mm:ss")
    add("--to", dest="end", type=_seconds, default=math.inf, metavar="TIME")
    add("--event", metavar="NAME[:ZONE]", help="only the seconds around these events or marks")
    add = parser.add_argument
    add("--model", dest="models", action="append", default=[], metavar="FILE", help="what if: this event model")
    add("--speed", type=_speed, default=1.0, metavar="N|max", help="of --socket; 1 is real time")
    add("--source", type=Path, metavar="VIDEO", help="what the run was made from, if it has moved")
    add("--labels", type=Path, metavar="FILE", help="where --view saves (labels.csv in the log folder)")


def run(args: argparse.Namespace) -> int:
    _check(args)
    log, page, rerun = _what_if(args) if args.models or args.config else (args.log, None, None)
    tables = args.csv or args.parquet
    summarise = not (tables or args.json or args.video or args.socket or args.view)
    part = args.board, args.camera, args.run, (args.start, args.end), args.event, period(args.since, args.until)
    selection = Selection(log or find_log(args.camera), *part)
    runs = replace(selection, dated=bool(summarise or tables or args.view)).runs()
    if summarise:
        for at, one in enumerate(runs):
            _say([""] * bool(at) + list(_changes(one, rerun(one)) if rerun else report(one, Summary.of(one))))
        return 0
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the socket and scratch files are removed
    with TemporaryDirectory(prefix="edgetrack-") as scratch:
        logged, reruns = runs, [rerun(one) for one in runs] if rerun else []
        if reruns:
            runs = [again.as_log(Path(scratch, one.full_key)) for one, again in zip(logged, reruns, strict=True)]
        if tables or args.video:
            _export(args, selection.path, runs)
        if args.json:
            _print_json(runs)
        if args.socket:
            from edge_tools.replay.serve import serve

            serve(args.socket, runs, args.speed, _warn)
        if args.view:
            made = zip(logged, runs, reruns, strict=False)
            changed = [(one, changes_of(one, new.between(*ALWAYS, {"event"}), again.kept)) for one, new, again in made]
            is_fixed = rerun or args.event or selection.period != ALWAYS
            _view(args, runs, (lambda: runs) if is_fixed else selection.runs, page, changed)
    return 0


def _check(args: argparse.Namespace) -> None:
    if args.start > args.end:
        raise InputError("--from is after --to")
    if args.view and args.socket:
        raise InputError("--view and --socket each keep their own time; start one replay for each")
    if args.socket and sys.platform != "linux":
        raise InputError("--socket works only on Linux")
    for kind, table in (("CSV", args.csv), ("Parquet", args.parquet)):
        if table and table.suffix.lower() in (".mcap", *VIDEO_SUFFIXES):
            raise InputError(f"{table} is no name for a {kind} file")
    if args.csv and args.parquet and args.csv.resolve() == args.parquet.resolve():
        raise InputError("--csv and --parquet name the same file")


def _what_if(args: argparse.Namespace) -> tuple[Path | None, PageConfig, Callable[[Run], Rerun] | None]:
    from edge.config import load_config
    from edge.events.model import load_model
    from edge_tools.replay.rerun import Rerun

    config = load_config(args.config)
    args.models = args.models or list(config.models)
    zones, models = config.zones if args.config else None, [load_model(path) for path in args.models]
    logs = arguments.logged_by(config, args, [args.log] if args.log else [])
    is_only_for_the_page = args.view and not (zones or models)
    rerun = None if is_only_for_the_page else partial(Rerun, zones=zones, models=models, on_damage=_warn)
    return logs[0] if logs else None, config.page, rerun


def _changes(one: Run, rerun: Rerun) -> Iterable[str]:
    logged = Summary()
    logged.add(one.between(-math.inf, one.spans[-1][1], {"hello"}))
    yield title(one, logged)
    yield from describe(changes_of(one, rerun, rerun.kept))
    if rerun.kept:
        yield f"  not run again, for want of a --model: {', '.join(sorted(rerun.kept))}"


def _export(args: argparse.Namespace, log: Path, runs: list[Run]) -> None:
    from edge_tools.replay.labels import NAME, sheet_of
    from edge_tools.replay.sheet import write_csv, write_parquet

    sources = [hello["source"] for one in runs for hello in one.messages({"hello"})]
    sources += [one.heading().get("config", {}).get("source_file", {}).get("path") for one in runs]
    sheets = [args.labels, NAME, *log.rglob(NAME), *map(sheet_of, runs)]
    for output in (args.csv, args.parquet, args.video):
        refuse_to_overwrite(output, [log, args.config, args.source, *sheets, *args.models, *sources])
    for path, write in ((args.parquet, write_parquet), (args.csv, write_csv)):
        if path:
            print(f"Wrote {counted(write(path, runs, _warn), 'row')} to {path}", file=sys.stderr)
    if args.video:
        from edge.history.footage import Footage, runs_made_from
        from edge_tools.replay.movie import write_video

        given = dict.fromkeys(runs_made_from(args.source, runs), args.source) if args.source else {}
        count = write_video(args.video, ((one, Footage(one, given.get(one.full_key))) for one in runs), _warn)
        print(f"Wrote {counted(count, 'picture')} to {args.video}", file=sys.stderr)


def _print_json(runs: list[Run]) -> None:
    lines = msgspec.json.Encoder().encode_lines
    for one in runs:
        messages = one.messages(on_damage=_warn)
        while batch := list(islice(messages, 100)):
            sys.stdout.buffer.write(lines(batch))


def _view(
    args: argparse.Namespace,
    runs: list[Run],
    list_runs: Callable[[], list[Run]],
    page: PageConfig | None,
    changed: list[tuple[Run, list[Change]]],
) -> None:
    from edge_tools.replay.run_view import Original
    from edge_tools.replay.viewer import Viewer

    originals = {run.full_key: Original(run, changes) for run, changes in changed}
    viewer = Viewer(runs, list_runs, args.source, args.labels, page, originals)
    with closing(viewer), suppress(KeyboardInterrupt):
        print(f"Page: {viewer.url}\nCtrl-C ends it.", file=sys.stderr, flush=True)
        while True:
            sleep(3600)


def _say(lines: Iterable[str]) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def _warn(damage: Damage) -> None:
    print(printable(damage), file=sys.stderr)


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d+(:[0-5]?\d){0,2}([.,]\d+)?", text):
        raise argparse.ArgumentTypeError(f"a time is seconds, m:ss or h:mm:ss, and not {text!r}")
    return round(sum(float(part) * 60**at for at, part in enumerate(reversed(text.replace(",", ".").split(":")))), 6)


def _speed(text: str) -> float:
    with suppress(ValueError):
        if (speed := math.inf if text.lower() == "max" else float(text)) >= 0.001:
            return speed
    raise argparse.ArgumentTypeError(f"a speed is a number from 0.001 up, or `max`, and not {text!r}")
