"""The log's folder as its one writer sees it: the lock, the run's number, and what goes when room is short."""

import errno
import fcntl
import os
import shutil
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from edge.errors import InputError
from edge.files import write_atomically
from edge.outputs.log.names import CLIP, EVENTS, PLAIN, UNMARKS, RunName, Segment, parse

SEGMENT_BYTES = 4 << 20
RESERVE_BYTES = 64 << 20  # left free for the rest of the system; on a tiny disk, a twentieth of it
_PASSING = (errno.EROFS, errno.ENOSPC, errno.EDQUOT, errno.EIO)  # the card's faults, as opposed to the user's
_WORTH = {CLIP: 0, PLAIN: 1, EVENTS: 2, UNMARKS: 2}


class LogFolder:
    def __init__(self, path: Path, board: str, quota_bytes: int) -> None:
        self.path, self.quota_bytes = path.absolute(), quota_bytes
        self.segment_bytes = min(SEGMENT_BYTES, quota_bytes // 20)
        self.shortage: str | None = None
        self.run = RunName(board, 1, os.urandom(6).hex())
        self._counter = self.path / f".{board}.run"  # so that moving the segments away does not reuse a number
        self._lock: int | None = None
        self._pruning = threading.Lock()
        self._current: Segment | None = None
        self._number = 0
        if path.exists() and not path.is_dir():
            raise InputError(f"the log needs a folder, and {path} is a file")
        try:
            self._claim()
            if not os.access(path, os.W_OK, effective_ids=True) and not os.statvfs(path).f_flag & os.ST_RDONLY:
                raise PermissionError(errno.EACCES, "no permission to write the log here", str(path))
            last = max([self._counted(), *(segment.run.number for segment in self._own())])
            self.run = self.run._replace(number=last + 1)
        except OSError as error:
            if error.errno not in _PASSING:
                self.release()
                raise

    def create(self) -> BinaryIO:
        """Open the next segment. An existing file is never opened."""
        self._claim()
        self._current = None
        self.make_room(0)
        self.count_run()
        self._number += 1
        path = self.path / self.run.file_name(self._number)
        file = path.open("xb")
        self._current = parse(path)
        return file

    def count_run(self) -> None:
        if self._counted() < self.run.number:
            write_atomically(self._counter, b"%d\n" % self.run.number)

    def rename_as(self, kind: str) -> None:
        """Say in the open segment's name that it holds events or marks, or an `unmark`."""
        with self._pruning:
            if self._current and self._current.kind in (PLAIN, EVENTS) and self._current.kind != kind:
                self._current = parse(self._current.path.rename(self.path / self.run.file_name(self._number, kind)))

    def discard(self) -> None:
        """Take back the segment just created."""
        with suppress(OSError):
            if self._current:
                self._current.path.unlink()
                self._number -= 1

    def make_room(self, extra_bytes: int) -> bool:
        """Delete what is worth least until the open segment and `extra_bytes` fit. Any thread may call this."""
        with self._pruning:
            sizes = {segment: segment.size for segment in self._own() if segment != self._current}
            disk = shutil.disk_usage(self.path)
            needed = extra_bytes + 2 * self.segment_bytes  # a segment ends with a summary, after reaching its size
            if needed > self.quota_bytes // 2:
                return False
            over_quota = sum(sizes.values()) + needed - self.quota_bytes
            short = extra_bytes + min(RESERVE_BYTES, disk.total // 20) - disk.free
            for segment, recent in self._expendable(sizes):
                if over_quota <= 0 and short <= 0:
                    break
                # Whatever else is filling the card must not wipe out the last events.
                if over_quota > 0 or not (recent and segment.kind in (EVENTS, UNMARKS)):
                    segment.path.unlink(missing_ok=True)
                    over_quota -= sizes[segment]
                    short -= sizes[segment]
            self.shortage = "the disk is nearly full" if short > 0 else None
            return short <= 0

    def release(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _expendable(self, sizes: dict[Segment, int]) -> list[tuple[Segment, bool]]:
        """Clips, then plain segments, then those with events, each oldest first by number and never by date.

        The newest of each kind, up to a tenth of the quota, come after all the rest: otherwise a full log would
        delete each new clip at once.
        """
        newer: Counter[int] = Counter()
        ranked = []
        for segment in sorted(sizes, reverse=True):
            worth = _WORTH[segment.kind]
            newer[worth] += sizes[segment]
            ranked.append((newer[worth] <= self.quota_bytes // 10, worth, segment))
        return [(segment, recent) for recent, _, segment in sorted(ranked)]

    def _own(self) -> list[Segment]:
        with os.scandir(self.path) as entries:
            named = [parse(Path(entry.path)) for entry in entries if entry.is_file(follow_symlinks=False)]
        return [
            segment for segment in named if segment and segment.is_as_written and segment.run.board == self.run.board
        ]

    def _counted(self) -> int:
        try:
            return int(self._counter.read_bytes()[:12])
        except (FileNotFoundError, ValueError):
            return 0

    def _claim(self) -> None:
        """Make and lock the folder, again if it was deleted or a card was mounted over it."""
        self.path.mkdir(parents=True, exist_ok=True)
        if self._lock is not None and os.path.samestat(os.fstat(self._lock), self.path.stat()):
            return
        self.release()
        self._lock = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release()
            advice = "give this one a name with --camera, or its own --log and --socket"
            raise OSError(f"another edgetrack is logging to {self.path}; {advice}") from None
