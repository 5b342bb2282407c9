"""Segments and clips in `@mcap/core`, the reader inside Foxglove and Lichtblick."""

import base64
import json
import os
import subprocess
from pathlib import Path

import pytest

import edge
from edge.outputs.clip_file import read_clip
from edge.sources.demo import MODEL, Scene
from tests.runtime.rig import clips, of_type, segments

MODULES = Path(__file__).parents[2] / "build/mcap"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    if not MODULES.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("make build/mcap/.built")
    scene, folder = Scene(), tmp_path_factory.mktemp("log")
    zones = [{"name": "low", "polygon": [[0, 300], [640, 300], [640, 480], [0, 480]]}]
    config = {"socket": False, "log": folder, "models": [MODEL], "zones": zones, "clips": {"enabled": True}}
    with edge.Runtime(config) as runtime:
        for index in range(280, scene.count):
            runtime.step(scene.render(index), index / 30, [(*scene.true_box(index), 0.9, "kite")] * (index > 290))
        runtime.submit({"command": "mark", "name": "dive"}, id)
    return folder


def read(path):
    script = Path(__file__).with_name("read_mcap.mjs")
    topics = json.loads(subprocess.check_output(["node", script, MODULES, path]))
    for topic in topics.values():
        assert topic["encodings"] == ["json", "jsonschema"]
        check(topic["schema"], topic["messages"])
    return {name: topic["messages"] for name, topic in topics.items()}


def check(schema, values):
    """Lichtblick takes one plain type for each value, and no object without `properties`. Keys must be listed."""
    values = [value for value in values if value is not None]
    if schema["type"] == "object":
        for key, part in schema["properties"].items():
            check(part, [value[key] for value in values if key in value])
        assert not schema["properties"] or all(value.keys() <= schema["properties"].keys() for value in values)
    elif schema["type"] == "array":
        assert schema["items"]["type"] != "array"
        check(schema["items"], [item for value in values for item in value])
    else:
        kinds = {"string": str, "boolean": bool, "integer": int, "number": int | float}
        assert all(isinstance(value, kinds[schema["type"]]) for value in values)


def test_a_segment(log):
    topics, ours = read(segments(log)[-1].path), list(edge.read_log(segments(log)[-1].path))
    assert all(topics[name] for name in ("hello", "config", "steps", "idle", "event", "status", "mark", "command"))
    assert topics["frame"] == [frame for frame in of_type("frame", ours) if frame in topics["frame"]]
    assert topics["frame"][-9]["scores"] and topics["frame"][-9]["targets"][0]["class"] == "kite"


def test_a_clip(log):
    path = clips(log)[0].path
    pictures = [base64.b64decode(picture["data"]) for picture in read(path)["picture"]]
    assert pictures and pictures == [jpeg for _, jpeg in read_clip(path)]
