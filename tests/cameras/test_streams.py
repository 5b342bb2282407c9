from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.addresses import redact
from edge.settings.camera import is_camera
from edge.sources import capture


def test_a_stream_that_stops_is_joined_again_at_its_new_size(stream, camera, until):
    source = camera(stream.url)
    image, before = until(source)
    assert image.shape == (240, 320, 3)
    stream.silent = True
    until(source, lambda _: "stopped sending" in (source.problem or ""))
    stream.size, stream.silent = (640, 360), False
    assert until(source, lambda frame: frame and frame[0].shape == (360, 640, 3))[1] > before


def test_a_stream_takes_the_size_and_rate_of_the_config(stream, camera, until):
    source = camera(stream.url, size=(160, 120), fps=10, rotation=90)
    frames = [until(source) for _ in range(11)]
    assert frames[0][0].shape == (160, 120, 3)
    assert frames[-1][1] - frames[0][1] > 0.8  # the camera sends eleven in 0.2 s


def test_a_wrong_password_is_reported_and_shown_nowhere(stream, camera, until, capfd):
    source = camera(stream.url.replace(stream.password, "wrong-one"))
    until(source, lambda _: "check the address, user and password" in (source.problem or ""))
    assert "wrong-one" not in source.name + source.problem
    assert capfd.readouterr() == ("", "")


def test_a_missing_device_is_waited_for(camera, until):
    source = camera("/dev/video987")
    until(source, lambda _: source.problem == "camera /dev/video987: no such device; is it plugged in?")


@pytest.mark.parametrize(
    ("spec", "shown"),
    [
        ("rtsp://admin:p@ss/w#rd@cam.example:554/live", "rtsp://***@cam.example:554/live"),
        ("http://cam.example/video.cgi?user=a&pwd=b", "http://cam.example/video.cgi?***"),
        ("rtsp://cam.example/user=a_password=b_channel=1", "rtsp://cam.example/***"),
        ("rtsp://cam.example/live", "rtsp://cam.example/live"),
        ("clips/a@b?.mp4", "clips/a@b?.mp4"),
    ],
)
def test_what_is_shown_of_a_source(spec, shown):
    assert redact(spec) == shown


@given(st.text("a@:/?#=&% ", max_size=6), st.text("a@:/?#=&% ", max_size=6), st.integers(0, 2))
def test_no_part_of_a_password_is_shown(head, tail, form):
    url = ["rtsp://me:{}@cam/live", "http://cam/video?p={}", "rtsp://cam/password={}&n=1"][form]
    assert "Z" not in redact(url.format(f"Z{head}Z{tail}Z"))


def test_which_sources_are_cameras():
    assert all(map(is_camera, ["picamera", "picamera:1", "/dev/video0", "/dev/v4l/by-id/usb-x", "RTSP://cam/1"]))
    assert not any(map(is_camera, ["demo", "picamera.mp4", "video0", "C:/clips/a.mp4"]))


def stamped(monkeypatch, sent, arrived, first=iter):
    clock = [arrived[0]]
    monkeypatch.setattr(capture, "monotonic", lambda: clock[0])

    def frames():
        for sent_s, clock[0] in zip(sent, arrived, strict=True):
            yield None, sent_s

    return [moment for _, moment in capture.on_our_clock(first(frames()))]


def test_frames_that_come_in_bursts_keep_the_senders_spacing(monkeypatch):
    sent = np.arange(300) / 30
    arrived = 1000 + np.ceil(sent * 5) / 5
    moments = stamped(monkeypatch, sent, arrived)
    assert all(abs(later - earlier - 1 / 30) < 1e-3 for earlier, later in pairwise(moments))
    assert (moments <= arrived + 1e-9).all()


def test_a_stream_that_falls_ever_further_behind_is_given_up(monkeypatch):
    sent = np.arange(900) / 30
    with pytest.raises(OSError, match="falls behind"):
        stamped(monkeypatch, sent, 1000 + 1.5 * sent)


def test_a_stream_that_pauses_and_catches_up_is_kept(monkeypatch):
    sent = np.arange(600) / 30
    arrived = 1000 + np.where((sent > 1) & (sent < 9), 9, sent)
    assert len(stamped(monkeypatch, sent, arrived)) == 600


@pytest.mark.parametrize("spoil", [lambda jpeg: bytes(len(jpeg)), lambda jpeg: jpeg[:100].ljust(len(jpeg), b"x")])
def test_a_corrupt_frame_costs_no_reconnection(stream, camera, until, spoil):
    source = camera(stream.url)
    until(source)
    stream.spoilt += [spoil] * 3
    until(source, lambda _: not stream.spoilt)
    assert not any(until(source) is None or source.problem for _ in range(20))
    assert stream.connections == 1


@pytest.mark.parametrize("decoding_s", [0.001, 0.02])
def test_the_frames_that_piled_up_while_a_stream_was_opened_are_left_out(monkeypatch, decoding_s):
    sent = np.arange(300) / 30
    arrived = 1000 + np.maximum(sent, 2 + decoding_s * np.arange(300))
    moments = stamped(monkeypatch, sent, arrived, capture.caught_up)
    assert len(moments) > 100 and moments == pytest.approx(1000 + sent[-len(moments) :], abs=0.01)
