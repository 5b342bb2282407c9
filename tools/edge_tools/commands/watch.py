"""`edgetrack watch`: show what the service says, and run a program when something happens."""

import argparse
import signal
import sys
from contextlib import ExitStack, closing
from time import monotonic

import msgspec

from edge.errors import InputError
from edge_tools import arguments
from edge_tools.actions import Program, Triggers
from edge_tools.narrator import Narrator, describe_target, printable
from edge_tools.snapshots import AlertPictures

TURN_S = 0.1
POSITIONS_S = 1.0  # of source time, between lines that say where the targets are


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    arguments.add_socket(parser)
    add("--on", action="append", default=[], metavar="EVENT", help="NAME[:ZONE[:DIRECTION]], silence or problem")
    add("--exec", metavar="PROGRAM", help="run this, without a shell, with the message on its standard input")
    add("--picture", action="store_true", help="add `picture` to each alert: the path of a JPEG of that moment")
    add("--silence", type=float, default=5.0, metavar="SECONDS", help="how long without a frame is silence (5)")
    add("--json", action="store_true", help="print the messages as they come")


def run(args: argparse.Namespace) -> int:
    if (args.exec is not None or args.picture) and not args.on:
        raise InputError(f"{'--picture' if args.exec is None else '--exec'} needs --on, to say when")
    if not args.silence > 0:
        raise InputError("--silence must be above 0")
    program = None if args.exec is None else Program(args.exec)
    triggers, narrator = Triggers(args.on, args.silence, monotonic()), Narrator()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    connected, shown_at = None, 0.0
    with closing(arguments.connect(args, reconnect=True)) as client, ExitStack() as stack:
        pictures = stack.enter_context(closing(AlertPictures(client))) if args.picture else None
        while True:
            message = client.receive(TURN_S)
            if message is None and connected is not False and not client.connected:
                waiting = f"Waiting for edgetrack to start{client.hint()}"
                _note(waiting if connected is None else "edgetrack has stopped; waiting for it")
                connected = False
            fired = triggers.check(message, monotonic())
            fired = pictures.attach(fired) if pictures else fired
            if program:
                program.run(fired)
            shown = fired if args.on else [message] if message else []
            if message:
                connected = True
                if message.get("type") == "reply":
                    _note(message.get("error"))
                for name in triggers.unknown_to(message):
                    _note(f"Nothing in this run gives the event {name!r}")
            for one in shown:
                lines = [msgspec.json.encode(one).decode()] if args.json else narrator.tell(one)
                if not args.json and one["type"] == "frame" and not 0 <= one["time"] - shown_at < POSITIONS_S:
                    shown_at, targets = one["time"], "; ".join(map(describe_target, one["targets"]))
                    lines = lines or ([printable(f"{shown_at:8.2f} s  {targets}")] if targets else [])
                for line in lines:
                    print(line, flush=True)


def _note(text: object) -> None:
    print(printable(text), file=sys.stderr, flush=True)
