"""Tell a moving camera from a moving thing: before a fixed camera, most textured places stay as they were."""

import numpy as np

from kernels.aot.language import Floats, kernel
from kernels.aot.vectors import absolute, load, minimum, splat, total
from kernels.motion.scene import TILE, Scene

MAX_NOISE = 6.0  # grey levels; a larger difference all over the picture is not a sensor's
NOISE_MARGIN = 1.3
MIN_TEXTURE = 1.5  # mean step between neighbouring cells, in the direction where it is smaller
SHIFT_CELLS = 0.7  # a tile is disturbed when it differs as much as a shift of this size would make it
MIN_DISTURBED_SHARE = 0.12  # of all tiles; fewer may be a few things on a blank ground
MOST = 4  # times as many must be disturbed as are steady, since a crowd close by disturbs many
MIN_SPREAD = 0.17  # their standard deviation across the view, in widths; less may be one large thing in a bare room
FURTHEST_CELLS = 2  # a cell counts for no more than such a shift would change it, so snowflakes count for little
TEXTURE, MISS, SHIFTED = range(3)


@kernel
def measure_tiles(scene: Scene, gain: float) -> int:
    """Fill `tiles` from the green channel, and give their number."""
    now, background, width = scene.now[1], scene.background[1], scene.width
    across = width // TILE
    count = across * (scene.height // TILE)
    for tile in range(count):
        first, lift = tile // across * TILE * width + tile % across * TILE, splat(0, np.float32, 8)
        for row in range(TILE - 1):
            lift += load(now, first + row * width, 8) - load(background, first + row * width, 8)
        lighter = total(lift) / (TILE * (TILE - 1))  # by light or shade, which is no shift
        step_x = step_y = step_now = miss = shifted = splat(0, np.float32, 8)
        for row in range(TILE - 1):
            i = first + row * width
            here, beside = load(background, i, 8), load(background, i - 1 if tile % across else i + 1, 8)
            sideways, down = absolute(beside - here), absolute(load(background, i + width, 8) - here)
            step_x, step_y, miss = step_x + sideways, step_y + down, miss + absolute(load(now, i, 8) - here)
            step_now += absolute(load(now, i + width, 8) - load(now, i, 8))
            shifted += minimum(absolute(load(now, i, 8) - here - lighter), (sideways + down) * (FURTHEST_CELLS / gain))
        texture = min(total(step_x), total(step_y), total(step_now))  # a snowflake that has gone on was no texture
        scene.tiles[TEXTURE, tile] = texture / (TILE * (TILE - 1))
        scene.tiles[MISS, tile] = total(miss) / (TILE * (TILE - 1))
        scene.tiles[SHIFTED, tile] = total(shifted) / (TILE * (TILE - 1))
    return count


@kernel
def calmest(values: Floats, count: int) -> float:
    """What the calmest third of the tiles stay within, by bisection."""
    low, high = 0.0, MAX_NOISE
    for _ in range(6):
        middle, calmer = (low + high) / 2, 0
        for tile in range(count):
            calmer += values[tile] < middle
        low, high = (middle, high) if 3 * calmer < count else (low, middle)
    return high


@kernel
def camera_moved(scene: Scene, gain: float) -> bool:
    """Also measures `noise`. A view that has moved fits best with a low `gain`, which has flattened the background."""
    count = measure_tiles(scene, min(gain, 1.0))
    scene.noise = calmest(scene.tiles[MISS], count)
    floor = NOISE_MARGIN * min(scene.noise, calmest(scene.tiles[TEXTURE], count))  # a sensor's noise is texture too
    across = scene.width // TILE
    steady = disturbed = columns = columns_squared = 0
    for tile in range(count):
        texture, miss = scene.tiles[TEXTURE, tile], scene.tiles[SHIFTED, tile]
        if texture > MIN_TEXTURE * min(gain, 1.0):
            if miss > max(SHIFT_CELLS * texture, floor):
                disturbed += 1
                columns, columns_squared = columns + tile % across, columns_squared + (tile % across) ** 2
            else:
                steady += 1
    widespread = columns_squared * disturbed - columns**2 > (MIN_SPREAD * across * disturbed) ** 2
    return widespread and disturbed > max(MOST * steady, MIN_DISTURBED_SHARE * count)
