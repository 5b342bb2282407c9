"""Random flights in the demo scene, with dives among other manoeuvres."""

import numpy as np

from edge.sources.demo import FPS, Flight, eased

TOP, BOTTOM = 90, 370  # of the balloon's middle


def random_flight(seed: int, duration_s: float, dive_every_s: float = np.inf, cloud_every_s: float = np.inf) -> Flight:
    random = np.random.default_rng(seed)
    time = np.arange(round(duration_s * FPS)) / FPS

    def sway(pixels: float, slowest_s: float, quickest_s: float) -> np.ndarray:
        return pixels * np.sin(2 * np.pi * (time / random.uniform(quickest_s, slowest_s) + random.random()))

    x = 320 + sway(220, 70, 30) + sway(12, 9, 4)
    height = 84 + sway(22, 40, 15)
    level = random.uniform(TOP, 220)
    y, dives, hidden = level + sway(8, 7, 4), [], []
    now = random.uniform(1, 3)
    next_dive, next_cloud = dive_every_s * random.uniform(0.3, 0.8), cloud_every_s * random.uniform(0.1, 0.6)
    while now < duration_s - 4:
        if now >= next_dive and level < 200:
            lasts, goal = random.uniform(1.7, 2.3), min(level + random.uniform(150, 230), BOTTOM)
            dives.append((now, now + lasts))
            next_dive += dive_every_s
        elif now >= next_cloud:
            lasts, goal = 3.0, level
            hidden.append(now + 1.5)
            next_cloud += cloud_every_s
        else:  # a climb of any speed, or a gentle descent
            goal = random.uniform(TOP, min(level + 70, 195 if now >= next_dive else 280))
            lasts = random.uniform(1.5, 4) if goal < level else random.uniform(2.5, 5)
        y += (goal - level) * eased(time, now, now + lasts)
        level, now = goal, now + lasts + random.uniform(0.5, 2)
    return Flight(np.column_stack([x, y, height]), tuple(dives), tuple(hidden))
