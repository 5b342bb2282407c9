"""The `[clips]` section of the config."""

from typing import Annotated

import msgspec


class ClipsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = False
    before_s: Annotated[float, msgspec.Meta(ge=0, le=30)] = 5.0
    after_s: Annotated[float, msgspec.Meta(ge=0, le=300)] = 5.0
