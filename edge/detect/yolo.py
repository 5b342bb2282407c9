"""Run a YOLO detector from an ONNX file. Which family it is shows in the shape of its output."""

import ast
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.detect.classes import class_numbers, default_names
from edge.detections import Detection
from edge.geometry import Image

Floats = NDArray[np.float32]

PADDING = 114  # the grey that all these families were trained with
DEFAULT_SIDE_PX = 640  # for an export that leaves its input size open
UNSURE_SHARE = 0.3  # of min_score: a box this weak is still good evidence about a target that is already there
SAME_BOX_IOU = 0.45
MAX_DETECTIONS = 64
INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


class Yolo:
    def __init__(self, path: Path, classes: Sequence[str], min_score: float) -> None:
        self._min_score = min_score
        self._session, self._run_options = _open_session(path)
        metadata = self._session.get_modelmeta().custom_metadata_map
        try:
            self._input_name, self._input = _blank_input(self._session.get_inputs(), metadata)
            names = _literal(metadata, "names")
            names = list(map(str, names.values() if isinstance(names, dict) else names or ()))
            self.size = self._input.shape[2:]  # height and width
            self._family, self._grid, count = _recognise(self._infer(), self.size, len(names))
            self._names = names or default_names(count)
            self._wanted = np.array(class_numbers(classes, self._names))
        except (ValueError, RuntimeError) as error:
            raise ValueError(f"{path}: {error}") from None

    def detect(self, frame: Image) -> list[Detection]:
        """Things of the wanted classes, best first, with boxes in the frame's pixels."""
        scale = self._letterbox(frame)
        corners, scores, classes = self._decode(self._infer()[0].astype(np.float32, copy=False))
        corners = np.clip(corners / scale, 0, (frame.shape[1], frame.shape[0]) * 2)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).astype(float)
        real = (boxes[:, 2:] >= 2).all(axis=1)  # which also leaves out NaN
        boxes, scores, classes = boxes[real], scores[real], classes[real]
        # Boxes suppress each other across classes: a van that is both "car" and "truck" is one thing.
        kept = cv2.dnn.NMSBoxes(boxes.tolist(), scores.tolist(), 0, SAME_BOX_IOU)[:MAX_DETECTIONS]
        return [
            Detection(tuple(boxes[i].tolist()), self._names[classes[i]], bool(scores[i] >= self._min_score))
            for i in kept
        ]

    def abort(self) -> None:
        """End a `detect` that is under way on another thread."""
        self._run_options.terminate = True

    def _infer(self) -> Floats:
        try:
            output: Floats = self._session.run(None, {self._input_name: self._input}, self._run_options)[0]
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise RuntimeError(f"the detector failed: {_first_line(error)}") from None
        return output

    def _letterbox(self, frame: Image) -> float:
        """Fit the frame into the top left of the input, and return by how much it was scaled."""
        scale: float = min(self.size[0] / frame.shape[0], self.size[1] / frame.shape[1])
        height, width = (max(1, round(side * scale)) for side in frame.shape[:2])
        planes = np.atleast_3d(cv2.resize(frame, (width, height))).transpose(2, 0, 1)[:3]
        self._input[:] = PADDING
        if self._family == "yolox":  # BGR, 0 to 255
            self._input[0, :, :height, :width] = planes
        else:  # RGB, 0 to 1
            self._input[0, :, :height, :width] = planes[::-1]
            self._input /= 255
        return scale

    def _decode(self, output: Floats) -> tuple[Floats, Floats, NDArray[np.intp]]:
        """The corners, score and class of each row that scores well enough in a wanted class."""
        floor = UNSURE_SHARE * self._min_score
        if self._family == "suppressed":
            rows = output[np.isin(output[:, 5], self._wanted) & (output[:, 4] >= floor)]
            return rows[:, :4], rows[:, 4], rows[:, 5].astype(np.intp)
        if self._family == "v8":
            output = output.T
            scores = output[:, 4 + self._wanted]
        else:
            scores = output[:, 5 + self._wanted] * output[:, 4:5]
        good = np.flatnonzero(scores.max(axis=1) >= floor)
        centres, sizes, scores = output[good, :2], output[good, 2:4], scores[good]
        if self._grid is not None:
            cells, strides = self._grid[good, :2], self._grid[good, 2:]
            centres, sizes = (centres + cells) * strides, np.exp(sizes) * strides
        corners: Floats = np.hstack([centres - sizes / 2, centres + sizes / 2])
        return corners, scores.max(axis=1), self._wanted[scores.argmax(axis=1)]


def _open_session(path: Path) -> tuple[Any, Any]:
    if not path.is_file():
        raise ValueError(f'cannot acquire with "{path}": it is not "motion", "off" or an ONNX file that exists')
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = max(1, (os.cpu_count() or 1) // 2)  # the other cores are the frame loop's
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4  # errors reach us as exceptions
    try:
        session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ValueError(f"{path} is not an ONNX model that onnxruntime can load: {_first_line(error)}") from None
    return session, onnxruntime.RunOptions()


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def _literal(metadata: dict[str, str], key: str) -> Any:
    """Ultralytics writes its metadata as Python literals."""
    try:
        return ast.literal_eval(metadata.get(key, "None"))
    except (SyntaxError, ValueError):
        raise ValueError(f'its "{key}" metadata cannot be read') from None


def _blank_input(inputs: Sequence[Any], metadata: dict[str, str]) -> tuple[str, NDArray[Any]]:
    first = inputs[0]
    if len(inputs) == 1 and len(first.shape) == 4 and first.type in INPUT_TYPES:
        usual = (1, 3, *(_literal(metadata, "imgsz") or (DEFAULT_SIDE_PX, DEFAULT_SIDE_PX)))
        shape = [given if isinstance(given, int) else other for given, other in zip(first.shape, usual, strict=True)]
        if shape[:2] == [1, 3]:
            return first.name, np.zeros(shape, INPUT_TYPES[first.type])
    takes = " and ".join(f"{_shape_text(each.shape)} {each.type}" for each in inputs)
    raise ValueError(f"it takes {takes}, where a YOLO detector takes one 1x3xHxW tensor(float)")


def _shape_text(shape: Sequence[object]) -> str:
    return "x".join(map(str, shape))


def _recognise(output: Floats, size: Sequence[int], named: int) -> tuple[str, Floats | None, int]:
    """A model's family, the grid that its boxes are relative to if any, and its number of classes."""
    _, rows, columns = output.shape if output.ndim == 3 else (0, 0, 0)
    for strides in (8, 16, 32), (8, 16, 32, 64):
        grid = np.array([(x, y, s) for s in strides for y, x in np.ndindex(size[0] // s, size[1] // s)], np.float32)
        if columns == len(grid) and rows >= 4 + max(named, 1):
            return "v8", None, rows - 4
        if rows == 3 * len(grid) and columns >= 5 + max(named, 1):
            return "v5", None, columns - 5
        if rows == len(grid) and columns >= 5 + max(named, 1):
            in_pixels = output[0, :, 0].max() > size[1] / 2  # exported with --decode_in_inference
            return "yolox", None if in_pixels else grid, columns - 5
    if columns == 6 and named:  # Ultralytics with nms=True
        return "suppressed", None, named
    raise ValueError(
        f"its output has the shape {_shape_text(output.shape)} for a {size[1]}x{size[0]} picture, "
        "which is not that of YOLOX, YOLOv5, YOLOv8 or YOLO11"
    )
