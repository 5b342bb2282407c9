"""`run`, `watch` and `ctl`, as a person types them."""

import json
import os
import pty
import resource
import select
import signal
import struct
import sys
import time
import zlib
from contextlib import suppress

import cv2
import pytest

import edge
from edge_tools.actions import Triggers
from edge_tools.cli import COMMANDS, main
from tests.runtime.rig import HELLO, first, of_type, scene, true_x, until

BOX = "40,45,30,30"


@pytest.fixture
def clip(home):
    (home / "clip").mkdir()
    for index in range(70):
        cv2.imwrite(str(home / f"clip/{index}.png"), scene(index))
    return home / "clip"


def test_run_prints_only_messages_which_the_log_repeats_and_a_second_run_matches(clip, home, launch):
    runs = []
    for name in ("a", "b"):
        process = launch("run", clip, "--box", BOX, "--box", "-5,5,30,30", "--log", name, "--json")
        runs.append([json.loads(line) for line in process.stdout])
        assert process.wait() == 0
        assert runs[-1] == list(edge.read_log(home / name, on_damage=pytest.fail))
    frames = of_type("frame", runs[0])
    assert runs[0][0]["size"] == [160, 120]
    assert frames == of_type("frame", runs[1])
    assert [len(frame["targets"]) for frame in frames] == [2] * 70
    assert frames[-1]["targets"][0]["box"][0] == pytest.approx(true_x(69), abs=6)


@pytest.mark.parametrize(("flags", "advised"), [([], True), (["--box", BOX], False), (["--acquire", "off"], False)])
def test_run_says_what_to_try_when_motion_picks_nothing_up(home, launch, flags, advised):
    (home / "still").mkdir()
    for index in range(3):
        cv2.imwrite(str(home / f"still/{index}.png"), scene(0))
    assert ("give --box" in launch("run", "still", *flags).communicate()[0]) == advised


def test_run_follows_a_man_in_real_footage_to_the_end(data, launch):
    out, _ = launch("run", data / "tracking/otb/David3.mp4", "--box", "82,199,35,131", "--json").communicate()
    frames, truth = (
        of_type("frame", map(json.loads, out.splitlines())),
        (data / "tracking/otb/David3.txt").read_text().split(),
    )
    assert len(frames) == len(truth)
    assert frames[-1]["targets"][0]["box"][:2] == pytest.approx(list(map(float, truth[-1].split(",")))[:2], abs=25)


def test_on_a_terminal_run_shows_progress_and_a_summary(clip, launch):
    ours, theirs = pty.openpty()
    process = launch("run", clip, "--box", BOX, "--realtime", "--fps", 120, stdout=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", 0) as terminal:  # noqa: PTH123
        while more := terminal.read(4096):
            shown += more
    assert process.wait() == 0
    assert all(part in shown for part in (b"tracking target 1 at 40,45,30,30", b" of 70 (", b"frames   70 in"))


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("run", "name a source"),
        ("run absent.mp4", "no file or folder absent.mp4"),
        ("run clip --box 1,2,3", "four numbers"),
        ("run clip --box 1,2,nan,4", "four numbers"),
        ("run clip --box 1,2,0,4", "above 0"),
        ("run clip --box 500,2,30,40", "outside the 160×120 frame"),
        ("run clip --fps 0", "fps"),
        ("run clip --method csrt", "not one of 'dlcs'"),
        ("run clip --model absent.json", "absent.json: No such file"),
        ("run clip --config absent.toml", "absent.toml: No such file"),
        ("run clip --class cat", "needs a detector"),
        ("run clip --log clip/0.png", "is a file"),
        ("run clip --socket clip/0.png", "not a socket"),
        ("run clip --socket " + "s" * 200, "at most 107 bytes"),
        ("run clip" + " --box 1,1,9,9" * 41, "max_targets is 40"),
        ("run clip --frobnicate", "unrecognized arguments"),
        ("ctl status", "no edgetrack is running"),
        ("ctl track 1,2", "four numbers"),
        ("watch --exec true", "needs --on"),
        ("watch --on fall --exec absent", "no executable program"),
        ("rnu", "no command 'rnu'"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_gets_one_line_and_status_2(clip, home, monkeypatch, capfd, words, said):
    monkeypatch.chdir(home)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    assert main(words.split()) == 2
    out, error = capfd.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert said in error
    assert not list(home.rglob("*.mcap"))


def test_help_lists_every_command(capsys):
    assert main(["--help"]) == 0
    listed = capsys.readouterr().out
    assert all(name in listed for name in COMMANDS)


def test_huge_inputs_are_refused_under_a_memory_cap(home, launch):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    (home / "huge").mkdir()
    header = chunk(b"IHDR" + struct.pack(">II5B", 30_000, 30_000, 8, 2, 0, 0, 0))
    (home / "huge/1.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(99))))
    with (home / "sparse").open("wb") as file:
        file.truncate(20 << 30)
    for words in (["huge"], ["demo", "--config", "sparse"], ["demo", "--model", "sparse"]):
        capped = launch("run", *words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (500 << 20,) * 2))
        assert "limit" in capped.stderr.read()
        assert capped.wait() == 2


def test_ctl_steers_a_running_service(home, service, capsys):
    def ctl(*words, status=0):
        assert main(["ctl", *words, "--socket", str(home / "s")]) == status
        return "".join(capsys.readouterr())

    (home / "config.toml").write_text("")
    running, client = service("--acquire", "off", "--config", "config.toml"), edge.Client(home / "s")
    until(client.latest)
    assert ctl("track", BOX) == "Tracking target 1\n"
    assert "outside" in ctl("track", "900", "9", "30", "30", status=2)
    assert "Marked wave" in ctl("mark", "wave", "--last", "1")
    assert "--end" in ctl("mark", "jump", "--start")
    assert "for target 1" in ctl("mark", "jump", "--end")
    (home / "config.toml").write_text("[[zones]]\nname = 'gate'\nline = [[0, 0], [9, 9]]")
    assert ctl("reload") == "Reloaded\n"
    assert all(part in ctl("status") for part in ("picamera, 160×120", "target 1", "gate", str(home / "log")))
    (home / "config.toml").write_text("")
    running.send_signal(signal.SIGHUP)
    until(lambda: not json.loads(ctl("status", "--json"))["zones"])
    assert ctl("drop", "1") == "Dropped target 1\n"
    assert client.latest()["targets"] == []


def test_watch_runs_a_program_on_events_problems_and_silence_and_survives_a_restart(home, service, launch):
    def heard():
        return [json.loads(line) for line in (home / "heard").read_text().splitlines()]

    (home / "heard").touch()
    (home / "config.toml").write_text(
        "[[zones]]\nname = '$(touch oops)'\npolygon = [[0, 0], [160, 0], [160, 120], [0, 120]]"
    )
    (home / "my alarm").write_text(f"#!{sys.executable} -S\nopen('heard', 'a').write(input() + '\\n')")
    (home / "my alarm").chmod(0o755)
    acting = launch("watch", "--socket", "s", "--on", "enter", "--on", "problem", "--exec", "./my alarm")
    silent = launch("watch", "--socket", "s", "--on", "silence", "--silence", 0.3, "--json")
    plain = launch("watch", "--socket", "s")
    assert json.loads(silent.stdout.readline())["type"] == "silence"
    for run in (1, 2):
        running = service("--box", BOX, "--config", "config.toml")
        until(lambda run=run: len(of_type("event", heard())) >= run)
        assert any(line.startswith(f"Run {run}: picamera") for line in plain.stdout)
        if run == 1:
            running.kill()
            running.wait()
    assert any("target 1" in line for line in plain.stdout)
    (home / "no-camera").touch()
    assert "unplugged" in until(lambda: of_type("status", heard()))[0]["problems"][0]
    while not select.select([silent.stdout], [], [], 2)[0]:  # it may have reconnected only after the frames had stopped
        (home / "no-camera").unlink()
        time.sleep(2)
        (home / "no-camera").touch()
    assert json.loads(silent.stdout.readline())["type"] == "silence"
    assert (heard()[0]["zone"], (home / "oops").exists()) == ("$(touch oops)", False)
    acting.terminate()
    assert acting.wait() == 0


def test_an_event_fires_once_also_when_its_own_message_was_missed():
    def frame(*events):
        return {"type": "frame", "time": 2.0, "events": list(events)}

    door, gate = ({"name": "enter", "zone": zone, "target": 1, "began": 1.0} for zone in ("door", "gate"))
    start = {"type": "event", "phase": "start", "score": 1.0, **door}
    stream = [HELLO, frame(door), start, frame(door), frame(door, gate), frame(door, gate), start | {"phase": "end"}]
    for name, zones in [("enter", ["door", "gate"]), ("enter:gate", ["gate"]), ("leave", [])]:
        triggers = Triggers([name], 5, 0)
        assert [event["zone"] for message in stream for event in triggers.check(message, 0)] == zones
    assert Triggers(["fal", "fall", "enter"], 5, 0).unknown_to({**HELLO, "models": [{"name": "fall"}]}) == [
        "enter",
        "fal",
    ]


def test_a_closed_pipe_ends_run_quietly_with_its_log_closed(home, launch):
    process = launch("run", "demo", "--json", "--log", "log")
    assert any('"frame"' in line for line in process.stdout)
    process.stdout.close()
    assert process.wait() == 141
    assert "Traceback" not in process.stderr.read()
    assert list(edge.read_log(home / "log", on_damage=pytest.fail))


def test_sigterm_ends_a_run_whose_output_is_not_read(home, launch):
    process = launch("run", "demo", "--json", "--log", "log", pipesize=4096)
    client = edge.Client()
    first(client, lambda message: message["type"] == "hello")
    assert select.select([process.stdout], [], [], 60)[0]
    until(lambda: client.command("status")["frames"])  # they may have stopped before this client came
    while client.receive(0.3):
        pass
    process.terminate()
    assert process.wait(60) == 0
    assert 0 < len(of_type("frame", edge.read_log(home / "log"))) < 100
