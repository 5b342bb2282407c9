"""The [acquire] section of the config."""

from typing import Annotated

import msgspec


class AcquireConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How targets are picked up when nobody draws a box."""

    # "motion", "off", or the path of an ONNX detector.
    method: str | None = None
    # What a detector should pick up, by name or by number.
    classes: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] = ("person",)
    # Higher starts fewer false tracks and misses more things.
    min_score: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.5
    # Time between runs of a detector. Longer saves power, and finds and corrects later.
    every_s: Annotated[float, msgspec.Meta(ge=0, le=3600)] = 0.2
    # Looks a second while there is nothing to follow; 0 keeps the usual rate.
    idle_fps: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 0.0
    # How long a lost target keeps its id and its slot.
    forget_s: Annotated[float, msgspec.Meta(gt=0, le=1e9)] = 5.0
