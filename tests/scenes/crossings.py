"""How well tracks' crossings of six lines agree with the truth's. The benchmark uses it too."""

from collections import defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

SHARES = 0.3, 0.5, 0.7
LINES = [{"name": f"x{at}", "line": [[at, 0], [at, 1]]} for at in SHARES]
LINES += [{"name": f"y{at}", "line": [[0, at], [1, at]]} for at in SHARES]
WITHIN_S = 1.5


def crossings_of(frames, times, size):
    """When a box's middle gets a fifth of the box past a line, by line and direction."""
    sides, found = {}, defaultdict(list)
    for boxes, time in zip(frames, times, strict=True):
        for id, box in boxes.items():
            for axis, ways in enumerate([("left", "right"), ("up", "down")]):
                for share in SHARES:
                    past = box[axis] + box[axis + 2] / 2 - share * size[axis]
                    if abs(past) > box[axis + 2] / 5:
                        if sides.get((id, axis, share), past > 0) != (past > 0):
                            found[f"{'xy'[axis]}{share}", ways[int(past > 0)]].append(time)
                        sides[id, axis, share] = past > 0
    return found


def f_score(found, scene, times, size):
    true = crossings_of([scene.truth.get(frame, {}) for frame in range(len(times))], times, size)
    found = {key: [time for time in each if time >= times[min(scene.truth)]] for key, each in found.items()}
    near = [abs(np.subtract.outer(each, found.get(key, []))) <= WITHIN_S for key, each in true.items()]
    hits = sum(pairs[linear_sum_assignment(pairs, maximize=True)].sum() for pairs in near)
    return 2 * hits / sum(map(len, [*found.values(), *true.values()]))
