"""What the runtime adds to tracking: cost, latency, start, memory and log. `make bench-runtime`.

Every case has one event model, the log and the socket. Costs are CPU time of all threads, so the log's are included;
the share is of the trackers' own. Latency is the median at 30 fps, to a client in another process.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2
import numpy as np

import edge
from edge.follow.doubt import DoubtingRecovery
from edge.sources.demo import MODEL

SIZES = {"480p": (640, 480), "1080p": (1920, 1080)}
LOOP, FRAMES, ROUNDS = 30, 4000, 3
EDGETRACK = [sys.executable, "-m", "edge_tools"]
# Prints when each frame message was in its hands. The monotonic clock is the same in every process.
CLIENT = """
import sys, time, edge
client = edge.Client(sys.argv[1], reconnect=False)
print(flush=True)
print(*[time.monotonic() for message in client if message["type"] == "frame"])
"""


def scene(size, count):
    """A loop of frames in which `count` things circle on a noisy ground, and their first boxes."""
    random, (width, height) = np.random.default_rng(0), size

    def texture(across, down, grain):
        return cv2.resize(random.integers(0, 255, (down // grain, across // grain, 3), np.uint8), (across, down))

    ground, side = texture(width, height, 40) // 2, height // 8
    things, frames, boxes = [texture(side, side, side // 6) for _ in range(count)], [], []
    for angle in np.linspace(0, 2 * np.pi, LOOP, endpoint=False):
        frames.append(ground + random.integers(0, 6, ground.shape, np.uint8))
        for number, thing in enumerate(things):
            x = round(width * (0.1 + 0.22 * (number % 4)) + side / 3 * np.cos(angle))
            y = round(height * (0.2 + 0.45 * (number // 4)) + side / 3 * np.sin(angle))
            frames[-1][y : y + side, x : x + side] = thing
            boxes.append((x, y, side, side))
    return frames, boxes[:count]


def through_runtime(frames, boxes, count, fps=None, watched=False, **settings):
    """CPU seconds a frame, of which the trackers', log bytes a frame, and each frame's latency."""
    spent, follow = [0.0], DoubtingRecovery.follow

    def timed(recovery):
        began = time.thread_time()
        result = follow(recovery)
        spent[0] += time.thread_time() - began
        return result

    with tempfile.TemporaryDirectory() as folder:
        socket, log, in_hand = Path(folder, "s"), Path(folder, "log"), []
        jitter = np.random.default_rng(0).uniform(0, 5e-4, count).tolist()  # as a sensor's times have
        with edge.Runtime({"socket": socket, "log": log, "models": [MODEL], "boxes": boxes, **settings}) as runtime:
            if watched:
                client = subprocess.Popen([sys.executable, "-c", CLIENT, socket], stdout=subprocess.PIPE, text=True)
                client.stdout.readline()
            DoubtingRecovery.follow, began = timed, time.process_time()
            for index in range(count):
                if fps:
                    time.sleep(1 / fps)
                in_hand.append(time.monotonic())
                runtime.step(frames[index % LOOP], index / 30 + jitter[index])
        total, DoubtingRecovery.follow = time.process_time() - began, follow
        read = list(map(float, client.communicate()[0].split())) if watched else []
        size = sum(path.stat().st_size for path in log.iterdir())
    return total / count, spent[0] / count, size / count, np.subtract(read, in_hand) if fps else None


def as_a_command(source, boxes):
    """Seconds from starting `edgetrack run` to its first frame message, and its peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--socket", f"{folder}/s", "--log", f"{folder}/log", "--model", MODEL, "--json"]
        flags += [f"--box={','.join(map(str, box))}" for box in boxes]
        began, first, peak_kb = time.monotonic(), None, 0
        with subprocess.Popen(
            [*EDGETRACK, "run", source, *flags], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as run:
            for line in run.stdout:
                if line.startswith(b'{"type":"frame"'):
                    first = first or time.monotonic() - began
                elif "VmHWM" in (status := Path(f"/proc/{run.pid}/status").read_text()):
                    peak_kb = int(status.split("VmHWM:")[1].split()[0])
        return first, peak_kb / 1024


def beyond_tracking(frames, boxes, watched):
    """The trackers' time, the rest in words, and log bytes, from the best of a few rounds."""
    rounds = (through_runtime(frames, boxes, FRAMES // len(boxes), watched=watched) for _ in range(ROUNDS))
    total, tracking, logged, _ = min(rounds)
    return tracking, f"{(total - tracking) * 1e3:.3f} ({total / tracking - 1:.0%})", logged


def main():
    cv2.setNumThreads(1)
    print("| Targets | Trackers, ms | The rest, ms | With a client | Latency, ms | Log, B | Start, s | Memory, MB |")
    print("|---" * 8 + "|")
    for name, size in SIZES.items():
        for count in (1, 8):
            frames, boxes = scene(size, count)
            tracking, alone, logged = beyond_tracking(frames, boxes, watched=False)
            watched = beyond_tracking(frames, boxes, watched=True)[1]
            latency = np.median(through_runtime(frames, boxes, 150, fps=30, watched=True)[3])
            with tempfile.TemporaryDirectory() as folder:
                video = cv2.VideoWriter(path := f"{folder}/video.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, size)
                for index in range(10 * LOOP):
                    video.write(frames[index % LOOP])
                video.release()
                starts, peaks = zip(*(as_a_command(path, boxes) for _ in range(3)), strict=True)
            print(
                f"| {count} at {name} | {tracking * 1e3:.3f} | {alone} | {watched} | {latency * 1e3:.2f} "
                f"| {logged:.0f} | {statistics.median(starts):.2f} | {max(peaks):.0f} |",
                flush=True,
            )
    total, _, logged, _ = through_runtime(scene(SIZES["480p"], 0)[0], [], 18_000, acquire={"method": "motion"})
    print(f"\nWaiting for motion at 480p: {total * 1e3:.3f} ms and {logged:.1f} bytes of log a frame")


if __name__ == "__main__":
    main()
