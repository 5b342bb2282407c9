"""Arguments that several commands share."""

import argparse
import math
import re

from edge.errors import InputError


def box(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in re.split(r"[,\s]+", text.strip("[]() "))]
    except ValueError:
        numbers = []
    if len(numbers) != 4 or not all(map(math.isfinite, numbers)):
        raise argparse.ArgumentTypeError(f"a box is four numbers, X,Y,W,H, and not {text!r}")
    return numbers


def add_socket(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--socket", metavar="PATH", help="by default the user's, else the service's")


def socket_path(args: argparse.Namespace) -> str | None:
    if args.socket or not args.config:
        return args.socket or None
    from edge.config import load_config

    configured = load_config(args.config).socket
    if configured is False:
        raise InputError(f"{args.config} turns the socket off")
    return None if configured is True else configured
