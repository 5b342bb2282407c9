import cv2
import numpy as np
import pytest

from edge.detect.yolo import Yolo
from edge.free_size import without_shapes
from edge.geometry import iou

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

NAMES = "{0: 'crate', 1: 'Red_Block'}"
HEIGHT, WIDTH = 96, 128


def export(path, family, names=NAMES, dynamic=False, half=False, **about):
    """A detector in a family's layout. It finds class 1 in any 32 px cell that is red, given the right input."""
    cells = [(x, y, s) for s in (8, 16, 32) for y in range(HEIGHT // s) for x in range(WIDTH // s)]
    x, y, s = np.array(cells, np.float32).T
    one = np.ones_like(x)
    in_pixels = [(x + 0.5) * s, (y + 0.5) * s, s, s]
    columns, score_column = {
        "yolox": ([one / 2, one / 2, 0 * x, 0 * x, one, 0 * x, 0 * x], 6),
        "yolox-decoded": ([*in_pixels, 0.999 * one, 0 * x, 0 * x], 6),
        "v6": ([*in_pixels, one, 0 * x, 0 * x], 6),
        "logits": ([0 * x, 0 * x, 0 * x, 0 * x, -3 * one, 0 * x, 0 * x], 6),
        "v8-turned": ([*in_pixels, 0 * x, 0 * x, one / 2], 5),
        "v8-fractions": ([*(side / WIDTH for side in in_pixels), 0 * x, 0 * x], 5),
        "v8-corners": ([x * s, y * s, (x + 1) * s, (y + 1) * s, 0 * x, 0 * x], 5),
        "v8-pose": ([*in_pixels, 0 * x, 0 * x, *[50 * one] * 51], 5),
        "rt-detr": ([*(side / WIDTH for side in in_pixels), 0 * x, one], 4),
        "v5": ([*in_pixels, one, 0 * x, 0 * x], 6),
        "v8": ([*in_pixels, 0 * x, 0 * x], 5),
        "v8-segments": ([*in_pixels, 0 * x, 0 * x, *[one] * 32], 5),
        "suppressed": ([x * s, y * s, (x + 1) * s, (y + 1) * s, 0 * x, one], 4),
    }[family]
    base = np.stack(columns, axis=1)
    scatter = np.zeros((12, *base.shape), np.float32)
    scatter[range(12), range(-12, 0), score_column] = 1
    if family == "v5":
        base, scatter = np.tile(base, (3, 1)), np.tile(scatter, (1, 3, 1))
    elif family in ("suppressed", "rt-detr"):
        base, scatter = base[-12:], scatter[:, -12:]
    elif family.startswith("v8"):
        base, scatter = base.T, scatter.transpose(0, 2, 1)
    redness = np.array([-1, 0, 1]) / 255 if family.startswith("yolox") else np.array([1, 0, -1])
    constants = {"redness": redness.reshape(1, 3, 1, 1), "scatter": scatter.reshape(12, -1), "base": base[None]}
    node = onnx.helper.make_node
    nodes = [
        node("Cast", ["images"], ["floats"], to=onnx.TensorProto.FLOAT),
        node("Conv", ["floats", "redness"], ["red"]),
        node("AveragePool", ["red"], ["pooled"], kernel_shape=[32, 32], strides=[32, 32]),
        node("Sin", ["pooled"], ["scores"]),  # 0.84 for pure red, and negative for red at 255 times the scale
        node("Flatten", ["scores"], ["flat"]),
        node("MatMul", ["flat", "scatter"], ["spread"]),
        node("Shape", ["base"], ["shape"]),
        node("Reshape", ["spread", "shape"], ["shaped"]),
        node("Add", ["shaped", "base"], ["output"]),
    ]
    metadata = {"imgsz": f"[{HEIGHT}, {WIDTH}]"} | ({"names": names} if names else {}) | about
    shape = ["batch", 3, "height", "width"] if dynamic else [1, 3, HEIGHT, WIDTH]
    return save(path, nodes, shape, constants, metadata, half)


def save(path, nodes, shape, constants=None, metadata=None, half=False):
    value, kinds = onnx.helper.make_tensor_value_info, onnx.TensorProto
    graph = onnx.helper.make_graph(
        nodes,
        "detector",
        [value("images", kinds.FLOAT16 if half else kinds.FLOAT, shape)],
        [value("output", kinds.FLOAT, None)],
        [onnx.numpy_helper.from_array(array.astype(np.float32), name) for name, array in (constants or {}).items()],
    )
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 13)])
    onnx.helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path


def red_block():
    """Five times the model's size across, and wider in shape, so that it is scaled and padded."""
    frame = np.full((360, 640, 3), 60, np.uint8)
    frame[160:320, 320:480] = 0, 0, 255
    return frame


@pytest.mark.parametrize("options", [{}, {"dynamic": True}, {"half": True}])
@pytest.mark.parametrize("family", ["yolox", "yolox-decoded", "v5", "v8", "v8-segments", "suppressed"])
def test_each_export_gives_the_same_box(tmp_path, family, options):
    model = Yolo(export(tmp_path / "m.onnx", family, **options), ["red block"], 0.5)
    [found] = model.detect(red_block(), 1)
    assert found.box == pytest.approx((320, 160, 160, 160))
    assert (found.label, found.score) == ("Red_Block", pytest.approx(0.84, abs=0.01))


@pytest.mark.parametrize("family", ["yolox", "v8", "suppressed"])
def test_other_classes_are_left_alone(tmp_path, family):
    assert Yolo(export(tmp_path / "m.onnx", family), ["crate"], 0.5).detect(red_block(), 1) == []


def test_classes_may_be_typed_as_one_list(tmp_path):
    assert Yolo(export(tmp_path / "m.onnx", "v8"), ["Crate, red block"], 0.5).detect(red_block(), 1)


def test_a_box_under_the_minimum_score_is_still_given(tmp_path):
    [found] = Yolo(export(tmp_path / "m.onnx", "v8"), ["1"], 0.9).detect(red_block(), 1)
    assert found.score < 0.9


def test_grey_and_four_channel_frames_are_taken(tmp_path):
    model, frame = Yolo(export(tmp_path / "m.onnx", "v8"), ["1"], 0.5), red_block()
    assert model.detect(np.dstack([frame, frame[..., :1]]), 1) == model.detect(frame, 1)
    assert model.detect(frame[..., 2], 1) == model.detect(frame[..., 2:], 1) == []


def test_an_unknown_class_is_refused_with_the_choices(tmp_path):
    path = export(tmp_path / "m.onnx", "v8")
    with pytest.raises(ValueError, match='did you mean "crate"'):
        Yolo(path, ["crates"], 0.5)
    with pytest.raises(ValueError, match=r'no class "person".*crate, Red_Block'):
        Yolo(path, ["person"], 0.5)
    with pytest.raises(ValueError, match="from 0, 1"):
        Yolo(export(path, "yolox", names=None), ["person"], 0.5)


@pytest.mark.parametrize(("shape", "named"), [([1, 3, 32, 32], "1x3x32x32 for"), ([1, 64, 64, 3], "takes 1x64x64x3")])
def test_an_unknown_model_is_refused_by_its_shape(tmp_path, shape, named):
    path = save(tmp_path / "m.onnx", [onnx.helper.make_node("Relu", ["images"], ["output"])], shape)
    with pytest.raises(ValueError, match=named):
        Yolo(path, ["person"], 0.5)


@pytest.mark.parametrize(
    ("family", "about", "named"),
    [
        ("suppressed", {"head": "RTDETRDecoder"}, "an RT-DETR"),
        ("rt-detr", {}, "an RT-DETR"),
        ("v8", {"task": "obb"}, "OBB"),
        ("v8-turned", {}, "OBB"),
        ("v8", {"task": "classify"}, "classify"),
        ("v6", {}, "a YOLOv6"),
        ("logits", {}, "not from 0 to 1"),
        ("v8-fractions", {}, "fractions"),
        ("v8-corners", {}, "corners"),
        ("v8-pose", {}, "51 unexplained"),
    ],
)
def test_a_model_that_only_has_a_known_shape_is_refused_by_name(tmp_path, family, about, named):
    with pytest.raises(ValueError, match=named):
        Yolo(export(tmp_path / "m.onnx", family, **about), ["crate"], 0.5)


def test_a_model_that_says_what_its_extra_channels_are_is_taken(tmp_path):
    assert Yolo(export(tmp_path / "m.onnx", "v8-pose", task="pose"), ["1"], 0.5).detect(red_block(), 1)


def test_a_score_under_the_floor_that_an_export_has_baked_in_is_refused(tmp_path):
    with pytest.raises(ValueError, match=r"nms=True.*0\.25"):
        Yolo(export(tmp_path / "m.onnx", "suppressed", args="{'nms': True}"), ["1"], 0.2)
    assert Yolo(export(tmp_path / "m.onnx", "suppressed", end2end="True"), ["1"], 0.2).detect(red_block(), 1)


def test_a_file_that_is_no_model_is_refused_in_one_line(tmp_path, capfd):
    (tmp_path / "yolov8n.pt").write_bytes(b"PK\x03\x04 not a graph")
    with pytest.raises(ValueError, match="not an ONNX model") as refusal:
        Yolo(tmp_path / "yolov8n.pt", ["person"], 0.5)
    assert "\n" not in str(refusal.value)
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ValueError, match='not "motion"'):
        Yolo(tmp_path / "moton", ["person"], 0.5)


def test_what_else_was_seen_is_told_until_something_wanted_is(tmp_path):
    model = Yolo(export(tmp_path / "m.onnx", "v8"), ["crate"], 0.5)
    model.detect(red_block(), 1)
    assert model.others_seen() == ["Red_Block"]


def test_freeing_the_size_changes_only_the_shapes(tmp_path):
    model = onnx.load(export(tmp_path / "m.onnx", "yolox"))
    freed = onnx.load_from_string(without_shapes(model.SerializeToString()))
    for value in (*model.graph.input, *model.graph.output):
        value.type.tensor_type.ClearField("shape")
    assert freed == model


def test_a_model_with_its_grid_baked_in_keeps_its_size(tmp_path):
    assert Yolo(export(tmp_path / "m.onnx", "v8"), ["1"], 0.5).input_size(40, 40) == (WIDTH, HEIGHT)


def test_the_real_model_takes_any_size_and_finds_the_same(data):
    model = Yolo(data / "models/yolox_nano.onnx", ["person"], 0.5)
    frame = cv2.VideoCapture(str(data / "events/falls/person3-fall20.mp4")).read()[1]
    assert model.input_size(100, 40) == (128, 64)
    large, small = (model.detect(frame, side / frame.shape[1])[0].box for side in (416, 224))
    assert iou(large, small) > 0.8
