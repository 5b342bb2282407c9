"""Configs as people write them."""

from pathlib import Path

import numpy as np
import pytest

import edge
from edge.config import load_config
from edge.files import refuse_to_overwrite, replacing, write_atomically
from edge.follow.methods import METHODS

CLEAN = """\
source = "picamera"
max_targets = 2

[camera]
rotation = 90

[[zones]]
name = "door"
polygon = [[0, 0], [10, 0], [10, 10]]

[[zones]]
name = "Tür"
line = [[0, 0], [10, 0]]
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "config.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_config(tmp_path / "config.toml")

    return load


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n\t"),
        "# Front door\n" + CLEAN.rstrip(),
        CLEAN.replace("max_targets", "Max-Targets").replace("camera]", "CAMERA]").replace("name", "Name"),
    ],
)
def test_other_ways_of_saving_give_the_clean_result(load, saved):
    assert load(saved) == load(CLEAN)
    assert (load(saved).max_targets, load(saved).zones[1].name) == (2, "Tür")


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("max_targets", "max_target", "line 2: unknown key 'max_target'; did you mean 'max_targets'"),
        ("rotation", "rotate", "line 5: unknown key 'rotate'; did you mean 'rotation'"),
        ("[camera]", "[kamera]", "line 4: .* did you mean 'camera'"),
        ("line =", "lien =", "line 13: .* did you mean 'line'"),
        ("rotation = 90", "models = []", "line 5: .* belongs at the top"),
        ("max_targets = 2", "rotation = 90", r"line 2: .* belongs under \[camera\]"),
        ("90", "45", "line 5: camera.rotation: 45 is not one of 0, 90, 180, 270"),
        ("= 2", "= 99", "line 2: max_targets: expected `int` <= 64"),
        ("= 2", '= "2"', "line 2: max_targets: expected `int`, got `str`"),
        ("max_targets = 2", "fps = inf", "line 2: fps"),
        ("max_targets = 2", "fps = nan", "line 2: fps"),
        ("max_targets = 2", "fps = 29,97", "line 2: .* with a point"),
        ("max_targets = 2", "realtime = True", "line 2: .* in lower case"),
        ("max_targets = 2", "max_targets: 2", "line 2: .* key = value"),
        ("max_targets = 2", r'log = "C:\Users\me"', "line 2: .* single quotes"),
        ("max_targets = 2", "version = 2", "line 2: .* version 1"),
        ("max_targets = 2", "boxes = [[1, 2, -3, 4]]", "width and a height above 0"),
        ("max_targets = 2", "Source = 'demo'", "line 1: .* given twice"),
        ("max_targets = 2", "x = " + "[" * 5000, "nested too deeply"),
        ('"picamera"', "“picamera”", "line 1: .* straight quotes"),
        ('"picamera"', "picamera", "line 1: .* between quotes"),
        ("source", "My camera\nsource", "line 1: .* must begin with #"),
        ("= 2", "=\u00a02", "line 2: .* no-break space"),
        ("\n", "\r", "line 1: .* line ends"),
        ("Tür", "door", "two `zones` are named 'door'"),
        (", [10, 10]]", "]", "line 7: .* three different points"),
        ("source", "#" * 300_000 + "\nsource", "limit of 256 kB"),
    ],
    ids=lambda text: text[:24],
)
def test_a_mistake_gets_its_line_and_cause(load, right, wrong, said):
    with pytest.raises(ValueError, match=said):
        load(CLEAN.replace(right, wrong))


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("cp1252", 12)])
def test_another_encoding_is_named_as_the_cause(load, encoding, line):
    with pytest.raises(ValueError, match=f"line {line}: .* save the file as UTF-8"):
        load(CLEAN.encode(encoding))


def test_a_password_shows_neither_in_an_error_nor_in_the_logged_config(load):
    with pytest.raises(ValueError, match="line 1") as raised:
        load("source = rtsp://me:hunter2@camera/live")
    assert "hunter2" not in str(raised.value) + str(load('source = "rtsp://me:hunter2@camera/live"').shown())


def test_paths_in_a_file_count_from_its_folder_and_flags_override_it(load, tmp_path):
    config = load('source = "a.mp4"\nmodels = ["~/fall.json"]\nlog = "out"\n[acquire]\nmethod = "motion"\nevery_s = 3')
    assert (config.source, config.log) == (str(tmp_path / "a.mp4"), str(tmp_path / "out"))
    assert config.models == (str(Path.home() / "fall.json"),)
    changed = load_config(config, {"log": False, "acquire": {"method": "off"}})
    assert (changed.log, changed.acquire.method, changed.acquire.every_s) == (False, "off", 3)


def test_a_config_made_in_python_is_checked_too_and_takes_paths_and_arrays():
    assert load_config(edge.Config(log=Path("out"), boxes=[np.array([1, 2, 3, 4])])).boxes == ((1, 2, 3, 4),)
    with pytest.raises(ValueError, match="max_targets"):
        load_config(edge.Config(max_targets=0))


def test_every_tracking_method_can_be_configured():
    assert [load_config({"method": method}).method for method in METHODS] == list(METHODS)


def test_a_write_that_fails_leaves_the_old_file_and_no_litter(tmp_path):
    write_atomically(tmp_path / "model.json", b"old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "model.json") as scratch:
        scratch.write_bytes(b"half")
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_an_input_is_not_overwritten_under_any_name(tmp_path):
    for name in ("labels.csv", "a.mcap", "old.csv"):
        (tmp_path / name).touch()
    (tmp_path / "link").symlink_to("labels.csv")
    for name in ("link", "a.mcap"):
        with pytest.raises(ValueError, match="also an input"):
            refuse_to_overwrite(tmp_path / name, [tmp_path / "labels.csv", tmp_path, None])
    refuse_to_overwrite(tmp_path / "old.csv", [tmp_path / "labels.csv", tmp_path])
