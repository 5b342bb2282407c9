"""Which box is which thing: one optimal assignment, by place, size and colours."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from edge.detections import Detection
from edge.follow.colours import Colours
from edge.follow.follower import Workspace
from edge.geometry import Box, iou, nesting, shift
from edge.tracks.assignment import assign
from edge.tracks.track import EMERGING, OVERLAPPED, Origin, State, Track, is_emerging

# A pair's gain is the log of how much likelier the box is to be that track's than a new thing's.
SAME_PLACE = 8.5  # for a box just where a well-known track should be
PLACE_ERROR, WIDTH_ERROR, HEIGHT_ERROR = 0.15, 0.25, 0.12  # of a box, in its sizes
UNSEEN_DRIFT = 0.16  # sizes that a follower may have strayed in a second
MAX_SPREAD = 1.5  # sizes; the furthest that a lost thing is thought to stray, as one standard deviation
TAIL = 4.0  # degrees of freedom: boxes of parts, and of things that bend, are far off more often than a Gaussian says
EVEN_LIKENESS, PER_LIKENESS = 0.85, 25.0  # colours this alike say nothing either way, and what more or less adds
STRANGER = 0.75  # a track that has been out of sight never takes a box whose colours are less alike
PER_SCORE, OTHER_CLASS, UNCONFIRMED = 2.0, 3.0, 1.5
JUST_S, IN_PLACE = 1.0, 0.4  # since a track was seen, and how much of the smaller box is inside the other
CHOSEN_IOU = 0.5  # a person may have chosen a part, such as a face, which must not grow into the whole


class Match(NamedTuple):
    at: int  # in the detections
    reshaped: bool  # its box has nothing like the track's shape


def associate(
    tracks: Sequence[Track], found: Sequence[Detection], time: float, workspace: Workspace, min_score: float = 0.0
) -> dict[Track, Match]:
    """Each track's detection. They were seen at `time`, in the frame that the workspace holds.

    One thing does not vanish just as another of its colours appears in its place. So a detection that would start
    a track goes to one that is left over there, whatever its shape: that is someone who has fallen or come closer.
    """
    colours = cache(lambda at: Colours(workspace, found[at].box))
    usual = assign([_gains(track, found, time, workspace, colours) for track in tracks])
    owned = {at for row, at in usual.items() if tracks[row].id}
    new = {at: each for at, each in enumerate(found) if at not in owned and each.score >= min_score}
    left_over = [track for row, track in enumerate(tracks) if new and row not in usual]
    reshaped = assign([_gains_in_place(track, new, time, colours) for track in left_over])
    matches = {tracks[row]: Match(at, False) for row, at in usual.items() if at not in reshaped.values()}
    return matches | {left_over[row]: Match(at, True) for row, at in reshaped.items()}


def _gains(
    track: Track, found: Sequence[Detection], time: float, workspace: Workspace, colours: Callable[[int], Colours]
) -> dict[int, float]:
    expected, options = track.box_at(time), {}
    drift = UNSEEN_DRIFT**2 * min(track.seen_at - track.measured_at, 1)
    variance = min(track.filter.place.value + drift, MAX_SPREAD**2) + PLACE_ERROR**2
    reach = math.sqrt(2 * SAME_PLACE * variance) * track.filter.size + track.filter.w
    out_of_sight = track.state is not State.TRACKING or (track.unseen_since is not None and not track.overlapped)
    for at, detection in enumerate(found):
        if abs(detection.box[0] - expected[0]) > reach:
            continue
        gain = _gain_by_box(track, expected, variance, detection, workspace)
        if gain > PER_LIKENESS * (EVEN_LIKENESS - 1) and track.colours:
            likeness = track.colours.likeness(colours(at))
            if likeness < STRANGER and out_of_sight:
                continue
            gain += PER_LIKENESS * (likeness - EVEN_LIKENESS)
        if gain > 0:
            options[at] = gain
    return options


def _gains_in_place(
    track: Track, new: dict[int, Detection], time: float, colours: Callable[[int], Colours]
) -> dict[int, float]:
    alone = track.overlapped < OVERLAPPED and track.state in (State.TRACKING, State.LOST)
    if not (track.colours and alone and time - track.seen_at < JUST_S) or track.origin is Origin.CHOSEN:
        return {}
    place = track.box_at(time) if track.state is State.TRACKING else track.last_box
    there = (at for at, each in new.items() if nesting(place, each.box) > IN_PLACE and not differ_in_class(track, each))
    return {at: alike for at in there if (alike := track.colours.palette_likeness(colours(at))) > STRANGER}


def _gain_by_box(track: Track, expected: Box, variance: float, detection: Detection, workspace: Workspace) -> float:
    if track.origin is Origin.CHOSEN:
        overlap = iou(expected, detection.box)
        return 2 * SAME_PLACE * overlap if overlap > CHOSEN_IOU and not track.disowns(detection.box) else -math.inf
    box = track.completed(detection.box, workspace.size)
    (dx, dy), shape = shift(expected, box), track.filter.shape.value
    if is_emerging(expected, box, workspace.size):
        variance, shape = variance + EMERGING**2 / 4, shape + EMERGING**2
    away = (dx * dx + dy * dy) / (expected[2] * expected[3] * variance)
    wider, higher = math.log(box[2] / expected[2]), math.log(box[3] / expected[3])
    reshaped = wider * wider / (WIDTH_ERROR**2 + shape) + higher * higher / (HEIGHT_ERROR**2 + shape)
    gain = SAME_PLACE - away / 2 - math.log(variance / PLACE_ERROR**2) - TAIL * math.log1p(reshaped / 2 / TAIL)
    gain += PER_SCORE * math.log(max(detection.score, 0.01))
    if differ_in_class(track, detection):
        gain -= OTHER_CLASS
    return gain - UNCONFIRMED * (track.state is State.TENTATIVE)


def differ_in_class(track: Track, detection: Detection) -> bool:
    return None not in (track.label, detection.label) and track.label != detection.label
