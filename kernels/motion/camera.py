"""Tell a moving camera from a moving thing: before a fixed camera, most textured places stay as they were."""

import numpy as np

from kernels.aot.language import kernel
from kernels.aot.vectors import absolute, load, splat, total
from kernels.motion.scene import TILE, Scene

MAX_NOISE = 6.0  # grey levels; a larger difference all over the picture is not a sensor's
MIN_TEXTURE = 1.5  # mean step between neighbouring cells, in the direction where it is smaller
SHIFT_CELLS = 0.6  # a tile is disturbed when it differs as much as a shift of this size would make it
MIN_DISTURBED_SHARE = 0.12  # of all tiles; fewer may be a few things on a blank ground
MIN_SPREAD = 0.17  # their standard deviation across the view, in widths; less may be one large thing in a bare room


@kernel
def measure_tiles(scene: Scene) -> int:
    """Fill `tiles` from the green channel, and give their number."""
    now, background, width = scene.now[1], scene.background[1], scene.width
    across = width // TILE
    count = across * (scene.height // TILE)
    for tile in range(count):
        step_x = step_y = miss = splat(0, np.float32, 8)
        for row in range(TILE - 1):
            i = (tile // across * TILE + row) * width + tile % across * TILE
            here, beside = load(background, i, 8), load(background, i - 1 if tile % across else i + 1, 8)
            step_x += absolute(beside - here)
            step_y += absolute(load(background, i + width, 8) - here)
            miss += absolute(load(now, i, 8) - here)
        scene.tiles[0, tile] = min(total(step_x), total(step_y)) / (TILE * (TILE - 1))
        scene.tiles[1, tile] = total(miss) / (TILE * (TILE - 1))
    return count


@kernel
def measure_noise(scene: Scene, count: int) -> float:
    """What the calmest third of the tiles stay within, by bisection."""
    low, high = 0.0, MAX_NOISE
    for _ in range(6):
        middle, calmer = (low + high) / 2, 0
        for tile in range(count):
            calmer += scene.tiles[1, tile] < middle
        low, high = (middle, high) if 3 * calmer < count else (low, middle)
    return high


@kernel
def camera_moved(scene: Scene) -> bool:
    """Also measures `noise`."""
    count = measure_tiles(scene)
    scene.noise = measure_noise(scene, count)
    across = scene.width // TILE
    steady = disturbed = columns = columns_squared = 0
    for tile in range(count):
        texture, miss = scene.tiles[0, tile], scene.tiles[1, tile]
        if texture > MIN_TEXTURE and max(texture, miss) > 2 * scene.noise:
            if miss > SHIFT_CELLS * texture:
                disturbed += 1
                columns, columns_squared = columns + tile % across, columns_squared + (tile % across) ** 2
            else:
                steady += 1
    widespread = columns_squared * disturbed - columns**2 > (MIN_SPREAD * across * disturbed) ** 2
    return widespread and disturbed > max(1.5 * steady, MIN_DISTURBED_SHARE * count)
