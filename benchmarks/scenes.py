"""Whole scenes beside ByteTrack and OC-SORT with the same detector: `make bench-scenes`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import supervision
import trackers

import edge
from edge.detect.yolo import Yolo
from edge.sources.video import Video
from edge_tools.tracking.scenes import Boxes, Scene, find_scenes, score
from tests.scenes.crossings import crossings_of, f_score

DATA = Path(sys.argv[1])
MODEL = DATA / "models/yolox_nano.onnx"
Step = Callable[[np.ndarray, float], Boxes]


def classes_of(scene: Scene) -> list[str]:
    return ["car", "truck", "bus"] if "highway" in scene.name else ["person"]


def ours(scene: Scene, video: Video, **acquire: object) -> Step:
    classes = {} if acquire["method"] == "motion" else {"classes": classes_of(scene)}
    runtime = edge.Runtime({"socket": "off", "log": "off", "acquire": acquire | classes}, source=video)
    return lambda *frame: {it["id"]: it["box"] for it in runtime.step(*frame)[0]["targets"] if it["box"]}


def peer(scene: Scene, video: Video, kind: type, **settings: float) -> Step:
    """It gets the detector as it is published, with its whole square input, on every frame."""
    model, fps = Yolo(MODEL, classes_of(scene), 0.33), cv2.VideoCapture(video.name).get(cv2.CAP_PROP_FPS)
    model.input_size = lambda *_: model.size
    tracker = kind(frame_rate=fps, lost_track_buffer=60, high_conf_det_threshold=0.4, **settings)

    def step(image: np.ndarray, _: float) -> Boxes:
        rows = np.array([[*it.box, it.score] for it in model.detect(image, 10)]).reshape(-1, 5)
        corners = np.hstack([rows[:, :2], rows[:, :2] + rows[:, 2:4]])
        out = tracker.update(supervision.Detections(corners, confidence=rows[:, 4]))
        return {id: (x, y, r - x, b - y) for id, (x, y, r, b) in zip(out.tracker_id, out.xyxy, strict=True) if id >= 0}

    return step


SYSTEMS = {
    "OC-SORT": (peer, {"kind": trackers.OCSORTTracker, "minimum_consecutive_frames": 2, "minimum_iou_threshold": 0.2}),
    "ByteTrack": (peer, {"kind": trackers.ByteTrackTracker, "track_activation_threshold": 0.5}),
    "edgetrack": (ours, {"method": MODEL}),
    "edgetrack, every_s = 1": (ours, {"method": MODEL, "every_s": 1}),
    "edgetrack, motion": (ours, {"method": "motion"}),
}


def measure(scene: Scene, make: Callable[..., Step], settings: dict[str, object]) -> list[float]:
    video = Video(scene.footage)
    step, tracks, times, spent_s = make(scene, video, **settings), [], [], 0.0
    for image, seconds in video:
        began = time.thread_time()
        tracks.append(step(image, seconds))
        spent_s += time.thread_time() - began
        times.append(seconds)
    crossings = f_score(crossings_of(tracks, times, video.size), scene, times, video.size)
    return [*score(scene, tracks).values(), crossings, spent_s / len(tracks) * 1e3]


if __name__ == "__main__":
    cv2.setNumThreads(1)
    print("| System | HOTA | IDF1 | MOTA | Crossings | ms a frame |\n|---|---|---|---|---|---|")
    for name, (make, settings) in SYSTEMS.items():
        scenes = [
            scene for scene in find_scenes(DATA / "scenes") if "motion" not in name or "MOT17-11" not in scene.name
        ]
        means = np.mean([measure(scene, make, settings) for scene in scenes], axis=0)
        print(f"| {name} |", " | ".join(f"{value:.2f}" for value in means), "|", flush=True)
