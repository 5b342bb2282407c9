"""Kill the running service at random moments, and check its log against what a client heard. `make power-cuts`.

A kill leaves the page cache alone and a power cut does not, so each segment is then also cut back to its length at
the last sync.
"""

import logging
import os
import random
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import edge
from tests.runtime.rig import BOX, first, segments, start_service, until


def cut_the_power(folder, after_s, once_synced=False):
    """One run and its end. Gives the seconds of frames that were heard but are not in the log."""
    process = start_service(folder, "--box", ",".join(map(str, BOX)))
    try:
        client = edge.Client(folder / "s")
        heard = [first(client, lambda message: message["type"] == "frame")]
        until(lambda: not once_synced or (folder / "synced").exists())
        deadline = time.monotonic() + after_s
        while (left_s := deadline - time.monotonic()) > 0:
            heard += filter(None, [client.receive(left_s)])
    finally:
        process.kill()
        process.wait()
    while message := client.receive(0):
        heard.append(message)
    client.close()
    run, synced, logged = client.hello["run"], {}, []
    with suppress(FileNotFoundError):
        synced = dict(map(int, line.split()) for line in (folder / "synced").read_text().splitlines())
        (folder / "synced").unlink()
    if own := [segment.path for segment in segments(folder / "log") if segment.run.number == run]:
        for path in own:
            os.truncate(path, synced.get(path.stat().st_ino, 0))
        logged = [message for message in edge.read_log(folder / "log", run=run) if "seq" in message]
    assert [message["seq"] for message in logged] == list(range(len(logged))), "the log has a hole"
    numbered = [message for message in heard if "seq" in message]
    assert all(message == logged[message["seq"]] for message in numbered if message["seq"] < len(logged)), (
        "wrong record"
    )
    return max(numbered[-1]["time"] - (logged or numbered[:1])[-1]["time"], 0)


if __name__ == "__main__":
    logging.disable()
    moments, losses = random.Random(1), []
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(1, int(sys.argv[1]) + 1 if sys.argv[1:] else 201):
            losses.append(cut_the_power(Path(scratch), moments.uniform(0, 4)))
            if number % 20 == 0:
                print(
                    f"{number} cuts: lost {sum(losses) / number:.2f} s on average, {max(losses):.2f} s at most",
                    flush=True,
                )
    sys.exit(max(losses) > 2)
