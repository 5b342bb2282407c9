"""Run a YOLO detector from an ONNX file."""

import ast
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.detect.classes import class_numbers, default_names
from edge.detect.layouts import About, Floats, grid, recognise, shape_text
from edge.detections import Detection
from edge.errors import InputError
from edge.geometry import Image, Size
from edge.networks import first_line, open_session

Numbers = NDArray[np.intp]

PADDING = 114  # the grey that all these families were trained with
DEFAULT_SIDE_PX = 640  # for an export that leaves its input size open
WEAK_SHARE = 0.3  # of min_score: a box this weak is still good evidence about a target that is already there
SAME_BOX_IOU = 0.6
MAX_DETECTIONS = 100
INPUT_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}


class Yolo:
    def __init__(self, path: Path, classes: Sequence[str], min_score: float) -> None:
        self.min_score = min_score
        self._others: Counter[str] = Counter()  # in how many looks each unwanted class was seen, until a wanted one is
        self._found_any = False
        if not path.is_file():
            raise InputError(f'cannot acquire with "{path}": it is not "motion", "off", "yolox-nano" or an ONNX file')
        self._session, self._run_options = open_session(path)
        metadata = self._session.get_modelmeta().custom_metadata_map
        try:
            self._input_name, blank = _blank_input(self._session.get_inputs(), metadata)
            about = _about(metadata)
            self.size: Size = blank.shape[3], blank.shape[2]  # that it was made for
            self._dtype = blank.dtype
            self._layout = recognise(self._infer(blank), self.size, about)
            if min_score < self._layout.floor:
                raise InputError(
                    f"it was exported with nms=True, which by default gives no score under {self._layout.floor:g}, so "
                    f"min_score = {min_score:g} cannot be met; export it without"
                )
            self._names = about.names or default_names(self._layout.classes)
            self._wanted = np.array(class_numbers(classes, self._names))
        except (ValueError, RuntimeError) as error:
            raise InputError(f"{path}: {error}") from None
        self.classes = [self._names[number] for number in self._wanted]
        self._step = self._layout.strides[-1] if self._take_any_size(path, about) else 0

    def input_size(self, width: float, height: float) -> Size:
        """The smallest input that holds a picture of this size, or else the only one that the model takes."""
        step = self._step
        return (math.ceil(width / step - 0.01) * step, math.ceil(height / step - 0.01) * step) if step else self.size

    def detect(self, image: Image, scale: float) -> list[Detection]:
        """Things of the wanted classes, best first, in the picture's pixels. It is seen `scale` times its size."""
        height, width = image.shape[:2]
        size = self.input_size(max(width * scale, 1), max(height * scale, 1))
        scale = min(scale, size[0] / width, size[1] / height)
        output = self._infer(self._letterbox(image, scale, size))[0].astype(np.float32, copy=False)
        output = output.T if self._layout.family == "v8" else output
        corners, scores, classes = self._decode(output, size, self._wanted, WEAK_SHARE * self.min_score)
        self._found_any = self._found_any or bool((scores >= self.min_score).any())
        if not self._found_any:
            others = self._decode(output, size, np.arange(len(self._names)), self.min_score)[2]
            self._others.update({self._names[number] for number in others})
        corners = np.clip(corners / scale, 0, (width, height) * 2)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]).astype(float)
        real = (boxes[:, 2:] >= 2).all(axis=1)  # which also leaves out NaN
        rows = zip(boxes[real].tolist(), scores[real].tolist(), classes[real].tolist(), strict=True)
        return suppressed([Detection(tuple(box), min(score, 1.0), self._names[number]) for box, score, number in rows])

    def others_seen(self) -> list[str]:
        return [] if self._found_any else [name for name, _ in self._others.most_common(8)]

    def abort(self) -> None:
        """End a `detect` that is under way on another thread."""
        self._run_options.terminate = True

    def _take_any_size(self, path: Path, about: About) -> bool:
        """Most networks do, unless their export has baked the grid in."""
        fixed, step = self._session, self._layout.strides[-1]
        try:
            self._session = open_session(path, free=True)[0]
            trial = self._infer(np.zeros((1, 3, 2 * step, 5 * step), self._dtype))
            if recognise(trial, (5 * step, 2 * step), about) == self._layout:
                return True
        except (ValueError, RuntimeError):
            pass
        self._session = fixed
        return False

    def _infer(self, batch: NDArray[Any]) -> Floats:
        try:
            output: Floats = self._session.run(None, {self._input_name: batch}, self._run_options)[0]
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise RuntimeError(f"the detector failed: {first_line(error)}") from None
        return output

    def _letterbox(self, image: Image, scale: float, size: Size) -> NDArray[Any]:
        """The picture, scaled, at the top left of an input of this size."""
        height, width = (max(1, round(side * scale)) for side in image.shape[:2])
        planes = np.atleast_3d(cv2.resize(image, (width, height))).transpose(2, 0, 1)[:3]
        batch = np.full((1, 3, size[1], size[0]), PADDING, self._dtype)
        if self._layout.family == "yolox":  # BGR, 0 to 255
            batch[0, :, :height, :width] = planes
        else:  # RGB, 0 to 1
            batch[0, :, :height, :width] = planes[::-1]
            batch /= 255
        return batch

    def _decode(self, output: Floats, size: Size, wanted: Numbers, floor: float) -> tuple[Floats, Floats, Numbers]:
        """The corners, score and class of each row that scores well enough in one of these classes."""
        layout = self._layout
        if layout.family == "suppressed":
            rows = output[np.isin(output[:, 5], wanted) & (output[:, 4] >= floor)]
            return rows[:, :4], rows[:, 4], rows[:, 5].astype(np.intp)
        if layout.family == "v8":
            likely, scores = np.arange(len(output)), output[:, 4 + wanted]
        else:
            likely = np.flatnonzero(output[:, 4] >= floor)
            scores = output[likely][:, 5 + wanted] * output[likely, 4:5]
        enough = scores.max(axis=1) >= floor
        good, scores = likely[enough], scores[enough]
        centres, sizes = output[good, :2], output[good, 2:4]
        if layout.in_cells:
            cells = grid(size, layout.strides)[good]
            centres, sizes = (centres + cells[:, :2]) * cells[:, 2:], np.exp(sizes) * cells[:, 2:]
        corners: Floats = np.hstack([centres - sizes / 2, centres + sizes / 2])
        return corners, scores.max(axis=1), wanted[scores.argmax(axis=1)]


def suppressed(found: Sequence[Detection]) -> list[Detection]:
    """One box for each thing, best first. Classes do not matter: a van that is both "car" and "truck" is one thing."""
    kept = cv2.dnn.NMSBoxes([each.box for each in found], [each.score for each in found], 0, SAME_BOX_IOU)
    return [found[index] for index in kept[:MAX_DETECTIONS]]


def _literal(metadata: dict[str, str], key: str) -> Any:
    """Ultralytics writes its metadata as Python literals."""
    try:
        return ast.literal_eval(metadata.get(key, "None"))
    except (SyntaxError, ValueError):
        raise InputError(f'its "{key}" metadata cannot be read') from None


def _about(metadata: dict[str, str]) -> About:
    names = _literal(metadata, "names")
    end_to_end = metadata.get("end2end") == "True" or "v10" in metadata.get("head", metadata.get("description", ""))
    names = list(map(str, names.values() if isinstance(names, dict) else names or ()))
    return About(names, metadata.get("task", ""), metadata.get("head", ""), end_to_end)


def _blank_input(inputs: Sequence[Any], metadata: dict[str, str]) -> tuple[str, NDArray[Any]]:
    first = inputs[0]
    if len(inputs) == 1 and len(first.shape) == 4 and first.type in INPUT_TYPES:
        usual = (1, 3, *(_literal(metadata, "imgsz") or (DEFAULT_SIDE_PX, DEFAULT_SIDE_PX)))
        shape = [given if isinstance(given, int) else other for given, other in zip(first.shape, usual, strict=True)]
        if shape[:2] == [1, 3]:
            return first.name, np.zeros(shape, INPUT_TYPES[first.type])
    takes = " and ".join(f"{shape_text(each.shape)} {each.type}" for each in inputs)
    raise InputError(f"it takes {takes}, where a YOLO detector takes one 1x3xHxW tensor(float)")
