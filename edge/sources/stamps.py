"""True times for a video's frames, from stamps that damage, joining or the container have disturbed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edge.geometry import Image

STRAYS = 8  # after damage a decoder gives up to this many frames late; more of them are a new recording
GAP = 1.5  # periods


class Stamped(NamedTuple):
    image: Image
    time: float
    lasts_s: float = 0.0  # until the next; it is known only after a gap


def in_order(frames: Iterable[Stamped], period_s: float) -> Iterator[Stamped]:
    """Times never go back. A frame that is out of turn is left out, and a recording that was joined on continues."""
    last: float | None = None  # the stamp of the last frame given
    shift = 0.0
    ahead: Stamped | None = None  # after a gap, until the next one shows that its stamp is true
    behind: list[Stamped] = []

    def give(frame: Stamped, lasts_s: float = 0.0) -> Stamped:
        nonlocal last
        last = frame.time
        return Stamped(frame.image, frame.time + shift, lasts_s)

    def continued() -> Iterator[Stamped]:
        nonlocal shift
        for frame in behind:
            if last is not None and frame.time <= last:
                shift += last + period_s - frame.time
            yield give(frame)

    for frame in frames:
        if ahead and not (last is not None and last < frame.time < ahead.time):
            yield give(ahead, frame.time - ahead.time)
        ahead = None
        if last is not None and (frame.time < last or frame.time == last == 0):
            behind.append(frame)
            if len(behind) <= STRAYS:
                continue
            yield from continued()
        elif last is not None and frame.time - last > GAP * period_s:
            ahead = frame
        else:
            yield give(frame)
        behind = []
    if ahead:
        yield give(ahead)
    if behind and behind[0].time == 0:  # the last frames of an AVI come without times
        yield from continued()
