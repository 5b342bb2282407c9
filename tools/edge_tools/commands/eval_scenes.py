"""`edgetrack eval scenes`: measure whether each thing gets one id, as `run` would follow them."""

import argparse
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

from edge.config import Config, load_config
from edge.errors import InputError
from edge.sources import open_source
from edge_tools.narrator import print_rows
from edge_tools.tracking.scenes import Boxes, Scene, find_scenes, score
from edge_tools.training.recordings import track


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "dataset", type=Path, metavar="DATASET", help="a folder of MOTChallenge sequences, or of videos with text files"
    )
    add("--acquire", metavar="motion|yolox-nano|FILE.onnx", help="default: the config's, or motion")
    add("--class", dest="classes", action="append", metavar="NAME", help="what a detector picks up (person)")
    add("--json", action="store_true", help="print one JSON object a row")


def run(args: argparse.Namespace) -> int:
    if not find_spec("trackeval"):  # its own requirements would replace the OpenCV that is installed
        raise InputError("this needs TrackEval; run: pip install --no-deps trackeval")
    acquire = {key: value for key, value in (("method", args.acquire), ("classes", args.classes)) if value}
    config = load_config(args.config, {"acquire": acquire, "boxes": ()})
    scores = {scene.name: score(scene, tracks_of(scene, config)) for scene in find_scenes(args.dataset)}
    means = {key: fmean(each[key] for each in scores.values()) for key in next(iter(scores.values()))}
    named = [*scores.items(), (f"all {len(scores)}", means)]
    print_rows(
        [{"scene": name} | {key: round(value, 4) for key, value in row.items()} for name, row in named], args.json
    )
    return 0


def tracks_of(scene: Scene, config: Config) -> list[Boxes]:
    with closing(open_source(load_config(config, {"source": scene.footage, "fps": scene.fps or config.fps}))) as source:
        tracks: list[Boxes] = []
        for count, frame in enumerate((message for message in track(source, config) if message["type"] == "frame"), 1):
            boxes = {target["id"]: target["box"] for target in frame["targets"] if target["box"]}
            tracks += [boxes] * (count + source.unread - len(tracks))  # the truth also has those lost to damage
        return tracks
