"""The exact search for each stream's most violated constraints.

`worth` holds three numbers a tick: the sums, over all earlier ticks, of their worth to a segment's first half and to
its second half, and this tick's own worth as a last tick. So f of any segment costs the same.
A segment is its first tick and the tick after its last; equal ones make the empty segment.
"""

import numpy as np

from kernels.aot.language import Doubles, Longs, export, inline, kernel

STAGES = 4  # of an event, each with its own worst constraints: more in a round makes for fewer rounds
QUIET, BEATS_ALL, FIRES, BEATS_EARLIER, KINDS = 0, 1, 2, 2 + STAGES, 2 + 2 * STAGES
VIOLATION, MU, DELTA, PART_STOP, RIVAL_START, RIVAL_STOP = range(6)  # a constraint; its part starts with the event
FIELDS = 6


@inline
def _f(worth: Doubles, start: int, stop: int) -> float:
    middle = start + (stop - start) // 2
    first, second = worth[3 * middle] - worth[3 * start], worth[3 * stop + 1] - worth[3 * middle + 1]
    return float(first + second + worth[3 * stop - 1])


@inline
def _offer(
    out: Doubles, slot: int, margin: float, mu: float, delta: float, part_stop: int, start: int, stop: int
) -> None:
    at, violation = slot * FIELDS, mu * (delta - margin)
    if violation > out[at + VIOLATION]:
        out[at + VIOLATION], out[at + MU], out[at + DELTA] = violation, mu, delta
        out[at + PART_STOP], out[at + RIVAL_START], out[at + RIVAL_STOP] = part_stop, start, stop


@kernel
def _best_by_last_tick(worth: Doubles, first: int, end: int, shortest: int, longest: int, best: Doubles) -> None:
    for stop in range(first + 1, end + 1):
        highest = -np.inf
        for start in range(max(first, stop - longest), stop - shortest + 1):
            highest = max(highest, _f(worth, start, stop))
        best[stop] = highest


@export
def search(
    worth: Doubles,
    streams: Longs,
    count: int,
    shortest: int,
    longest: int,
    alpha: float,
    beta: float,
    best: Doubles,
    out: Doubles,
) -> None:
    """For each stream (first tick, event start, event stop, end) write KINDS constraints to the zeroed `out`."""
    for i in range(count):
        first, onset, over, end = streams[4 * i], streams[4 * i + 1], streams[4 * i + 2], streams[4 * i + 3]
        slot = KINDS * i
        _best_by_last_tick(worth, first, end, shortest, longest, best)
        loudest = first
        for stop in range(first + 1, onset + 1):
            if loudest == first or best[stop] > best[loudest]:
                loudest = stop
        loud_start, loud = first, -np.inf
        for start in range(max(first, loudest - longest), loudest - shortest + 1):
            if _f(worth, start, loudest) > loud:
                loud_start, loud = start, _f(worth, start, loudest)
        _offer(out, slot + QUIET, -loud, 1.0, 1.0, onset, loud_start, loudest)

        for now in range(onset + shortest, over + 1):
            seen = (now - onset) / (over - onset)
            mu = 1.0 if seen >= beta else (seen - alpha) / (beta - alpha) if seen > alpha else 0.0
            if mu == 0:
                continue
            stage = STAGES * (now - onset - 1) // (over - onset)
            part, kind = _f(worth, onset, now), BEATS_ALL if now == over else BEATS_EARLIER + stage
            _offer(out, slot + FIRES + stage, part, mu, 1.0, now, first, first)
            _offer(out, slot + kind, part - loud, mu, 1.0, now, loud_start, loudest)
            for stop in range(onset + 1, (end if now == over else now) + 1):
                if mu * (1 + best[stop] - part) <= out[(slot + kind) * FIELDS + VIOLATION]:
                    continue  # Δ is at most 1, so no segment that stops here can be the worst
                for start in range(max(first, stop - longest), stop - shortest + 1):
                    shared = max(0, min(stop, now) - max(start, onset))
                    delta = 1 - 2 * shared / (now - onset + stop - start)
                    _offer(out, slot + kind, part - _f(worth, start, stop), mu, delta, now, start, stop)
