"""One look at the scene."""

from kernels.aot.language import export, kernel
from kernels.aot.maths import clamp
from kernels.motion.blobs import find_blobs
from kernels.motion.camera import camera_moved
from kernels.motion.ghosts import bridge_plain_things, mend_ghosts
from kernels.motion.pan import measure_pan  # noqa: F401
from kernels.motion.scene import MAX_CELLS, MAX_WIDTH, TILE, Scene, hold, learn, mark, relight, restart, unpack
from kernels.tracker.sampling import Frame, Patch, sample


@export
def start(scene: Scene, frame: Frame, patch: Patch) -> None:
    """Lay a grid of nearly square cells over the frame, and take the frame as the background."""
    tiles, across = MAX_CELLS // TILE**2, 2
    while (across + 0.5) ** 2 * frame.height < tiles * frame.width and across < MAX_WIDTH // TILE:
        across += 1
    scene.width, scene.height = across * TILE, tiles // across * TILE
    take_in(scene, frame, patch)
    hold(scene, 0)
    restart(scene)


@export
def look(scene: Scene, frame: Frame, patch: Patch, elapsed_s: float, targets: int) -> int:
    """Give the number of `blobs`, or −1 if the whole view has changed. The first `targets` of `boxes` are held."""
    take_in(scene, frame, patch)
    hold(scene, targets)
    if camera_moved(scene, relight(scene)):
        restart(scene)
        return -1
    mark(scene, clamp(elapsed_s, 0, 60))
    learn(scene, clamp(elapsed_s, 0, 60))
    bridge_plain_things(scene)
    mend_ghosts(scene)
    find_blobs(scene)
    return scene.count


@kernel
def take_in(scene: Scene, frame: Frame, patch: Patch) -> None:
    step_x, step_y = frame.width / scene.width, frame.height / scene.height
    sample(frame, patch, frame.width / 2, frame.height / 2, step_x, step_y, scene.width, scene.height)
    unpack(scene, patch.pixels)
