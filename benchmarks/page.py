"""Times what the page and clips add to a frame, on the demo scene played at 30 fps."""

import statistics
import subprocess
import sys
import tempfile
import time

import cv2

import edge
from edge.sources.demo import Scene

FRAMES = 150
VIEWER = """
import http.client, json, sys, urllib.parse
url, after = urllib.parse.urlsplit(sys.argv[1]), -1
connection = http.client.HTTPConnection(url.netloc)
while True:
    connection.request("GET", f"{url.path}view?after={after}")
    after = json.loads(connection.getresponse().read().partition(b"\\n")[0]).get("frame", after)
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


def main() -> None:
    cv2.setNumThreads(1)
    scene = Scene()
    for size in ((640, 480), (1920, 1080)):
        frames = [cv2.resize(scene.render(index), size) for index in range(0, 100, 10)]
        print(f"CPU time a frame at {size[0]}x{size[1]}")
        for name, (config, viewers) in CASES.items():
            print(f"  {name:24}{measure(frames, config, viewers)}", flush=True)


if __name__ == "__main__":
    main()
