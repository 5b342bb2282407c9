"""The page's port and secret, kept so that its address outlasts a restart, where only the group can read them."""

import secrets
from pathlib import Path
from typing import Annotated

import msgspec

from edge.files import read_small, replacing
from edge.page.server import new_secret

VERSION = 1
MODE = 0o640
PORTS = range(10_000, 32_768)  # below those that Linux lends to outgoing connections, which could take ours at boot
TRIES = 20


class Kept(msgspec.Struct):
    secret: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{24}$")]
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 0  # 0 until one has been chosen
    version: int = VERSION


class Address:
    def __init__(self, path: Path, log: Path | None) -> None:
        self._path = path
        self._is_in_log = bool(log and path.resolve().is_relative_to(log.resolve()))
        self.problem: str | None = None
        try:
            self._kept = msgspec.json.decode(read_small(path, 4096), type=Kept)
            self._is_saved = not path.stat().st_mode & 0o007
        except (OSError, ValueError):  # there is nothing in it that a new one cannot replace
            self._kept, self._is_saved = Kept(new_secret()), False
        if self._is_in_log:
            self._kept, self._is_saved = Kept(new_secret(), self._kept.port), False

    @property
    def secret(self) -> str:
        return self._kept.secret

    def ports(self) -> list[int]:
        """To try in turn, where the config names none."""
        return [port for port in (self._kept.port, *(secrets.choice(PORTS) for _ in range(TRIES))) if port]

    def keep(self, port: int) -> None:
        """Call once the page is served, with the one of `ports` that it got, or else 0."""
        if port and self._kept.port not in (0, port):
            self.problem = f"the page's address is another for this run, since its port {self._kept.port} is taken"
        elif not self._is_saved or port not in (0, self._kept.port):
            try:
                self._save(Kept(self.secret, port or self._kept.port))
            except OSError as error:
                self.problem = f"the page's address will change at a restart: {error}"

    def replace(self) -> str:
        """Gives the new secret. If it cannot be kept this raises, or the old one would be back after a restart."""
        fresh = Kept(new_secret(), self._kept.port)
        if not self._is_in_log:
            self._save(fresh)
        return fresh.secret

    def _save(self, kept: Kept) -> None:
        if self._is_in_log:
            raise OSError(f"its secret is not kept inside the log folder, where {self._path} would be")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(self._path) as scratch:
                scratch.touch(MODE)
                scratch.write_bytes(msgspec.json.encode(kept))
        except (OSError, ValueError) as error:
            raise OSError(f"cannot write {self._path}: {getattr(error, 'strerror', error)}") from None
        self._kept = kept
