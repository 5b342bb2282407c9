"""`edgetrack replay`: saying a log again, choosing from it, and summarising it."""

import json
import re
import shutil
import socket
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge
from edge.sources import Source
from edge_tools import cli
from edge_tools.commands.replay import _seconds
from edge_tools.replay.wording import clock
from tests.runtime.rig import segments


def parsed(output):
    return [json.loads(line) for line in output.splitlines()]


def frames(output):
    return [message["frame"] for message in parsed(output) if message["type"] == "frame"]


@pytest.fixture(scope="module")
def cards(walk, tmp_path_factory):
    """Two boards' cards, copied into one folder: aaaaaaaa has two runs, bbbbbbbb has one."""
    folder = tmp_path_factory.mktemp("cards")
    for board, length in (("aaaaaaaa", 10), ("aaaaaaaa", 20), ("bbbbbbbb", 30)):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("edge.places.board_id", lambda board=board: board)
            walk.record(folder / board, length)
    return folder


def test_json_is_byte_for_byte_what_the_run_printed(replay, tmp_path):
    command = [sys.executable, "-m", "edge_tools", "run", "demo", "--json", "--socket", "off", "--log", "out"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert len(frames(printed)) == 480
    assert replay("out", "--json") == printed


def test_boards_and_runs_can_be_chosen(replay, cards):
    assert re.findall(r"Run (\d) of board (\w)", replay(cards)) == [("1", "a"), ("2", "a"), ("1", "b")]
    assert len(frames(replay(cards, "--json"))) == 60
    assert len(frames(replay(cards, "--json", "--board", "bb"))) == 30
    assert len(frames(replay(cards, "--json", "--board", "a", "--run", 1))) == 10
    assert len(frames(replay(cards, "--json", "--run", "last"))) == 50
    assert "it has aaaaaaaa, bbbbbbbb" in replay(cards, "--board", "c", fails=True)
    assert "its runs are 1 to 2" in replay(cards, "--run", 7, fails=True)


def test_one_segment_is_enough_under_any_name(replay, cards, tmp_path):
    shutil.copy(segments(cards)[1].path, tmp_path / "from the shed.mcap")
    assert "Run 2 of board aaaaaaaa" in replay("from the shed.mcap")
    assert len(frames(replay("from the shed.mcap", "--json"))) == 20


def test_time_and_events_can_be_chosen(replay, walk, tmp_path):
    marks = {30: ("wave", 0.5), 270: ("wave", 0.5), 600: ("wave", 1), 400: ("nod", 1)}
    commands = {at: {"command": "mark", "name": name, "last_s": last_s} for at, (name, last_s) in marks.items()}
    still = type(walk)()
    still.image = lambda index: walk.image(0)
    still.record(tmp_path / "log", 800, commands, boxes=[])
    assert frames(replay("log", "--json", "--from", "0:02", "--to", "3.0")) == list(range(60, 91))
    output = replay("log", "--json", "--event", "wave", "--to", 24)
    assert frames(output) == list(range(721)), "stretches that touch are joined"
    output = replay("log", "--json", "--event", "nod")
    assert frames(output) == list(range(220, 551)) and parsed(output)[0]["type"] == "hello"
    assert re.search(r"gaps +none", replay("log", "--event", "nod"))
    assert "nod, wave" in replay("log", "--event", "fall", fails=True)
    assert "nothing from 1:00:00.00" in replay("log", "--from", "1:00:00", fails=True)


@given(st.integers(0, 10**8))
def test_a_time_that_is_printed_can_be_typed_back(hundredths):
    assert _seconds(clock(hundredths / 100)) == hundredths / 100


def test_the_summary_tells_tracks_events_gaps_drops_and_problems(replay, walk, tmp_path):
    source = Source()
    source.name = "picamera"
    config = {"socket": False, "log": str(tmp_path / "log"), "zones": [walk.door], "boxes": [walk.box(100)]}
    with edge.Runtime(config, source=source) as runtime:
        for index in range(100, 220):
            if index == 200:
                source.dropped, source.problem = 7, "the camera stalled\x1b[2J"
            runtime.step(walk.image(index), index / 30 + 60 * (index >= 200))
    summary = replay("log")
    for expected in (
        r"frames +120, from 0:03.33 to 1:07.30",
        r"frame time +\d+\.\d+ ms, at worst",
        r"drops +7 frames",
        r"gaps +1 pause in the frames\n +0:06.63 to 1:06.67",
        r"tracks +1\n",
        r"events +enter:door ×1, leave:door ×1\n +0:04\.\d+ to 0:06\.\d+ +enter:door, target 1",
        r"the camera stalled",
        r"damage +none",
    ):
        assert re.search(expected, summary), summary
    assert "\x1b" not in summary


def test_damage_is_reported_and_the_rest_is_read(replay, walked, tmp_path):
    (segment,) = segments(walked[0])
    data = bytearray(segment.path.read_bytes())
    chunks = [found.start() for found in re.finditer(b"\x04\x00\x00\x00zstd", data)]
    data[chunks[4] + 40] ^= 1
    (tmp_path / segment.path.name).write_bytes(data)
    assert re.search(r"gaps +\d+ messages missing from the log", summary := replay("."))
    assert re.search(r"damage +1 place\n.*bytes are damaged", summary)
    intact = parsed(replay(".", "--json"))
    assert len(intact) > 250 and all(message in walked[1] for message in intact)


def test_a_log_that_is_still_being_written(replay, camera, walk, until, tmp_path):
    camera(walk.image, boxes=[walk.box(0)])
    until(lambda: segments(tmp_path / "log") and any(edge.read_log(tmp_path / "log", types={"frame"})))
    so_far = frames(replay("log", "--json"))
    assert so_far and so_far == list(range(len(so_far)))
    assert "still being written" in replay("log")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "there is no log at nowhere"),
        (["."], "no log segments"),
        (["notes.txt"], "not an edgetrack log"),
        ([".", "--from", "soon"], "a time is seconds"),
        ([".", "--from", "9", "--to", "3"], "--from is after --to"),
        ([".", "--speed", "0"], "a speed is a number"),
        ([".", "--model", "notes.txt"], "notes.txt"),
    ],
)
def test_a_mistake_gets_one_line(replay, tmp_path, arguments, cause):
    (tmp_path / "notes.txt").write_text("hello")
    assert cause in replay(*arguments, fails=True)


def test_a_laptop_needs_no_kernel_and_nothing_of_linux(walked, tmp_path):
    program = f"""
import os, select, shutil, signal, socket, sys
for name in ("fcntl", "pwd", "grp", "resource", "termios", "edge.native"):
    sys.modules[name] = None
del socket.AF_UNIX, os.fdatasync, select.poll, select.epoll, signal.SIGHUP
from edge_tools.cli import main
from edge_tools import cli
from edge_tools.commands import replay
replay.sleep = lambda _: signal.raise_signal(signal.SIGINT)
for flags in ([], ["--json", "--csv", "a.csv", "--video", "a.webm", "--view", "--from", "3", "--to", "4"]):
    assert main(["replay", {str(walked[0])!r}, *flags]) == 0
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "Page: http://127.0.0.1" in done.stderr, done.stderr


def test_a_client_of_the_socket_gets_the_whole_log_at_the_speed_asked(launch, walked, tmp_path):
    for speed, least_s in (("max", 0), ("20", 9.9 / 20)):
        process, _ = launch("replay", walked[0], "--socket", "s", "--speed", speed, ready="Waiting for a client")
        with socket.socket(socket.AF_UNIX) as client:
            began = time.monotonic()
            client.connect(str(tmp_path / "s"))
            assert parsed(client.makefile().read()) == walked[1]
        assert time.monotonic() - began >= least_s
        assert process.wait() == 0 and not (tmp_path / "s").exists()


def test_a_control_loop_can_be_built_on_a_replay(launch, walked, tmp_path, until, capfd):
    launch("replay", walked[0], "--socket", "s", "--speed", 0.1, ready="Waiting for a client")
    with edge.Client(tmp_path / "s") as client:
        assert until(client.latest) in walked[1]
    assert cli.main(["ctl", "status", "--socket", str(tmp_path / "s")]) == 0
    assert cli.main(["ctl", "drop", "1", "--socket", str(tmp_path / "s")]) == 2
    out, err = capfd.readouterr()
    assert "picamera" in out and "this is a replay" in err
