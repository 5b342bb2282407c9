"""The names of the channels that the kernels work out from a model's inputs, in the kernels' order."""

from collections.abc import Sequence

from edge.events.steps import BOX

VIEWS = ("level", "fast", "slow", "activity")
BOX_SIGNALS = ("x", "y", "shape", "size")
MOTION = ("sideways", "speed", "heading", "arrival")


def box_first(inputs: Sequence[str]) -> tuple[str, ...]:
    """The order in which the kernels take the inputs."""
    return (*BOX, *(name for name in inputs if name not in BOX)) if is_boxed(inputs) else tuple(inputs)


def is_boxed(inputs: Sequence[str]) -> bool:
    return set(BOX) <= set(inputs)


def channel_names(inputs: Sequence[str]) -> list[str]:
    """Each is `family:signal:view`, where the family is `box`, `zone` or `input`."""
    signals = [f"input:{name}" for name in box_first(inputs)] + ["zone:distance", "box:offside"]
    if is_boxed(inputs):
        signals[: len(BOX)] = [f"box:{name}" for name in BOX_SIGNALS]
    motion = [
        f"{family}:{name}:{view}"
        for view in ("fast", "slow")
        for family, name in zip(("box", "box", "zone", "zone"), MOTION, strict=True)
    ]
    return ["zone:nearness:level", *motion, *(f"{signal}:{view}" for signal in signals for view in VIEWS)]
