"""Times `replay` and `report` on a generated day of log: 30 fps, a target on every frame, a zone and a model."""

import argparse
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from urllib.request import urlopen

import numpy as np

from edge.config import Config, load_config
from edge.events.model import load_model
from edge.events.monitor import Monitor
from edge.events.steps import STEP_CHANNELS, STEP_VERSION, Describer
from edge.outputs.log.writer import LogWriter
from edge.sources.demo import MODEL

FPS, SIZE, BOARD = 30, (640, 480), "0000da11"
TRACK_S = 60
BOARDS = 8
CONFIG = '[[zones]]\nname = "door"\npolygon = [[500, 100], [620, 100], [620, 400], [500, 400]]\n'
REPLAY = [sys.executable, "-m", "edge_tools", "replay"]
# The peak in `getrusage` would include this process's, from before the fork.
MEASURED = """
import os, sys
from edge_tools.cli import main
assert main() == 0
print(sum(os.times()[:4]), open("/proc/self/status").read().split("VmHWM:")[1].split()[0], file=sys.stderr)
"""


def write_log(folder: Path, config: Config, hours: float, count: int) -> None:
    """The boxes are made up; the steps, events and files come from the runtime's own code."""
    model, chance = load_model(MODEL), np.random.default_rng(0)
    monitor, describer, log = Monitor(config.zones, [model]), Describer(), LogWriter(folder, BOARD, 1 << 40)
    monitor.fit(SIZE)
    hello = {"type": "hello", "protocol": 1, "board": BOARD, "run": log.run, "source": "picamera", "size": SIZE}
    hello |= {"zones": monitor.zones, "models": [{"name": e.name, "threshold": e.threshold} for e in model.events]}
    log.head(hello, {"config": config.shown(), "steps": {"version": STEP_VERSION, "channels": STEP_CHANNELS}})
    looks, jitter, seq = chance.random((997, 12), np.float32), chance.normal(0, 0.5, (1009, 5)).tolist(), 0
    for index in range(round(hours * 3600 * FPS)):
        now, targets = round(index / FPS, 6), []
        for slot in range(count):
            *shake, doubt = jitter[(index + slot) % len(jitter)]
            box = 290 + 260 * math.sin(now / 9 + slot), 200 + 60 * math.sin(now / 7), 50, 110
            targets.append(
                {
                    "id": int(now // TRACK_S) * count + slot + 1,
                    "state": "tracking",
                    "box": [round(side + noise, 1) for side, noise in zip(box, shake, strict=True)],
                    "confidence": round(0.8 + doubt / 10, 2),
                }
            )
        steps = describer.describe(now, SIZE, targets, {one["id"]: looks[index % len(looks)] for one in targets})
        fields, events = monitor.update(now, SIZE, targets, steps)
        messages = [{"type": "frame", "seq": 0, "frame": index, "time": now, "targets": targets, **fields}]
        messages += [{**event, "wall": 1.8e9 + now} for event in events]
        if index % FPS == FPS - 1:
            health = {"fps": FPS, "frame_ms": 5.0, "worst_ms": 9.0, "dropped": 0, "unlogged": 0, "problems": []}
            messages.append({"type": "status", "time": now, "wall": 1.8e9 + now, **health})
        for message in messages:
            message["seq"], seq = seq, seq + 1
        log.publish(messages, None, steps)
        while log.congested:
            time.sleep(0.002)
    log.close()


def measure(name: str, *arguments: object, verb: str = "replay") -> None:
    """The CPU time includes that of worker processes, and the memory does not."""
    command, began = [sys.executable, "-c", MEASURED, verb, *map(str, arguments)], time.perf_counter()
    said = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True).stderr
    took_s, (cpu_s, peak_kb) = time.perf_counter() - began, map(float, said.split()[-2:])
    print(f"{name:38}{took_s:7.2f} s{cpu_s:7.2f} s of CPU{peak_kb / 1024:6.0f} MB", flush=True)


def measure_view(log: Path, hours: float) -> None:
    began = time.perf_counter()
    with subprocess.Popen([*REPLAY, log, "--view"], stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stderr.readline())[0]

            with urlopen(f"{url}about") as about:
                key = json.loads(about.readline())["run"]

            def ask(path: str) -> dict:
                with urlopen(f"{url}{path}&run={key}") as response:
                    return json.loads(response.readline())

            ask("overview?")
            print(f"{'--view: until the page can be used':38}{time.perf_counter() - began:7.2f} s")
            for phase in ("while the timeline fills", "afterwards"):
                jumps = []
                for moment in (random.uniform(0, hours * 3600) for _ in range(20)):
                    began = time.perf_counter()
                    assert abs(ask(f"moment?time={moment}")["time"] - moment) < 0.1
                    jumps.append(time.perf_counter() - began)
                print(f"{'--view: jump ' + phase:38}{statistics.median(jumps):7.3f} s, at worst {max(jumps):.3f} s")
                while ask("overview?")["read"] < 1:
                    time.sleep(1)
        finally:
            process.terminate()


def measure_report(log: Path, config: Path, scratch: Path) -> None:
    page, fleet = scratch / "report.html", scratch / "fleet"
    measure("report --out", log, "--out", page, verb="report")
    fleet.mkdir()
    for board, segment in product(range(BOARDS), log.glob("*.mcap")):
        (fleet / segment.name.replace(BOARD, f"{board:08}")).symlink_to(segment.absolute())
    measure(f"report --out of {BOARDS} such boards", fleet, "--out", page, verb="report")
    measure("report --out --config", log, "--out", page, "--config", config, verb="report")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    parser.add_argument("--targets", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make the log here, or use the one that is")
    parser.add_argument("--report", action="store_true", help="time `report` in place of `replay`")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        log, config = args.keep or Path(scratch, "log"), Path(scratch, "config.toml")
        config.write_text(CONFIG)
        if not log.exists():
            write_log(log, load_config(config), args.hours, args.targets)
        size_mb = sum(file.stat().st_size for file in log.iterdir()) / 1e6
        print(f"{args.hours * 3600 * FPS:,.0f} frames, {args.targets} target(s), {size_mb:.0f} MB")
        if args.report:
            measure_report(log, config, Path(scratch))
            return
        middle = round(args.hours * 1800)
        measure("summary", log)
        measure("--json of one minute", log, "--json", "--from", middle, "--to", middle + 60)
        measure_view(log, args.hours)
        measure("--json", log, "--json")
        measure("--csv", log, "--csv", Path(scratch, "all.csv"))
        measure("--parquet", log, "--parquet", Path(scratch, "all.parquet"))
        measure("--config and --model", log, "--config", config, "--model", MODEL)


if __name__ == "__main__":
    main()
