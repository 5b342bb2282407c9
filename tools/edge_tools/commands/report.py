"""`edgetrack report`: what happened, in the terminal, as JSON, or as one HTML file."""

import argparse
import sys
from pathlib import Path

import msgspec

from edge.errors import InputError
from edge.files import refuse_to_overwrite, replacing
from edge.places import find_log
from edge_tools import arguments
from edge_tools.narrator import printable
from edge_tools.replay.period import add_period, period
from edge_tools.replay.selection import runs_in
from edge_tools.report.facts import board_facts, facts
from edge_tools.report.gather import Report, gather
from edge_tools.report.survey import WhatIf
from edge_tools.report.text import text
from edge_tools.report.workers import cluster, cores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("logs", nargs="*", type=Path, metavar="LOG", help="folders or segments, of any boards; yours by default")
    add("--out", type=Path, metavar="FILE.html", help="a page with charts and pictures, which needs no network")
    add("--json", action="store_true", help="the numbers, for programs")
    add_period(parser)
    arguments.add_camera(parser, "only this camera")
    add("--dask", metavar="ADDRESS", help="read the runs on this Dask cluster, and not on this machine's cores")


def run(args: argparse.Namespace) -> int:
    asked, logs, what_if = period(args.since, args.until), args.logs, None
    if args.config:
        from edge.config import load_config
        from edge.events.model import load_model

        config = load_config(args.config)
        what_if = WhatIf(config.zones, tuple(map(load_model, config.models)))
        logs = arguments.logged_by(config, args, logs)
    logs = logs or [find_log(args.camera)]
    if args.out:
        _check_output(args.out, [*logs, args.config])
    logs = [log.absolute() for log in logs] if args.dask else logs
    runs = runs_in(logs, args.camera)
    with cluster(args.dask, logs) if args.dask else cores(len(runs)) as each:
        report = gather(runs, asked, what_if, each)
    if args.out:
        from edge_tools.report.page import page  # needs OpenCV

        with replacing(args.out) as scratch:
            scratch.write_text(page(report), "utf-8", errors="replace")
        print(f"Wrote {args.out}", file=sys.stderr)
    if args.json:
        _print_json(report)
    elif not args.out:
        print(*map(printable, text(report)), sep="\n")
    return 0


def _check_output(path: Path, inputs: list[Path | None]) -> None:
    """Before the reading, which may be long. The suffix also keeps it off any video or model that a log names."""
    refuse_to_overwrite(path, inputs)
    if {path.suffix.lower(), path.resolve().suffix.lower()} - {".html", ".htm"}:
        raise InputError(f"--out writes a page, so the file's name must end in .html, and {path.resolve()} does not")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")


def _print_json(report: Report) -> None:
    """Each board is encoded as soon as it is made, since a fleet's hours take much more room as dicts."""
    boards = [msgspec.Raw(msgspec.json.encode(board_facts(report, board))) for board in report.boards]
    sys.stdout.buffer.write(msgspec.json.encode({**facts(report), "boards": boards}) + b"\n")
