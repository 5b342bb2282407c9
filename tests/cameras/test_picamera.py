import os
import sys
import threading
import time

import numpy as np
import pytest

from edge.sources import live
from edge.sources.pi.library import Library, load_picamera2


def fake():
    return sys.modules["picamera2"]


def test_frames_are_bgr_unpadded_and_outlive_the_buffer(faults, camera, until):
    source = camera("picamera:1")
    image, _ = until(source)
    source.close()
    [device] = fake().opened
    assert (device.number, device.config["main"]["format"]) == (1, "RGB888")
    assert image.shape == (480, 640, 3) and image.flags.c_contiguous
    assert np.array_equal(image, device.scene)


def test_times_are_the_sensors(faults, camera, until):
    source = camera("picamera", size=(64, 48))
    first, second = until(source)[1], until(source)[1]
    stamps = np.array(fake().opened[0].stamps)
    assert np.isclose((stamps[:, None] - stamps) / 1e9, second - first, rtol=0, atol=1e-9).any()


@pytest.mark.parametrize(
    ("size", "fps", "mode"),
    [((640, 480), 30, ((1640, 1232), 10)), ((640, 480), 60, ((1640, 1232), 8)), ((320, 240), 100, ((640, 480), 10))],
)
def test_the_sensor_sees_as_wide_as_the_rate_allows(faults, camera, until, size, fps, mode):
    until(camera("picamera", size=size, fps=fps))
    config = fake().opened[0].config
    assert (config["sensor"]["output_size"], config["sensor"]["bit_depth"]) == mode
    assert config["controls"]["FrameDurationLimits"] == (round(1e6 / fps),) * 2


@pytest.mark.parametrize(
    ("settings", "shape", "corner"),
    [
        ({"rotation": 90}, (64, 48), (0, -1)),
        ({"rotation": 180}, (48, 64), (-1, -1)),
        ({"rotation": 270}, (64, 48), (-1, 0)),
        ({"flip": "horizontal"}, (48, 64), (0, -1)),
        ({"flip": "vertical"}, (48, 64), (-1, 0)),
        ({"rotation": 90, "flip": "vertical"}, (64, 48), (-1, -1)),
    ],
)
def test_rotation_is_clockwise_and_flip_comes_after(faults, camera, until, settings, shape, corner):
    image, _ = until(camera("picamera", size=(64, 48), **settings))
    assert image.shape[:2] == shape
    assert tuple(image[corner]) == fake().BLUE


def test_a_slow_reader_gets_the_newest_frame_and_drops_are_counted(faults, camera, until):
    source = camera("picamera", size=(64, 48), fps=200)
    until(source)
    stamps, times = fake().opened[0].stamps, []
    for _ in range(5):
        seen = len(stamps)
        while len(stamps) < seen + 10:
            time.sleep(0.005)
        newest_s = stamps[-2] / 1e9 - source.zero
        times.append(until(source)[1])
        assert times[-1] >= newest_s - 1e-6
    assert source.dropped >= 5 * 8


def test_a_camera_that_comes_late_is_waited_for(faults, camera, until):
    (faults / "absent").touch()
    source = camera("picamera")
    assert until(source, lambda _: "not found" in (source.problem or "")) is None
    (faults / "absent").unlink()
    until(source)
    assert source.problem is None


def test_a_camera_that_stops_is_reported_and_opened_again(faults, camera, until):
    source = camera("picamera")
    before = until(source)[1]
    (faults / "stall").touch()
    until(source, lambda _: "ribbon cable" in (source.problem or ""))
    (faults / "stall").unlink()
    assert until(source)[1] > before + 1  # the silence counts as time
    assert len(fake().opened) > 1 and not fake().opened[0].is_open


def test_a_driver_that_hangs_with_the_camera_ends_the_run(faults, camera, until, monkeypatch):
    source = camera("picamera")
    until(source)
    (faults / "hang").touch()
    until(source, lambda _: source.problem == "camera picamera: no picture is arriving")
    monkeypatch.setattr(live, "HUNG_S", 0.3)
    with pytest.raises(live.CameraStuck):
        until(source, lambda _: False)


def test_a_driver_that_hangs_is_left_behind_if_the_camera_opens_again(faults, camera, until, monkeypatch):
    monkeypatch.setattr(live, "HUNG_S", 1.0)
    free, hangs = threading.Event(), [True]

    def driver():
        if hangs and hangs.pop():
            free.wait()
        while True:
            yield np.zeros((48, 64, 3), np.uint8), time.monotonic()
            time.sleep(0.01)

    source = live.LiveSource("test", driver)
    until(source)
    assert not hangs and not free.is_set()
    free.set()
    source.close()


def test_another_pixel_format_is_named(faults, camera, until):
    (faults / "yuyv").touch()
    source = camera("picamera")
    assert until(source, lambda frame: frame or "YUYV" in (source.problem or "")) is None


def test_two_hundred_failures_and_reopenings_leave_nothing_behind(faults, camera, until, monkeypatch):
    monkeypatch.setattr(live, "RETRY_S", 0)
    monkeypatch.setattr("gc.collect", int)  # slow under pytest, and the fake has no cycles
    monkeypatch.setattr(Library, "_import_afresh", lambda _: None)
    device, tries = load_picamera2().Picamera2, []
    real_init = device.__init__

    def every_other_time(self, number):
        tries.append(number)
        real_init(self, 9 if len(tries) % 2 else number)

    monkeypatch.setattr(device, "__init__", every_other_time)
    monkeypatch.setattr(device, "capture_request", lambda *_, **__: 1 / 0)
    descriptors, threads = len(os.listdir("/proc/self/fd")), threading.active_count()  # noqa: PTH208
    source = camera("picamera", size=(64, 48))
    until(source, lambda _: len(tries) > 400)
    assert len(os.listdir("/proc/self/fd")) < descriptors + 10  # noqa: PTH208
    assert threading.active_count() <= threads + 1


def test_without_picamera2_the_package_is_named(camera, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(OSError, match="apt install python3-picamera2"):
        camera("picamera")


def test_a_camera_module_3_fits_in_a_small_board_sees_its_whole_view_and_focuses(faults, camera, until):
    (faults / "module3").touch()
    assert until(camera("picamera"))[0].shape == (360, 640, 3)
    [device] = fake().opened
    assert (device.config["sensor"]["output_size"], device.controls["AfMode"]) == ((2304, 1296), 2)
    with pytest.raises(OSError, match="memory"):
        _ = device.sensor_modes


@pytest.mark.parametrize(("focus", "dioptres"), [(0.5, 2), ("infinity", 0)])
def test_a_fixed_focus(faults, camera, until, focus, dioptres):
    (faults / "module3").touch()
    until(camera("picamera", focus=focus, exposure_ev=-1))
    controls = fake().opened[0].controls
    assert (controls["AfMode"], controls["LensPosition"], controls["ExposureValue"]) == (0, dioptres, -1)


def test_a_setting_that_the_camera_cannot_obey_is_named_and_stops_nothing(faults, stream, camera, until, caplog):
    until(camera("picamera", focus=2))
    until(camera(stream.url, min_fps=5))
    assert "has no motor" in caplog.text and "Only a Pi camera obeys min_fps" in caplog.text


def test_a_slow_camera_is_given_time_to_start(faults, camera, until):
    until(camera("picamera", fps=5))  # it discards frames for twice as long as it is otherwise waited for
    assert len(fake().opened) == 1


def test_the_rate_falls_in_the_dark_and_the_exposure_keeps_to_its_limit(faults, camera, until):
    source = camera("picamera", size=(64, 48), fps=200, min_fps=20, max_exposure_ms=10)
    until(source)
    exposures = fake().opened[0].exposures
    for light, settled in ("0.025", (10_000, 4)), ("0.125", (8000, 1)), ("1", (1000, 1)):
        (faults / "light").write_text(light)
        until(source, lambda _, settled=settled: exposures[-20:] == [settled] * 20)


def test_a_service_that_starts_before_the_devices_are_ready_still_finds_its_camera(faults, camera, until):
    (faults / "booting").touch()
    source = camera("picamera")
    until(source, lambda _: source.problem)
    (faults / "booting").unlink()
    until(source)


def test_a_picamera2_that_is_too_old_is_refused_with_the_remedy(faults, camera):
    (faults / "old").touch()
    with pytest.raises(OSError, match=r"older than 0\.3\.20.*apt install"):
        camera("picamera")
