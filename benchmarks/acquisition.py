"""CPU time of acquisition by motion on the demo's landscape, beside that of tracking one target."""

import time
from collections.abc import Callable, Sequence

import cv2
import numpy as np

import edge
from edge.detect.motion import MotionAcquirer
from edge.sources.demo import Scene
from edge.tracks.targets import Targets

COUNT = 60


def mean_ms(step: Callable[[np.ndarray, int], object], frames: Sequence[np.ndarray]) -> float:
    step(frames[0], 0)
    began = time.process_time()
    for number, frame in enumerate(frames[1:], 1):
        step(frame, number)
    return (time.process_time() - began) / (len(frames) - 1) * 1e3


def motion_ms(frames: Sequence[np.ndarray], fps: int) -> float:
    motion, targets = MotionAcquirer(idle_fps=0), Targets()
    return mean_ms(lambda frame, number: motion.look(frame, number / fps, targets), frames)


def tracking_ms(frames: Sequence[np.ndarray], box: np.ndarray) -> float:
    tracker = edge.Tracker()
    tracker.init(frames[0], box)
    return mean_ms(lambda frame, _: tracker.update(frame), frames)


def main() -> None:
    scene = Scene()
    print("ms a frame    idle, 30 fps  idle, each look  4 things, each look  tracking one")
    for size in (640, 480), (1920, 1080):
        moving = [cv2.resize(scene.render(number), size) for number in range(COUNT)]
        noise = np.random.default_rng(0).integers(0, 6, (7, *moving[0].shape), np.uint8)
        idle = [cv2.add(moving[0], noise[number % 7]) for number in range(COUNT)]
        box = np.multiply(scene.box, np.tile(np.divide(size, scene.size), 2))
        times = motion_ms(idle, 30), motion_ms(idle, 10), motion_ms(moving, 10), tracking_ms(moving, box)
        print(f"{size[1]:>9}p", *(f"{ms:16.3f}" for ms in times))


if __name__ == "__main__":
    main()
