import shutil
from types import SimpleNamespace

import pytest

import edge
from edge import native, places
from edge_tools import field_report
from edge_tools.cli import main
from edge_tools.commands import doctor


@pytest.fixture
def examine(tmp_path, tmp_path_factory, monkeypatch, capsys):
    """Run the doctor on a machine with no service, and give its exit status and each check's line."""
    for name in ("XDG_STATE_HOME", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setattr(places, "SERVICE_CONFIG", tmp_path / "etc.toml")
    monkeypatch.setattr(doctor, "DEVICES", tmp_path)
    monkeypatch.setattr(places, "SERVICE_SOCKET", tmp_path_factory.mktemp("run") / "e/e.sock")
    monkeypatch.setattr(places, "SERVICE_LOG", tmp_path / "service/log")

    def run(config, *flags):
        (tmp_path / "config.toml").write_text(config)
        status = main(["doctor", "--config", str(tmp_path / "config.toml"), *map(str, flags)])
        lines = capsys.readouterr().out.partition("\n\n")[0].splitlines()
        return status, {line.split()[1]: line for line in lines}

    return run


def failing(lines):
    return [topic for topic, line in lines.items() if line.startswith("FAIL")]


def test_a_sound_board(faults, examine):
    status, lines = examine("source = 'picamera'\nlog_quota_mb = 50\n[camera]\nsize = [320, 240]\nfps = 10")
    assert (status, failing(lines)) == (0, [])
    assert f"{native.variant()} kernels" in lines["cpu"]
    assert "gives 320×240" in lines["camera"]
    assert f"{50e6 / doctor.FRAME_BYTES / 864_000:.1f} days" in lines["log"]


def test_each_fault_is_named_with_its_remedy(faults, examine, monkeypatch):
    (faults / "absent").touch()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=300e6))
    status, lines = examine("source = 'picamera'\nmodels = ['gone.json']")
    assert (status, failing(lines)) == (1, ["models", "camera", "log"])
    assert "gone.json" in lines["models"]
    assert "rpicam-hello" in lines["camera"]
    assert "lower log_quota_mb" in lines["log"]


def test_a_bad_config_does_not_stop_the_other_checks(examine):
    status, lines = examine("sorce = 'picamera'")
    assert status == 1 and "`source`" in lines["config"].replace("'", "`")
    assert lines["cpu"].startswith("ok")


def test_a_picamera2_built_for_another_numpy(examine, tmp_path, monkeypatch):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.syspath_prepend(tmp_path)
    assert "uninstall that so that the system's is used" in examine("source = 'picamera'")[1]["picamera2"]


def test_a_device_closed_to_this_user_names_its_group(examine, tmp_path, monkeypatch):
    (tmp_path / "video0").touch()
    (tmp_path / "video0").chmod(0o660)
    monkeypatch.setattr("pathlib.Path.group", lambda _: "video")
    monkeypatch.setattr("os.access", lambda path, _: path.name != "video0")
    assert "usermod -aG video" in examine("")[1]["permissions"]


def test_the_camera_of_a_running_edgetrack_is_left_alone(faults, examine):
    (faults / "absent").touch()
    source = SimpleNamespace(name="picamera", size=None, live=True, problem=None, dropped=0)
    with edge.Runtime({"log": False}, source=source):
        lines = examine("source = 'picamera'")[1]
        assert lines["service"].startswith("ok") and lines["camera"].startswith("ok")
        source.problem = "camera picamera: no picture is arriving"
        assert "no picture" in examine("source = 'picamera'")[1]["service"]


def test_the_services_config_is_held_to_the_units_sandbox(examine, tmp_path, monkeypatch):
    monkeypatch.setattr(places, "SERVICE_CONFIG", tmp_path / "config.toml")
    lines = examine("log = 'elsewhere'")[1]
    assert failing(lines) == ["service", "log"]
    assert "journalctl" in lines["service"] and "ReadWritePaths" in lines["log"]


def test_a_streams_password_is_not_shown(stream, examine):
    lines = examine(f"source = '{stream.url}'")[1]
    assert "gives 320×240" in lines["camera"] and stream.password not in str(lines)


@pytest.fixture
def report(examine, tmp_path, monkeypatch):
    monkeypatch.setattr(field_report, "MEASURE_S", 1.2)
    monkeypatch.setattr(field_report, "SYSTEM", tmp_path)
    (tmp_path / "sys/class/thermal/thermal_zone0").mkdir(parents=True)
    (tmp_path / "sys/class/thermal/thermal_zone0/temp").write_text("61250\n")

    def written(config):
        examine(config, "--report", tmp_path / "report.txt")
        return (tmp_path / "report.txt").read_text()

    return written


def test_the_report_has_versions_modes_frame_times_and_temperature(faults, report):
    (faults / "module3").touch()
    text = report("source = 'picamera'")
    for words in "numpy ", "imx708", "2304×1296, 10 bits, up to 56 fps", "frames of 640×360", "ms a frame", "61.2 °C":
        assert words in text
    (faults / "absent").touch()
    assert "failed: no frames came" in report("source = 'picamera'")


def test_the_report_has_no_secret_and_overwrites_nothing_else(stream, report, examine, tmp_path):
    text = report(f"source = '{stream.url}?token=hush'\nmodels = ['/home/someone/a.json']")
    assert not any(secret in text for secret in (stream.password, "hush", f":{stream.server_port}", "someone"))
    assert examine("fps = 5", "--report", tmp_path / "config.toml")[0] == 2


def test_a_named_camera_is_checked_by_its_own_config_socket_and_log(examine, tmp_path, capsys):
    (tmp_path / "cameras").mkdir()
    (tmp_path / "cameras/door.toml").write_text("log_quota_mb = 5")
    assert main(["doctor", "--camera", "door"]) == 1
    said = capsys.readouterr().out
    assert "journalctl -u edgetrack@door" in said and f"5 MB in {tmp_path}/service/log/door" in said
    assert main(["doctor", "--camera", "shed"]) == 1 and "--camera checks door" in capsys.readouterr().out
