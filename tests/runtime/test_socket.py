"""The socket and its clients, well-behaved or not."""

import json
import socket
import stat
import threading
from contextlib import ExitStack, closing, suppress

import pytest

import edge
from edge.messages import reply
from edge.outputs.connection import COMMANDS_PER_S
from edge.outputs.socket import MAX_CLIENTS, SocketServer
from tests.runtime.rig import HELLO, connect, first, made_up_frames, replies, until


def serve(path, hello=HELLO):
    return closing(SocketServer(path, lambda command, answer: answer(reply(heard=command)), hello))


@pytest.fixture
def server(home):
    with serve(home / "s") as serving:
        yield serving


def test_only_the_user_and_their_group_can_open_it(server):
    assert stat.S_IMODE(server.path.stat().st_mode) == 0o660


def test_among_32_clients_some_stuck_or_rude_the_healthy_miss_nothing(server):
    def flood(peer):
        with suppress(OSError):
            for _ in range(100):
                peer.sendall(b"x" * 2**20)

    with ExitStack() as stack:
        peers = [stack.enter_context(connect(server.path)) for _ in range(28)]  # most never read
        healthy = [stack.enter_context(edge.Client(server.path)) for _ in range(4)]
        peers[0].sendall(b'{"command": "sta')
        peers[0].close()
        peers[1].sendall(b"\xff\xfe\x00\n" + b"[" * 9000 + b"\n")
        peers[2].sendall(b"{}\n" * 1000)
        peers[3].shutdown(socket.SHUT_RD)
        flooding = threading.Thread(target=flood, args=[peers[4]])
        flooding.start()
        assert [client.receive(60) for client in healthy] == [HELLO] * 4
        messages = made_up_frames(4000)
        for at in range(0, 4000, 500):
            for message in messages[at : at + 500]:
                server.publish([message], None)
            for client in healthy:
                assert [client.receive(60) for _ in range(500)] == messages[at : at + 500]
        flooding.join()
        assert "at most 16384 bytes" in next(replies(peers[4]))["error"]
    until(lambda: server.clients == 0)


@pytest.mark.parametrize("behind", [0, 3000])
def test_a_refused_client_reads_why_and_then_a_clean_end(server, behind):
    with connect(server.path) as peer:
        until(lambda: server.clients == 1)
        for message in made_up_frames(behind):
            server.publish([message], None)
        peer.sendall(b"x" * 100_000)
        until(lambda: server.clients == 0 or behind)
        [refusal] = replies(peer)
    assert "at most 16384 bytes" in refusal["error"]


def test_a_client_that_falls_behind_loses_whole_old_lines_and_sees_the_gap(server):
    with edge.Client(server.path) as client:
        messages, got = made_up_frames(6000), []
        for message in messages:
            server.publish([message], None)
        first(client, lambda message: got.append(message) or message == messages[-1])
    assert 1000 < len(got) < 6000
    assert all(message == messages[message["seq"]] for message in got[1:])


@pytest.mark.parametrize("count", [1, 50, 6000])
def test_latest_is_the_newest_frame_however_many_were_missed(server, count):
    with edge.Client(server.path) as client:
        assert client.latest() is None
        messages = made_up_frames(count, events=[count - 1])
        for message in messages:
            server.publish([message], None)
        assert client.latest() == client.latest() == messages[-2]
    with edge.Client(server.path) as newcomer:
        assert newcomer.latest() == messages[-2]


def test_latest_gives_no_old_frame_once_the_camera_or_the_service_has_stopped(home):
    frame = made_up_frames(1)
    with serve(home / "s") as server:
        client = edge.Client(server.path)
        server.publish(frame, None)
        assert client.latest()
        server.publish([{"type": "status"}] * 3, None)
        assert client.latest() is None
        server.publish(frame, None)
        assert client.latest()
    until(lambda: client.latest() is None)


def test_a_client_waits_for_the_service_and_survives_its_restart(home):
    with edge.Client() as client:
        assert client.receive(0.01) is None
        for run, name in enumerate(["edgetrack.sock", "run/edgetrack/edgetrack.sock"]):
            with serve(home / name, {**HELLO, "run": run}):
                assert client.receive(60)["run"] == run


def test_closing_a_client_ends_another_threads_loop(server):
    client, heard = edge.Client(server.path), []
    reader = threading.Thread(target=heard.extend, args=[client], daemon=True)
    reader.start()
    until(lambda: heard)
    client.close()
    reader.join(60)
    assert (reader.is_alive(), heard) == (False, [HELLO])


def test_without_reconnecting_iteration_ends_with_the_run(home):
    with pytest.raises(ConnectionError, match="no edgetrack is running"):
        edge.Client(home / "s", reconnect=False)
    with serve(home / "s") as server:
        client = edge.Client(server.path, reconnect=False)
        server.publish(made_up_frames(3), None)
    assert list(client) == [HELLO, *made_up_frames(3)]


def test_a_client_that_has_said_all_it_will_still_gets_its_reply_and_the_messages(server):
    with connect(server.path) as peer:
        peer.sendall(b'not json\r\n\r\n{"command": "status"}')
        peer.shutdown(socket.SHUT_WR)
        lines = map(json.loads, peer.makefile("rb"))
        assert next(lines) == HELLO
        assert "one JSON object" in next(lines)["error"]
        assert next(lines)["heard"] == {"command": "status"}
        server.publish(made_up_frames(1), None)
        assert next(lines)["type"] == "frame"


def test_too_many_commands_or_clients_are_refused_in_words(server):
    with connect(server.path) as peer:
        peer.sendall(b"{}\n" * 1300)
        refusal = next(answer for answer in replies(peer) if not answer["ok"])
        assert f"{COMMANDS_PER_S} commands a second" in refusal["error"]
    until(lambda: server.clients == 0)
    with ExitStack() as stack:
        peers = [stack.enter_context(connect(server.path)) for _ in range(MAX_CLIENTS + 1)]
        assert f"limit of {MAX_CLIENTS} clients" in next(replies(peers[-1]))["error"]
        with pytest.raises(ValueError, match="limit"):
            edge.Client(server.path).command("status")


def test_a_stale_socket_is_replaced_and_a_live_one_or_a_file_is_left_alone(home):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(home / "s"))
    with serve(home / "s"):
        with pytest.raises(OSError, match="another edgetrack"):
            serve(home / "s")
        assert edge.Client(home / "s").receive(60) == HELLO
    assert not (home / "s").exists()
    (home / "s").write_text("mine")
    with pytest.raises(OSError, match="not a socket"):
        serve(home / "s")
    assert (home / "s").read_text() == "mine"
