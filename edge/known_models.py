"""The models that `edgetrack get` can fetch, and where they are kept."""

import os
from pathlib import Path
from typing import NamedTuple

from edge import places
from edge.errors import InputError


class KnownModel(NamedTuple):
    file: str
    url: str
    sha256: str
    size: int  # in bytes
    about: str


KNOWN = {
    "yolox-nano": KnownModel(
        "yolox_nano.onnx",
        "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/yolox_nano.onnx",
        "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d",
        3_659_407,
        "a detector of COCO's 80 classes, by Megvii (Apache-2.0)",
    ),
}


def known_name(text: str) -> str | None:
    name = text.strip().lower().replace("_", "-")
    return name if name in KNOWN else None


def folder() -> Path:
    """Where `get` puts them."""
    return Path(os.environ.get("EDGETRACK_MODELS") or places.user_models()).expanduser()


def locate(name_or_path: str) -> Path:
    """A known model is the user's own copy, or else the one that the installer fetched for the service."""
    if (name := known_name(name_or_path)) is None:
        return Path(name_or_path).expanduser()
    for place in folder(), places.SERVICE_MODELS:
        if (path := place / KNOWN[name].file).is_file():
            return path
    raise InputError(f"{name} is not in {folder()} yet; fetch it with: edgetrack get {name}")
