"""The real `edgetrack` command with a made-up camera: `python -m tests.runtime.fake_camera KIND ARGUMENTS...`.

Files in the working folder switch faults on: `no-camera` and `slow-disk`. The file `synced` lists each inode and its
length at each sync.
"""

import itertools
import os
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import edge.sources
from edge.sources import live
from edge_tools.cli import main
from tests.runtime.rig import scene

_frames = itertools.count()


def steady(count=None, period_s=1 / 60):
    while count is None or (count := count - 1) >= 0:
        if Path("no-camera").exists():
            raise OSError("unplugged")
        yield scene(next(_frames)), time.monotonic()
        time.sleep(period_s)
    raise OSError("unplugged")


def flaky():
    """Fails every third frame."""
    return steady(3, 0.002)


class Day(live.LiveSource):
    """Frames as fast as they are taken, timed as 30 a second.

    The thing hides for 3 s of each minute, the camera fails every 5 minutes, and the wall clock jumps every hour.
    """

    def __init__(self):
        self._wanted = threading.Semaphore()
        self._pictures = [scene(index) for index in range(120)] + [scene(0, hidden=True)]
        super().__init__("day", self._drive)

    def _drive(self):
        for _ in range(300):
            self._wanted.acquire()
            yield self._pictures[0], time.monotonic()
        raise OSError("unplugged")

    def __iter__(self):
        """Only one frame a second goes through the capture thread, or handing over would take most of the time."""
        jumps = itertools.cycle([0.0, 57 * 365 * 86400.0, 1e9])
        for captured in super().__iter__():
            if not captured:
                yield None
                continue
            self._wanted.release()
            for index in itertools.islice(_frames, 30):
                if index % 108_000 == 0:
                    time.time = partial(lambda zero: zero + time.monotonic(), next(jumps))
                yield self._pictures[-1 if index % 1800 >= 1710 else index % 120].copy(), index / 30


def sync_slowly(descriptor, sync=os.fdatasync):
    while Path("slow-disk").exists():
        time.sleep(0.02)
    file = os.fstat(descriptor)
    sync(descriptor)
    with suppress(OSError), Path("synced").open("a") as record:
        print(file.st_ino, file.st_size, file=record)


if __name__ == "__main__":
    kind = sys.argv[1]
    os.fdatasync, live.RETRY_S = sync_slowly, 0.001 if kind != "steady" else 0.1
    edge.sources.open_camera = lambda name, _: Day() if kind == "day" else live.LiveSource(name, globals()[kind])
    sys.exit(main(sys.argv[2:]))
