"""The `[clips]` and `[page]` sections of the config."""

from typing import Annotated

import msgspec

LOOPBACK = ("127.0.0.1", "::1", "localhost")


class ClipsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = False
    before_s: Annotated[float, msgspec.Meta(ge=0, le=30)] = 5.0
    after_s: Annotated[float, msgspec.Meta(ge=0, le=300)] = 5.0


class PageConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = False
    address: Annotated[str, msgspec.Meta(min_length=1)] = "127.0.0.1"  # "0.0.0.0" opens it to the local network
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 0  # 0 takes a free port, and keeps to it
