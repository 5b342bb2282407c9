"""Arguments that several commands share."""

import argparse
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from edge.errors import InputError
from edge.places import camera_name

if TYPE_CHECKING:
    from edge.client import Client
    from edge.config import Config


def box(text: str) -> list[float]:
    try:
        numbers = [float(part) for part in re.split(r"[,\s]+", text.strip("[]() "))]
    except ValueError:
        numbers = []
    if len(numbers) != 4 or not all(map(math.isfinite, numbers)):
        raise argparse.ArgumentTypeError(f"a box is four numbers, X,Y,W,H, and not {text!r}")
    return numbers


def add_camera(parser: argparse._ActionsContainer, purpose: str = "one of several cameras on this board") -> None:
    parser.add_argument("--camera", type=_camera, metavar="NAME", help=purpose)


def add_socket(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--socket", metavar="PATH", help="by default the user's, else the service's")
    add_camera(parser)


def logged_by(config: "Config", args: argparse.Namespace, given: list[Path]) -> list[Path]:
    """The logs that were given, or else the config's own. In that case its camera is meant too."""
    args.camera = args.camera or (None if given else config.camera.name)
    return given or ([Path(config.log)] if isinstance(config.log, str) else [])


def connect(args: argparse.Namespace, reconnect: bool) -> "Client":
    from edge.client import Client

    path, camera = args.socket or None, args.camera
    if args.config and not path:
        from edge.config import load_config

        config = load_config(args.config)
        if config.socket is False:
            raise InputError(f"{args.config} turns the socket off")
        path, camera = None if config.socket is True else config.socket, camera or config.camera.name
    return Client(path, camera=camera, reconnect=reconnect)


def _camera(text: str) -> str:
    try:
        return camera_name(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
