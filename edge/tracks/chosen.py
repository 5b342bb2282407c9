"""A thing that a person chose. Nothing else may know what it is, so its own tracker follows it and searches for it."""

from edge.follow.colours import Colours
from edge.follow.recovery import Recovery
from edge.follow.recovery import State as Following
from edge.geometry import Box, Image, Size, centre, iou, touches_edge
from edge.tracks.association import STRANGER
from edge.tracks.kalman import Kalman
from edge.tracks.life import MISSED_S, MISSES, is_deserted
from edge.tracks.track import FOLLOWER_ERROR, Origin, State, Track

GOOD_IOU = 0.75  # with a detection; higher corrects more often, so that the box takes on the detector's jitter
DETECTED = 5.0  # the evidence that a detection in its place is
AGILITY = 2.0  # in place of the filter's usual acceleration: what people choose is often quicker than a walker


class ChosenTrack(Track):
    def __init__(self, recovery: Recovery, time: float) -> None:
        super().__init__(Origin.CHOSEN, recovery.box, time, FOLLOWER_ERROR)
        self.state, self.follower, self.recovery = State.TRACKING, recovery.follower, recovery
        self.filter.acceleration, self._stood_out_at = AGILITY, time

    def propose(self, image: Image) -> None:
        """And commit at once."""
        recovery, was_lost = self.recovery, self.state is not State.TRACKING
        if (workspace := recovery.follower.workspace).image is not image:  # one that was handed over has its own
            workspace.see(image)
        if not was_lost and self._is_on_background():
            recovery.retract()
        recovery.follow()
        self.confidence = recovery.confidence
        if recovery.state is Following.LOST:
            self.box = self.last_box
            if not was_lost:
                self.state = State.LEFT if touches_edge(self.box, workspace.size) else State.LOST
            return
        box = recovery.box
        if was_lost:
            self.filter = Kalman(box, FOLLOWER_ERROR, AGILITY)
        self.filter.w, self.filter.h = box[2:]
        self.filter.update_centre(*centre(box), FOLLOWER_ERROR)
        self.state, self.box, self.seen_at = State.TRACKING, box, self.time

    def _is_on_background(self) -> bool:
        """It was detected and stood out. Now it does neither, and the box has lost its colours."""
        has_faded = self.stood_out and self.support is not None and not self.stands_out
        is_missed = self.hits > 1 and self.misses >= MISSES and self.time - self.measured_at > MISSED_S
        if not (self.colours and is_missed and has_faded):
            return False
        return self.colours.palette_likeness(Colours(self.recovery.follower.workspace, self.box)) < STRANGER

    def disowns(self, box: Box) -> bool:
        return self.recovery.strangeness(box) > DETECTED

    def take(self, box: Box, error: float, size: Size) -> None:
        if self.state is not State.TRACKING or iou(box, self.box) < GOOD_IOU:
            self.recovery.correct(box)
            self.state, self.box, self.confidence = State.TRACKING, box, self.recovery.confidence
            self.filter.x, self.filter.y = centre(box)
        else:
            self.recovery.confirm()
        self.seen_at = self.measured_at = self.time

    def settle(self, forget_s: float) -> None:
        """It has left, too, when the picture shows nothing where it used to stand out."""
        self.last_box, self.waits = self.box, self.state is State.LOST
        if self.state is State.TRACKING:
            self.stood_out = self.stands_out or (self.stood_out and self.time - self._stood_out_at < 1)
            self._stood_out_at = self.time if self.stands_out else self._stood_out_at
        elif is_deserted(self) and self.time - self.seen_at > forget_s:
            self.state = State.LEFT

    def could_be_picked_up(self, forget_s: float) -> bool:
        """By motion or a detector. A box on mere background could not, and would only hide what passes through it."""
        return (self.stood_out or self.hits > 1) and self.time - self.seen_at <= forget_s

    def rescale(self, x_factor: float, y_factor: float) -> None:
        self.follower = None  # the recovery rescales it
        super().rescale(x_factor, y_factor)
        self.follower = self.recovery.follower
        self.recovery.rescale(x_factor, y_factor)
