"""Which detection is which target, and what follows from that."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from edge.detections import Detection, Detections
from edge.geometry import Box, apart, iou, nesting, shared_area, size_ratio
from edge.tracks.target import Target

SAME_IOU = 0.5  # boxes that overlap this much are of one thing, whatever their classes
INSIDE = 0.7  # as is a box with this share inside another of its kind
NEAR_IOU = 0.2  # a detection of a target's class that overlaps it less is of something else
DOUBT_WEIGHT = 0.5  # of a pair whose detection is unsure, or whose target is lost
RETURN_SIZES, RETURN_SIZES_S, MAX_RETURN_SIZES = 0.75, 1.0, 2.0  # how far from where it was lost a thing may turn up
MAX_RATIO = 3.0  # and how much its area may differ; a blob that differs more is something else passing by,
YOUNG_S = 2.0  # unless the target is so new that it may have been started on a part
GOOD_IOU = 0.75  # with a detection; higher corrects more often, so that the box takes on the detector's jitter
GOOD_MOTION_IOU = 0.5  # motion is a rougher outline
OCCUPIED_SHARE = 0.15  # of a target's box that must differ from the background for something to be there
TWIN_IOU = 0.65


def match(targets: Collection[Target], detections: Detections) -> dict[Target, Detection]:
    """Pair them one to one, the best pair first."""
    candidates = [
        (affinity * (1 if detection.sure else DOUBT_WEIGHT) * (1 if target.found else DOUBT_WEIGHT), target, detection)
        for target, box in ((target, target.box_at(detections.time)) for target in targets)
        for detection in detections.found
        if (affinity := _affinity(target, box, detection, detections.time))
    ]
    pairs: dict[Target, Detection] = {}
    for _, target, detection in sorted(candidates, key=lambda candidate: -candidate[0]):
        if target not in pairs and detection not in pairs.values():
            pairs[target] = detection
    return pairs


def _affinity(target: Target, box: Box, detection: Detection, time: float) -> float:
    overlap = iou(box, detection.box)
    if target.label != detection.label or (target.chosen and target.label is None):
        # A person may have chosen a part, such as a face, which must not grow into the whole.
        return overlap if overlap > SAME_IOU and detection.label is not None else 0.0
    if overlap > NEAR_IOU or (overlap and detection.sure and nesting(box, detection.box) > INSIDE):
        return overlap
    if target.found or not detection.sure or size_ratio(box, detection.box) > MAX_RATIO:
        return 0.0
    reach = min(RETURN_SIZES + RETURN_SIZES_S * max(time - target.found_at, 0), MAX_RETURN_SIZES)
    return NEAR_IOU * max(1 - apart(box, detection.box) / reach, 0)


def needs_correcting(target: Target, detection: Detection, others: Sequence[Box], time: float) -> bool:
    """Whether the target should move to its detection, given the boxes of the other targets that are in view."""
    overlap = iou(target.box_at(time), detection.box)
    if detection.label is None:  # things that touch make one blob
        alone = not any(shared_area(detection.box, other) for other in others)
        likely = time - target.started_at < YOUNG_S or size_ratio(target.box_at(time), detection.box) < MAX_RATIO
        return detection.sure and alone and likely and (not target.found or overlap < GOOD_MOTION_IOU)
    if any(iou(detection.box, other) > min(overlap + 0.1, SAME_IOU) for other in others):
        return False
    return not target.found or overlap < (GOOD_IOU if detection.sure else SAME_IOU)


def is_occupied(box: Box, detections: Detections) -> bool:
    """Whether motion shows anything in the box. One blob can vouch for several targets."""
    blobs = (detection.box for detection in detections.found if detection.label is None)
    return sum(shared_area(box, blob) for blob in blobs) > OCCUPIED_SHARE * box[2] * box[3]


def is_tracked(detection: Detection, targets: Collection[Target], time: float) -> bool:
    """Whether a detection that matched no target is still a part, or a second view, of one."""
    for target in targets:
        if target.found or target.catching_up:
            box = target.box_at(time)
            limit = 0 if detection.label is None else INSIDE if target.label in (None, detection.label) else 1
            if nesting(box, detection.box) > limit or iou(box, detection.box) > SAME_IOU:
                return True
    return False


def twins(targets: Collection[Target]) -> Iterator[Target]:
    """Acquired targets that sit on the same thing as another with a better claim to it."""
    for a, b in combinations([target for target in targets if target.found], 2):
        if a.found and b.found and not (a.chosen and b.chosen) and shared_area(a.box, b.box):
            # One box inside another is two things only while a detector tells them apart.
            one_kind = a.label == b.label and (a.label is None or a.misses > 1 or b.misses > 1)
            if iou(a.box, b.box) > TWIN_IOU or (one_kind and nesting(a.box, b.box) > INSIDE):
                yield min(a, b, key=_claim)


def _claim(target: Target) -> tuple[bool, bool, float, int]:
    return target.chosen, target.misses <= 1, -target.found_since, -target.id
