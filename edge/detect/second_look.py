"""A second look for a target that the detector missed: enlarged, and turned four ways in one picture.

Detectors are trained on upright things of a fair size. They lose a person who lies down or walks far away.
"""

import cv2
import numpy as np

from edge.detect.yolo import PADDING, Yolo
from edge.detections import Detection
from edge.geometry import Box, Image, iou

CONTEXT = 1.6  # the side of what is looked at, in longer sides of the box: room for a standing person to lie down
TILE_PX = 112  # each of the four, for a model that takes any size
MIN_IOU = 0.1
# A turned room is easily taken for a person, so a box may fill only so much of the view and grow only so much in area.
MAX_SHARE, MAX_GROWTH = 0.85, 2.0


def second_look(model: Yolo, frame: Image, box: Box) -> list[Detection]:
    """The best detection that overlaps the box, if any. It may start no track: most of those would be false."""
    x, y, w, h = box
    side = max(round(CONTEXT * max(w, h)), 2)
    left, top = round(x + (w - side) / 2), round(y + (h - side) / 2)
    tile = min(model.input_size(2 * TILE_PX, 2 * TILE_PX)) // 2
    scale = tile / side
    to_tile = np.array([[scale, 0, (0.5 - left) * scale - 0.5], [0, scale, (0.5 - top) * scale - 0.5]])
    view = np.asarray(cv2.warpAffine(frame, to_tile, (tile, tile), borderValue=(PADDING,) * 4), np.uint8)
    mosaic = np.vstack([np.hstack([np.rot90(view, 2 * row + column) for column in (0, 1)]) for row in (0, 1)])
    for found in model.detect(mosaic, 1.0):
        corners = _in_view(found.box, tile) / scale + (left, top)
        (x0, y0), (x1, y1) = np.clip(np.sort(corners, axis=0), 0, frame.shape[1::-1]).tolist()
        seen = x0, y0, x1 - x0, y1 - y0
        if iou(box, seen) > MIN_IOU and max(seen[2:]) < MAX_SHARE * side and seen[2] * seen[3] < MAX_GROWTH * w * h:
            return [found._replace(box=seen, starts=False)]
    return []


def _in_view(box: Box, tile: int) -> np.ndarray:
    """Two opposite corners of a box of the mosaic, as they lie in the unturned view."""
    x, y, w, h = box
    column, row = int(x + w / 2 >= tile), int(y + h / 2 >= tile)
    corners: np.ndarray = np.clip(np.array([(x, y), (x + w, y + h)]) - (column * tile, row * tile), 0, tile)
    for _ in range(2 * row + column):
        corners = np.column_stack([tile - corners[:, 1], corners[:, 0]])
    return corners
