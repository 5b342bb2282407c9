"""The file of zones that were drawn while running. They belong to a camera, however its source is spelt."""

import zlib
from contextlib import suppress
from pathlib import Path

import msgspec

from edge.addresses import URL, redact, without_secrets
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

    def load(self) -> list[Zone]:
        """Zones that are under another spelling of the source, or from before the camera had a name, move to it."""
        sources = self._read().sources
        if self._key not in sources and (other := next(filter(self._is_spelling, sources), None)):
            sources[self._key] = sources.pop(other)
            with suppress(OSError):  # on a card that is full they are still found where they were
                self._write(sources)
        return sources.get(self._key, [])

    def save(self, zones: list[Zone]) -> None:
        self._write(self._read().sources | {self._key: zones})

    def _is_spelling(self, key: str) -> bool:
        if _key_of(self._source) in (key, _key_of(key)):
            return True
        if URL.match(self._source):
            return "#" not in key and redact(key) == redact(self._source)
        return _is_file(key) and not Path(key).exists() and Path(self._source).absolute().match(f"*/{key}")

    def _read(self) -> Content:
        if not self._path.is_file():
            return Content()
        try:
            content = msgspec.json.decode(read_small(self._path, MAX_BYTES), type=Content)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self._path}: {error}; mend or delete this file of drawn zones") from None
        if content.version > VERSION:
            raise InputError(f"{self._path} is of version {content.version}: upgrade edgetrack")
        return content

    def _write(self, sources: dict[str, list[Zone]]) -> None:
        write_atomically(self._path, msgspec.json.format(msgspec.json.encode(Content(VERSION, sources))))


def _key_of(source: str) -> str:
    """People copy this file with the log, so of an address it holds only a digest that is too short to undo."""
    if URL.match(source):
        return f"{source.partition(':')[0].lower()}://#{zlib.crc32(without_secrets(source).encode()) >> 8:06x}"
    return str(Path(source).resolve()) if _is_file(source) else source.removesuffix(":0")


def _is_file(source: str) -> bool:
    return not (is_camera(source) or source in ("demo", "library") or source.startswith("camera "))
