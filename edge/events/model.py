"""The event model file: JSON, with numbers and names only, checked in full before a kernel sees it."""

from os import PathLike
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta

from edge.errors import InputError
from edge.events.channels import channel_names, is_boxed
from edge.settings.zones import Name, Side, Zone

FORMAT, VERSION = "edgetrack-events", 1
MAX_BYTES = 8 << 20
MAX_EVENTS = 16
MAX_INPUTS = 160
MAX_TICKS = 256
CODES = 64

Number = Annotated[float, Meta(ge=-1e16, le=1e16)]
Small = Annotated[float, Meta(ge=-1e9, le=1e9)]
Share = Annotated[float, Meta(gt=0, le=1)]
Seconds = Annotated[float, Meta(ge=1e-4, le=1e7)]
Ticks = Annotated[int, Meta(ge=1, le=MAX_TICKS)]


class Clock(msgspec.Struct, frozen=True):
    """How frames become ticks of channels."""

    period_s: Seconds
    gap_s: Seconds  # a longer gap between frames starts afresh
    fast: Share  # of a change, that each running mean takes up in a tick
    slow: Share
    middle_x: Number = 0.0  # of the training boxes, from which `box:offside` is measured

    def __post_init__(self) -> None:
        if not self.period_s <= self.gap_s <= MAX_TICKS * self.period_s:
            raise InputError(f"gap_s must be 1 to {MAX_TICKS} periods")


class Channel(msgspec.Struct, frozen=True):
    """How one channel is standardised, and its part in each code."""

    name: str
    mean: Number
    scale: Number
    centres: Annotated[tuple[Small, ...], Meta(min_length=CODES, max_length=CODES)]
    sharpness: Annotated[tuple[Annotated[float, Meta(ge=0, le=1e9)], ...], Meta(min_length=CODES, max_length=CODES)]


class Encoder(msgspec.Struct, frozen=True):
    """How a tick's channels become features: the codes, and then the channels themselves."""

    channels: tuple[Channel, ...]
    bumps: Annotated[int, Meta(ge=0, le=CODES)]


class Scorer(msgspec.Struct, frozen=True):
    """f of a segment. The rows are for each tick of its first half, each of its second half, and its last tick."""

    shortest: Ticks
    longest: Ticks
    weights: tuple[tuple[Small, ...], tuple[Small, ...], tuple[Small, ...]]
    offsets: tuple[Small, Small, Small]


class Event(msgspec.Struct, frozen=True, omit_defaults=True):
    """The detector of one named event."""

    name: Name
    threshold: Number
    length_s: Seconds  # of a typical event
    hold_s: Seconds  # an alert ends when the score has been at or under the threshold for longer than this
    clock: Clock
    encoder: Encoder
    scorer: Scorer
    zone: Zone | None = None

    def __post_init__(self) -> None:
        if any(len(row) != CODES + len(self.encoder.channels) for row in self.scorer.weights):
            raise InputError("each row of weights needs a number for every code and channel")
        if self.scorer.shortest > self.scorer.longest:
            raise InputError("the shortest segment is longer than the longest")


class Model(msgspec.Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    inputs: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=MAX_INPUTS)]
    size: tuple[Side, Side] | None = None  # of the training pictures; boxes are scaled to it
    events: Annotated[tuple[Event, ...], Meta(min_length=1, max_length=MAX_EVENTS)]

    def __post_init__(self) -> None:
        known = set(channel_names(self.inputs))
        if len(set(self.inputs)) < len(self.inputs) or len({event.name for event in self.events}) < len(self.events):
            raise InputError("two inputs or two events have the same name")
        for event in self.events:
            names = [channel.name for channel in event.encoder.channels]
            if len(known.intersection(names)) < len(names):
                raise InputError(f"event {event.name!r} repeats a channel, or has one that its inputs do not give")
            if event.zone and not is_boxed(self.inputs):
                raise InputError(f"event {event.name!r} has a zone, but the inputs have no box")


class _Header(msgspec.Struct):
    format: str
    version: int


def decode_model(data: bytes) -> Model:
    if len(data) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MB")
    try:
        header = msgspec.json.decode(data, type=_Header)
    except RecursionError:
        raise InputError("it is nested too deeply") from None
    if header.format != FORMAT:
        raise InputError(f"its format is {header.format[:40]!r}, not {FORMAT!r}")
    if header.version != VERSION:
        raise InputError(f"it has format version {header.version}, and this release reads {VERSION}: upgrade edgetrack")
    return msgspec.json.decode(data, type=Model)


def load_model(path: str | PathLike[str]) -> Model:
    if Path(path).exists() and not Path(path).is_file():  # opening a pipe would wait for ever
        raise InputError(f"{path} is not a usable event model: it is not a file")
    with Path(path).open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    try:
        return decode_model(data)
    except (ValueError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is not a usable event model: {error}") from None
