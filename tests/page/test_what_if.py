"""Zones and models, run again on a log."""

import json
import re

import cv2
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge
from edge.events.model import load_model
from edge.sources.demo import MODEL, Scene
from edge_tools.replay.changes import compare
from edge_tools.replay.summary import Episode
from tests.runtime.rig import segments


def zone(name, left, right):
    return f'[[zones]]\nname = "{name}"\npolygon = [[{left}, 20], [{right}, 20], [{right}, 140], [{left}, 140]]\n'


def without_timings(output):
    messages = map(json.loads, output.splitlines())
    return [
        message["seq"] if message["type"] == "status" else message | {"wall": 0, "run_id": ""} for message in messages
    ]


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    """The demo's dive, logged with its model and without."""
    scene, folder = Scene(), tmp_path_factory.mktemp("flown")
    common = {"socket": False, "boxes": [scene.true_box(290)]}
    with (
        edge.Runtime({**common, "log": str(folder / "with"), "models": [str(MODEL)]}) as one,
        edge.Runtime({**common, "log": str(folder / "without")}) as other,
    ):
        for index in range(290, scene.count):
            image = scene.render(index)
            one.step(image, index / 30), other.step(image, index / 30)
    return folder


def test_with_nothing_changed_the_result_is_the_log(replay, walk, tmp_path):
    """Through a zone drawn on the page, a mark, and a run that ends inside two zones."""
    drawn = {"command": "zone", "zone": {"name": "mat", "polygon": [[150, 0], [300, 0], [220, 160]], "approach_s": 1}}
    messages = walk.record(tmp_path / "log", 160, {40: drawn, 100: {"command": "mark", "name": "m"}})
    assert {message.get("zone") for message in messages if message["type"] == "event"} == {"door", "mat"}
    (tmp_path / "same.toml").write_text(zone("door", 172, 202))
    assert "no change: 3 events" in replay("log", "--config", "same.toml")
    assert replay("log", "--config", "same.toml", "--json") == replay("log", "--json")

    last = segments(tmp_path / "log")[-1].path
    last.write_bytes(last.read_bytes()[: [m.start() for m in re.finditer(b"\x04\0\0\0zstd", last.read_bytes())][-1]])
    assert '"events":[{' in replay("log", "--json").rsplit('"type":"frame"', 1)[1], "the power went during an event"
    assert replay("log", "--config", "same.toml", "--json") == replay("log", "--json")


def test_it_is_the_log_also_when_the_camera_comes_back_at_another_size_during_an_event(replay, walk, tmp_path):
    (tmp_path / "same.toml").write_text(zone("door", 172, 202))
    changing = type(walk)()
    changing.image = lambda index: cv2.resize(walk.image(index), (400, 160) if index < 150 else (530, 212))
    messages = changing.record(tmp_path / "log", 220)
    assert [message["size"] for message in messages if message["type"] == "hello"] == [[400, 160], [530, 212]]
    assert "no change: 2 events" in replay("log", "--config", "same.toml")
    assert replay("log", "--config", "same.toml", "--json") == replay("log", "--json")


def test_other_zones_give_what_a_run_with_them_gives(replay, walk, walked, tmp_path):
    (tmp_path / "other.toml").write_text(zone("door", 142, 232) + zone("far", 300, 390))
    zones = msgspec.toml.decode((tmp_path / "other.toml").read_text())["zones"]
    walk.record(tmp_path / "real", zones=zones)
    again = replay(walked[0], "--config", "other.toml", "--json")
    assert without_timings(again) == without_timings(replay("real", "--json"))

    changes = replay(walked[0], "--config", "other.toml")
    assert re.search(r"earlier +0:0[23].* enter:door, target 1, by (1\.[01]|0\.[89])", changes), changes
    assert re.search(r"later +0:07.* leave:door", changes) and re.search(r"new +0:08.* enter:far", changes)
    assert "in all: 1 new, 0 gone, 0 earlier, 1 later" in replay(walked[0], "--config", "other.toml", "--from", 5)
    (tmp_path / "none.toml").write_text("")
    assert "0 new, 2 gone" in replay(walked[0], "--config", "none.toml")


def test_a_model_gives_on_a_log_exactly_what_it_gives_live(replay, flown):
    live = replay(flown / "with", "--json")
    assert '"name":"dive","target":1,"began"' in live
    assert replay(flown / "with", "--model", MODEL, "--json") == live
    assert without_timings(replay(flown / "without", "--model", MODEL, "--json")) == without_timings(live)
    assert re.search(r"new +0:1[23].* dive, target 1", replay(flown / "without", "--model", MODEL))


def test_a_stricter_model_is_later_and_one_not_given_stays_as_logged(replay, flown, tmp_path):
    model = load_model(MODEL)
    scores = [score["score"] for frame in edge.read_log(flown / "with", types={"frame"}) for score in frame["scores"]]
    stricter = msgspec.structs.replace(model.events[0], threshold=max(scores) - 0.01)
    (tmp_path / "strict.json").write_bytes(msgspec.json.encode(msgspec.structs.replace(model, events=(stricter,))))
    assert "0 earlier, 1 later" in replay(flown / "with", "--model", "strict.json")
    (tmp_path / "none.toml").write_text("")
    assert "not run again, for want of a --model: dive" in replay(flown / "with", "--config", "none.toml")
    assert replay(flown / "with", "--config", "none.toml", "--json") == replay(flown / "with", "--json")


def alerts(times):
    return [Episode("e", 1, time / 4, time / 4, time / 4 + 0.2) for time in sorted(times)]


@given(*[st.sets(st.integers(0, 200), max_size=20)] * 2)
def test_every_alert_is_accounted_for_once_and_an_unmoved_one_is_the_same(old, new):
    kinds = [change.kind for change in compare(alerts(old), alerts(new))]
    assert len(kinds) - kinds.count("new") == len(old)
    assert len(kinds) - kinds.count("gone") == len(new)
    assert kinds.count("same") == len(old & new)
