"""Knowing a video or a folder of images again, wherever it is moved, and from another that takes its name."""

import zlib
from contextlib import suppress
from pathlib import Path

from edge.messages import SourceFile
from edge.sources import Source
from edge.sources.image_names import images_in

SAMPLE_BYTES = 1 << 16


def described(source: Source) -> SourceFile | None:
    """None unless it is a video file or a folder."""
    path = Path(source.name)
    with suppress(OSError):
        if not (source.live or source.name == "demo") and (path.is_file() or path.is_dir()):
            return {"path": str(path.absolute()), "fingerprint": fingerprint(path)}
    return None


def fingerprint(path: Path) -> str:
    """Of its length, its start, its middle and its end, since reading it all could take minutes."""
    if path.is_dir():
        files = images_in(path)
        sampled = " ".join(map(fingerprint, files[:1] + files[len(files) // 2 :][:1] + files[-1:]))
        return f"{len(files)}-{zlib.crc32(sampled.encode()):08x}"
    size, digest = path.stat().st_size, 0
    with path.open("rb") as file:
        for at in (0, size // 2, max(size - SAMPLE_BYTES, 0)):
            file.seek(at)
            digest = zlib.crc32(file.read(SAMPLE_BYTES), digest)
    return f"{size}-{digest:08x}"
