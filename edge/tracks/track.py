"""One thing: where it is going, how it looks, and how well it is known."""

import math
from collections import deque
from enum import Enum, auto

from edge.detections import Detection
from edge.follow.colours import Colours
from edge.follow.follower import Follower, Proposal, Search, Workspace
from edge.geometry import Box, Image, Size, area, centre, clipped, iou, scaled, shift, touches_edge
from edge.tracks.kalman import ACCELERATION, Kalman

FOLLOW_S = 0.125  # between searches, with the prediction in between; more often costs more and gains nothing
PATCHES_S = 0.16  # a little more than between looks for motion
LEARN_S = 0.125  # between lessons from boxes that the follower had no part in
UNKNOWN_SPEED = 1.0  # sizes a second; while the speed is less well known than this, every frame is searched
SEARCH_S = 1.5  # for this long after it was last seen, the follower looks where the thing should be
TRUSTED = 3.0  # the evidence that a proposal needs
FOLLOWER_ERROR, FOLLOWER_SIZE_ERROR = 0.06, 0.1  # in sizes
DRIFT, SIZE_DRIFT = 0.3, 0.15  # in a second: a follower's errors add up, which the filter cannot see
EMERGED, EMERGING = 1.15, 0.4  # a box at the picture's edge that grows this much in area, and how much its sides may
BIAS_RATE, BIAS_MEMORY = 0.25, 0.97  # a follower sits a little off the middle, which would pass for a speed
CUT = 0.7  # of a box is in the picture
HIDDEN = 0.5  # of a box behind others, above which the follower sits out
OVERLAPPED = 0.3  # and above which nothing is learned
SUPPORTED, DESERTED = 0.6, 0.3  # shares of a box that stand out from the background
SAME_BOX_IOU = 0.6  # a correction that keeps this much of the box leaves the thing's look as it was
COLOUR_RATE = 0.2
CLASS_MEMORY = 0.9  # a look's vote for a class fades by this much with each later one
LONGEST_STEP_S = 2.0  # across a longer gap between frames, a speed says nothing
TRAIL_FRAMES = 256  # how late a detection can be and still be matched with where the track was
RESTING = 0.02  # in place of the usual acceleration, for a thing that was lost standing still
WALKING, BRISK = 0.2, 0.4  # sizes a second
STIRRED, MOVED, WALKED = 0.15, 0.25, 1.0  # sizes from where it began
SETTLED_HITS, SETTLED_MISSES = 3, 4  # looks at a thing that stands still, after which more would tell nothing new
WIDE = 0.3  # sizes; a thing whose place is less well known than this is searched for in five windows
AROUND = (-1.5, 0), (1.5, 0), (0, -1.5), (0, 1.5)  # the other four, in reaches


class State(Enum):
    TENTATIVE = auto()  # seen, and not shown
    TRACKING = auto()
    LOST = auto()
    LEFT = auto()  # lost by going out of the picture
    ENDED = auto()


class Origin(Enum):
    CHOSEN = auto()  # by a person
    DETECTOR = auto()
    MOTION = auto()


class Track:
    """Each frame: `predict`, `propose`, `take` any box that is found to be its own, and `commit`."""

    def __init__(self, origin: Origin, box: Box, time: float, error: float) -> None:
        self.id = 0  # given when it is first shown
        self.origin, self.state = origin, State.TENTATIVE
        self.filter = Kalman(box, error)
        self.box = self.first_box = self.last_box = box  # now, when first seen, and when last shown
        self.follower: Follower | None = None
        self.colours: Colours | None = None
        self.label: str | None = None
        self.score: float | None = None  # the detector's latest
        self.mean_score = self.best_score = 0.0
        self.confidence = 1.0
        self.time = self.born_at = self.shown_at = time
        self.seen_at = self.measured_at = time  # by anything, and by a detection or a patch
        self.unseen_since: float | None = None  # the first search in a row that gave nothing
        self.hits, self.misses = 1, 0  # looks that saw it, and looks since then that should have
        self.hidden = self.overlapped = 0.0  # the shares of its box that are behind others, and shared with any
        self.support: float | None = None  # the share that stands out from the background, if that is known
        self.stood_out = False  # when it was last measured
        self.waits = False  # it is lost, and taken to be still where it was
        self.has_moved = self.has_walked = False  # at all, and so far that it is surely no mere limb
        self.odd_since: float | None = None  # the first look in a row whose patches did not fit its box
        self.steady_looks, self.steady_from = 0, box  # patches in a row that went on from the last, and from where
        self._searched_at = self._learned_at = self._time_before = time
        self._home = centre(box)
        self._bias = 0.0, 0.0  # in sizes
        self._votes: dict[str, float] = {}
        self._trail: deque[tuple[float, Box]] = deque(maxlen=TRAIL_FRAMES)
        self._proposal: Proposal | None = None
        self._corrected = self._was_still = False

    @property
    def speed(self) -> float:
        """In sizes a second."""
        return math.sqrt(self.filter.vx * self.filter.vx + self.filter.vy * self.filter.vy) / self.filter.size

    @property
    def is_walking(self) -> bool:
        return self.speed > WALKING

    @property
    def travel(self) -> float:
        """How far it is from where it began, in sizes."""
        dx, dy = self.filter.x - self._home[0], self.filter.y - self._home[1]
        return math.sqrt(dx * dx + dy * dy) / self.filter.size

    @property
    def moves_in_place(self) -> bool:
        """Such a thing was there when the background was taken, so only the parts of it that move stand out."""
        slow = self.travel < STIRRED + WALKING * (self.time - self.born_at)
        return not self.has_walked and slow and abs(self.filter.vx) < BRISK * self.filter.size

    @property
    def stands_out(self) -> bool:
        return (self.support or 0) > SUPPORTED

    @property
    def is_settled(self) -> bool:
        return self.hits >= SETTLED_HITS and not self.is_walking and not 0 < self.misses < SETTLED_MISSES

    def likeness(self, workspace: Workspace, box: Box) -> float:
        return self.colours.likeness(Colours(workspace, box)) if self.colours else 1.0

    def disowns(self, box: Box) -> bool:
        """Whether its own tracker knows this for another thing."""
        return False

    def box_at(self, time: float) -> Box:
        if time >= self.time or not self._trail:
            return self.box
        return next((box for then, box in reversed(self._trail) if then <= time), self._trail[0][1])

    def predict(self, time: float, pan: tuple[float, float] = (0.0, 0.0)) -> None:
        """`pan` is how far the whole picture has shifted."""
        kalman = self.filter
        self._trail.append((self.time, self.box))
        kalman.predict(min(time - self.time, LONGEST_STEP_S))
        kalman.x, kalman.y = kalman.x + pan[0], kalman.y + pan[1]
        self._time_before, self.time, self.box = self.time, time, kalman.box

    def propose(self, image: Image) -> None:
        """Let the follower say where the thing seems to be, if that is due. It learns nothing yet."""
        follower, kalman, time = self.follower, self.filter, self.time
        if time - self._searched_at < FOLLOW_S and (kalman.place.rate < UNKNOWN_SPEED or time == self._searched_at):
            return
        if self.origin is Origin.MOTION and time - self.measured_at < PATCHES_S and not self.overlapped:
            return  # its patch says as much, for nothing
        self._searched_at = time
        if self.unseen_since is None:
            self.unseen_since = time
        if not follower or self.hidden > HIDDEN or self._time_before - self.seen_at > SEARCH_S:
            return
        scale, spread = kalman.size / math.sqrt(follower.width * follower.height), math.sqrt(kalman.place.value)
        (bias_x, bias_y), size = self._bias, kalman.size
        follower.x, follower.y = kalman.x + bias_x * size, kalman.y + bias_y * size
        proposal = follower.propose(follower.x, follower.y, scale, Search.FOLLOW)
        if proposal.evidence < TRUSTED and spread > WIDE and self.state is State.TRACKING:
            across, down = follower.reach_px()
            places = [(kalman.x + i * across, kalman.y + j * down) for i, j in AROUND]
            _, x, y, _ = max(follower.propose(x, y, scale, Search.SCOUT) for x, y in places)
            proposal = follower.propose(x, y, scale, Search.FOLLOW)
        dx, dy = proposal.x - follower.x, proposal.y - follower.y
        if proposal.evidence > TRUSTED and math.sqrt(dx * dx + dy * dy) < (3 * spread + 0.15) * kalman.size:
            self.see(kalman.x + dx, kalman.y + dy, FOLLOWER_ERROR)
            self._proposal, self.confidence = proposal, follower.confidence(proposal.evidence)

    def see(self, x: float, y: float, error: float) -> None:
        """Its centre is here, give or take this many sizes."""
        self.filter.update_centre(x, y, error)
        self.box, self.seen_at, self.unseen_since = self.filter.box, self.time, None
        if self.waits:
            self.waits, self.filter.acceleration = False, ACCELERATION
        if not self.overlapped:
            self._was_still = self.hits >= SETTLED_HITS and not self.is_walking

    def take(self, box: Box, error: float, size: Size) -> None:
        """Move to a box in the current frame that was found to be this thing's."""
        if not self.is_walking and area(visible := clipped(self.box, size)) < CUT * area(self.box) and area(visible):
            self.reshape(visible)  # it is not on its way out, so nothing says that the rest is still beyond the edge
        kalman, box, followed_s = self.filter, self.completed(box, size), self.seen_at - self.measured_at
        kalman.place.value += DRIFT * DRIFT * followed_s
        kalman.shape.value += SIZE_DRIFT * SIZE_DRIFT * (self.time - self.measured_at)
        if is_emerging(self.box, box, size):
            kalman.place.value += EMERGING * EMERGING / 4
            kalman.shape.value += EMERGING * EMERGING
        kalman.update_size(box[2], box[3], 2 * error)
        x, y = kalman.x, kalman.y
        self.see(*centre(box), error)
        if followed_s:
            gain = BIAS_RATE / kalman.size
            bias_x, bias_y = (BIAS_MEMORY * bias for bias in self._bias)
            self._bias = bias_x + gain * (x - kalman.x), bias_y + gain * (y - kalman.y)
        self.measured_at, self._corrected = self.time, True

    def reshape(self, box: Box) -> None:
        """Its outline has turned out to be this. That is no motion and no growth."""
        kalman, (dx, dy) = self.filter, shift(self.box, box)
        self._home = self._home[0] + dx, self._home[1] + dy
        (kalman.x, kalman.y), kalman.w, kalman.h = centre(box), box[2], box[3]
        self.box, self._corrected = box, True

    def note(self, detection: Detection) -> None:
        """Its class is the one that has scored most of late, since one look can take a van for a car."""
        self.score, self.best_score = detection.score, max(self.best_score, detection.score)
        self.mean_score += (detection.score - self.mean_score) / min(self.hits, 10)
        if detection.label is not None:
            self._votes = {label: CLASS_MEMORY * vote for label, vote in self._votes.items() if vote > 0.01}
            self._votes[detection.label] = self._votes.get(detection.label, 0.0) + detection.score
            self.label = max(self._votes, key=self._votes.__getitem__)

    def completed(self, box: Box, size: Size) -> Box:
        """A box that the picture's edge cuts off, with the part that is known to lie beyond."""
        (x, y, w, h), kalman = box, self.filter
        margin = 1 + 0.02 * kalman.size
        if w < kalman.w and (x < margin or x + w > size[0] - margin):
            x, w = x + w - kalman.w if x < margin else x, kalman.w
        if h < kalman.h and (y < margin or y + h > size[1] - margin):
            y, h = y + h - kalman.h if y < margin else y, kalman.h
        return x, y, w, h

    def commit(self, workspace: Workspace) -> None:
        """Learn from this frame, as far as the box is surely this thing's and holds no other."""
        follower, proposal, corrected = self.follower, self._proposal, self._corrected
        if not (follower and (proposal or corrected)):
            return
        self._proposal, self._corrected = None, False
        if not self.has_walked:
            travel = self.travel
            self.has_moved, self.has_walked = self.has_moved or self.stood_out or travel > MOVED, travel > WALKED
        if corrected and self.hidden < HIDDEN and (proposal or self.time - self._learned_at >= LEARN_S):
            if self.colours and self.overlapped < OVERLAPPED:
                self.colours.blend(Colours(workspace, self.box), max(COLOUR_RATE, 1 / self.hits))
            follower.x, follower.y = proposal[1:3] if proposal else centre(self.box)
            unchanged = self.time - self._learned_at < SEARCH_S and iou(follower.box, self.box) > SAME_BOX_IOU
            (follower.learn_at if unchanged else follower.correct)(self.box)
            self._bias = self._bias if unchanged else (0.0, 0.0)
            self._learned_at = self._searched_at = self.time
        elif corrected:
            self._searched_at = self.time
        elif proposal and self.hidden < OVERLAPPED and self.state is State.TRACKING:
            width = follower.width * proposal.scale
            follower.commit(proposal)
            growth, self._learned_at = follower.width / width, self.time
            self.filter.update_size(self.filter.w * growth, self.filter.h * growth, FOLLOWER_SIZE_ERROR)

    def lose(self, remains: bool) -> None:
        """`remains` says that something is still there."""
        self.filter.growth, self.waits = 0.0, self._was_still or remains
        if self.waits:
            self.filter, self.box = Kalman(self.last_box, FOLLOWER_ERROR), self.last_box
            self.filter.place.rate, self.filter.acceleration = 0.0, RESTING

    def rewind(self, box: Box, time: float, error: float) -> None:
        """Start again from where the thing was in an earlier frame."""
        self.filter, self.box, self.unseen_since, self.waits = Kalman(box, error), box, None, False
        self.time = self.seen_at = self.measured_at = self._searched_at = self._learned_at = time
        self._trail.clear()

    def rescale(self, x_factor: float, y_factor: float) -> None:
        self.filter.rescale(x_factor, y_factor)
        boxes = self.box, self.first_box, self.last_box
        self.box, self.first_box, self.last_box = (scaled(box, x_factor, y_factor) for box in boxes)
        self._home = self._home[0] * x_factor, self._home[1] * y_factor
        self._trail.clear()
        if self.follower:
            self.follower.rescale(x_factor, y_factor)


def is_emerging(expected: Box, seen: Box, size: Size) -> bool:
    """Whether more of a thing has come into the picture."""
    return area(seen) > EMERGED * area(expected) and (touches_edge(expected, size) or touches_edge(seen, size))
