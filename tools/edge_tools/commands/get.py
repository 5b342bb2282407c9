"""`edgetrack get`: download a known model, check it, and keep it."""

import argparse
import hashlib
import signal
from http.client import HTTPException
from urllib.request import urlopen

from edge import known_models
from edge.errors import InputError
from edge.files import write_atomically
from edge.known_models import KNOWN, File, KnownModel

TIMEOUT_S = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help=f"{', '.join(KNOWN)}; without one, they are listed")
    parser.add_argument(
        "--from", dest="url", metavar="URL", help="a mirror of its file, or of the folder of its several files"
    )


def run(args: argparse.Namespace) -> int:
    folder = known_models.folder()
    if args.name is None:
        for name, model in KNOWN.items():
            size = sum(file.size for file in model.files if not (folder / file.name).is_file())
            state = f"{size / 1e6:.1f} MB to fetch" if size else "here"
            print(f"{name:12}{model.about}; {state}")
        return 0
    if (known := known_models.known_name(args.name)) is None:
        raise InputError(f"there is no model named {args.name!r}; choose from {', '.join(KNOWN)}")
    model = KNOWN[known]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no scratch file is left
    wanted = [file for file in model.files if not (folder / file.name).is_file()]
    contents = {file: _download(file, _address(file, model, args.url)) for file in wanted}
    for file in model.files:
        if file in contents:
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / file.name, contents[file])
            print(f"Fetched {folder / file.name}, and its SHA-256 is right.")
        else:
            print(f"{folder / file.name} is already there.")
    print(f"Use it with: edgetrack run SOURCE {model.flag}")
    return 0


def _address(file: File, model: KnownModel, mirror: str | None) -> str:
    if mirror and len(model.files) > 1:
        return f"{mirror.rstrip('/')}/{file.url.rpartition('/')[2]}"
    return mirror or file.url


def _download(file: File, url: str) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT_S) as response:
            content: bytes = response.read(file.size + 1)
    except (OSError, HTTPException) as error:
        raise OSError(f"cannot download {url}: {getattr(error, 'reason', None) or error}; nothing was kept") from None
    if len(content) < file.size:
        raise OSError(f"the download of {url} was cut off at {len(content)} of {file.size} bytes; nothing was kept")
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise OSError(f"the download of {url} is not the published file, by its SHA-256; nothing was kept")
    return content
