"""Share streams among folds, keeping together a board if it can, else a run, else a stretch of time."""

from itertools import pairwise

import numpy as np

from edge_tools.training.streams import Stream

FOLDS = 5
MAX_SHARE = 0.7  # of the events in one fold, or what is left is too little to train on


def split(streams: list[Stream], name: str) -> tuple[list[list[Stream]], str]:
    """The folds, and a word for what was kept together."""
    total = _events(streams, name)
    for kept in "board", "run":
        groups: dict[str, list[Stream]] = {}
        for stream in streams:
            groups.setdefault(getattr(stream, kept), []).append(stream)
        folds = _deal(list(groups.values()), name)
        if max(_events(fold, name) for fold in folds) <= MAX_SHARE * total:
            return folds, kept if any(stream.board != stream.run for stream in streams) else "recording"
    stretches = [stretch for run in groups.values() for stretch in _stretches(run, name, -(-total // FOLDS))]
    return _deal(stretches, name), "stretch of time"


def _events(streams: list[Stream], name: str) -> int:
    return sum(len(stream.events(name)) for stream in streams)


def _deal(groups: list[list[Stream]], name: str) -> list[list[Stream]]:
    """Even out the events, and then the frames."""
    sizes = np.array([(_events(group, name), sum(len(stream.times) for stream in group)) for group in groups])
    folds: list[list[Stream]] = [[] for _ in range(min(FOLDS, int(np.count_nonzero(sizes[:, 0]))))]
    loads = np.zeros((len(folds), 2), int)
    for index in np.argsort(-sizes[:, 0], kind="stable"):
        lightest = loads[:, 0 if sizes[index, 0] else 1].argmin()
        folds[lightest] += groups[index]
        loads[lightest] += sizes[index]
    return folds


def _stretches(run: list[Stream], name: str, events_each: int) -> list[list[Stream]]:
    """Cut a run in time, halfway between events."""
    events = sorted(event for stream in run for event in stream.events(name))
    cuts, over, waiting = [-np.inf], -np.inf, 0
    for event in events:
        if waiting >= events_each and event.start > over:
            cuts.append((over + event.start) / 2)
            waiting = 0
        over, waiting = max(over, event.end), waiting + 1
    parts = ([stream.part(start, end) for stream in run] for start, end in pairwise([*cuts, np.inf]))
    return [[stream for stream in part if len(stream.times)] for part in parts]
