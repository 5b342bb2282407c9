"""The service when its disk fails, its power goes, or it just runs for long."""

import os
import resource
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

import edge
from edge.outputs.lines import Lines
from edge.outputs.log import writer
from tests.runtime.power_cuts import cut_the_power
from tests.runtime.rig import HELLO, connect, first, made_up_frames, of_type, until, usage

BOX = "40,45,30,30"


def status_with(client, words):
    return first(client, lambda message: words in "".join(message.get("problems", [])))


def check_logging_resumes(client, running, log):
    well = first(client, lambda message: message.get("problems") == [])
    frame = first(client, lambda message: message["type"] == "frame")
    assert frame["targets"][0]["id"] == 1
    until(lambda: frame in edge.read_log(log, on_damage=lambda _: None))
    running.terminate()
    assert running.wait(60) == 0
    return well


def test_a_restart_after_a_power_cut_needs_no_repair_and_no_record_is_wrong(home):
    for after_s, once_synced in [(0.05, False), (0.5, True), (0.0, True)]:
        cut_the_power(home, after_s, once_synced)
    assert of_type("frame", edge.read_log(home / "log", on_damage=lambda _: None))


def test_when_writes_fail_tracking_goes_on_status_counts_the_loss_and_logging_resumes(home, service):
    running, client = service("--box", BOX), edge.Client(home / "s")
    until((home / "synced").exists)
    resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))
    assert status_with(client, "not being logged")["unlogged"] > 0
    resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    well = check_logging_resumes(client, running, home / "log")
    numbers = [message["seq"] for message in edge.read_log(home / "log", on_damage=lambda _: None) if "seq" in message]
    assert 0 < numbers[-1] + 1 - len(numbers) <= well["unlogged"]
    assert len(list(home.glob("log/*.mcap"))) == 2


def test_a_card_that_is_read_only_and_then_full(home, service):
    (home / "log").mkdir()
    mount = 'mount -t tmpfs -o size=1m,ro card log && exec "$@"'
    wrap = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    if not shutil.which("nsenter") or subprocess.run([*wrap, "true"], cwd=home, check=False).returncode:
        pytest.skip("this system gives no private mounts")
    running, client = service("--box", BOX, wrap=wrap), edge.Client(home / "s")
    status_with(client, "Read-only")
    inside = ["nsenter", "--target", str(running.pid), "--user", "--mount", "--preserve-credentials"]
    subprocess.run([*inside, "mount", "-o", "remount,rw", "card", home / "log"], check=True)
    card = Path(f"/proc/{running.pid}/root") / home.relative_to("/") / "log"
    until(lambda: list(card.glob("*.mcap")))
    with (card / "theirs").open("wb", 0) as theirs:
        while "No space" not in "".join(client.receive(60).get("problems", [])):
            with pytest.raises(OSError, match="No space"):
                while True:
                    theirs.write(bytes(4096))
    assert (card / "theirs").stat().st_size > 900_000
    (card / "theirs").unlink()
    assert check_logging_resumes(client, running, card)["unlogged"] > 0


def test_a_stalled_disk_is_reported_delays_no_frame_and_does_not_hold_up_the_exit(home, service):
    (home / "slow-disk").touch()
    running, client = service("--box", BOX), edge.Client(home / "s")
    assert status_with(client, "not answering")["fps"] > 0
    (home / "slow-disk").unlink()
    assert first(client, lambda message: message.get("problems") == [])["unlogged"] == 0
    (home / "slow-disk").touch()
    running.terminate()
    assert running.wait(60) == 0


def test_during_a_stall_memory_is_bounded_and_events_outlast_frames(tmp_path, monkeypatch):
    stalled, free = threading.Event(), threading.Event()
    monkeypatch.setattr(os, "fdatasync", lambda _: stalled.set() or free.wait())
    monkeypatch.setattr(writer, "QUEUE_BYTES", 400_000)
    log, messages = writer.LogWriter(tmp_path, HELLO["board"], 10**9), made_up_frames(5000, events=[4990])
    log.head(HELLO, {})
    log.publish(messages[:1], None)
    stalled.wait(60)
    for message in messages[1:]:
        log.publish([message], None)
    free.set()
    log.close()
    logged = list(edge.read_log(tmp_path))[1:]
    assert len(logged) + log.unlogged == len(messages)
    assert (len(logged) < 2000, logged[-1]["type"]) == (True, "event")


def test_on_a_live_source_an_unread_standard_output_drops_whole_lines():
    ours, theirs = os.pipe()
    lines = Lines(theirs, lossless=False)
    for message in made_up_frames(5000):
        lines.publish([message], None)
    assert "has lost" in lines.problems[0]
    got = b""
    while lines.problems or not got.endswith(b"}\n"):
        got += os.read(ours, 1 << 16)
        lines.publish([], None)
    assert all(line.startswith(b'{"type":"frame"') and line.endswith(b"]}") for line in got.splitlines())
    os.close(ours)
    os.close(theirs)


def test_1000_connections_and_200_camera_reopenings_leave_nothing_behind(home, service):
    running, client = service("--box", BOX, camera="flaky"), edge.Client(home / "s")
    until(lambda: list(home.glob("log/*.mcap")))
    start = first(client, lambda message: message.get("frame", 0) > 300)["frame"]
    memory_mb, descriptors, threads = usage(running.pid)
    for _ in range(1000):
        with connect(home / "s") as peer:
            peer.sendall(b'{"command":"status"}\n')
            peer.recv(1)
    first(client, lambda message: message.get("frame", 0) > start + 600)
    until(lambda: usage(running.pid)[1] <= descriptors)
    assert usage(running.pid)[0] < memory_mb + 5
    assert usage(running.pid)[2] <= threads
