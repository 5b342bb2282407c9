"""The file of zones that were drawn while running. They belong to a camera, however its source is spelt."""

import os
import re
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.addresses import URL, without_secrets
from edge.errors import InputError
from edge.files import read_small, write_atomically
from edge.settings.camera import is_camera
from edge.settings.zones import Zone

VERSION = 1
MAX_BYTES = 4 << 20


class Content(msgspec.Struct):
    version: int = VERSION
    sources: dict[str, list[Zone]] = {}


class DrawnZonesFile:
    def __init__(self, path: Path, source: str, camera: str | None) -> None:
        self._path, self._source = path, source
        self._key = f"camera {camera}" if camera else _key_of(source)
        self._earlier = [path, path.parent.with_name(path.name)] if path.parent.name == camera else [path]

    def load(self) -> list[Zone]:
        """Zones under a key of 0.1.0, or from before the camera had a name, are copied to its own."""
        if (own := _read(self._path).get(self._key)) is not None:
            return own
        for sources in map(_read, self._earlier):
            if key := max(filter(self._fit, sources), key=self._fit, default=None):
                with suppress(OSError):  # on a card that is full they are found there again
                    self.save(sources[key])
                return sources[key]
        return []

    def save(self, zones: list[Zone]) -> None:
        """A device's other names are kept in step, unless zones of their own have been drawn under them."""
        sources = _read(self._path)
        copies = [key for key in sources if self._is_same_device(key) and sources[key] == sources.get(self._key)]
        content = Content(VERSION, sources | dict.fromkeys([*copies, self._key], zones))
        write_atomically(self._path, msgspec.json.format(msgspec.json.encode(content)))

    def _fit(self, key: str) -> int:
        """How surely a key means this source. 0.1.0 kept a path as it was typed, and an address with *** in it."""
        if self._is_same_device(key) or _key_of(self._source) == (
            _key_of(key) if _is_file(key) else key.removesuffix(":0")
        ):
            return 2
        if URL.match(self._source):
            return bool(re.fullmatch(".*".join(map(re.escape, key.split("***"))), self._source))
        return _is_file(key) and not Path(key).exists() and f"{Path(self._source).absolute()}".endswith(f"/{key}")

    def _is_same_device(self, key: str) -> bool:
        """Neither name can be the key for both: numbers change at a boot, and by-id goes with the camera."""
        is_device = all(name.startswith("/dev/") and is_camera(name) for name in (key, self._source))
        return is_device and os.path.realpath(key) == os.path.realpath(self._source)


def _read(path: Path) -> dict[str, list[Zone]]:
    if not path.is_file():
        return {}
    try:
        content = msgspec.json.decode(read_small(path, MAX_BYTES), type=Content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}; mend or delete this file of drawn zones") from None
    if content.version > VERSION:
        raise InputError(f"{path} is of version {content.version}: upgrade edgetrack")
    return content.sources


def _key_of(source: str) -> str:
    """People copy this file with the log, so of an address it holds only a digest that is too short to undo."""
    if URL.match(source):
        return f"{source.partition(':')[0].lower()}://#{zlib.crc32(without_secrets(source).encode()) >> 8:06x}"
    return str(Path(source).resolve()) if _is_file(source) else source.removesuffix(":0")


def _is_file(source: str) -> bool:
    return not (is_camera(source) or source in ("demo", "library") or source.startswith("camera "))
