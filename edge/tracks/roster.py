"""The tracks there are, their ids, and who makes way when there are too many."""

import math
from collections.abc import Callable

from edge.errors import InputError
from edge.geometry import Box, size_of
from edge.tracks.track import Origin, State, Track

MAX_TENTATIVE = 64
NEAR = 1.0  # sizes from a zone, within which a thing comes before those that are twice as far
TELL_S = 5.0  # for as long, `problem` says that something found no room

Distance = Callable[[Box], float]


class Roster:
    def __init__(self, max_targets: int, forget_s: float) -> None:
        self.tracks: list[Track] = []
        self.dropped: set[int] = set()  # still followed, out of sight, so that they are not picked up as new
        self.to_zone: Distance = lambda _: math.inf  # in pixels, to the nearest
        self.max_targets, self._forget_s = max_targets, forget_s
        self._next_id = 1
        self._full_at = -math.inf

    def problem(self, time: float) -> str | None:
        if not time - self._full_at <= TELL_S:
            return None
        return f"more things are in view than max_targets ({self.max_targets}); those in or near a zone come first"

    def add(self, track: Track) -> None:
        if sum(not other.id for other in self.tracks) < MAX_TENTATIVE:
            self.tracks.append(track)

    def admit(self, track: Track) -> bool:
        """Give it an id, if there is room or another makes way."""
        holders = [other for other in self.tracks if other.id]
        if len(holders) >= self.max_targets:
            dropped = (other for other in holders if other.id in self.dropped)
            yielding = self._lost_longest(holders, track.time) or next(dropped, None)
            if yielding is None:
                yielding = self._least_wanted(holders, track)
                self._full_at = self._full_at if track.origin is Origin.CHOSEN else track.time
            if yielding is None:
                return False
            self.tracks.remove(yielding)
            yielding.state = State.ENDED
        track.id, self._next_id = self._next_id, self._next_id + 1
        self.tracks = [*(other for other in self.tracks if other is not track), track]  # so targets stay in order of id
        return True

    def shown(self) -> list[Track]:
        return [track for track in self.tracks if track.id and track.id not in self.dropped]

    def drop(self, target: int | None, for_good: bool) -> None:
        """`for_good` is for when it could be picked up again."""
        ids = [track.id for track in self.shown()]
        if target is not None and target not in ids:
            in_use = f"the ids in use are {', '.join(map(str, ids))}" if ids else "none is being tracked"
            raise InputError(f"there is no target {target}: {in_use}")
        held = self.dropped.intersection(track.id for track in self.tracks)
        self.dropped = held | {id for id in ids if target in (None, id)}
        if not for_good:
            self.forget_dropped()

    def forget_dropped(self) -> None:
        self.tracks, self.dropped = [track for track in self.tracks if track.id not in self.dropped], set()

    def _lost_longest(self, holders: list[Track], time: float) -> Track | None:
        lost = [track for track in holders if track.state is not State.TRACKING]
        spare = [track for track in lost if track.origin is not Origin.CHOSEN or time - track.seen_at > self._forget_s]
        return min(spare, key=lambda track: track.seen_at, default=None)

    def _least_wanted(self, holders: list[Track], newcomer: Track) -> Track | None:
        def away(track: Track) -> float:
            return self.to_zone(track.box) / size_of(track.box)

        acquired = [track for track in holders if track.origin is not Origin.CHOSEN]
        furthest = max(acquired, key=lambda track: (away(track), track.id), default=None)
        if furthest is None or newcomer.origin is Origin.CHOSEN:
            return furthest
        return furthest if away(newcomer) < NEAR and away(furthest) > 2 * away(newcomer) else None
