"""What a running edgetrack can be told."""

from collections.abc import Callable, Mapping
from typing import Annotated, Literal

import msgspec

from edge import checking
from edge.config import Box, check_box
from edge.errors import InputError
from edge.messages import Message
from edge.settings.zones import Name, Zone

Seconds = Annotated[float, msgspec.Meta(ge=0, le=1e10)]
TargetId = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
OnReply = Callable[[Message], object]


class Command(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, tag_field="command"):
    pass


class Track(Command, tag="track"):
    box: Box

    def __post_init__(self) -> None:
        check_box(self.box)


class Drop(Command, tag="drop"):
    target: TargetId | None = None  # None drops them all


class Mark(Command, tag="mark"):
    """The last few seconds, or from a start to an end. A start alone stays open until an end comes."""

    name: Name
    target: TargetId | None = None
    last_s: Annotated[float, msgspec.Meta(gt=0, le=3600)] | None = None
    start: Seconds | Literal["now"] | None = None
    end: Seconds | Literal["now"] | None = None

    def __post_init__(self) -> None:
        if self.last_s is not None and (self.start, self.end) != (None, None):
            raise InputError("a mark takes either its last seconds, or a start and an end")
        self.name = _trimmed(self.name, "a mark")


class Marked(msgspec.Struct):
    """A mark, quoted from its message."""

    name: Name
    target: TargetId | None
    start: Seconds
    end: Seconds
    time: Seconds


class Unmark(Command, tag="unmark"):
    """Takes back the `mark` that it quotes, or else this run's latest, of this `name` if it has one."""

    name: Name | None = None
    mark: Marked | None = None
    run: Name | None = None  # the quoted mark's, as BOARD-RUN-ID; by default this one
    instead: Marked | None = None

    def __post_init__(self) -> None:
        if not self.mark and (self.run or self.instead):
            raise InputError("`run` and `instead` need the `mark` that is meant")
        if self.mark and self.instead:
            self.instead.name, self.instead.time = _trimmed(self.instead.name, "a mark"), self.mark.time
            if self.instead.end < self.instead.start:
                raise InputError("a mark cannot end before it starts")


class Acquire(Command, tag="acquire"):
    on: bool


class KeepZone(Command, tag="zone"):
    zone: Zone
    replaces: Name | None = None  # a drawn zone, to rename it

    def __post_init__(self) -> None:
        _trimmed(self.zone.name, "a zone")


class RemoveZone(Command, tag="unzone"):
    name: Name


class Reload(Command, tag="reload"):
    pass


class NewAddress(Command, tag="new-address"):
    """Replaces the secret in the page's address."""


class Status(Command, tag="status"):
    pass


def _trimmed(name: str, whose: str) -> str:
    if not name.strip():
        raise InputError(f"{whose} needs a name")
    return name.strip()


_KINDS = {kind.__struct_config__.tag: kind for kind in Command.__subclasses__()}


def parse(data: object) -> Command:
    name = data.get("command") if isinstance(data, Mapping) else None
    if not isinstance(name, str) or name not in _KINDS:
        said = f"there is no command {name[:60]!r}" if isinstance(name, str) else 'expected {"command": NAME, ...}'
        raise InputError(f"{said}; the commands are {', '.join(map(str, _KINDS))}")
    return checking.convert(data, _KINDS[name])
