"""When an acquired track is lost, found again by its follower, has left, or ends."""

from edge.follow.follower import Workspace
from edge.geometry import Size, area, centre, clipped, touches_edge
from edge.tracks.patches import PATCH_ERROR, REMNANT
from edge.tracks.track import DESERTED, HIDDEN, OVERLAPPED, SUPPORTED, State, Track

COAST_S, BEHIND_S = 0.3, 0.9  # for as long, an unseen track is shown where it should be: in the open, behind another
PATCH_S = 0.15  # and until the next look for motion, if only a part of its box stands out
MISSES, MISSED_S = 2, 0.5  # looks and time after which a track needs other grounds to stay
SAME_COLOURS = 0.85
WHOLE, GONE = 0.9, 0.15  # shares of its box that are still in the picture
TENTATIVE_S = 2.5
REMAINS_S = 1.0  # what stays this long in the place of a lost track, with its colours, is that track
PATIENCE = 24  # times `forget_s`


def next_state(track: Track, workspace: Workspace, forget_s: float) -> State:
    time, size = track.time, workspace.size
    if track.state is State.ENDED:
        return State.ENDED
    if track.state is State.TENTATIVE:
        return State.ENDED if track.misses >= MISSES or time - track.measured_at > TENTATIVE_S else State.TENTATIVE
    inside = area(clipped(track.box, size)) / area(track.box)
    if track.state is State.LEFT or (track.state is State.LOST and (inside < GONE or is_gone(track, forget_s))):
        return State.ENDED
    if inside < GONE:
        return State.LEFT
    if track.state is State.LOST:
        found = track.seen_at == time and not is_deserted(track) and _keeps_colours(track, workspace)
        lies_there = track.waits and remains(track) and time - track.seen_at > REMAINS_S
        if lies_there and track.likeness(workspace, track.box) > REMNANT:
            track.see(*centre(track.box), PATCH_ERROR)
            return State.TRACKING
        return State.TRACKING if found else State.LOST
    if track.measured_at == time or not (
        _is_unseen(track, inside) or is_deserted(track) or _is_disowned(track, workspace)
    ):
        return State.TRACKING
    return State.LEFT if _is_leaving(track, size) else State.LOST


def remains(track: Track) -> bool:
    """Whether something stands out in its box that is no other track."""
    return (track.support or 0) > DESERTED and track.overlapped < OVERLAPPED


def is_gone(track: Track, forget_s: float) -> bool:
    """Whether a lost track is past waiting for. One that stood still is waited for while something covers its place."""
    lost_s = track.time - track.seen_at
    covered = track.waits and (track.stands_out or track.overlapped > HIDDEN)
    return lost_s > forget_s * (PATIENCE if covered else 1)


def _is_unseen(track: Track, inside: float) -> bool:
    if track.unseen_since is None:
        return False
    support = track.support or 0
    if support < SUPPORTED and (inside < WHOLE or (track.stood_out and track.support is not None)):
        return support < DESERTED or track.time - track.unseen_since > PATCH_S
    return track.time - track.unseen_since > (
        BEHIND_S if track.hidden > HIDDEN and track.support is not None else COAST_S
    )


def is_deserted(track: Track) -> bool:
    """It stood out, and now the background shows there. A follower that has strayed onto that is sure of itself."""
    return track.stood_out and track.support is not None and track.support < DESERTED


def _is_disowned(track: Track, workspace: Workspace) -> bool:
    """What found it no longer does, and nothing else says that it is still there."""
    if track.misses < MISSES or track.time - track.measured_at < MISSED_S or remains(track):
        return False
    return not _keeps_colours(track, workspace)


def _keeps_colours(track: Track, workspace: Workspace) -> bool:
    return track.likeness(workspace, track.box) > SAME_COLOURS


def _is_leaving(track: Track, size: Size) -> bool:
    if track.hidden > HIDDEN or not touches_edge(track.box, size) or track.stands_out:
        return False
    kalman = track.filter
    x, y, w, h = track.box
    later = x + kalman.vx / 2, y + kalman.vy / 2, w, h
    return area(clipped(later, size)) < 0.8 * area(clipped(track.box, size))
