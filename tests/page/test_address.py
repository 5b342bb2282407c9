"""Getting to the page: an address that stays, a secret that is kept close, and a QR code."""

import socket
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest

import edge
from edge_tools import cli

QUIET = {"socket": False, "log": False}


def open_page(**config):
    return edge.Runtime({**QUIET, "page": {"enabled": True}, **config})


def url_of(**config):
    with open_page(**config) as runtime:
        return runtime.status()["page"]


def test_it_is_off_by_default_and_keeps_nothing(tmp_path):
    with edge.Runtime(QUIET) as runtime:
        assert "page" not in runtime.status()
    assert not list(tmp_path.iterdir())


def test_each_camera_keeps_its_own_address_on_this_machine_in_a_file_that_others_cannot_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configs = [{}, {"camera": {"name": "door"}}, {"socket": "other"}]
    first = [urlsplit(url_of(**config)) for config in configs]
    for file in (files := list((tmp_path / "edgetrack").glob("page*"))):
        assert file.stat().st_mode & 0o777 == 0o640
        file.chmod(0o644)
    assert [urlsplit(url_of(**config)) for config in configs] == first
    assert {url.hostname for url in first} == {"127.0.0.1"} and len({url.path for url in first}) == 3
    assert [file.stat().st_mode & 0o777 for file in files] == [0o640] * 3


def test_a_port_in_the_config_is_obeyed_and_the_secret_stays():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    usual, fixed = url_of(), urlsplit(url_of(page={"enabled": True, "port": port}))
    assert (fixed.port, fixed.path) == (port, urlsplit(usual).path) and url_of() == usual


def test_while_its_port_is_taken_it_says_so_and_serves_on_another():
    usual = url_of()
    with socket.create_server(("127.0.0.1", urlsplit(usual).port)), open_page() as runtime:
        assert runtime.status()["page"] != usual and "is taken" in runtime.status()["problems"][0]
    assert url_of() == usual


def test_a_spoilt_file_is_replaced_and_one_that_cannot_be_written_is_a_problem(tmp_path):
    url_of()
    (tmp_path / "edgetrack/page.json").write_text('{"secret": ""}')
    assert len(urlsplit(url_of()).path) == 26 and url_of() == url_of()
    (tmp_path / "edgetrack/page.json").unlink()
    (tmp_path / "edgetrack/page.json").mkdir()
    with open_page() as runtime:
        assert "will change at a restart" in runtime.status()["problems"][0]
        answers, before = [], runtime.status()["page"]
        runtime.submit({"command": "new-address"}, answers.append)
        assert "cannot write" in answers[0]["error"] and runtime.status()["page"] == before


@pytest.mark.parametrize("log", ["log", "."], ids=["beside the log", "where the log is all of the state"])
def test_no_secret_old_or_new_is_in_a_message_or_in_the_log_folder(camera, walk, until, fetch, tmp_path, log):
    live = camera(walk.image, log=str(tmp_path / log))
    fresh = live.tell("new-address")["page"]
    assert (fetch(live.url, "about")[0], fetch(fresh, "about")[0]) == (403, 200)
    until(lambda: live.messages)
    live.stop()
    logged = list(edge.read_log(tmp_path / log, types={"hello", "config", "status", "command"}))
    everything = str([logged, live.messages, [f.read_bytes() for f in (tmp_path / log).rglob("*") if f.is_file()]])
    assert logged and not any(url.split("/")[-2] in everything for url in (live.url, fresh))
    assert (url_of(log=str(tmp_path / log)) == fresh) == (log == "log")


def test_ctl_shows_a_qr_code_that_can_be_read_and_replaces_the_address(tmp_path, monkeypatch, capfd):
    def ctl(*words, status=0):
        assert cli.main(["ctl", *words, "--socket", "s"]) == status
        return "".join(capfd.readouterr())

    monkeypatch.chdir(tmp_path)
    with open_page(socket="s") as runtime:
        old = runtime.status()["page"]
        assert runtime.status()["page"] in ctl("status") and (said := ctl("new-address"))
        assert runtime.status()["page"] in said and old not in said
        shown, url = ctl("status", "--qr"), runtime.status()["page"]
    lines = [line for line in shown.splitlines() if "█" in line]
    light = np.array([[cell in half for cell in line] for line in lines for half in ("█▀", "█▄")], np.uint8)
    assert cv2.QRCodeDetector().detectAndDecode(np.kron(255 * light, np.ones((6, 6), np.uint8)))[0] == url
    assert "Only this machine" in shown
    with edge.Runtime({**QUIET, "socket": "s"}):
        assert "the page is off" in ctl("status", "--qr", status=2)
        assert "the page is off" in ctl("new-address", status=2)
