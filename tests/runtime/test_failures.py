"""What a person is told when something goes wrong, and what goes on meanwhile."""

import json
import os
import resource
import signal
import subprocess
import sys

import msgspec
import pytest

import edge
from edge.config import load_config
from edge.runtime.drawn_zones import DrawnZonesFile
from edge.settings.zones import Zone
from edge_tools import actions
from edge_tools.cli import main
from tests.runtime.rig import EDGETRACK, environment, first, scene, until

ZONE = Zone("gate", line=((0, 0), (9, 9)))


@pytest.fixture
def fail(home, capsys, monkeypatch):
    monkeypatch.chdir(home)

    def run(*words, status=2):
        assert main(words) == status
        out, err = capsys.readouterr()
        [line] = err.splitlines()
        return out + line

    return run


@pytest.mark.parametrize(
    "address",
    [
        "admin:SECRET@cam.invalid/live",
        "rtsp:/admin:SECRET@cam.invalid/live",
        "rtsp//admin:a SECRET@cam.invalid",
        "rtsp:admin:SE/CRET@cam.invalid",
        "192.0.2.1:554/SECRET/live",
        "cam.invalid/video?pwd=SECRET",
        "cam?pwd=SECRET",
        "cam/user=admin_password=SECRET_channel=1.sdp",
        "cam.local/SECRET/live",
        "rtsp:/cam.invalid/" + "SECRET" * 60,
    ],
)
def test_a_mistyped_address_shows_no_secret_wherever_it_is_typed(fail, home, address):
    (home / "c.toml").write_text(f"source = '{address}'")
    for words in (
        ["run", address],
        ["run", "--config", "c.toml"],
        [address],
        ["run", "demo", address],
        ["replay", address],
    ):
        assert "CRET" not in fail(*words)
    assert "CRET" not in json.dumps(load_config(home / "c.toml").shown())


def test_words_may_be_in_any_case_and_an_address_may_have_spaces_around_it():
    typed = {
        "source": " PiCamera:1",
        "method": "DLCS-Paper",
        "log": "OFF",
        "camera": {"flip": "Vertical", "focus": "Auto"},
    }
    assert load_config(typed) == load_config(json.loads(json.dumps(typed).lower().replace('" ', '"')))
    assert load_config({"source": " rtsp://cam/Live "}).source == "rtsp://cam/Live"


def test_a_zones_name_steers_no_terminal(fail, home):
    (home / "c.toml").write_text('[[zones]]\nname = "a\\u001b[2J\\u202e"\nline = [[0, 0], [9, 9]]')
    (home / "s.csv").write_text("time,x,y,w,h\n0,1,1,1,1\n1,1,1,1,1")
    assert fail("train", "s.csv", "--config", "c.toml", "--zone", "nope", "--out", "m.json").isprintable()


def test_our_own_fault_is_not_called_the_users(fail, monkeypatch):
    monkeypatch.setattr("edge_tools.commands.replay.period", lambda *_: int("x"))
    assert "internal error, not your mistake" in fail("replay", status=70)


@pytest.mark.parametrize(
    "command", [["train", "a", "--out", "b"], ["eval", "events", "a", "b"], ["eval", "scenes", "a"]]
)
def test_without_the_tools_extra_there_is_one_line(home, command):
    absent = ["sklearn", "scipy", "threadpoolctl", "tqdm", "matplotlib"]
    program = f"import sys; sys.modules.update(dict.fromkeys({absent})); import edge_tools.__main__"
    done = subprocess.run(
        [sys.executable, "-c", program, *command], env=environment(home), capture_output=True, text=True
    )
    [line] = done.stderr.splitlines()
    assert done.returncode == 2 and "pip install '.[tools]'" in line


@pytest.mark.parametrize("closed", [">&-", "--json >&-", "<&- >&- 2>&-"])
def test_a_closed_standard_stream_spoils_nothing(home, closed):
    command = ["sh", "-c", f'"$@" run demo --fps 300 --log out {closed}', "sh", *EDGETRACK]
    done = subprocess.run(command, cwd=home, env=environment(home), capture_output=True, text=True)
    assert done.returncode == 0 and "Traceback" not in done.stderr
    assert len(list(edge.read_log(home / "out", on_damage=pytest.fail))) > 400


def test_a_file_that_could_not_be_logged_ends_with_a_failure(launch):
    running = launch("run", "demo", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    assert "were not logged" in running.communicate()[1] and running.returncode


def test_a_deleted_socket_is_made_again(runtime, home):
    with edge.Client(home / "s") as connected:
        (home / "s").unlink()
        until((home / "s").exists)
        assert edge.Client(home / "s", reconnect=False).command("status")["problems"] == []
        runtime.step(scene(0), 0)
        assert first(connected, lambda message: message["type"] == "frame")
    (home / "other").touch()
    (home / "other").replace(home / "s")
    assert "not a socket" in until(lambda: runtime.status()["problems"])[0]


def test_a_reply_handler_that_raises_harms_nobody_else(runtime, caplog):
    replies = []
    runtime.track([40, 45, 30, 30], lambda _: 1 / 0)
    runtime.submit({"command": "status"}, lambda _: replies.append("once") or int("x"))
    runtime.track([90, 45, 30, 30], replies.append)
    assert len(runtime.step(scene(0), 0)[0]["targets"]) == 2
    assert replies == ["once", {"type": "reply", "ok": True, "target": 2}]
    assert "ZeroDivisionError" in caplog.text


def test_frames_go_on_while_a_reload_waits_for_the_card(home, service):
    (config := home / "c.toml").touch()
    running, client = service("--config", config), edge.Client(home / "s")
    first(client, lambda message: message["type"] == "frame")
    config.unlink()
    os.mkfifo(config)  # opening it waits, as a stalled card does
    running.send_signal(signal.SIGHUP)
    began = client.command("status")["frames"]
    until(lambda: client.command("status")["frames"] > began + 15)
    config.write_text("[[zones]]\nname = 'gate'\nline = [[0, 0], [9, 9]]")
    first(client, lambda message: message["type"] == "hello" and message["zones"])


def test_alerts_that_must_wait_for_programs_that_hang_are_told_at_once(caplog, monkeypatch):
    monkeypatch.setattr(actions, "MAX_WAITING", 9)
    program = actions.Program("sleep 1")
    program.run([{}] * actions.MAX_RUNNING)
    assert not caplog.text
    program.run([{}])
    assert "alerts must wait: 1 now" in caplog.text
    program.run([{}] * 9)
    assert "the oldest 1 went" in caplog.text


@pytest.mark.parametrize(
    ("drawn_on", "opened", "found"),
    [
        ("clip.mp4", "{home}/clip.mp4", True),
        ("link.mp4", "./clip.mp4", True),
        ("clip.mp4", "other/clip.mp4", False),
        ("picamera", "picamera:0", True),
        ("picamera", "picamera:1", False),
        ("rtsp://a:SECRET@nvr/live?channel=1", "rtsp://a:new@nvr/live?channel=1", True),
        ("http://nvr/video?channel=1&pwd=SECRET", "http://nvr/video?channel=1&pwd=new", True),
        ("rtsp://nvr/live?channel=1", "rtsp://nvr/live?channel=2", False),
        ("rtsp://nvr/live?pwd=a_1", "rtsp://nvr:554/live?pwd=b_2", True),
        ("http://a/live?user=me@x.example", "http://b/live?user=me@x.example", False),
        ("rtsp://nvr/live?streamkey=door", "rtsp://nvr/live?streamkey=yard", False),
        ("rtsp://nvr/SECRET", "rtsp://nvr/another", False),
    ],
)
def test_drawn_zones_belong_to_the_camera(home, monkeypatch, drawn_on, opened, found):
    monkeypatch.chdir(home)
    (home / "clip.mp4").touch()
    (home / "link.mp4").symlink_to("clip.mp4")
    DrawnZonesFile(home / "z.json", drawn_on, None).save([ZONE])
    assert DrawnZonesFile(home / "z.json", opened.format(home=home), None).load() == [ZONE] * found
    (home / "door").mkdir()
    assert DrawnZonesFile(home / "door/z.json", drawn_on, "door").load() == [ZONE], "it has been given a name"
    assert DrawnZonesFile(home / "door/z.json", "rtsp://moved/live", "door").load() == [ZONE]
    assert "SECRET" not in (home / "z.json").read_text()


def test_a_device_has_the_same_zones_by_number_and_by_id_and_loses_none(home, monkeypatch):
    by_id, other = "/dev/v4l/by-id/usb-cam", msgspec.structs.replace(ZONE, name="other")
    links, realpath = {by_id: "/dev/video0"}, os.path.realpath
    monkeypatch.setattr(os.path, "realpath", lambda path, **how: links.get(path) or realpath(path, **how))

    def zones(source):
        return DrawnZonesFile(home / "z.json", source, None)

    zones("/dev/video0").save([ZONE])
    assert (zones(by_id).load(), zones("/dev/video2").load()) == ([ZONE], [])
    zones(by_id).save([ZONE, other])
    links.clear()  # it is unplugged
    assert zones("/dev/video0").load() == zones(by_id).load() == [ZONE, other]
    zones("/dev/video2").save([other])
    links[by_id] = "/dev/video2"  # the numbers have changed
    zones(by_id).save([ZONE])
    assert (zones(by_id).load(), zones("/dev/video2").load()) == ([ZONE], [other])


def test_the_zones_of_version_0_1_stay_with_their_cameras(home):
    opened = {
        "rtsp://***@nvr/front?***": "rtsp://a:b@nvr/front?n=1",
        "rtsp://nvr/back": "rtsp://nvr/back",
        "a.mp4": "/x/a.mp4",
    }
    sources = {key: [{"name": f"zone {at}", "line": [[0, 0], [9, 9]]}] for at, key in enumerate(opened)}
    (home / "z.json").write_text(json.dumps({"version": 1, "sources": sources}))
    for at, source in [*enumerate(opened.values())][::-1] * 2:
        assert [zone.name for zone in DrawnZonesFile(home / "z.json", source, None).load()] == [f"zone {at}"]
    assert DrawnZonesFile(home / "z.json", "rtsp://nvr/side", None).load() == []
