import json
import os
from pathlib import Path

import numpy as np
import pytest

import edge
from edge.events.model import MAX_BYTES, load_model

V1 = Path(__file__).with_name("v1")


def test_a_model_of_format_version_1_still_gives_its_scores():
    """These files are never to be made again."""
    detector, rows = edge.EventDetector(V1 / "model.json"), np.loadtxt(V1 / "scores.csv", delimiter=",", skiprows=1)
    alerts = []
    for time, *values, score in rows:
        alerts += detector.update(time, values)
        assert detector.scores == {"entering-door": score}
    assert [alert["phase"] for alert in alerts] == ["start", "end"]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("version", 2, "format version 2.*upgrade"),
        ("format", "other", "its format is 'other'"),
        ("inputs", ["x", "y", "w", "w"], "same name"),
        ("inputs", list("abcde"), "that its inputs do not give"),
        ("inputs", [str(n) for n in range(161)], "length <= 160"),
        ("events", [], "length >= 1"),
        ("events.0.threshold", None, "threshold"),
        ("events.0.clock.period_s", 0, "period_s"),
        ("events.0.clock.gap_s", 1e6, "1 to 256 periods"),
        ("events.0.scorer.longest", 257, "<= 256"),
        ("events.0.scorer.shortest", 256, "longer than the longest"),
        ("events.0.scorer.weights.1", [0.0], "a number for every code and channel"),
        ("events.0.scorer.offsets.0", 1e300, "offsets"),
        ("events.0.encoder.channels.0.centres", [0.0] * 65, "length <= 64"),
    ],
)
def test_a_damaged_model_is_refused_with_its_cause(tmp_path, path, value, cause):
    model = place = json.loads((V1 / "model.json").read_text())
    *way, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in way:
        place = place[key]
    place[last] = value
    (tmp_path / "model.json").write_text(json.dumps(model))
    with pytest.raises(ValueError, match=f"model.json is not a usable event model: .*{cause}"):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "truncated"), (b"\x80\x04pickle", "malformed"), (b'{"a":' + b"[" * 10**6, "nested too deeply")],
    ids=["empty", "pickle", "deep"],
)
def test_what_is_no_model_is_refused(tmp_path, content, cause):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        load_model(tmp_path / "model.json")


def test_a_huge_file_and_a_pipe_are_refused_without_being_read(tmp_path):
    (tmp_path / "huge").touch()
    os.truncate(tmp_path / "huge", 10_000 * MAX_BYTES)
    os.mkfifo(tmp_path / "pipe")
    for name, cause in ("huge", "over the limit of 8 MB"), ("pipe", "not a file"):
        with pytest.raises(ValueError, match=cause):
            load_model(tmp_path / name)
