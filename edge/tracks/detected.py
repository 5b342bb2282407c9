"""What a detector's boxes do to the tracks: confirm and correct them, count against them, or start new ones."""

from edge.detections import FEW, Detection, Detections
from edge.geometry import area, clipped, iou, nesting, share_in, shift
from edge.tracks.association import Match, associate, differ_in_class
from edge.tracks.fixtures import Fixtures
from edge.tracks.stage import Stage
from edge.tracks.track import HIDDEN, SUPPORTED, Origin, State, Track

DETECTION_ERROR = 0.016  # in sizes, for a score of 1; it grows with the inverse square of the score
AT_ONCE = 0.1  # over min_score; a weaker detection of something that does not stand out needs a second look
SAME_IOU = 0.5  # a detection that overlaps a track this much is no new thing...
PART, OWN_SCORE = 0.7, 0.2  # ...nor is one this far inside it, unless it is this far over min_score
LIMB = 0.2  # of a detection, inside a track
MIN_AREA_PX = 4


def take_detections(stage: Stage, detections: Detections, fixtures: Fixtures) -> None:
    found, then, tracks = detections.found, detections.time, list(stage.roster.tracks)
    if detections.earlier:
        stage.see(detections.earlier[0][1])
    pairs = associate(tracks, found, then, stage.workspace, fixtures.min_score)
    stage.see()
    for track in tracks:
        if track.state is State.ENDED:
            continue
        if track in pairs:
            _confirm(stage, track, pairs[track], detections, fixtures.min_score)
        elif track.origin is not Origin.MOTION and track.hidden < HIDDEN:
            track.misses += detections.covers(clipped(track.box_at(then), stage.workspace.size))
    taken = {match.at for match in pairs.values()}
    for index, detection in enumerate(found):
        if index in taken or not _is_new(stage, detection, then, fixtures):
            continue
        track = Track(Origin.DETECTOR, detection.box, then, _error(detection))
        track.note(detection)
        _note_support(stage, track)
        plain = track.support is None or track.stood_out or detection.score >= fixtures.min_score + AT_ONCE
        if plain and not _may_be_a_limb(stage, detection, then, fixtures.min_score):
            _show(stage, track, detections)
        if not track.id:
            track.predict(stage.time)
            stage.roster.add(track)


def _confirm(stage: Stage, track: Track, match: Match, detections: Detections, min_score: float) -> None:
    detection = detections.found[match.at]
    track.hits, track.misses, track.odd_since = track.hits + 1, 0, None
    track.note(detection)
    sure, shown = detection.score >= min_score, track.state is State.TRACKING
    if track.origin is not Origin.CHOSEN:
        track.origin = Origin.DETECTOR
    elif not sure or (detections.earlier and not shown and detections.time <= track.seen_at):  # it has gone since
        return
    if detections.earlier and not shown and track.origin is Origin.DETECTOR:  # nothing knows how it has moved since
        track.rewind(detection.box, detections.time, _error(detection))
    else:
        (x, y, w, h), (dx, dy) = detection.box, shift(track.box_at(detections.time), track.box)
        if match.reshaped:
            track.reshape((x + dx, y + dy, w, h))
        track.take((x + dx, y + dy, w, h), _error(detection), stage.workspace.size)
    if track.state is not State.TRACKING and (track.id or sure):
        _show(stage, track, detections)
    _note_support(stage, track)


def _is_new(stage: Stage, detection: Detection, time: float, fixtures: Fixtures) -> bool:
    box, margin = detection.box, detection.score - fixtures.min_score
    if margin < 0 or not detection.starts or area(clipped(box, stage.workspace.size)) < MIN_AREA_PX:
        return False
    for track in stage.roster.tracks:
        if track.state in (State.TRACKING, State.TENTATIVE) and (inside := nesting(box, known := track.box_at(time))):
            part = (share_in(box, known) > PART and margin < OWN_SCORE) or (
                track.origin is Origin.CHOSEN and inside > PART
            )
            if (part and not differ_in_class(track, detection)) or iou(box, known) > SAME_IOU:
                return False
    return not fixtures.explain(detection) or (stage.support(box) or 0) > SUPPORTED


def _may_be_a_limb(stage: Stage, detection: Detection, time: float, min_score: float) -> bool:
    """A detector gives the head or the legs of someone who bends a box of their own, but seldom twice in a row."""
    in_view = [track.box_at(time) for track in stage.roster.tracks if track.state is State.TRACKING]
    weak = detection.score < min_score + OWN_SCORE
    return weak and len(in_view) <= FEW and any(share_in(detection.box, box) > LIMB for box in in_view)


def _show(stage: Stage, track: Track, detections: Detections) -> None:
    """A track that is behind starts on the frame that the detector saw, and follows the thing through those since."""
    if track.time == stage.time or stage.image is None:
        stage.show(track)
        return
    stage.see(detections.earlier[0][1])
    known = track.follower
    stage.show(track)
    if known:
        known.correct(track.box)
    for time, image in [*detections.earlier[1:], (stage.time, stage.image)]:
        stage.see(image)
        track.predict(time)
        track.propose(image)
        track.commit(stage.workspace)


def _note_support(stage: Stage, track: Track) -> None:
    track.support = stage.support(track.box)
    track.stood_out = track.stands_out


def _error(detection: Detection) -> float:
    score = max(detection.score, 0.1)
    return DETECTION_ERROR / (score * score)
