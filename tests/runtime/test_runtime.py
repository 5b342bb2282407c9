"""`edge.Runtime`, as a program that owns its camera uses it."""

import math
import subprocess
import sys
import time

import numpy as np
import pytest

import edge
from edge.events.steps import STEP_BYTES
from edge.runtime import inbox
from edge.sources.demo import MODEL
from tests.runtime.rig import BOX, environment, first, of_type, scene, true_x

DOOR = {"name": "door", "polygon": [[130, 0], [160, 0], [160, 120], [130, 120]]}
DOOR_TOML = "[[zones]]\nname = 'door'\npolygon = [[130, 0], [160, 0], [160, 120], [130, 120]]\n"


def play(runtime, frames):
    return [message for index in frames for message in runtime.step(scene(index), index / 30)]


def ask(runtime, index, **command):
    answers = []
    runtime.submit(command, answers.append)
    play(runtime, [index])
    return answers.pop()


def test_step_the_socket_and_the_log_say_the_same(home):
    with edge.Runtime({"zones": [DOOR]}) as runtime:
        client = edge.Client(reconnect=False)
        runtime.track(np.array(BOX))
        stepped = play(runtime, range(65))
        assert edge.Client().latest() == of_type("frame", stepped)[-1]
    heard, logged = list(client), list(edge.read_log(home / "edgetrack/log"))
    assert heard[0]["size"] is None
    assert heard[1:] == logged
    assert logged[0]["size"] == [160, 120]
    assert logged[1 : len(stepped) + 1] == stepped
    assert [message["seq"] for message in logged[1:]] == list(range(len(logged) - 1))
    frames = of_type("frame", stepped)
    assert [frame["frame"] for frame in frames] == list(range(65))
    assert all(abs(frame["targets"][0]["box"][0] - true_x(frame["frame"])) < 6 for frame in frames)
    assert [(event["name"], event["phase"]) for event in of_type("event", logged)][:2] == [
        ("enter", "start"),
        ("enter", "end"),
    ]


def test_the_log_also_holds_the_steps_the_commands_and_what_was_in_force(runtime, home):
    runtime.track(BOX)
    play(runtime, range(3))
    runtime.close()
    config, *rest = edge.read_log(home / "log", types={"config", "command", "frame", "steps"})
    assert (config["format"], config["config"]["method"], config["versions"]["numpy"]) == (2, "dlcs", np.__version__)
    assert 2 * len(config["steps"]["channels"]) == STEP_BYTES
    assert [len(frame["steps"][1]) for frame in of_type("frame", rest)] == [STEP_BYTES] * 3
    assert [(one["command"]["box"], one["reply"]["target"]) for one in of_type("command", rest)] == [(BOX, 1)]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ({"command": "trak"}, "no command 'trak'"),
        ({"command": ["track"]}, "expected"),
        ({"command": "track"}, "missing required field `box`"),
        ({"command": "track", "bbox": BOX}, "did you mean 'box'"),
        ({"command": "track", "box": [1, 2, 3]}, "length 4"),
        ({"command": "track", "box": [1, 2, -3, 4]}, "above 0"),
        ({"command": "track", "box": [math.nan, 2, 3, 4]}, "box"),
        ({"command": "track", "box": [900, 900, 30, 30]}, "outside"),
        ({"command": "drop", "target": 7}, "no target 7"),
        ({"command": "mark", "name": ""}, "name"),
        ({"command": "mark", "name": "fall", "end": "now"}, "no start"),
        ({"command": "mark", "name": "fall", "start": 0, "end": 99}, "future"),
        ({"command": "mark", "name": "fall", "start": 0.02, "end": 0.01}, "before its start"),
        ({"command": "unzone", "name": "door"}, "no zone"),
    ],
)
def test_a_bad_command_is_refused_and_the_track_goes_on(runtime, command, said):
    runtime.track(BOX)
    play(runtime, [0])
    assert said in ask(runtime, 1, **command)["error"]
    assert [target["state"] for target in play(runtime, [2])[0]["targets"]] == ["tracking"]


def test_a_bad_frame_time_or_box_raises_and_changes_nothing(runtime):
    runtime.track(BOX)
    play(runtime, [0])
    huge = np.broadcast_to(np.uint8(0), (50_000, 50_000, 3))
    bad = [(None, 1), (scene(1) / 255, 1), (scene(1)[..., :2], 1), (huge, 1), (scene(1), math.nan), (scene(1), "1")]
    for frame, moment in [*bad, (scene(1), -1)]:
        with pytest.raises((ValueError, TypeError)):
            runtime.step(frame, moment)
    with pytest.raises(ValueError, match="wide and high"):
        runtime.track((1, 2, 0, 4))
    with pytest.raises(ValueError, match="outside"):
        runtime.track((900, 900, 30, 30))
    (frame,) = play(runtime, [1])
    assert (frame["seq"], frame["time"], len(frame["targets"])) == (1, 0.033333, 1)


def test_marks_cover_the_last_seconds_or_a_start_and_an_end(runtime, home):
    runtime.track(BOX)
    play(runtime, range(90))
    ask(runtime, 90, command="mark", name="wave")
    assert ask(runtime, 93, command="mark", name="=1+1", start="now")["mark"] is None
    ask(runtime, 96, command="mark", name="=1+1", end="now")
    ask(runtime, 99, command="mark", name="wave", last_s=60, target=0)
    runtime.close()
    marks = [
        (mark["name"], mark["target"], mark["start"], mark["end"])
        for mark in edge.read_log(home / "log", types={"mark"})
    ]
    assert marks == [("wave", 1, 1, 3), ("=1+1", 1, 3.1, 3.2), ("wave", None, 0, 3.3)]
    assert list((home / "log").glob("*-events.mcap"))


def test_a_reload_takes_zones_and_models_keeps_tracks_and_survives_a_bad_file(home):
    path = home / "config.toml"
    path.write_text("")
    with edge.Runtime(path) as runtime, edge.Client() as client:
        runtime.track(BOX)
        play(runtime, [0])
        path.write_text(f"max_targets = 3\nmodels = ['{MODEL}']\n{DOOR_TOML}")
        assert ask(runtime, 1, command="reload")["needs_restart"] == ["max_targets"]
        assert first(client, lambda message: message.get("models"))["zones"][0]["name"] == "door"
        path.write_text("models = ['absent.json']")
        assert "absent.json" in ask(runtime, 2, command="reload")["error"]
        (frame,) = play(runtime, [3])
        assert (frame["zones"], frame["targets"][0]["id"], "scores" in frame) == ({"door": "clear"}, 1, True)
    assert [len(hello["zones"]) for hello in edge.read_log(home / "edgetrack/log", types={"hello"})] == [0, 1]


def test_a_drawn_zone_is_kept_across_restarts_until_it_is_removed(home):
    for command, zones in [({"command": "zone", "zone": DOOR}, []), ({"command": "unzone", "name": "door"}, ["door"])]:
        with edge.Runtime() as runtime:
            assert list(play(runtime, [0])[0]["zones"]) == zones
            assert ask(runtime, 1, **command)["ok"]
            assert list(play(runtime, [2])[0]["zones"]) != zones
    with edge.Runtime() as runtime:
        assert play(runtime, [0])[0]["zones"] == {}


def test_a_new_frame_size_is_announced_and_rescales_boxes_and_zones(home):
    with edge.Runtime({"zones": [DOOR], "boxes": [BOX]}) as runtime:
        play(runtime, range(3))
        doubled = runtime.step(scene(3).repeat(2, 0).repeat(2, 1), 0.1)[0]
    assert doubled["targets"][0]["box"] == pytest.approx([80, 90, 60, 60], abs=8)
    hellos = edge.read_log(home / "edgetrack/log", types={"hello"})
    assert [(hello["size"], hello["zones"][0]["polygon"][0]) for hello in hellos] == [
        ([160, 120], [130, 0]),
        ([320, 240], [260, 0]),
    ]


def test_order_and_durations_hold_when_clocks_jump_repeat_or_step_back(home, monkeypatch):
    for _ in range(2):
        with edge.Runtime({"boxes": [BOX], "models": [MODEL], "zones": [{**DOOR, "approach_s": 1}]}) as runtime:
            for index, (wall, moment) in enumerate([(0, 5), (1.8e9, 6), (1.8e9, 6), (1e9, 2), (0, 3), (9, 1.8e9)]):
                monkeypatch.setattr(time, "time", lambda wall=wall: wall)
                runtime.step(scene(index), moment)
    times = [frame["time"] for frame in edge.read_log(home / "edgetrack/log", types={"frame"})]
    assert times == [5, 6, 6, 6, 7, 1.8e9 + 4] * 2


def test_without_frames_commands_are_answered_and_status_goes_on(runtime, monkeypatch):
    monkeypatch.setattr(inbox, "FRAME_WAIT_S", 0)
    monkeypatch.setattr("edge.runtime.health.EVERY_S", 0)
    answers = []
    runtime.track(BOX)
    for command in ({"command": "track", "box": BOX}, {"command": "reload"}, {"command": "drop"}):
        runtime.submit(command, answers.append)
    assert [(status["type"], status["fps"]) for status in runtime.idle()] == [("status", 0)]
    assert sorted(answer.get("error", "") for answer in answers) == ["", "", "no picture is arriving"]
    assert len(play(runtime, [0])[0]["targets"]) == 1


def test_a_program_that_forgets_to_close_still_gets_its_whole_log(home):
    program = "import edge, numpy; edge.Runtime({'log': 'log'}).step(numpy.zeros((48, 64), 'u1'), 0)"
    subprocess.run([sys.executable, "-c", program], cwd=home, env=environment(home), check=True)
    assert len(of_type("frame", edge.read_log(home / "log", on_damage=pytest.fail))) == 1


def test_commands_that_nobody_takes_are_bounded_and_answered_at_the_end(runtime):
    answers = []
    for _ in range(inbox.MAX_WAITING + 1):
        runtime.submit({"command": "drop"}, answers.append)
    assert ["already waiting" in answer["error"] for answer in answers] == [True]
    runtime.close()
    assert len(answers) == inbox.MAX_WAITING + 1
    with pytest.raises(ValueError, match="closed"):
        play(runtime, [0])


@pytest.mark.parametrize("shared", ["socket", "log"])
def test_a_second_instance_is_refused_and_the_first_is_unharmed(runtime, home, shared):
    play(runtime, [0])
    own = {"socket": home / "s2", "log": home / "log2"}
    with pytest.raises(OSError, match=f"another edgetrack.* --{shared}"):
        edge.Runtime(own | {shared: getattr(runtime.config, shared)})
    edge.Runtime(own).close()
    play(runtime, [1])
    assert edge.Client(home / "s").latest()["frame"] == 1
    runtime.close()
    assert len(of_type("frame", edge.read_log(home / "log", on_damage=pytest.fail))) == 2
