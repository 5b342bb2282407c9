"""Share out patches of motion among the tracks in view. A patch may be one thing, a piece of one, or several."""

from collections.abc import Sequence

from edge.detections import FEW, Patch
from edge.follow.follower import Workspace
from edge.geometry import Box, area, clipped, iou, nesting, share_in, union
from edge.tracks.pieces import MINOR, NEAR, are_pieces, is_fragment, lie_together
from edge.tracks.track import HIDDEN, Origin, State, Track

PATCH_ERROR = 0.08  # in sizes
OWNS = 0.5  # of a track or of a patch, inside the other
RESIZED = 1.7  # a patch that differs this much in area has met something, or is partly hidden...
RESIZE_S = 0.7  # ...unless that lasts
SPLIT_S = 0.15  # for as long, two patches in place of one may be a trick of the light
YOUNG_S = 1.0  # a new track may have been started on a part
BLURRED = 0.35  # a patch with less of a sharp outline is only shade or glare
REMNANT = 0.7  # the likeness of colours that a much smaller patch needs
SIDE = 0.4  # of a track's side; an edge of its group's patch that is this near its own is its own


def share_out(patches: Sequence[Patch], tracks: Sequence[Track], workspace: Workspace, all_wanted: bool) -> list[Patch]:
    """Move the tracks that follow patches, and give what is no track's, with its pieces joined, if that is wanted."""
    tracks = _without_fragments(tracks)
    followers = [track for track in tracks if _follows_patches(track, len(tracks))]
    if not (followers or all_wanted):
        return []
    boxes = {track: clipped(track.box, workspace.size) for track in tracks}
    pieces: dict[Track, list[Patch]] = {}
    grouped: set[Track] = set()
    loose, least = [], OWNS if len(tracks) > FEW else OWNS / 2
    for patch in patches:
        owners = [track for track, box in boxes.items() if nesting(box, patch.box) > least]
        inside = [track for track in owners if share_in(boxes[track], patch.box) > OWNS]
        if len(inside) > 1:
            grouped.update(inside)
            _fit_into(inside, patch.box)
        elif owners:
            pieces.setdefault(max(inside or owners, key=lambda track: iou(boxes[track], patch.box)), []).append(patch)
        elif patch.sizeable:
            loose.append(patch)
    for track in tracks:
        if track.origin is Origin.MOTION:
            track.misses = 0 if track in pieces or track in grouped else track.misses + 1
    takers = {track: own for track, own in pieces.items() if track not in grouped and track in followers}
    free = _join(loose, takers)
    for track, own in takers.items():
        free += _take_pieces(track, own, workspace)
    return free


def _follows_patches(track: Track, in_view: int) -> bool:
    """So does a detector's track that the detector or its follower no longer knows, as when a person falls."""
    if track.origin is Origin.DETECTOR:
        return track.misses > 1 or (track.unseen_since is not None and in_view <= FEW and not track.overlapped)
    return track.origin is Origin.MOTION


def _without_fragments(tracks: Sequence[Track]) -> list[Track]:
    """Of tracks that lie together and have gone nowhere, the oldest stays: they are limbs of one who moves in place."""
    wholes: list[Track] = []
    for track in (track for track in tracks if track.origin is Origin.MOTION):
        if whole := next((other for other in wholes if is_fragment(track, other)), None):
            track.state = State.ENDED
            whole.reshape(union(whole.box, track.box))
        else:
            wholes.append(track)
    return [track for track in tracks if track.state is not State.ENDED]


def _join(loose: list[Patch], takers: dict[Track, list[Patch]]) -> list[Patch]:
    """Give each loose patch to the track or the larger patch that it is a piece of, and give back the others."""
    wholes: list[Patch] = []
    for patch in sorted(loose, key=lambda patch: -area(patch.box)):
        tracks = (track for track, own in takers.items() if any(are_pieces(it.box, patch.box, track) for it in own))
        others = (at for at, whole in enumerate(wholes) if whole.moving and are_pieces(whole.box, patch.box))
        if patch.moving and (track := next(tracks, None)):
            takers[track].append(patch)
        elif patch.moving and (at := next(others, None)) is not None:
            wholes[at] = wholes[at]._replace(box=union(wholes[at].box, patch.box))
        else:
            wholes.append(patch)
    return wholes


def _take_pieces(track: Track, pieces: list[Patch], workspace: Workspace) -> list[Patch]:
    """Give back the pieces that have turned out to be other things."""
    walking, time = track.is_walking, track.time
    first, *rest = sorted(pieces, key=lambda piece: (walking and not piece.moving, -area(piece.box)))
    box, others = first.box, []
    for piece in rest:
        belongs = lie_together(box, piece.box, NEAR) or (piece.moving and are_pieces(first.box, piece.box, track))
        if belongs and (piece.moving or not walking):
            box = union(box, piece.box)
        else:
            others.append(piece)
    rival = next((piece for piece in rest if piece.moving and area(piece.box) > MINOR * area(first.box)), None)
    split = walking and rival is not None and not are_pieces(first.box, rival.box, track)
    ratio = area(box) / area(clipped(track.box, workspace.size))
    resized = not 1 / RESIZED < ratio < RESIZED
    if not (split or resized):
        track.odd_since = None
    elif track.odd_since is None:
        track.odd_since = time
    odd_s = 0.0 if track.odd_since is None else time - track.odd_since
    if split and rival and odd_s > SPLIT_S:
        own = max(first, rival, key=lambda piece: track.likeness(workspace, piece.box))
        box, others, resized, track.odd_since = own.box, [it for it in pieces if it is not own], True, None
    elif resized and track.unseen_since is None and odd_s < RESIZE_S and time - track.born_at > YOUNG_S:
        return others  # the follower is sure, so the patch may be what is wrong
    elif ratio < 1 / RESIZED and not _is_remnant_of(track, first, box, ratio, workspace):
        track.misses += 1
        return others
    if resized:
        track.reshape(box)
    track.take(box, PATCH_ERROR, workspace.size)
    track.hits += track.origin is Origin.MOTION
    track.stood_out = True
    return [piece for piece in others if piece.sizeable]


def _is_remnant_of(track: Track, patch: Patch, box: Box, ratio: float, workspace: Workspace) -> bool:
    """Whether a patch that is much smaller than a track is still its thing, and no shadow or scrap that it has left."""
    return patch.sharpness > BLURRED and (ratio > MINOR or track.likeness(workspace, box) > REMNANT)


def _fit_into(group: list[Track], patch: Box) -> None:
    """Their followers place the members. The patch bounds them, and each of its edges is that of the nearest one."""
    firsts = [min(track.box[axis] for track in group) for axis in (0, 1)]
    lasts = [max(track.box[axis] + track.box[axis + 2] for track in group) for axis in (0, 1)]
    for track in group:
        if track.origin is not Origin.MOTION:
            continue
        if track.box[2] > patch[2] or track.box[3] > patch[3]:
            track.filter.update_size(min(track.box[2], patch[2]), min(track.box[3], patch[3]), PATCH_ERROR)
        middle, edges = [], 0
        for axis in 0, 1:
            start, side, low, high = track.box[axis], track.box[axis + 2], patch[axis], patch[axis] + patch[axis + 2]
            if start == firsts[axis] and abs(start - low) < SIDE * side:
                start, edges = low, edges + 1
            elif start + side == lasts[axis] and abs(start + side - high) < SIDE * side:
                start, edges = high - side, edges + 1
            middle.append(max(min(start, high - side), low) + side / 2)
        if edges and track.hidden < HIDDEN:
            track.see(middle[0], middle[1], PATCH_ERROR)
