"""Accuracy on real footage must not fall. Each floor is under today's figure by what chance can move it."""

import json
from collections import defaultdict
from contextlib import closing
from itertools import islice
from statistics import fmean

import cv2
import pytest

import edge
from edge.config import load_config
from edge.sources.video import Video
from edge_tools.cli import main
from edge_tools.commands.eval_scenes import tracks_of
from edge_tools.tracking.scenes import find_scenes, read_scene_truth, score
from tests.scenes.crossings import LINES, f_score


@pytest.mark.parametrize(
    ("every_s", "floors"), [(0.2, (0.50, 0.68, 0.57)), (1, (0.45, 0.62, 0.52)), (None, (0.33, 0.45, 0.28))]
)
def test_hota_idf1_and_mota(data, every_s, floors):
    scores = []
    for scene in find_scenes(data / "scenes"):
        classes = ["car", "truck", "bus"] if "highway" in scene.name else ["person"]
        detector = {"method": data / "models/yolox_nano.onnx", "every_s": every_s, "classes": classes}
        if every_s or "MOT17-11" not in scene.name:  # that one's camera moves
            scores.append(score(scene, tracks_of(scene, load_config({"acquire": detector if every_s else {}}))))
    means = [fmean(each[key] for each in scores) for key in ("hota", "idf1", "mota")]
    assert all(mean >= floor for mean, floor in zip(means, floors, strict=True)), means


def run(path, method, zones):
    config = {"socket": "off", "log": "off", "zones": zones, "acquire": {"method": method}}
    with closing(Video(path)) as video, edge.Runtime(config, source=video) as runtime:
        return [message for frame in video for message in runtime.step(*frame)], runtime.status()


def test_the_cross_events_agree_with_the_truths(data):
    [scene], found = find_scenes(data / "scenes/PETS09-S2L1.mp4"), defaultdict(list)
    messages, status = run(scene.footage, data / "models/yolox_nano.onnx", LINES)
    for event in (message for message in messages if message.get("phase") == "start"):
        found[event["zone"], event["direction"]].append(event["time"])
    times = [message["time"] for message in messages if message["type"] == "frame"]
    assert f_score(found, scene, times, status["size"]) >= 0.95


@pytest.mark.parametrize("method", ["motion", "models/yolox_nano.onnx"])
def test_six_visitors_are_six(data, method):
    table = {"name": "table", "polygon": [[315, 85], [450, 85], [450, 250], [315, 250]], "size": [640, 360]}
    messages, status = run(data / "counts/visitors.mp4", method if method == "motion" else data / method, [table])
    assert len({target["id"] for message in messages for target in message.get("targets", ())}) == 6
    assert (status["counts"], status["states"]) == ({"table": {"enter": 6, "present": 0}}, {"table": "clear"})


def test_two_cars_drive_up_and_two_down(data):
    _, status = run(data / "counts/cars.mp4", "motion", [{"name": "road", "line": [[0, 0.5], [1, 0.5]]}])
    assert status["counts"] == {"road": {"up": 2, "down": 2}}


def test_eval_scenes_reads_a_motchallenge_folder(stage, tmp_path, capsys):
    home, rows = tmp_path / "train/WALK-01", []
    for folder in "gt", "img1":
        (home / folder).mkdir(parents=True)
    for frame in range(1, 41):
        walker, reflection = (10 + 5 * frame, 20, 40, 60), (250 - 5 * frame, 150, 40, 60)
        cv2.imwrite(str(home / f"img1/{frame:06}.png"), stage.draw({1: walker, 2: reflection}))
        rows += [(frame, 1, *walker, 1, 1, 1), (frame, 2, *reflection, 0, 12, 1), (frame, 3, 0, 0, 9, 9, 0, 9, 1)]
    (home / "gt/gt.txt").write_text("\n".join(",".join(map(str, row)) for row in rows))
    (home / "seqinfo.ini").write_text("[Sequence]\nframeRate=10\n")
    assert main(["eval", "scenes", str(tmp_path), "--json"]) == 0
    one, mean = map(json.loads, capsys.readouterr().out.splitlines())
    assert mean == {**one, "scene": "all 1"}
    assert one["scene"] == "WALK-01"
    assert 0.75 < one["mota"] < 1, "it takes a few frames to pick the walker up, and the reflection is excused"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("1,1,5,5\n", "line 1: expected frame"),
        ("0,1,5,5,9,9", "from 1"),
        ("1,1,5,5,9,9\n" * 2, "twice"),
        ("1,1,5,N/A,9,9", "'N/A' is not a number"),
        ("frame,id,a,b,c,d\n1,1,5,5,9,9", "not known"),
        ("", "no box"),
    ],
)
def test_bad_truth_is_refused_with_its_line(tmp_path, text, said):
    (tmp_path / "gt.txt").write_text(text)
    with pytest.raises(ValueError, match=said):
        read_scene_truth(tmp_path / "gt.txt", 1)


@pytest.mark.parametrize(
    "text",
    [
        "2,7,5,6,8,9",
        "frame,id,cx,cy,w,h\n2,7,9,10.5,8,9",
        "Door camera\n\nID;Frame;Width;Height;Left;Top\n7;2;8;9;5,0;6",
        "frame,id,x,y,w,h,note\n2,7,5,6,8,9,hat",
        "# frame, id, bb_left, bb_top, bb_width, bb_height, conf, class\n2,7,5,6,8,9,1,1\n2,8,5,6,8,9,0,1",
    ],
)
def test_truth_is_read_by_its_header(tmp_path, text):
    (tmp_path / "gt.txt").write_text(text)
    assert read_scene_truth(tmp_path / "gt.txt", 0) == ({1: {7: (5, 6, 8, 9)}}, {})


def test_one_person_close_by_keeps_one_id_while_bending_and_falling(data):
    extra = 0
    for clip in sorted(data.glob("events/falls/person[24]*.mp4")):
        messages, _ = run(clip, data / "models/yolox_nano.onnx", [])
        extra += any(target["id"] > 1 for message in messages for target in message.get("targets", ()))
    assert extra <= 1


@pytest.mark.parametrize("method", ["off", "models/yolox_nano.onnx"])
def test_a_chosen_visitor_is_not_found_in_those_who_come_after_her(data, method):
    config = {"socket": "off", "log": "off", "acquire": {"method": method if method == "off" else data / method}}
    seen = []
    with closing(Video(data / "counts/visitors.mp4")) as video, edge.Runtime(config, source=video) as runtime:
        runtime.track([335, 15, 105, 290])
        for image, time in islice(video, 120, None):
            targets = runtime.step(cv2.resize(image, (640, 360), interpolation=cv2.INTER_AREA), time)[0]["targets"]
            seen += [time] * any(target["id"] == 1 and target["box"] is not None for target in targets)
    assert 16 in seen and not {35, 60, 80, 130} & {*seen}
