"""Which family a detector is of. Many share a shape, so its metadata and what it says of a blank picture must agree."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError
from edge.geometry import Size

Floats = NDArray[np.float32]

STRIDES = (8, 16, 32), (8, 16, 32, 64)  # of a model's grids
KNOWN = "YOLOX, YOLOv5, YOLOv8 or YOLO11"
UPRIGHT_TASKS = ("detect", "segment", "pose")  # Ultralytics' that give upright boxes first
MASK_CHANNELS = 32  # after the classes, in a model that also segments
SUPPRESSED_FLOOR = 0.25  # the least score that an export with nms=True gives by default; the file does not say
FRACTIONS = 2.0  # boxes with no larger number are in fractions of the picture


class Layout(NamedTuple):
    family: str
    classes: int
    strides: tuple[int, ...]
    in_cells: bool = False  # its boxes are relative to the grid
    floor: float = 0.0  # it leaves out what scores less


class About(NamedTuple):
    """What Ultralytics writes into its exports."""

    names: list[str]
    task: str
    head: str
    end_to_end: bool  # it chooses its boxes by itself, with no floor


@lru_cache(32)
def grid(size: Size, strides: tuple[int, ...]) -> Floats:
    """The column, row and stride of each cell."""
    grids = []
    for stride in strides:
        rows, columns = np.indices((size[1] // stride, size[0] // stride)).reshape(2, -1)
        grids.append(np.column_stack([columns, rows, np.full_like(rows, stride)]))
    return np.concatenate(grids).astype(np.float32)


def shape_text(shape: Any) -> str:
    return "x".join(map(str, shape))


def recognise(output: Floats, size: Size, about: About) -> Layout:
    """`output` is for a blank picture of this size."""
    if "RTDETR" in about.head:
        raise _unknown("an RT-DETR")
    if about.task and about.task not in UPRIGHT_TASKS:
        raise _unknown("a detector of turned boxes (OBB)" if about.task == "obb" else f"a model for {about.task!r}")
    (_, rows, columns), named = output.shape if output.ndim == 3 else (0, 0, 0), len(about.names)
    for strides in STRIDES:
        cells = len(grid(size, strides))
        if columns == cells and rows >= 4 + max(named, 1):
            return _checked(Layout("v8", named or rows - 4, strides), output[0].T, 4, about)
        if rows == 3 * cells and columns >= 5 + max(named, 1):
            return _checked(Layout("v5", named or columns - 5, strides), output[0], 5, about)
        if rows == cells and columns >= 5 + max(named, 1):
            in_pixels = bool(output[0, :, 0].max() > size[0] / 2)  # exported with --decode_in_inference
            if in_pixels and (output[0, :, 4] == 1).all():
                raise _unknown("a YOLOv6, by its objectness of 1 everywhere")
            return _checked(Layout("yolox", named or columns - 5, strides, not in_pixels), output[0], 5, about)
    if columns == 6 and named:  # Ultralytics with nms=True, or one of its heads that need none
        if 0 < np.abs(output[0, :, :4]).max(initial=0) < FRACTIONS:
            raise _unknown("an RT-DETR, by its boxes in fractions of the picture")
        floor = 0.0 if about.end_to_end else SUPPRESSED_FLOOR
        return Layout("suppressed", named, STRIDES[0], floor=floor)
    raise InputError(
        f"its output has the shape {shape_text(output.shape)} for a {size[0]}x{size[1]} picture, "
        f"which is not that of {KNOWN}"
    )


def _checked(layout: Layout, rows: Floats, first_class: int, about: About) -> Layout:
    boxes, scores = rows[:, :4], rows[:, 4 : first_class + layout.classes]
    extra = rows.shape[1] - first_class - layout.classes
    if extra not in (0, MASK_CHANNELS) and about.task not in ("segment", "pose"):
        raise _unknown("a detector of turned boxes (OBB)" if extra == 1 else f"one with {extra} unexplained channels")
    if not ((scores >= -1e-3) & (scores <= 1 + 1e-3)).all():
        raise _unknown("one whose scores are not from 0 to 1")
    if not layout.in_cells and np.abs(boxes).max() < FRACTIONS:
        raise _unknown("one whose boxes are in fractions of the picture")
    if not layout.in_cells and (boxes[:, 2:] > boxes[:, :2]).all():
        raise _unknown("one whose boxes are corners, and not centres and sizes")
    return layout


def _unknown(what: str) -> InputError:
    return InputError(f"it is {what}, which edgetrack would misread; give a plain export of {KNOWN}")
