"""The arguments that `train` and `eval events` share."""

import argparse
import math
from pathlib import Path

from edge.config import Config, load_config
from edge_tools import arguments
from edge_tools.training.labels import read_labels
from edge_tools.training.streams import Label


def add_data(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help="log folders, videos, or CSV streams")
    videos = parser.add_argument_group("for videos")
    videos.add_argument("--box", action="append", type=arguments.box, metavar="X,Y,W,H", help="follow this")
    videos.add_argument("--acquire", metavar="motion|DETECTOR.onnx", help="pick up targets; motion, if there is no box")
    videos.add_argument("--class", dest="classes", action="append", metavar="NAME", help="what a detector picks up")
    videos.add_argument("--fps", type=float, metavar="N", help="the rate, in place of the file's own")


def configure(args: argparse.Namespace) -> Config:
    acquire = {key: value for key, value in (("method", args.acquire), ("classes", args.classes)) if value}
    flags = {"boxes": args.box, "fps": args.fps, "acquire": acquire}
    return load_config(args.config, {key: value for key, value in flags.items() if value})


def labels(args: argparse.Namespace) -> list[Label]:
    return [label for path in dict.fromkeys(args.labels or ()) for label in read_labels(path)]


def files_read(args: argparse.Namespace, config: Config) -> list[Path | str | None]:
    inside = [file for path in args.data if path.is_dir() for file in path.iterdir() if file.suffix != ".json"]
    return [*args.data, *inside, *(args.labels or ()), args.config, config.acquire.method]


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"it must be a number above 0, not {text}")
    return float(text)
