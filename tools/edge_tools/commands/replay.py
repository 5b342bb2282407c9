"""`edgetrack replay`: a log, said again."""

import argparse
import sys
from pathlib import Path

import msgspec

from edge.places import find_log
from edge_tools.replay.selection import Selection
from edge_tools.replay.summary import Summary
from edge_tools.replay.wording import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("log", nargs="?", type=Path, metavar="LOG", help="a log folder or one segment")
    parser.add_argument("--json", action="store_true", help="print the messages, one a line")


def run(args: argparse.Namespace) -> int:
    for one in Selection(args.log or find_log()).runs():
        if args.json:
            for message in one.messages(on_damage=lambda damage: print(damage, file=sys.stderr)):
                sys.stdout.buffer.write(msgspec.json.encode(message) + b"\n")
        else:
            print(*map(printable, Summary(one).read().lines()), sep="\n")
    return 0
