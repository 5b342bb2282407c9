"""The [acquire] section of the config."""

from typing import Annotated

import msgspec


class AcquireConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How targets are picked up when nobody draws a box."""

    # "motion", "off", the name of a known detector, or the path of an ONNX one.
    method: str | None = None
    # What a detector should pick up, by name or by number.
    classes: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] = ("person",)
    # Higher starts fewer false tracks and misses more things.
    min_score: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.5
    # A detector may cost one look at the whole picture in this time. Longer saves power, and finds and corrects later.
    every_s: Annotated[float, msgspec.Meta(ge=0, le=3600)] = 0.2
    # Looks a second while there is nothing to follow; 0 keeps the usual rate.
    idle_fps: Annotated[float, msgspec.Meta(ge=0, le=1000)] = 0.0
    # How long a lost target keeps its id.
    forget_s: Annotated[float, msgspec.Meta(gt=0, le=1e9)] = 5.0

    def __post_init__(self) -> None:
        if self.method and (word := self.method.strip().lower()) in ("motion", "off"):
            msgspec.structs.force_setattr(self, "method", word)

    @property
    def detector(self) -> str | None:
        return None if self.method in (None, "", "motion", "off") else self.method
