import json
import re

import cv2
import numpy as np
import pytest

import edge
from edge.sources.demo import Scene
from edge_tools.cli import main
from edge_tools.tracking import protocols, scores, trackers
from edge_tools.tracking.datasets import find_sequences

FRAMES = 40
SCENE = Scene()
TRUTH = np.array([SCENE.true_box(index) for index in range(FRAMES)]).round()


def write_images(folder, count, first=1, render=lambda _: np.zeros((32, 32), np.uint8)):
    folder.mkdir(parents=True)
    for index in range(count):
        cv2.imwrite(str(folder / f"{first + index:04}.jpg"), render(index))


def write_boxes(path, boxes, separator=","):
    np.savetxt(path, boxes, "%g", separator)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """The same flight as OTB, as VOT and as a video."""
    root = tmp_path_factory.mktemp("set $1 $")
    write_images(root / "otb/img", FRAMES, render=SCENE.render)
    write_boxes(root / "otb/groundtruth_rect.txt", TRUTH + np.array([1, 1, 0, 0]), "\t")
    (root / "2018/vot").mkdir(parents=True)
    (root / "2018/vot/color").symlink_to(root / "otb/img")
    x, y, w, h = TRUTH.T
    write_boxes(
        root / "2018/vot/groundtruth.txt", np.c_[x, y + h / 2, x + w / 2, y, x + w, y + h / 2, x + w / 2, y + h]
    )
    video = cv2.VideoWriter(str(root / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (640, 480))
    for index in range(FRAMES):
        video.write(SCENE.render(index))
    video.release()
    write_boxes(root / "clip.txt", TRUTH)
    (root / "list.txt").write_text("vot\n")
    return root


def test_each_layout_gives_the_same_boxes(dataset):
    sequences = find_sequences(dataset)
    assert [sequence.name for sequence in sequences] == ["clip", "otb", "vot"]
    assert all(np.array_equal(sequence.truth, TRUTH) for sequence in sequences)
    for one in ["clip.avi", "clip.txt", "otb", "otb/groundtruth_rect.txt"]:
        assert len(find_sequences(dataset / one)) == 1


def test_the_oddities_of_otb(tmp_path):
    for name, images, first, rows in [("David", 770, 1, 471), ("Tiger1", 354, 1, 354), ("BlurCar1", 30, 247, 30)]:
        write_images(tmp_path / name / "img", images, first)
        write_boxes(tmp_path / name / "groundtruth_rect.txt", [[row + 1, 1, 9, 9] for row in range(rows)])
    write_images(tmp_path / "Human4/img", 3)
    (tmp_path / "Human4/groundtruth_rect.1.txt").write_text("")
    write_boxes(tmp_path / "Human4/groundtruth_rect.2.txt", [[1, 1, 9, 9]] * 3)
    found = {one.name: (one.start, len(one.truth), one.truth[0, 0]) for one in find_sequences(tmp_path)}
    assert found == {"BlurCar1": (0, 30, 0), "David": (299, 471, 0), "Human4-2": (0, 3, 0), "Tiger1": (5, 349, 5)}


def test_temporal_starts_are_spread_and_avoid_absences():
    truth = np.ones((400, 4))
    truth[:10] = truth[100:200] = np.nan
    starts = [frame for frame, _ in protocols.temporal(truth)]
    assert (len(starts), starts[0], starts[-1]) == (20, 10, 380)
    assert not np.isnan(truth[starts]).any()


def test_spatial_starts_are_the_benchmarks_twelve():
    boxes = {tuple(box.round(6)) for _, box in protocols.spatial(np.array([[100.0, 200, 50, 80]]))}
    assert len(boxes) == 12
    assert {(95, 200, 50, 80), (100, 208, 50, 80), (95, 192, 55, 88), (100, 200, 55, 88), (105, 208, 40, 64)} <= boxes


def test_scores_worked_out_by_hand(tmp_path, monkeypatch):
    class Still:
        """Stays where it was put, and says "lost" in its last frame."""

        def __init__(self):
            self.answers = iter([True, True, False])

        def init(self, _, box):
            self.box = box

        def update(self, _):
            return next(self.answers), None

    monkeypatch.setattr(trackers, "create", lambda *_: Still())
    write_images(tmp_path / "a", 5)
    # Before the start; the start; overlap 0 at 30 px; absent; overlap 1/3 at 10 px.
    write_boxes(tmp_path / "a.txt", [[0] * 4, [0, 0, 20, 20], [30, 0, 20, 20], [0] * 4, [10, 0, 20, 20]])
    figures = scores.evaluate(*find_sequences(tmp_path), "dlcs", "ope", tmp_path).figures()
    assert figures["auc"] == pytest.approx((20 + 0 + 7) / 21 / 3)
    assert figures["auc_found"] == pytest.approx(20 / 21 / 3)
    assert figures["precision"] == pytest.approx(2 / 3)


def test_runs_side_by_side_score_as_they_would_alone(dataset):
    [sequence] = find_sequences(dataset / "otb")
    images = [cv2.imread(str(path)) for path in sorted(sequence.footage.iterdir())]
    overlaps = []
    for first, box in protocols.temporal(TRUTH):
        tracker = edge.Tracker()
        tracker.init(images[first], box)
        overlaps.append(1)
        for image, truth in zip(images[first + 1 :], TRUTH[first + 1 :], strict=True):
            tracker.update(image)
            overlaps.append(scores.iou(tracker.box, truth))
    expected = (np.array(overlaps)[:, None] > np.linspace(0, 1, 21)).mean()
    assert scores.evaluate(sequence, "dlcs", "tre", dataset).figures()["auc"] == pytest.approx(expected)


def test_the_command_reports_each_protocol_and_draws(dataset, tmp_path, capsys):
    options = ["--protocol", "OPE", "--protocol", "sre", "--each", "--json", "--plot", str(tmp_path / "plots.svg")]
    assert main(["eval", "tracking", str(dataset), *options]) == 0
    rows = {(row["protocol"], row["sequence"]): row for row in map(json.loads, capsys.readouterr().out.splitlines())}
    assert len(rows) == 8
    assert rows["ope", "otb"]["auc"] == rows["ope", "vot"]["auc"] > rows["sre", "otb"]["auc"] > 0.5
    assert f"{rows['sre', 'all 3']['auc']:.3f}  dlcs" in (tmp_path / "plots.svg").read_text()


def test_opencvs_tracker_stands_beside_ours_and_a_short_truth_is_reported(dataset, tmp_path, capsys, caplog):
    (tmp_path / "a.avi").symlink_to(dataset / "clip.avi")
    write_boxes(tmp_path / "a.csv", TRUTH[:4])
    assert main(["eval", "tracking", str(tmp_path), "--method", "dlcs", "--method", "mil"]) == 0
    assert re.search(r"dlcs +all 1 +0\.[6-9].*\n.*mil +all 1 +0\.[5-9]", capsys.readouterr().out)
    assert caplog.messages == ["a has 40 frames but 4 rows of truth; they may be out of step"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["nowhere"], "there is no dataset"),
        (["otb/img"], "has no sequence"),
        ([".", "--method", "best"], "choose from dlcs"),
        ([".", "--method", "nano"], "--models"),
        ([".", "--plot", "clip.txt"], "name a .png"),
        ([".", "--jobs", "0"], "at least 1"),
    ],
)
def test_a_mistake_gets_one_line(dataset, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(dataset)
    assert main(["eval", "tracking", *options]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line
