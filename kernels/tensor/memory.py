"""What the target has looked like, for telling whether a patch is still of it."""

import numpy as np

from kernels.aot.language import Floats, array, export, inline, record
from kernels.aot.vectors import at, load, splat, sqrt, store, total
from kernels.tensor.graphs import AREA
from kernels.tensor.particles import Particles
from kernels.tensor.similarity import DESCRIPTOR, Blocks, describe, similarity
from kernels.tensor.warp import Region, warp

BLANK = 30.0  # added to each squared norm, which is about AREA, so that a blank patch is like nothing


@record
class Memory:
    like_last: float  # the correlation of the patch last compared with the last result
    like_blocks: float  # its block similarity with the usual descriptor
    seen: Floats = array(np.float32, AREA)
    last: Floats = array(np.float32, AREA)
    seen_blocks: Floats = array(np.float32, DESCRIPTOR)
    usual_blocks: Floats = array(np.float32, DESCRIPTOR)  # a running mean


@inline
def correlation(a: Floats, b: Floats) -> float:
    ab = aa = bb = splat(0, np.float32, 16)
    for block in range(AREA // 16):
        x, y = load(a, 16 * block, 16), load(b, 16 * block, 16)
        ab, aa, bb = ab + x * y, aa + x * x, bb + y * y
    return float(total(ab) / sqrt((total(aa) + BLANK) * (total(bb) + BLANK)))


@inline
def blend(out: Floats, new: Floats, rate: float, count: int) -> None:
    for block in range(count // 16):
        seen = load(new, 16 * block, 16) + 1e-6  # or a blank target would decay into slow, subnormal floats
        store(out, 16 * block, load(out, 16 * block, 16) * (1 - rate) + seen * rate)


@export
def compare_found(memory: Memory, blocks: Blocks, particles: Particles, region: Region) -> None:
    blend(memory.seen, warp(region, particles.found), 1.0, AREA)
    describe(blocks, at(memory.seen, 0), memory.seen_blocks[:])
    memory.like_last = correlation(memory.seen, memory.last)
    memory.like_blocks = similarity(memory.seen_blocks[:], memory.usual_blocks[:])


@export
def keep_compared(memory: Memory, rate: float) -> None:
    blend(memory.last, memory.seen, 1.0, AREA)
    blend(memory.usual_blocks, memory.seen_blocks, rate, DESCRIPTOR)
