"""Many things at once. It alone decides which box is whose, and it knows no clock and no thread.

Each frame: predict, propose, associate, commit. So no follower learns before it is known whose box it has.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from edge.detect.motion import Motion
from edge.detections import FEW, Detections, Expected, Focus, checked_detections
from edge.errors import InputError
from edge.follow.colours import Colours
from edge.follow.methods import classes_of
from edge.follow.recovery import Recovery
from edge.geometry import Box, Image, checked_box, checked_frame, clipped, iou
from edge.settings.limits import MAX_TARGETS, USUAL_TARGETS
from edge.tracks.chosen import ChosenTrack
from edge.tracks.detected import SAME_IOU, take_detections
from edge.tracks.fixtures import Fixtures
from edge.tracks.insight import Insight
from edge.tracks.life import next_state, remains
from edge.tracks.movers import take_movers
from edge.tracks.patches import share_out
from edge.tracks.roster import Roster
from edge.tracks.stage import Stage
from edge.tracks.target import Target
from edge.tracks.track import Origin, State

if TYPE_CHECKING:
    from concurrent.futures import Executor


class MultiTracker:
    """Gives each thing one id. Frames are uint8 BGR, BGRA or grey, and boxes are x, y, w, h in pixels.

    A bad argument raises ValueError or TypeError and changes nothing. Use it from one thread at a time.
    """

    def __init__(
        self,
        method: str = "dlcs",
        *,
        max_targets: int = USUAL_TARGETS,
        min_score: float = 0.5,
        forget_s: float = 5.0,
        motion: bool = False,
        idle_fps: float = 0.0,
    ) -> None:
        """With `motion`, whatever moves is picked up, without any detections."""
        if not (1 <= max_targets <= MAX_TARGETS and 0 < min_score <= 1 and forget_s > 0 and idle_fps >= 0):
            raise InputError(
                f"max_targets must be 1 to {MAX_TARGETS}, min_score over 0 and up to 1, forget_s over 0,"
                " and idle_fps 0 or more"
            )
        self._follower, self._recovery = classes_of(method)
        self.worker: Executor | None = None  # see `Recovery.worker`
        self._roster, self._fixtures = Roster(max_targets, forget_s), Fixtures(min_score)
        self._stage = Stage(self._follower, self._roster)
        self._forget_s, self._by_motion, self._idle_fps = forget_s, motion, idle_fps
        self._by_detections = False  # known once some come
        self._motion = Motion(idle_fps) if motion else None  # not paid for while there are only chosen boxes

    def update(self, frame: Image, time: float, detections: Any = None) -> list[Target]:
        """The targets in a frame taken at `time` seconds.

        `detections` is None if the detector did not look, or else rows of x, y, w, h, score and perhaps a class.
        """
        image, time = checked_frame(frame), float(time)
        if not math.isfinite(time):
            raise InputError(f"the time must be a finite number of seconds, not {time}")
        if time < self._stage.time:
            raise InputError(f"the time went back from {self._stage.time:g} to {time:g}: use a new MultiTracker")
        found = None if detections is None else Detections(time, checked_detections(detections))
        self.advance(image, time)
        self.observe(found)
        return self.targets()

    def advance(self, image: Image, time: float) -> None:
        """The first half of `update`, on a checked frame: predict and propose."""
        stage, tracks = self._stage, self._roster.tracks
        (width, height), is_first = stage.workspace.size, stage.image is None
        stage.begin(image, time)
        if stage.workspace.size != (width, height) and not is_first:
            for track in tracks:
                track.rescale(image.shape[1] / width, image.shape[0] / height)
        pan = self._motion.pan(image, time) if self._motion and tracks else (0.0, 0.0)
        for track in tracks:
            track.predict(time, pan)
        if self._motion:
            stage.find_overlaps()
        for track in tracks:
            track.propose(image)

    def observe(self, detections: Detections | None) -> None:
        """The second half: associate and commit."""
        if detections is not None:
            self._by_detections = True
            self.learn_background()
        if self._motion:
            self._look_for_motion(self._motion)
        if detections is not None:
            take_detections(self._stage, detections, self._fixtures)
            self._stage.find_overlaps()
        self._commit()

    def track(self, box: Box, handover: Recovery | None = None) -> int:
        """Between the halves: follow a box that a person chose, and give its id. A follower may be on it already."""
        stage, roster = self._stage, self._roster
        if (image := stage.image) is None:
            raise InputError("there is no frame to start a track on yet")
        if handover:
            track, (width, height) = ChosenTrack(handover, stage.time), handover.follower.workspace.size
            track.rescale(image.shape[1] / width, image.shape[0] / height)
            track.propose(image)
        else:
            box, recovery = checked_box(box, image), self._recovery(self._follower(stage.following))
            recovery.start(box)
            track = ChosenTrack(recovery, stage.time)
        track.recovery.worker = self.worker
        track.colours = Colours(stage.workspace, track.box)
        chosen = [it for it in roster.shown() if it.origin is Origin.CHOSEN]
        roster.tracks = [it for it in roster.tracks if it in chosen or iou(it.box, track.box) < SAME_IOU]
        if not roster.admit(track):
            raise InputError(f"max_targets is {roster.max_targets} and all are in use: drop a target first")
        return track.id

    def drop(self, target: int | None = None) -> None:
        """Stop following one target, or all. It is not picked up again while it stays in view."""
        self._roster.drop(target, for_good=self._by_motion or self._by_detections)

    def acquire(self, on: bool, by_motion: bool = False) -> None:
        """Switch picking up off, or on again, which also goes for what was dropped. The targets stay."""
        self._stage.is_acquiring = on
        if on:
            self._roster.forget_dropped()
        if on and by_motion:
            self._by_motion = True
            self.learn_background()

    def heed(self, to_zone: Callable[[Box], float], is_ignored: Callable[[Box], bool]) -> None:
        """What is near a zone comes first when there are too many, and nothing is started where it is ignored."""
        self._roster.to_zone, self._stage.is_ignored = to_zone, is_ignored

    def learn_background(self) -> None:
        """From now on, so that it is known when the place of a lost target is empty."""
        self._motion = self._motion or Motion(self._idle_fps)

    @property
    def problem(self) -> str | None:
        return self._roster.problem(self._stage.time)

    def targets(self) -> list[Target]:
        pan_speed = self._motion.pan_speed if self._motion else (0.0, 0.0)
        return [Target.of(track, self._stage, pan_speed) for track in self._roster.shown()]

    def explain(self) -> Insight:
        """Why each target is followed, and why other things are not."""
        return Insight.of(self._stage)

    def looks(self) -> dict[int, NDArray[np.float32]]:
        return {track.id: track.follower.look() for track in self._roster.tracks if track.follower}

    def focus(self) -> Focus:
        """What a detector needs to know, to decide when and where to look."""
        in_view = (track for track in self._roster.tracks if track.state in (State.TRACKING, State.TENTATIVE))
        return Focus([Expected(track.box, track.is_settled, track.misses) for track in in_view], self._stage.patches)

    def _look_for_motion(self, motion: Motion) -> None:
        stage, tracks = self._stage, self._roster.tracks
        shown = [track for track in tracks if track.state is State.TRACKING]
        held = [track.box for track in tracks if track.state is State.TRACKING or track.waits]
        if stage.image is None or not motion.look(stage.image, stage.time, held):
            return
        stage.patches = patches = motion.patches
        for track in tracks:
            track.support = stage.support(track.box)
            track.stood_out = track.stood_out and patches is not None
        if patches is None:
            self._fixtures.forget()
        elif patches or tracks:
            free = share_out(patches, shown, stage.workspace, self._by_motion)
            if self._by_motion:
                take_movers(stage, free)

    def _commit(self) -> None:
        workspace, kept = self._stage.workspace, []
        for track in self._roster.tracks:
            if isinstance(track, ChosenTrack):
                track.settle(self._forget_s)
                if track.id in self._roster.dropped and not track.could_be_picked_up(self._forget_s):
                    track.state = State.ENDED
            else:
                track.commit(workspace)
                was_shown, is_fixture = track.state is State.TRACKING, self._fixtures.retire(track)
                track.state = State.ENDED if is_fixture else next_state(track, workspace, self._forget_s)
                if track.state is State.TRACKING:
                    track.last_box = clipped(track.box, workspace.size)
                elif track.state is State.LEFT:
                    self._stage.departures.append((track.time, track.last_box))
                elif was_shown:
                    track.lose(remains(track) and len(self.focus().expected) < FEW)
            if track.state is not State.ENDED:
                kept.append(track)
        self._roster.tracks = kept
