"""The `edgetrack` command. Only the subcommand that is called gets imported."""

import argparse
import logging
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from edge.errors import InputError
from edge_tools.failure import OneLine, explain

COMMANDS = {
    "run": "follow targets in a camera, video or folder of images",
    "watch": "show what a running edgetrack says, or run a program on an event",
    "ctl": "tell a running edgetrack to track, drop, mark, unmark or reload, or ask its status or a picture",
    "replay": "summarise, view or export a log, or try other models and zones on it",
    "report": "say what happened: counts by hour, stays, paths, events and downtime",
    "train": "learn an early event detector from logs, videos or CSV streams",
    "eval events": "measure an event model on labelled data",
    "eval tracking": "measure trackers on a dataset",
    "eval scenes": "measure how well each thing keeps one id, on MOTChallenge folders",
    "get": "download a known model, such as the detector yolox-nano",
    "bench": "time the tracker on this machine",
    "doctor": "check the camera, the installation and the config",
}
OPENCV_SETTINGS = {
    "OPENCV_LOG_LEVEL": "OFF",  # our sources say what is wrong in one line
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    "OPENCV_IO_MAX_IMAGE_PIXELS": str(8192 * 8192),  # refused by the header, before any memory is taken
}
INTERRUPTED, PIPE_CLOSED = 130, 141


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._negative_number_matcher = re.compile(r"-\.?\d")  # so that -5,10,40,40 is a box and not a flag

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # closed by the shell; the next file to be opened would get its descriptor
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    (warnings := logging.StreamHandler()).setFormatter(OneLine())
    logging.basicConfig(handlers=[warnings])
    for name, value in OPENCV_SETTINGS.items():
        os.environ.setdefault(name, value)
    try:
        status = _dispatch(words)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        line, status = explain(error, words)
        print("edgetrack:", line, file=sys.stderr)
        return status


def _dispatch(words: list[str]) -> int:
    for name, purpose in COMMANDS.items():
        depth = len(name.split())
        if words[:depth] == name.split():
            command = import_module(f"edge_tools.commands.{name.replace(' ', '_')}")
            parser = Parser(prog=f"edgetrack {name}", description=purpose.capitalize() + ".")
            command.add_arguments(parser)
            parser.add_argument("--config", metavar="FILE", help="a TOML config; flags override it")
            return int(command.run(parser.parse_args(words[depth:])))
    if words == ["--version"]:
        from importlib.metadata import version

        print("edgetrack", version("edgetrack"))
    elif not words or words[-1] in ("-h", "--help", "help"):
        print("usage: edgetrack COMMAND [--help]\n\nFollow anything on camera, and flag events early.\n")
        print(*(f"  {name:15}{purpose}" for name, purpose in COMMANDS.items()), sep="\n")
        print("\nTry: edgetrack run demo")
    else:
        raise InputError(f"there is no command {' '.join(words[:2])!r}; choose from {', '.join(COMMANDS)}")
    return 0
