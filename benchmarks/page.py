"""Times what the page and clips add to a frame, on the demo scene played at 30 fps.

With `--history`, times looking back through a generated day of log while a target is followed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from itertools import count
from pathlib import Path
from urllib.request import urlopen

import cv2

import edge
from benchmarks import replay
from edge import places
from edge.config import load_config
from edge.outputs.log import find_runs
from edge.sources.demo import Scene

FRAMES = 150
VIEWER = """
import http.client, json, sys, urllib.parse
url, after = urllib.parse.urlsplit(sys.argv[1]), -1
connection = http.client.HTTPConnection(url.netloc)
while True:
    connection.request("GET", f"{url.path}view?after={after}")
    after = json.loads(connection.getresponse().read().partition(b"\\n")[0]).get("frame") or after
"""
CASES = {  # config, viewers
    "neither": ({}, 0),
    "page, nobody watching": ({"page": {"enabled": True}}, 0),
    "page, 1 viewer": ({"page": {"enabled": True}}, 1),
    "page, 8 viewers": ({"page": {"enabled": True}}, 8),
    "clips": ({"clips": {"enabled": True}}, 0),
}


def measure(frames: list, config: dict, viewers: int) -> str:
    """No target is followed, so that the tracker's time does not hide the difference."""
    with tempfile.TemporaryDirectory() as log, edge.Runtime({"socket": False, "log": log, **config}) as runtime:
        url = runtime.status().get("page")
        others = [subprocess.Popen([sys.executable, "-c", VIEWER, url]) for _ in range(viewers)]
        loop_s = []
        try:
            for index in range(-30, FRAMES):
                if index == 0:
                    loop_s, began = [], time.process_time()
                before = time.thread_time()
                runtime.step(frames[index % len(frames)], (index + 30) / 30)
                loop_s.append(time.thread_time() - before)
                time.sleep(1 / 30)
            all_s = (time.process_time() - began) / FRAMES
        finally:
            for other in others:
                other.kill()
                other.wait()
    return f"{1e3 * statistics.mean(loop_s):6.2f} ms in the frame loop, {1e3 * all_s:6.2f} ms on all threads"


def memory_mb(pid: object, key: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{key}:")[1].split()[0]) / 1024


def measure_history(day: Path, log: Path) -> None:
    log.mkdir()
    for segment in day.glob("*.mcap"):
        (log / segment.name.replace(replay.BOARD, places.board_id())).symlink_to(segment.absolute())
    scene, frame_s, stopping = Scene(), [], threading.Event()
    frames = [scene.render(index) for index in (*range(30), *range(30, 0, -1))]
    config = {"socket": False, "log": str(log), "page": {"enabled": True}, "boxes": [scene.box]}

    def feed() -> None:
        for index in count():
            began = time.perf_counter()
            runtime.step(frames[index % len(frames)], index / 30)
            frame_s.append(time.perf_counter() - began)
            if stopping.wait(1 / 30):
                return

    def ask(path: str) -> dict:
        with urlopen(runtime.status()["page"] + path) as response:
            return json.loads(response.readline())

    def search(query: str) -> int:
        found, before = 0, (2**31, 0)
        while before:
            page = ask(f"history?{query}&before_run={before[0]}&before_seq={before[1]}")
            found, before = found + len(page["entries"]), page["before"]
        return found

    def count_today() -> None:
        while not ask("view?away=1")["is_counted"]:
            pass

    def play() -> None:
        run = find_runs([log])[0].full_key
        for step in range(100):
            assert ask(f"moment?run={run}&time={40_000 + step / 10}")["targets"]

    tasks = {
        "nobody watching": lambda: time.sleep(5),
        "first page": lambda: ask("history"),
        "100 moments": play,
        "every entry": lambda: print(f"  ({search(''):,} entries)"),
        "a search for nothing": lambda: search("words=nothing"),
        "today's counts": count_today,
    }
    with edge.Runtime(config) as runtime:
        (feeding := threading.Thread(target=feed)).start()
        time.sleep(2)
        for name, task in tasks.items():
            began, first = time.perf_counter(), len(frame_s)
            task()
            took_s, times_ms = time.perf_counter() - began, [1e3 * took for took in frame_s[first:]]
            frame = f"a frame {statistics.median(times_ms):.2f} ms, at worst {max(times_ms):.1f}"
            reader = runtime._page._archive._process
            reader_mb = memory_mb(reader.pid, "VmHWM") if reader else 0
            memory = f"service {memory_mb('self', 'VmRSS'):.0f} MB, reader {reader_mb:.0f} MB"
            print(f"  {name:22}{took_s:6.2f} s; {frame}; {memory}", flush=True)
        stopping.set()
        feeding.join()


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--history", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make the day's log here, or use the one that is")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    if args.history:
        if not (day := args.keep or scratch / "day").exists():
            (scratch / "config.toml").write_text(replay.CONFIG)
            replay.write_log(day, load_config(scratch / "config.toml"), hours=24, count=1)
        measure_history(day, scratch / "log")
        return
    scene = Scene()
    for size in ((640, 480), (1920, 1080)):
        frames = [cv2.resize(scene.render(index), size) for index in range(0, 100, 10)]
        print(f"CPU time a frame at {size[0]}x{size[1]}")
        for name, (config, viewers) in CASES.items():
            print(f"  {name:24}{measure(frames, config, viewers)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:  # where the page keeps its address
        main(Path(os.environ["XDG_STATE_HOME"]))
