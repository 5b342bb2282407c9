"""Whether two patches of motion are likelier one thing than two."""

from edge.geometry import Box, area, gaps, is_near, share_in, union
from edge.tracks.track import Track

MINOR = 0.25  # of a patch's area; a smaller one beside it is no thing of its own
TOUCHING, NEAR, ABOUT = 0.05, 0.15, 0.3  # gaps between the pieces of one thing, in its sizes
FILLED = 0.55  # of the box around two pieces, or the far one is something else, such as a curtain
ALIGNED = 0.6  # of the narrower of two patches is in line with the other
FLAT, TALL = 0.9, 1.4  # width over height, as cars have and legs have not; and height over width, as people have
FULL = 0.75  # of a tall thing's height: two people side by side each have that


def lie_together(a: Box, b: Box, sizes: float) -> bool:
    return is_near(a, b, sizes) and area(a) + area(b) > FILLED * area(union(a, b))


def are_pieces(a: Box, b: Box, track: Track | None = None) -> bool:
    """Such as a body and its legs, or the two ends of a car that drives by. `a` is the track's, if there is one."""
    if track and track.moves_in_place:
        return lie_together(a, b, ABOUT)
    both_flat = min(a[2] / a[3], b[2] / b[3]) > FLAT
    if track and not both_flat and _are_halves(a, b, track.box):
        return True
    if not is_near(a, b, NEAR):
        return False
    if min(area(a), area(b)) < MINOR * max(area(a), area(b)) and is_near(a, b, TOUCHING):
        return True
    gap_x, gap_y = gaps(a, b)
    if -gap_x > ALIGNED * min(a[2], b[2]):
        return not both_flat
    sideways = track is not None and abs(track.filter.vx) > 2 * abs(track.filter.vy)
    return -gap_y > ALIGNED * min(a[3], b[3]) and both_flat and sideways


def is_fragment(track: Track, whole: Track) -> bool:
    """Whether a track is only a limb of another. Those that have walked are known to be things of their own."""
    if track.has_walked or whole.has_walked:
        return False
    if track.moves_in_place and whole.moves_in_place:
        return lie_together(whole.box, track.box, ABOUT)
    return are_pieces(whole.box, track.box)


def _are_halves(a: Box, b: Box, whole: Box) -> bool:
    return whole[3] > TALL * whole[2] and max(a[3], b[3]) < FULL * whole[3] and share_in(b, whole) > 0.5
