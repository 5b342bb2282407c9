"""What waiting and crowds cost: CPU time of the whole runtime on made-up frames. Give the detector's file."""

import resource
import subprocess
import sys
import time

import cv2
import numpy as np

import edge
from edge.sources import Source
from tests.tracker.scenes import landscape

FPS, SECONDS = 30, 60


def crowd(ground: np.ndarray, count: int, number: int) -> np.ndarray:
    """Things in rows of six, swinging from side to side."""
    frame, unit = ground.copy(), ground.shape[0] // 16
    for thing in range(count):
        x = round(unit * (2 + 3 * (thing % 6) + 1.5 * np.sin(number / 20)))
        y, pattern = unit * (1 + 3 * (thing // 6)), np.random.default_rng(thing).integers(0, 255, (4, 3, 3), np.uint8)
        frame[y : y + 2 * unit, x : x + unit] = cv2.resize(pattern, (unit, 2 * unit), interpolation=cv2.INTER_NEAREST)
    return frame


def measure(method: str, height: int, count: int) -> None:
    ground = cv2.resize(landscape(0), (height * 16 // 9 if height > 480 else 640, height))
    noise, spent_s, source = np.random.default_rng(0).integers(0, 6, (3, *ground.shape), np.uint8), 0.0, Source()
    source.name = "made up"
    with edge.Runtime({"socket": "off", "log": "off", "acquire": {"method": method}}, source=source) as runtime:
        for number in range(FPS * SECONDS):
            frame = cv2.add(crowd(ground, count if number else 0, number), noise[number % 3])
            began = time.process_time()
            targets = runtime.step(frame, number / FPS)[0]["targets"]
            spent_s += time.process_time() - began
    # Less the pictures that only this benchmark holds.
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024 - (ground.nbytes * 2 + noise.nbytes) / 2**20
    shown = sum(bool(target["box"]) for target in targets)
    name, ms = "motion" if method == "motion" else "detector", spent_s / FPS / SECONDS * 1e3
    print(f"| {name} | {height}p | {shown} of {count} | {ms:.2f} | {spent_s / SECONDS:.2%} | {peak_mb:.0f} |")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    if len(sys.argv) == 4:
        measure(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
    else:
        print("| By | Frame | Things | ms a frame | Of a core | Peak MB |\n|---|---|---|---|---|---|", flush=True)
        for method, count in (sys.argv[1], 0), ("motion", 0), ("motion", 3), ("motion", 30):
            for height in 480, 1080:  # a process each, for its peak memory
                subprocess.run([sys.executable, "-m", __spec__.name, method, str(height), str(count)], check=True)
