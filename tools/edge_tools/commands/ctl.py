"""`edgetrack ctl`: one command to a running edgetrack."""

import argparse
import io
import math
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from edge.errors import InputError
from edge.files import write_atomically
from edge.messages import Message, marked, reply
from edge.settings.outputs import LOOPBACK
from edge_tools import arguments, snapshots
from edge_tools.narrator import describe_counts, describe_mark, describe_reload, describe_target, printable

LIGHT_ON_DARK, PLAIN = "\x1b[97;40m", "\x1b[0m"  # the code's light squares are drawn, whatever the terminal's colours


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument("--config", metavar="FILE", help="take the socket from this config")
    for place in (parser, shared):
        arguments.add_socket(place)
        place.add_argument("--json", action="store_true", help="print the reply as it came")
    commands = parser.add_subparsers(dest="command", required=True)

    def add(name: str, purpose: str) -> Any:
        return commands.add_parser(name, parents=[shared], help=purpose, description=purpose).add_argument

    track = add("track", "follow a box in the current picture")
    track("numbers", nargs="*", metavar="X,Y,W,H")
    track("--box", dest="flagged", help=argparse.SUPPRESS)
    add("drop", "stop following a target")("target", nargs="?", type=_target, metavar="ID|all")
    mark = add("mark", "label the last few seconds as an event, for `train --marks`")
    mark("name", metavar="NAME")
    mark("--last", dest="last_s", type=float, metavar="SECONDS", help="how far back it began (2)")
    mark("--start", nargs="?", const="now", type=_moment, metavar="TIME", help="it begins now, or at this source time")
    mark("--end", nargs="?", const="now", type=_moment, metavar="TIME", help="it ends now, or at this source time")
    mark("--target", type=int, metavar="ID", help="whose event it is, where there are several")
    unmark = add("unmark", "take back the latest mark")
    unmark("name", nargs="?", metavar="NAME", help="the latest of this name")
    unmark("--run", type=str.lower, metavar="N", help="of an earlier run in this log")
    add("acquire", "switch picking up new targets off or on")("switch", type=str.lower, choices=("on", "off"))
    add("snapshot", "save the current picture, with the targets' boxes")("file", type=Path, metavar="FILE.jpg")
    status = add("status", "show the run, its targets, its problems and the page's address")
    status("--qr", action="store_true", help="also show the page's address as a QR code, for a phone")
    add("new-address", "replace the secret in the page's address, which locks out all who know the old one")
    add("reload", "read the config's zones and models again, keeping the tracks")


def run(args: argparse.Namespace) -> int:
    if args.command == "snapshot":
        return _snapshot(args)
    fields = {key: getattr(args, key, None) for key in ("target", "name", "last_s", "start", "end")}
    if args.command == "track":
        try:
            fields["box"] = arguments.box(args.flagged or " ".join(args.numbers))
        except argparse.ArgumentTypeError as error:
            raise InputError(str(error)) from None
    elif args.command == "acquire":
        fields["on"] = args.switch == "on"
    with arguments.connect(args, reconnect=False) as client:
        if args.command == "unmark" and args.run:
            fields = _latest_mark(client.command("status"), args.run, args.name)
        answer = client.command(args.command, **{key: value for key, value in fields.items() if value is not None})
    if args.json:
        print(msgspec.json.encode(answer).decode())
    else:
        print(*map(printable, _in_words(args, answer)), sep="\n")
        if getattr(args, "qr", False):
            _show_qr(answer.get("page"))
    return 0


def _show_qr(url: str | None) -> None:
    import segno

    if not url:
        raise InputError("the page is off: put enabled = true under [page] in the config, or run with --view")
    segno.make(url, micro=False).terminal(drawn := io.StringIO(), compact=True)
    for line in drawn.getvalue().splitlines():
        print(f"{LIGHT_ON_DARK}{line}{PLAIN}" if sys.stdout.isatty() else line)
    if urlsplit(url).hostname in LOOPBACK:
        print('Only this machine can open it. For a phone, put address = "0.0.0.0" under [page] in the config.')


def _snapshot(args: argparse.Namespace) -> int:
    if args.file.suffix.lower() not in (".jpg", ".jpeg"):
        raise InputError(f"a snapshot is a JPEG, so name a .jpg file and not {args.file}")
    with arguments.connect(args, reconnect=False) as client:
        write_atomically(args.file, snapshots.fetch(client))
    print(msgspec.json.encode(reply(picture=str(args.file))).decode() if args.json else printable(f"Wrote {args.file}"))
    return 0


def _latest_mark(status: Message, run: str, name: str | None) -> Message:
    """The running edgetrack remembers only its own marks, so this one is quoted from the log."""
    from edge.outputs.log import find_runs

    if "log" not in status:
        raise InputError("the log is off, so there is no earlier run")
    folder = Path(status["log"])
    for one in find_runs([folder]):
        if run in one.aliases and one.segments[0].path.parent == folder:
            marks = [mark for mark in one.between(0, math.inf, {"mark"}) if name in (None, mark["name"])]
            if not marks:
                raise InputError(f"run {run} has no mark{f' named {name!r}' if name else ''} to take back")
            return {"run": one.full_key, "mark": marked(marks[-1])}
    raise InputError(f"{folder} has no run {run}")


def _target(text: str) -> int | None:
    if not ((text := text.lower()) == "all" or text.isdecimal()):
        raise argparse.ArgumentTypeError(f"expected a target's id or all, not {text!r}")
    return None if text == "all" else int(text)


def _moment(text: str) -> float | str:
    try:
        return "now" if text.lower() == "now" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected seconds on the source's clock, not {text!r}") from None


def _in_words(args: argparse.Namespace, answer: Message) -> list[str]:
    match args.command:
        case "track":
            return [f"Tracking target {answer['target']}"]
        case "drop":
            return ["Dropped all targets" if args.target is None else f"Dropped target {args.target}"]
        case "mark" if mark := answer["mark"]:
            return [f"Marked {describe_mark(mark)}" + ", for no one target (see --target)" * (mark["target"] is None)]
        case "mark":
            return [f"Begun; finish it with: edgetrack ctl mark {args.name} --end"]
        case "unmark":
            return [f"Took back the mark {describe_mark(answer['unmarked'])}"]
        case "acquire":
            return [f"Pick-up is {args.switch}" + ", until it is switched on or a restart" * (args.switch == "off")]
        case "new-address":
            return [f"The old address no longer works. The page is now at {answer['page']}"]
        case "reload":
            return [describe_reload(answer)]
    speed = "{fps} a second, {frame_ms} ms each, {dropped} dropped, {unlogged} messages not logged"
    rows: dict[str, str] = {
        "source": f"{answer['source']}, {'×'.join(map(str, answer['size'] or ['no picture yet']))}",
        "run": f"{answer['run']} on board {answer['board']}, at {answer['time']:.1f} s",
        **({"camera": answer["camera"]} if "camera" in answer else {}),
        "frames": f"{answer['frames']}" + (f": {speed.format(**answer)}" if "fps" in answer else ""),
        "targets": "; ".join(map(describe_target, answer["targets"])) or "none",
        **({"pick-up": "on" if answer["acquiring"] else "off"} if "acquiring" in answer else {}),
        "zones": ", ".join(f"{it['name']} ({answer['states'].get(it['name'], 'ignored')})" for it in answer["zones"])
        or "none",
        **({"counts": describe_counts(answer["counts"])} if answer["counts"] else {}),
        "models": ", ".join(model["name"] for model in answer["models"]) or "none",
        "problems": "; ".join(answer["problems"]) or "none",
        **{key: answer[key] for key in ("socket", "log", "page") if key in answer},
    }
    return [f"{key:10}{value}" for key, value in rows.items()]
