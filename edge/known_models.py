"""The models that `edgetrack get` can fetch, and where they are kept."""

import os
from pathlib import Path
from typing import NamedTuple

from edge import places
from edge.errors import InputError


class File(NamedTuple):
    name: str
    url: str
    sha256: str
    size: int  # in bytes


class KnownModel(NamedTuple):
    files: tuple[File, ...]
    about: str
    flag: str  # that uses it


_NANOTRACK = (
    "https://raw.githubusercontent.com/HonglinChu/SiamTrackers/248663fde6bf7c40190cf10ee396d5662919ecd3"
    "/NanoTrack/models/nanotrackv3"
)
KNOWN = {
    "yolox-nano": KnownModel(
        (
            File(
                "yolox_nano.onnx",
                "https://github.com/Megvii-BaseDetection/YOLOX/releases/download/0.1.1rc0/yolox_nano.onnx",
                "c789161ed43c8269fcd4e67c67eeeb4e80c622da2eb296a20bc6007bd18a0b7d",
                3_659_407,
            ),
        ),
        "a detector of COCO's 80 classes, by Megvii (Apache-2.0)",
        "--acquire yolox-nano",
    ),
    "nanotrack": KnownModel(
        (
            File(
                "nanotrackv3_backbone.onnx",
                f"{_NANOTRACK}/nanotrack_backbone.onnx",
                "50be1320abf9384fd3479ea829f95e244cf3f3838190c5ab60c750fb8c1ce828",
                1_431_635,
            ),
            File(
                "nanotrackv3_head.onnx",
                f"{_NANOTRACK}/nanotrack_head.onnx",
                "75357903be3f4817c965af16cb5a11fd32b1467f597a408405a98635ac63f61d",
                1_183_740,
            ),
        ),
        "NanoTrack V3, which helps to follow things that bend, by Honglin Chu (Apache-2.0)",
        "--method dlcs-assisted",
    ),
}


def known_name(text: str) -> str | None:
    name = text.strip().lower().replace("_", "-")
    return name if name in KNOWN else None


def folder() -> Path:
    """Where `get` puts them."""
    return Path(os.environ.get("EDGETRACK_MODELS") or places.user_models()).expanduser()


def locate(name_or_path: str) -> list[Path]:
    """Its files. A known model is the user's own copy, or else the one that the installer fetched for the service."""
    if (name := known_name(name_or_path)) is None:
        return [Path(name_or_path).expanduser()]
    for place in folder(), places.SERVICE_MODELS:
        if all(map(Path.is_file, paths := [place / file.name for file in KNOWN[name].files])):
            return paths
    raise InputError(f"{name} is not in {folder()} yet; fetch it with: edgetrack get {name}")
