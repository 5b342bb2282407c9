"""The live page's server, as any client on the network meets it."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import count
from urllib.parse import urlsplit

import cv2
import pytest

import edge
from edge.outputs import pictures
from edge.page import feed, server
from edge.settings.outputs import PageConfig


@pytest.fixture
def echo():
    routes = {"GET view": lambda query: (query, b"picture"), "POST command": lambda body: (body, b"")}
    with closing(server.PageServer(PageConfig(), routes)) as running:
        yield running


def connect(running):
    return socket.create_connection(running.server_address, timeout=30)


def test_nothing_is_served_without_the_secret(echo, fetch):
    assert fetch(echo.url, "view?a=1") == (200, {"a": "1"}, b"picture")
    for path in ("/", "/view", "/index.html", f"/{echo.secret[:-1]}/view", f"/{echo.secret}0/", "/%C3%A9/"):
        assert fetch(echo.url, path)[0] == 403
    assert fetch(echo.url, "/command", {})[0] == 403
    assert fetch(echo.url, "../server.py")[0] == 404


def test_it_is_deaf_to_other_host_names_and_origins(echo, fetch):
    own = urlsplit(echo.url).netloc
    assert fetch(echo.url, "command", {}, Origin=f"http://{own}")[0] == 200
    assert fetch(echo.url, "view", Host="localhost:8000")[0] == 200  # through an ssh tunnel
    for host in ("other.example", "127.0.0.1.other.example", ""):
        assert fetch(echo.url, "view", Host=host)[0] == 403
    for origin in ("http://other.example", "http://127.0.0.1:1", "null"):
        assert fetch(echo.url, "command", {}, Origin=origin)[0] == 403


def test_opened_to_the_network_it_answers_to_its_own_name_and_address(fetch):
    with closing(server.PageServer(PageConfig(address="0.0.0.0"), {})) as opened:
        named = urlsplit(opened.url)
        by_address = opened.url.replace(named.hostname, "127.0.0.2")
        assert named.hostname.endswith(".local")
        assert [fetch(by_address, **host)[0] for host in ({}, {"Host": named.netloc}, {"Host": "a.local"})] == [
            200,
            200,
            403,
        ]


def test_a_taken_port_is_one_plain_error(echo):
    with pytest.raises(OSError, match=r"cannot serve the page at 127\.0\.0\.1, port \d+: Address already in use"):
        server.PageServer(PageConfig(port=echo.server_address[1]), {})


def test_bad_and_oversized_commands_are_refused(echo, fetch):
    for body in (b"", b"[1]", b"\xff", b'{"a":' + b"[" * 15_000):
        assert fetch(echo.url, "command", body)[0] == 400
    assert fetch(echo.url, "command", b"", **{"Content-Length": "100000000"})[:2] == (
        413,
        "A command is at most 16384 bytes.",
    )


def test_commands_past_the_rate_are_refused(echo, fetch, until, monkeypatch):
    monkeypatch.setattr(server, "MAX_POSTS_PER_S", 2)
    until(lambda: fetch(echo.url, "command", {})[0] == 429)
    until(lambda: fetch(echo.url, "command", {})[0] == 200)


def test_connections_past_the_limit_are_refused_until_others_leave(echo, fetch, until):
    with ExitStack() as stack:
        for _ in range(server.MAX_CONNECTIONS):
            stack.enter_context(connect(echo))
        assert stack.enter_context(connect(echo)).recv(200).startswith(b"HTTP/1.1 503")
    until(lambda: not echo._connections)
    assert fetch(echo.url, "view")[0] == 200


def test_a_request_that_trickles_or_never_ends_is_cut_off(echo, until, monkeypatch):
    with connect(echo) as flood, pytest.raises(ConnectionError):
        flood.sendall(b"GET / HTTP/1.1\r\n" + (b"X: " + b"x" * 60_000 + b"\r\n") * 90)
        assert not flood.recv(1), "it read all of that"
        raise ConnectionError
    monkeypatch.setattr(server, "REQUEST_TIMEOUT_S", 0.2)
    with connect(echo) as trickle, pytest.raises(ConnectionError):
        until(lambda: trickle.sendall(b"G"))


def test_pictures_are_made_only_while_somebody_watches(camera, walk, fetch, until, monkeypatch):
    made = []
    monkeypatch.setattr(feed, "shrunk", lambda *given: made.append(1) or pictures.shrunk(*given))
    monkeypatch.setattr(feed, "WATCHED_S", -0.7)
    running = camera(walk.image, boxes=[walk.box(0)])
    running.goal = 5
    until(lambda: running.index == 5)
    assert not made

    running.goal = 340
    _, view, jpeg = until(lambda: (answer := fetch(running.url, "view"))[2] and answer)
    shown = walk.index_of(pictures.decode(jpeg))
    assert shown == view["frame"] + 1, "the boxes are those of the picture's own frame"
    assert view["targets"][0]["box"] == pytest.approx(walk.box(shown), abs=3)

    until(lambda: not running.runtime._page._feed._recent.pictures)
    so_far, index = len(made), running.index
    assert not fetch(running.url, "view?away=1")[2], "nor while the person looks back"
    until(lambda: running.index > index + 5)
    assert len(made) == so_far
    status, reason, _ = fetch(running.url, "track", {"frame": view["frame"], "box": walk.box(0)})
    assert (status, reason) == (400, "that picture is too old by now; drag again")


@pytest.mark.parametrize("kind", [cv2.COLOR_BGR2GRAY, cv2.COLOR_BGR2BGRA])
def test_grey_and_four_channel_frames_are_shown_and_followed(camera, walk, fetch, until, kind):
    running = camera(lambda index: cv2.cvtColor(walk.image(index), kind))
    view = until(lambda: (answer := fetch(running.url, "view"))[2] and answer[1])
    assert fetch(running.url, "track", {"frame": view["frame"], "box": walk.box(0)})[0] == 200
    running.goal = 15
    until(lambda: running.index == 15)
    assert until(lambda: running.targets)[0]["box"] == pytest.approx(walk.box(15), abs=4)


def test_a_box_on_a_shrunken_picture_lands_in_the_pixels_of_the_source(camera, walk, fetch, until):
    running = camera(lambda index: cv2.resize(walk.image(index), None, fx=4, fy=4))
    _, view, jpeg = until(lambda: (answer := fetch(running.url, "view"))[2] and answer)
    assert pictures.decode(jpeg).shape[1] == 960 and view["size"] == [1600, 640]
    box = [4 * side for side in walk.box(0)]
    for bad in ([1, 2, 3], [0, 0, 0, 0], [5000, 5000, 50, 50]):
        assert fetch(running.url, "track", {"frame": view["frame"], "box": bad})[0] == 400
    for refused in ({"command": "reload"}, {"command": "new-address"}, {"command": "drop", "session": "earlier"}):
        assert fetch(running.url, "command", refused)[0] == 400
    assert fetch(running.url, "track", {"frame": view["frame"], "box": box})[1]["target"] == 1
    assert until(lambda: running.targets)[0]["box"] == pytest.approx(box, abs=10)


def test_it_tells_what_the_detector_saw_and_why_each_target_is_followed(walk, fetch, until):
    config = {"socket": False, "log": False, "page": {"enabled": True}, "boxes": [[300, 40, 40, 40]]}
    detections = [[*walk.box(0), 0.9, "person"], [200, 60, 30, 60, 0.3, "dog"]]
    with edge.Runtime(config) as runtime, ThreadPoolExecutor(1) as browser:
        asking, times = browser.submit(until, lambda: fetch(runtime.status()["page"], "view")[1].get("sight")), count()
        until(lambda: runtime.step(walk.image(0), next(times) / 30, detections) and asking.done())
        view = fetch(runtime.status()["page"], "view")[1]
    assert asking.result()["detections"] == [[walk.box(0), 0.9, "person"], [[200, 60, 30, 60], 0.3, "dog"]]
    assert view["origins"] == {"1": "chosen", "2": "detector"}


def test_the_address_is_not_printed_into_the_journal(launch, monkeypatch):
    monkeypatch.setenv("JOURNAL_STREAM", "8:1")
    assert launch("run", "demo", "--view", "--socket", "off", ready=r"Page: .*")[1] == "Page: see edgetrack ctl status"
