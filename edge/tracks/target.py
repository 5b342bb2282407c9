"""What others are told of a track."""

from typing import NamedTuple

from edge import messages
from edge.geometry import Box
from edge.tracks.stage import Stage
from edge.tracks.track import Origin, State, Track


class Target(NamedTuple):
    id: int
    box: Box | None  # None while lost
    velocity: tuple[float, float]  # of its centre, in pixels a second
    label: str | None
    score: float | None  # the detector's latest
    confidence: float  # under 0.5 exactly while lost
    last_box: Box  # where it was last shown
    left: bool  # it has gone: out of the picture, or from a place that is now empty
    angle: float | None = None
    first_box: Box | None = None  # on its first frame: where it was before it had an id
    at_start: bool = False  # on its first frame: it was there when the run began

    @classmethod
    def of(cls, track: Track, stage: Stage, pan_speed: tuple[float, float]) -> "Target":
        tracking, is_new = track.state is State.TRACKING, track.shown_at == stage.time
        sure = track.origin is Origin.CHOSEN or (tracking and track.unseen_since is None)
        confidence = track.confidence if sure else 0.5 / (1 + stage.time - track.seen_at)
        return cls(
            track.id,
            track.last_box if tracking else None,
            (track.filter.vx + pan_speed[0], track.filter.vy + pan_speed[1]) if tracking else (0.0, 0.0),
            track.label,
            track.score,
            max(confidence, 0.5) if tracking else min(confidence, 0.49),
            track.last_box,
            track.state is State.LEFT,
            track.follower.angle if track.follower else None,
            track.first_box if is_new and track.born_at < stage.time else None,
            is_new and stage.was_there_at_start(track),
        )

    def message(self) -> messages.Target:
        vx, vy = self.velocity
        message: messages.Target = {
            "id": self.id,
            "state": "tracking" if self.box else "lost",
            "box": _rounded(self.box) if self.box else None,
            "confidence": round(self.confidence * 100) / 100,  # several times faster than round(x, 2)
            "velocity": [round(vx), round(vy)],
        }
        if not self.box:
            message["last_box"] = _rounded(self.last_box)
            if self.left:
                message["left"] = True
        elif self.angle is not None:
            message["angle"] = round(self.angle * 10) / 10
        if self.label is not None:
            message["class"] = self.label
        if self.score is not None:
            message["score"] = round(self.score * 100) / 100
        if self.first_box:
            message["first_box"] = _rounded(self.first_box)
        if self.at_start:
            message["at_start"] = True
        return message


def _rounded(box: Box) -> list[float]:
    x, y, w, h = box
    return [round(x * 10) / 10, round(y * 10) / 10, round(w * 10) / 10, round(h * 10) / 10]
