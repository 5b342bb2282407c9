"""Files of each released format, which every later release must open. Never write these files again."""

import json
from pathlib import Path

import pytest

import edge
from edge.config import load_config
from edge.events.model import load_model
from edge.events.monitor import Monitor
from tests.runtime.rig import of_type

KEPT = Path(__file__).with_name("version-1")
every_log_format = pytest.mark.parametrize("kept", [KEPT, KEPT.with_name("version-2")], ids=lambda path: path.name)


@every_log_format
def test_the_log_says_what_it_said(kept):
    said = [json.loads(line) for line in (kept / "messages.jsonl").read_text().splitlines()]
    assert {message["type"] for message in said} == {"hello", "frame", "event", "status", "mark"}
    assert list(edge.read_log(kept / "log")) == said


@every_log_format
def test_the_config_and_the_model_give_the_logged_scores_and_zones_from_the_logged_steps(kept):
    config = load_config(KEPT / "config.toml")
    monitor = Monitor(config.zones, [load_model(path) for path in config.models])
    frames = of_type("frame", edge.read_log(kept / "log", types={"frame", "steps"}))
    assert sum(bool(frame["scores"]) for frame in frames) > 10
    for frame in frames:
        fields, _ = monitor.update(frame["time"], (160, 120), frame["targets"], frame.get("steps", {}))
        assert (fields["scores"], fields["zones"]) == (frame["scores"], frame["zones"])
