"""The installer, into a scratch root, beside Debian's own python3-numpy."""

import json
import re
import stat
import sys
import tomllib
from pathlib import Path

import pytest

INSTALL = Path(__file__).parents[2] / "systemd/install.sh"
NUMPY = ["-c", "import numpy; print(numpy.__version__, numpy.__file__)"]


def test_install_upgrade_and_uninstall_for_another_user_and_path(run, tmp_path, data):
    root = tmp_path / "root"
    program, config = root / "srv/camera", root / "etc/edgetrack/config.toml"
    unit, log = root / "etc/systemd/system/edgetrack.service", root / "var/lib/edgetrack/log/old.mcap"
    run(INSTALL, "--root", root, "--user", "watcher", "--prefix=/srv/camera")

    assert run(program / "bin/python", *NUMPY) == run("/usr/bin/python3", *NUMPY)
    assert "watcher:" in (root / "etc/passwd").read_text()
    assert f"edgetrack:x:{config.stat().st_gid}:" in (root / "etc/group").read_text()
    assert stat.S_IMODE(config.stat().st_mode) == 0o640
    assert "User=watcher" in unit.read_text() and "/opt" not in unit.read_text()
    run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", f"--root={root}", unit)
    last = run(program / "bin/edgetrack", "run", "demo", "--json", "--config", config).splitlines()[-1]
    assert json.loads(last)["seq"] > 100

    model = root / "usr/local/share/edgetrack/models/yolox_nano.onnx"  # one that is there is not fetched again
    model.parent.mkdir(parents=True)
    model.write_bytes((data / "models/yolox_nano.onnx").read_bytes())
    run(INSTALL, "--detector", "--root", root)
    assert stat.S_IMODE(config.stat().st_mode) == 0o640
    walkers = [program / "bin/edgetrack", "run", data / "scenes/TUD-Campus.mp4", "--config", config]
    assert "(person)" in run("env", f"EDGETRACK_MODELS={model.parent}", *walkers)

    config.write_text('source = "demo"\n')
    log.parent.mkdir(parents=True)
    log.write_text("months of work")
    [module] = program.glob("lib/*/site-packages/edge/notify.py")
    module.write_text("of an older build with the same version")
    before = unit.read_text()
    run(INSTALL, "--root", root)
    assert "Notifier" in module.read_text()
    assert unit.read_text() == before

    run(INSTALL, "--root", root, "--uninstall")
    assert not (program.exists() or model.exists() or unit.exists() or (root / "usr/local/bin/edgetrack").is_symlink())
    assert (config.read_text(), log.read_text()) == ('source = "demo"\n', "months of work")


def test_named_cameras_each_get_a_service_with_its_own_config_socket_and_log(run, tmp_path_factory):
    root = tmp_path_factory.mktemp("r")  # short, since a socket's path is limited
    address = r'rtsp://me:a"&\\1 $b|@127.0.0.1:1/live'
    template, cameras = root / "etc/systemd/system/edgetrack@.service", root / "etc/edgetrack/cameras"
    run(INSTALL, "--root", root, "--camera", "Door", "--source", "demo")
    run(INSTALL, "--root", root, "--camera=back-yard", "--source", address)
    run(INSTALL, "--root", root)
    assert not (cameras.parent / "config.toml").exists(), "an upgrade adds no unnamed camera"
    assert tomllib.loads((cameras / "back-yard.toml").read_text())["source"] == address
    assert stat.S_IMODE((cameras / "back-yard.toml").stat().st_mode) == 0o640
    assert "set the source in it" in run(INSTALL, "--root", root, "--camera", "door", "--source", "x", status=2)
    run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", f"--root={root}", template)

    unit = re.sub(r"(?<=[= ])/", f"{root}/", template.read_text().replace("%i", "door"))  # as systemd would start it
    [command], settings = re.findall("(?m)^ExecStart=(.*)", unit), " ".join(re.findall("(?m)^Environment=(.*)", unit))
    program = (
        "from edge import places as p; print(p.user_socket('door'), p.service_socket('door'), p.service_log('door'))"
    )
    made, sought, log = run("env", *settings.split(), root / "opt/edgetrack/bin/python", "-c", program).split()
    assert made == f"{root}{sought}" and f"RuntimeDirectory={Path(sought).parent.name}\n" in unit
    assert f"{root}{log}" in run("env", *settings.split(), *command.split())

    run(INSTALL, "--root", root, "--uninstall", "--camera", "door")
    assert template.exists()
    run(INSTALL, "--root", root, "--uninstall")
    assert not template.exists() and len(list(cameras.iterdir())) == 2


def test_without_a_wheel_it_compiles_within_the_memory_of_a_zero_2_w(run, tmp_path):
    run("git", "clone", INSTALL.parents[1], "clone")
    largest_kb = "import resource, subprocess, sys; subprocess.check_call(sys.argv[1:]); "
    largest_kb += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    output = run(sys.executable, "-c", largest_kb, "clone/systemd/install.sh", "--root", "root")
    assert "Compiling" in output
    assert int(output.split()[-1]) < 320_000  # of 512 MB, the GPU, the system and pip take the rest
    assert "dive" in run("root/opt/edgetrack/bin/edgetrack", "run", "demo")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--prefix", "/usr"], "holds other files"),
        (["--prefix", "/usr", "--uninstall"], "holds other files"),
        (["--prefix", "/home/pi/edgetrack"], "may not see"),
        (["--prefix", "/opt/my camera"], "absolute path"),
        (["--user", "root"], "unprivileged"),
        (["--extras", "gpu"], "onnx and tools"),
        (["--detector", "yolo99"], "can be fetched is yolox-nano"),
        (["--camera", "../door"], "32 letters"),
        (["--user"], "needs a value"),
        (["--uninstall"], "not installed"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(run, tmp_path, options, cause):
    root = tmp_path / "root"
    (root / "usr/bin").mkdir(parents=True)
    [line] = run(INSTALL, "--root", root, *options, status=2).splitlines()
    assert cause in line
    assert sorted(root.rglob("*")) == [root / "usr", root / "usr/bin"]
