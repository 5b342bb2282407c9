"""A day at 30 fps through the real process, as fast as it goes. `make soak`, or give a number of frames.

Clients come and go, the target is lost each minute, the camera fails, the wall clock jumps and the quota fills.
After warm-up, memory may grow by 5 MB, and descriptors, threads and frame time must stay flat.
"""

import os
import statistics
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import edge
from edge.sources.demo import MODEL
from tests.runtime.rig import BOX, connect, start_service, until, usage

QUOTA_MB = 100
CONFIG = f"""
log_quota_mb = {QUOTA_MB}
boxes = [{BOX}]
models = ['{MODEL}']
zones = [{{name = "door", polygon = [[135, 0], [160, 0], [160, 120], [135, 120]], approach_s = 0.5}}]
"""
PARTS = 20


def cpu_s(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def soak(folder, process, frames):
    """For each twentieth of the run: memory, descriptors, threads, CPU time a frame, and the log's size."""
    client, idlers, rows = edge.Client(folder / "s"), deque(), []
    until(client.latest)
    done, spent_s, states = 0, 0.0, set()
    for part in range(1, PARTS + 1):
        while (status := client.command("status"))["frames"] < frames * part / PARTS:
            states |= {target["state"] for target in status["targets"]}
            idlers.append(connect(folder / "s"))  # never reads, and leaves in the middle of a line
            idlers[-1].sendall(b'{"command":')
            if len(idlers) > 4:
                idlers.popleft().close()
            client.latest()
            time.sleep(0.1)
        client.command("mark", name="soak")
        client.command("reload")
        time.sleep(0.05)
        counts = [usage(process.pid) for _ in range(20) if not time.sleep(0.005)]  # files open and close meanwhile
        now_s, log_mb = cpu_s(process.pid), sum(path.stat().st_size for path in folder.glob("log/*.mcap")) / 1e6
        rows.append(
            (
                *map(statistics.median, zip(*counts, strict=True)),
                1e3 * (now_s - spent_s) / (status["frames"] - done),
                log_mb,
            )
        )
        done, spent_s = status["frames"], now_s
        print(
            "{:9} frames: {:.1f} MB, {:.0f} descriptors, {:.0f} threads, {:.3f} ms a frame, {:.1f} MB of log".format(
                done, *rows[-1]
            ),
            flush=True,
        )
    assert states == {"tracking", "lost"}, states
    assert status["unlogged"] == 0
    return rows


def main(frames=2_600_000):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "config.toml").write_text(CONFIG)
        process = start_service(folder, "--config", "config.toml", camera="day")
        try:
            rows = soak(folder, process, int(frames))
        finally:
            process.terminate()
            process.wait()
        assert process.returncode == 0
        damage = []
        print(sum(1 for _ in edge.read_log(folder / "log", on_damage=damage.append)), "messages are left in the log")
    memory, descriptors, threads, frame_ms, log_mb = zip(*rows[1:], strict=True)
    print(f"After warm-up, memory grew by {max(memory) - memory[0]:.1f} MB")
    assert not damage
    assert max(memory) - memory[0] < 5
    assert max(descriptors) <= descriptors[0] + 1 and max(threads) == threads[0]
    assert min(frame_ms[-5:]) < 1.25 * statistics.median(frame_ms[:5])
    assert max(log_mb) <= QUOTA_MB


if __name__ == "__main__":
    main(*sys.argv[1:])
