"""Who reads the runs: this machine's cores, or a Dask cluster. Each gives a `map`."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from signal import SIG_IGN, SIGINT, signal
from typing import Any

from edge.errors import InputError
from edge_tools.replay.selection import Map

CONNECT_S = 10
ADDRESS = re.compile(r"((tcp|tls|wss?)://)?([\w.-]+|\[[\w:]+\]):(?P<port>\d+)")


@contextmanager
def cores(jobs: int) -> Iterator[Map]:
    if (count := min(jobs, os.cpu_count() or 1)) < 2:
        yield map
        return
    pool = ProcessPoolExecutor(count, initializer=signal, initargs=(SIGINT, SIG_IGN))  # Ctrl-C is for the parent
    try:
        yield pool.map
    except BrokenExecutor:
        raise OSError("a process that was reading the log was killed, perhaps for want of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str, logs: list[Path]) -> Iterator[Map]:
    """Workers read the logs themselves, and one that could not would take them for deleted."""
    import distributed

    if not (parts := ADDRESS.fullmatch(address)) or int(parts["port"]) > 65535:  # Dask is slow and loud to find out
        raise InputError(f"a Dask scheduler's address is like tcp://HOST:8786, and not {address!r}")
    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=CONNECT_S, set_as_default=False)
    except OSError:
        raise InputError(f"no Dask scheduler answers at {address}") from None
    with client:
        try:
            if not (unseen := client.run(_unseen, logs)):
                raise InputError(f"the Dask cluster at {address} has no workers")
            for worker, paths in unseen.items():
                if paths:
                    raise InputError(f"the Dask worker at {worker} has no {paths[0]}; each needs the logs at that path")
            yield client.get_executor(pure=False).map
        except (ModuleNotFoundError, distributed.KilledWorker) as error:
            raise OSError(f"a worker of the Dask cluster at {address} failed: {error}") from None


def _unseen(paths: list[Path]) -> list[Path]:
    return [path for path in paths if not path.exists()]
