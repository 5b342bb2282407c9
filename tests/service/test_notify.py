import socket

import pytest

from edge.notify import Notifier


@pytest.mark.parametrize("abstract", [False, True])
def test_states_reach_the_socket_and_feeding_is_spaced(tmp_path, monkeypatch, abstract):
    path = str(tmp_path / "n")
    monkeypatch.setenv("NOTIFY_SOCKET", "@" * abstract + path)
    monkeypatch.setattr("edge.notify.monotonic", iter([5.0, 5.5, 6.0]).__next__)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("\0" * abstract + path)
        manager.settimeout(10)
        notifier = Notifier()
        for step in [notifier.ready, notifier.alive, notifier.alive, notifier.alive, notifier.stopping]:
            step()
        assert [manager.recv(99) for _ in range(4)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1", b"STOPPING=1"]
