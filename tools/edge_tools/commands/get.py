"""`edgetrack get`: download a known model, check it, and keep it."""

import argparse
import hashlib
import signal
from http.client import HTTPException
from urllib.request import urlopen

from edge import known_models
from edge.errors import InputError
from edge.files import write_atomically
from edge.known_models import KNOWN, KnownModel

TIMEOUT_S = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help=f"{', '.join(KNOWN)}; without one, they are listed")
    parser.add_argument("--from", dest="url", metavar="URL", help="a mirror of the same file, in place of its makers'")


def run(args: argparse.Namespace) -> int:
    folder = known_models.folder()
    if args.name is None:
        for name, model in KNOWN.items():
            state = "here" if (folder / model.file).is_file() else f"{model.size / 1e6:.1f} MB to fetch"
            print(f"{name:12}{model.about}; {state}")
        return 0
    if (known := known_models.known_name(args.name)) is None:
        raise InputError(f"there is no model named {args.name!r}; choose from {', '.join(KNOWN)}")
    path = folder / KNOWN[known].file
    if path.is_file():
        print(f"{path} is already there.")
    else:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no scratch file is left
        content = _download(KNOWN[known], args.url or KNOWN[known].url)
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
        print(f"Fetched {path}, and its SHA-256 is right.")
    print(f"Use it with: edgetrack run SOURCE --acquire {known}")
    return 0


def _download(model: KnownModel, url: str) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT_S) as response:
            content: bytes = response.read(model.size + 1)
    except (OSError, HTTPException) as error:
        raise OSError(f"cannot download {url}: {getattr(error, 'reason', None) or error}; nothing was kept") from None
    if len(content) < model.size:
        raise OSError(f"the download of {url} was cut off at {len(content)} of {model.size} bytes; nothing was kept")
    if hashlib.sha256(content).hexdigest() != model.sha256:
        raise OSError(f"the download of {url} is not the published file, by its SHA-256; nothing was kept")
    return content
