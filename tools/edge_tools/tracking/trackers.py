"""Our trackers and OpenCV's, behind one small interface."""

import math
import time
from pathlib import Path
from typing import Any

import cv2

import edge
from edge.errors import InputError
from edge.follow.methods import METHODS
from edge.geometry import Image
from edge.sources.capture import silence_opencv
from edge_tools.tracking.truth import Boxes

# OpenCV's trackers: where each is in cv2, and the model files that it takes.
PEERS: dict[str, tuple[str, dict[str, str]]] = {
    "csrt": ("TrackerCSRT", {}),
    "kcf": ("TrackerKCF", {}),
    "mil": ("TrackerMIL", {}),
    "mosse": ("TrackerMOSSE", {}),
    "nano": ("TrackerNano", {"backbone": "nanotrack_backbone*.onnx", "neckhead": "nanotrack_head*.onnx"}),
    "vit": ("TrackerVit", {"net": "*vittrack*.onnx"}),
}


def create(method: str, models: Path) -> Any:
    if method in METHODS:
        return edge.Tracker(method=method)
    if method not in PEERS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join([*METHODS, *PEERS])}")
    name, files = PEERS[method]
    silence_opencv()
    make = getattr(cv2, f"{name}_create", None) or getattr(getattr(cv2, "legacy", None), f"{name}_create", None)
    if make is None:
        raise InputError(f"{method} needs opencv-contrib-python-headless, in place of opencv-python-headless")
    if not files:
        return make()
    settings = getattr(cv2, f"{name}_Params")()
    for key, pattern in files.items():
        if not (found := sorted(models.glob(pattern))):
            raise InputError(f"{method} needs the model file {pattern} in {models}; name its folder with --models")
        setattr(settings, key, str(found[0]))
    try:
        return make(settings)
    except cv2.error:
        raise InputError(f"OpenCV cannot load the model files for {method} from {models}") from None


class Run:
    """One tracker from one start. It keeps a row for each frame: x, y, w, h, found, and seconds of CPU time."""

    def __init__(self, method: str, models: Path, image: Image, box: Boxes) -> None:
        self._tracker, self._ours = create(method, models), method in METHODS
        self.rows = [[*box, 1, math.nan]]
        self.failed = False
        try:
            self._tracker.init(image, tuple(float(value) if self._ours else round(value) for value in box))
        except (ValueError, cv2.error):
            self.failed = True

    def update(self, image: Image) -> None:
        began = time.thread_time()
        try:
            found, box = (False, []) if self.failed else self._tracker.update(image)
        except cv2.error:
            self.failed = True
        if self.failed:
            self.rows.append([math.nan] * 4 + [0, math.nan])
            return
        seconds = time.thread_time() - began
        if self._ours:
            box = self._tracker.box
        elif not found:  # OpenCV then gives an empty box, so the last one stands in as its best guess
            box = self.rows[-1][:4]
        self.rows.append([*box, found, seconds])
