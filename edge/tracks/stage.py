"""What the steps of a frame share: the picture, the tracks, and what stands out from the background."""

import math
from collections import deque
from collections.abc import Callable, Sequence

from edge.detections import Patch
from edge.follow.colours import Colours
from edge.follow.follower import Follower, Workspace
from edge.geometry import Box, Image, clipped, share_in
from edge.tracks.roster import Roster
from edge.tracks.track import State, Track

START_S = 1.0  # what is first seen this early was there at the start
COVER_S = 0.3  # a track that has been unseen for longer hides nothing


class Stage:
    def __init__(self, follower: type[Follower], roster: Roster) -> None:
        self.roster = roster
        self.workspace = Workspace()
        self.following = self.workspace if follower.unit == Follower.unit else Workspace(follower.unit)
        self.image: Image | None = None
        self.time = self.began = -math.inf
        self.patches: Sequence[Patch] | None = None  # None while that is not known
        self.is_ignored: Callable[[Box], bool] = lambda _: False  # nothing is started there
        self.is_acquiring = True
        self.departures: deque[tuple[float, Box]] = deque(maxlen=8)  # when and where things went out of the picture
        self._follower = follower

    def begin(self, image: Image, time: float) -> None:
        self.began = time if self.image is None else self.began
        self.image, self.time = image, time
        self.see(image)

    def see(self, image: Image | None = None) -> None:
        """Work on an earlier frame, or on the current one again."""
        image = self.image if image is None else image
        assert image is not None
        self.workspace.see(image)
        if self.following is not self.workspace:
            self.following.see(image)

    def was_there_at_start(self, track: Track) -> bool:
        return track.born_at - self.began < START_S

    def support(self, box: Box) -> float | None:
        """The share of a box that stands out from the background."""
        if self.patches is None:
            return None
        box = clipped(box, self.workspace.size)
        return sum(share_in(box, patch.box) for patch in self.patches)

    def show(self, track: Track) -> None:
        """Give a new track an id and a follower, if it may have them; or end a loss."""
        if not track.id:
            if not self.is_acquiring or self.is_ignored(track.box) or not self.roster.admit(track):
                return
            track.shown_at = self.time
            track.follower = self._follower(self.following, guided=True)
            track.follower.start(track.box)
            track.colours = Colours(self.workspace, track.box)
        track.state = State.TRACKING

    def find_overlaps(self) -> None:
        """Of two things that overlap, the one whose feet are lower is in front."""
        tracks = sorted(self.roster.tracks, key=lambda track: track.box[0])
        for track in tracks:
            track.hidden = track.overlapped = 0.0
        for index, one in enumerate(tracks):
            right = one.box[0] + one.box[2]
            for other in tracks[index + 1 :]:
                if other.box[0] >= right:
                    break
                for track, cover in (one, other), (other, one):
                    if cover.state is State.TRACKING and (share := share_in(track.box, cover.box)):
                        track.overlapped += share
                        in_front = cover.box[1] + cover.box[3] > track.box[1] + track.box[3]
                        track.hidden += share if in_front and self.time - cover.seen_at < COVER_S else 0.0
