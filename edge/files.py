"""Writing files so that a power cut or a slip of the hand loses nothing."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from edge.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a scratch path with the same suffix, which takes the place of `path` only if the block succeeds."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not an ordinary file")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    path = path.resolve()
    scratch = path.with_name(f".{path.stem}.{os.urandom(4).hex()}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
        sync_folder(path.parent)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: PathLike, data: bytes) -> None:
    """After any crash, `path` holds either all of what it held before or all of `data`."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def sync_folder(folder: Path) -> None:
    """Make new names in the folder survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def refuse_to_overwrite(output: PathLike | None, inputs: Iterable[PathLike | None]) -> None:
    """Raise if `output` is one of `inputs` under any name, or a log segment in a folder that is."""
    if output is None or not Path(output).exists():
        return
    written = Path(output).resolve()
    for given in (Path(path) for path in inputs if path is not None):
        in_log = written.suffix == ".mcap" and written.is_relative_to(given.resolve())
        if in_log or (given.exists() and given.samefile(written)):
            raise InputError(f"{output} is also an input; choose another name for the output")


def read_small(path: PathLike, limit_bytes: int) -> bytes:
    """Read a whole file, refusing one past the limit without loading it."""
    with Path(path).open("rb") as file:
        data = file.read(min(os.fstat(file.fileno()).st_size or limit_bytes, limit_bytes) + 1)
    if len(data) > limit_bytes:
        raise InputError(f"{path} is over the limit of {limit_bytes // 1024} kB")
    return data
