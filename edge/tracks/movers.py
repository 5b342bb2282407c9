"""Start tracks on patches that are things on their way, and not on those that flicker, sway or flit about."""

import math
from collections.abc import Sequence
from functools import reduce

from edge.detections import Detection, Patch
from edge.geometry import Size, area, grown, iou, is_near, share_in, shift, size_of, touches_edge, union
from edge.tracks.association import associate
from edge.tracks.patches import BLURRED, OWNS, PATCH_ERROR
from edge.tracks.pieces import ABOUT, are_pieces
from edge.tracks.stage import Stage
from edge.tracks.track import WALKED, Origin, State, Track

TRAVEL, PALE_TRAVEL = 0.25, 0.8  # sizes that it must go: if it is opaque, and if it might be a shadow
SHARP, PALE_SHARP = 0.4, 0.65  # and how much of its outline must be sharp
STEADY_IOU, STEADY_RATIO = 0.5, 1.5  # of a patch and its prediction, and of their areas
MIN_LOOKS, MAX_LOOKS = 2, 5  # steady ones in a row; one more for each size a second, since insects are quick
BENDING_LOOKS = 4  # after this many, one side moving is enough, as when a person comes in or stands up
LARGE, LARGE_TRAVEL = 0.015, 0.1  # of the picture: that is no weather, and things so near are seldom steady
WAKE_S = 1.5  # for as long, what moves where a thing went out is its shadow or its heel
SCATTERED = 1.4  # times the longest side of any patch


def take_movers(stage: Stage, patches: Sequence[Patch]) -> None:
    """These are the patches that no track in view has taken."""
    tracks, workspace = stage.roster.tracks, stage.workspace
    waiting = [it for it in tracks if it.origin is Origin.MOTION and it.state in (State.TENTATIVE, State.LOST)]
    pairs = associate(waiting, [Detection(patch.box) for patch in patches], stage.time, workspace)
    is_busy = any(track.has_walked for track in tracks) or _are_scattered(stage.patches or ())
    for track in (track for track in waiting if track.state is not State.ENDED):  # it may just have made way
        if track not in pairs or (track.id and patches[pairs[track].at].sharpness < BLURRED):
            track.misses += 1
            continue
        patch = patches[pairs[track].at]
        is_thing = track.id or (_has_travelled(track, patch, workspace.size) and not _is_limb(track, stage))
        if pairs[track].reshaped or not (track.id or track.steady_looks):
            track.reshape(patch.box)
        track.take(patch.box, PATCH_ERROR, workspace.size)
        track.hits, track.misses, track.stood_out, track.support = track.hits + 1, 0, True, 1.0
        if is_thing and not track.id:
            pieces = (other.box for other in patches if other.moving and are_pieces(patch.box, other.box, track))
            track.reshape(reduce(union, pieces, track.box))
            came_in = touches_edge(track.first_box, workspace.size) and not stage.was_there_at_start(track)
            track.has_walked = came_in or is_busy
        if is_thing:
            stage.show(track)
    taken = {match.at for match in pairs.values()}
    for index, patch in enumerate(patches):
        if patch.moving and index not in taken:
            stage.roster.add(Track(Origin.MOTION, patch.box, stage.time, PATCH_ERROR))


def _are_scattered(patches: Sequence[Patch]) -> bool:
    """Whether what moves is too far apart to be the limbs of one."""
    boxes = [patch.box for patch in patches if patch.moving and patch.sizeable and patch.opaque]
    return bool(boxes) and max(reduce(union, boxes)[2:]) > SCATTERED * max(max(box[2:]) for box in boxes)


def _has_travelled(track: Track, patch: Patch, size: Size) -> bool:
    box, expected = patch.box, track.box
    large = area(box) > LARGE * size[0] * size[1] and patch.opaque and patch.moving and patch.sharpness > BLURRED
    if large and track.hits > 1 and math.hypot(*shift(track.first_box, box)) > LARGE_TRAVEL * size_of(box):
        return True
    in_place = iou(box, expected) > (STEADY_IOU if track.hits > 1 else STEADY_IOU / 2)  # at first it has no speed
    in_size = 1 / STEADY_RATIO < area(box) / area(expected) < STEADY_RATIO
    sharp = patch.sharpness > (SHARP if patch.opaque else PALE_SHARP)
    if track.misses or not (in_place and in_size and patch.moving and sharp):
        track.steady_looks, track.steady_from = 0, box
        return False
    track.steady_looks, start = track.steady_looks + 1, track.steady_from
    across, down = _slide(start[0], start[2], box[0], box[2]), _slide(start[1], start[3], box[1], box[3])
    if track.steady_looks >= BENDING_LOOKS:
        across, down = shift(start, box)
    far_enough = math.hypot(across, down) > (TRAVEL if patch.opaque else PALE_TRAVEL) * size_of(box)
    return far_enough and track.steady_looks >= min(MIN_LOOKS + int(track.speed), MAX_LOOKS)


def _is_limb(track: Track, stage: Stage) -> bool:
    """Inside another, or where one has just gone out, it is a part or the shadow of that.

    Beside one who has gone nowhere, it must walk off to be another.
    """
    if any(
        stage.time - then < WAKE_S and share_in(track.box, grown(box, size_of(box))) > OWNS
        for then, box in stage.departures
    ) and touches_edge(track.box, stage.workspace.size):
        return True
    return any(
        share_in(track.box, other.box) > OWNS
        or (not other.has_walked and track.travel < WALKED and is_near(other.box, track.box, ABOUT))
        for other in stage.roster.tracks
        if other.state is State.TRACKING
    )


def _slide(start_then: float, size_then: float, start: float, size: float) -> float:
    """How far both ends of a span have gone the same way. What only grows or shrinks has gone nowhere."""
    first, last = start - start_then, start + size - start_then - size_then
    return min(abs(first), abs(last)) if first * last > 0 else 0.0
