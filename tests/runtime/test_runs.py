"""Every run is its own, however its log was copied or moved, and only true copies are merged."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge
from edge.config import Config
from edge.outputs.log import find_runs, layout, writer
from edge.outputs.log.names import parse
from edge_tools.cli import main
from edge_tools.training.labels import apply_labels
from edge_tools.training.recordings import read_recordings
from edge_tools.training.streams import Label
from tests.runtime.rig import BOX, HELLO, made_up_frames, of_type, scene, write_log


def record(folder, frames, **config):
    with edge.Runtime({"socket": False, "log": folder, "boxes": [BOX], **config}) as runtime:
        for index in range(frames):
            runtime.step(scene(index), index / 30)
        return runtime.status()


def forget_ids(folder):
    """Name the files as format 1 did."""
    for file in map(parse, list(folder.rglob("*.mcap"))):
        file.path.rename(file.path.with_name(file.run._replace(id="").file_name(file.number, file.kind)))


def old_log(folder, seconds, wall, events=()):
    """A live run with no id, that began at this Unix time."""
    messages = []
    for message in made_up_frames(30 * seconds, events):
        messages.append({**message, "seq": len(messages)})
        if message.get("frame", 0) % 30 == 29:
            time = message["time"]
            messages.append({"type": "status", "seq": len(messages), "time": time, "wall": wall + time, "fps": 30})
    write_log(folder, messages)
    forget_ids(folder)
    return messages


def told(folder):
    """Each run's messages."""
    runs = []
    for message in edge.read_log(folder):
        runs += [[]] * (message["type"] == "hello")
        runs[-1] = runs[-1] + [message] * (message["type"] != "hello")
    return sorted(runs, key=repr)


@pytest.fixture(params=["with ids", "without"])
def two_logs(request, tmp_path):
    for name, frames in ("door", 40), ("yard", 70):
        record(tmp_path / "all" / name, frames)
    if request.param == "without":
        forget_ids(tmp_path)
    shutil.copytree(tmp_path / "all/door", tmp_path / "all/backup")
    return tmp_path / "all"


def test_replay_and_report_have_both_logs_of_a_board_once(two_logs, tmp_path, capsys):
    assert main(["replay", str(two_logs), "--csv", str(tmp_path / "a.csv"), "--json"]) == 0
    assert len(of_type("frame", map(json.loads, capsys.readouterr().out.splitlines()))) == 110
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        streams = [row["stream"] for row in csv.DictReader(file)]
    assert sorted(map(streams.count, set(streams))) == [40, 70]
    assert main(["replay", str(two_logs), "--run", streams[-1].partition("/")[0]]) == 0
    assert capsys.readouterr().out.count("Run 1 of board") == 1
    assert main(["report", str(two_logs), "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["boards"]) == 2


def test_training_keeps_them_apart_and_refuses_a_label_that_could_be_either(two_logs):
    recordings = read_recordings([two_logs / "door", two_logs / "yard", two_logs / "backup"], Config())
    short, long = sorted(recordings.streams, key=lambda stream: len(stream.times))
    assert (len(short.times), len(long.times)) == (40, 70)
    apply_labels(recordings, [Label(long.name, "wave", 0.2, 0.8, "line 2")])
    assert (len(short.spans), len(long.spans)) == (0, 1)
    with pytest.raises(ValueError, match=r"line 3: '1' could be \w+-1-\w+ or \w+-1-\w+"):
        apply_labels(recordings, [Label("1", "wave", 0.2, 0.8, "line 3")])


def test_logs_copied_into_one_folder_overwrite_nothing(tmp_path):
    for name in "door", "yard":
        record(tmp_path / name, 10)
        shutil.copytree(tmp_path / name, tmp_path / "flat", dirs_exist_ok=True)
    first, second = find_runs([tmp_path / "flat"])
    assert len(of_type("frame", edge.read_log(tmp_path / "flat", run=second.name.id))) == 10
    assert first.whose != second.whose


@given(st.lists(st.sampled_from(["", "a", "b", "ab"]), min_size=12, max_size=12))
def test_old_runs_are_put_together_from_any_folders_and_never_spliced(tmp_path_factory, old_runs, places):
    """Each segment of each run is in either of that run's two folders, in both, or gone."""
    folder, kept = tmp_path_factory.mktemp("spread"), {}
    for (run, path, messages), where in zip(old_runs, places, strict=True):
        for name in where:
            (folder / f"{run}{name}").mkdir(exist_ok=True)
            shutil.copy(path, folder / f"{run}{name}")
        if where:
            kept.setdefault(run, []).extend(messages)
    if kept:
        assert told(folder) == sorted(kept.values(), key=repr)


@pytest.fixture(scope="module")
def old_runs(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("old"), []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "SEGMENT_S", 2)
        for run in range(3):
            old_log(folder / str(run), 8, 1.8e9 + 100 * run)
            found += [(run, path, list(edge.read_log(path))[1:]) for path in sorted(folder.glob(f"{run}/*.mcap"))]
    return found


def test_an_unfinished_copy_and_a_file_managers_second_name(tmp_path):
    door, yard = old_log(tmp_path / "a", 5, 1.8e9), old_log(tmp_path / "b", 3, 1.9e9)
    [first], [second] = tmp_path.glob("a/*.mcap"), tmp_path.glob("b/*.mcap")
    second.rename(first.with_stem(f"{first.stem} (2)"))
    first.with_stem(f"{first.stem} - Copy").write_bytes(first.read_bytes()[: first.stat().st_size // 2])
    assert told(tmp_path) == sorted([door, yard], key=repr)


def test_a_renamed_segment_is_not_left_out_in_silence(tmp_path, caplog):
    write_log(tmp_path, made_up_frames(3))
    shutil.copy(next(tmp_path.glob("*.mcap")), tmp_path / "shed.mcap")
    assert next(edge.read_log(tmp_path)) == HELLO
    assert "shed.mcap is left out" in caplog.text


def test_a_later_format_is_refused_by_name(tmp_path):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "FORMAT", layout.FORMAT + 1)
        write_log(tmp_path, made_up_frames(3))
    with pytest.raises(ValueError, match="upgrade edgetrack"):
        edge.read_log(tmp_path)


def test_named_cameras_need_no_other_setting_and_are_picked_by_name(home, capsys):
    def said(*words, status=0):
        assert main(words) == status
        return "".join(capsys.readouterr())

    with edge.Runtime({"camera": {"name": "Door"}}) as door, edge.Runtime({"camera": {"name": "yard"}}) as yard:
        for index in range(3):
            door.step(scene(index), index)
        yard.step(scene(0), 0)
        assert json.loads(said("ctl", "status", "--json", "--camera", "DOOR"))["frames"] == 3
        assert json.loads(said("ctl", "--camera", "yard", "status", "--json"))["frames"] == 1
        assert "--camera can name door, yard" in said("ctl", "status", status=2)
        with edge.Client(camera="yard") as client:
            assert client.receive()["camera"] == "yard"
        assert Path(door.status()["log"]) == home / "edgetrack/log/door"
    assert said("replay", "--camera", "door", "--json").count('"type":"frame"') == 3
    assert said("replay", "--run", "last").count("Run 1 of board") == 2
    assert "it has door, yard" in said("replay", "--camera", "shed", status=2)
    assert [board["camera"] for board in json.loads(said("report", "--json"))["boards"]] == ["door", "yard"]
    assert "letters, digits" in said("run", "demo", "--camera", "../x", status=2)
