"""Join the cells of the mask into regions, as runs along its rows."""

import numpy as np

from kernels.aot.language import inline, kernel
from kernels.aot.vectors import load, total, view
from kernels.motion.scene import Scene

ROW, START, END, FIRST, NEXT = range(5)  # of a run; FIRST and NEXT are other runs of its region, and NEXT ends in −1


@inline
def first_run(scene: Scene, run: int) -> int:
    first = scene.runs[FIRST]
    while first[run] != run:
        first[run] = first[first[run]]
        run = first[run]
    return run


@inline
def list_runs(scene: Scene, row: int, count: int) -> int:
    runs, x, base = scene.runs, 0, row * scene.width
    while x < scene.width:
        if x % 8 == 0 and total(view(load(scene.mask, base + x, 8), np.int64)) == 0:
            x += 8
        elif scene.mask[base + x]:
            runs[ROW, count], runs[START, count], runs[FIRST, count], runs[NEXT, count] = row, x, count, -1
            while x < scene.width and scene.mask[base + x]:
                x += 1
            runs[END, count] = x
            count += 1
        else:
            x += 1
    return count


@inline
def join_rows(scene: Scene, upper: int, lower: int) -> None:
    runs, a, b = scene.runs, int(scene.row_starts[upper]), int(scene.row_starts[lower])
    while a < scene.row_starts[upper + 1] and b < scene.row_starts[lower + 1]:
        if runs[START, a] <= runs[END, b] and runs[START, b] <= runs[END, a]:
            one, other = first_run(scene, a), first_run(scene, b)
            runs[FIRST, max(one, other)] = min(one, other)
        if runs[END, a] < runs[END, b]:
            a += 1
        else:
            b += 1


@kernel
def find_regions(scene: Scene, reach_rows: int) -> int:
    """Give the number of runs. A region is named by the run that is its own FIRST."""
    runs, count = scene.runs, 0
    scene.row_starts[0] = 0
    for row in range(scene.height):
        scene.row_starts[row + 1] = count = list_runs(scene, row, count)
        for upper in range(max(row - reach_rows, 0), row):
            join_rows(scene, upper, row)
    for run in range(count - 1, -1, -1):
        first = first_run(scene, run)
        if first != run:
            runs[NEXT, run], runs[NEXT, first] = runs[NEXT, first], run
    return count
