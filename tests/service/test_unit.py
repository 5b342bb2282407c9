import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import msgspec
import pytest

from edge import places
from edge.config import Config, load_config

SYSTEMD = Path(__file__).parents[2] / "systemd"
UNIT = SYSTEMD / "edgetrack.service"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@needs("systemd-analyze")
def test_the_unit_is_exposed_no_more_than_two_in_ten():
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=20", UNIT], check=True)


@needs("shellcheck")
def test_the_scripts_pass_shellcheck():
    root = SYSTEMD.parent
    subprocess.run(["shellcheck", root / ".ci/run", *SYSTEMD.glob("*.sh"), *root.glob("tests/*/*.sh")], check=True)


def test_the_service_writes_where_clients_look(monkeypatch):
    for name, value in re.findall(r"(XDG_\w+)=(\S+)", UNIT.read_text()):
        monkeypatch.setenv(name, value)
    assert (places.user_socket(), places.user_log()) == (places.SERVICE_SOCKET, places.SERVICE_LOG)


def test_the_config_is_valid_as_it_is_and_with_every_setting_uncommented(tmp_path):
    assert load_config(SYSTEMD / "config.toml").source == "picamera"
    text = re.sub(r"^#(?=[\w\[])", "", (SYSTEMD / "config.toml").read_text(), flags=re.MULTILINE)
    assert msgspec.convert(tomllib.loads(text), Config).zones
