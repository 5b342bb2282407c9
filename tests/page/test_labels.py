"""The label sheet, as the replay page keeps it."""

import csv
import os
from contextlib import closing
from unicodedata import normalize
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge import Config
from edge_tools import cli
from edge_tools.replay.labels import Label, LabelSheet
from edge_tools.replay.selection import Selection
from edge_tools.replay.viewer import Viewer
from edge_tools.training.labels import apply_labels, read_labels
from edge_tools.training.recordings import read_recordings

FALL, WAVE, NOD = Label("1", None, "fall", 1.5, 2), Label("1", 2, "wave", 3, 4), Label("1", 2, "nod", 5.25, 6)


def viewer_of(log, **options):
    return closing(Viewer(Selection(log, dated=True).runs(), Selection(log).runs, **options))


def overview(fetch, viewer):
    return fetch(viewer.url, f"overview?run={fetch(viewer.url, 'about')[1]['run']}")[1]


def add(fetch, viewer, event):
    key = overview(fetch, viewer)["key"]
    label = {"run": key, "target": 1, "event": event, "start": 0.1, "end": 0.2}
    return fetch(viewer.url, "label", {"run": key, "new": label})[:2]


def test_labels_belong_to_their_log_from_wherever_it_is_opened(walk, fetch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b"):
        walk.record(tmp_path / "logs" / name, 10)
        with viewer_of(tmp_path / "logs" / name) as viewer:
            assert overview(fetch, viewer)["labels"] == [] and add(fetch, viewer, name)[0] == 200
    (tmp_path / "logs/b").rename(moved := tmp_path / "logs/moved")
    (tmp_path / "labels.csv").write_text("stream,event,start,end\n1,old,1,2\n")
    for log in moved, tmp_path / "logs", next(moved.glob("*.mcap")):
        with viewer_of(log) as viewer:
            shown = overview(fetch, viewer)
        assert [label["event"] for label in shown["labels"]] == ["b"]
        assert shown["other_sheet"] == str(tmp_path / "labels.csv"), "a sheet of release 0.1.0 is pointed out"
    with viewer_of(moved, labels=tmp_path / "labels.csv") as viewer:
        assert [label["event"] for label in overview(fetch, viewer)["labels"]] == ["old"]

    recordings = read_recordings([tmp_path / "logs"], Config())
    apply_labels(recordings, [label for sheet in tmp_path.glob("logs/*/labels.csv") for label in read_labels(sheet)])
    assert sorted(stream.spans for stream in recordings.streams) == [[("a", 0.1, 0.2)], [("b", 0.1, 0.2)]]


def test_train_takes_several_sheets_and_says_of_an_empty_one_that_it_has_no_labels(walked, tmp_path, capfd):
    sheets = [tmp_path / name for name in "abc"]
    for sheet, row in zip(sheets, ("1/1,fall,1,2", "1/1,fall,4,5", None), strict=True):
        sheet.write_text(f"stream,event,start,end\n{row}" if row else "")
    for chosen, said in (sheets, "there are 2 examples"), (sheets[2:], "has no labels"):
        flags = [f"--labels={sheet}" for sheet in chosen]
        assert cli.main(["train", str(walked[0]), *flags, "--out", str(tmp_path / "m.json")]) == 2
        assert said in capfd.readouterr().err


def test_for_a_log_that_cannot_be_written_they_are_kept_among_the_user_s_files(walk, fetch, tmp_path, monkeypatch):
    walk.record(tmp_path / "log", 10)
    with monkeypatch.context() as patch, viewer_of(tmp_path / "log") as viewer:
        patch.setattr(os, "access", lambda *_: False)  # the tests may run as root
        assert add(fetch, viewer, "fall")[0] == 200
        assert add(fetch, viewer, "  ") == (400, "a label needs a name")
    with viewer_of(tmp_path / "log") as viewer:
        shown = overview(fetch, viewer)
    assert len(shown["labels"]) == 1 and shown["sheet"].startswith(str(tmp_path / "edgetrack/labels"))
    assert shown["sheet"] in shown["train"]


@pytest.mark.parametrize("empty", [b"", b"\xef\xbb\xbf", b"\r\n\r\n", b",,,\n", b"stream,event,start,end"])
def test_an_empty_sheet_is_a_fine_sheet(tmp_path, empty):
    (sheet := LabelSheet(tmp_path / "labels.csv")).path.write_bytes(empty)
    assert sheet.read() == []
    sheet.change(None, FALL)
    assert sheet.read() == [FALL]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (
            "stream,event,start,end\n1,fall,0:01.5,0:02\n1/2,wave,3,4",
            "stream,event,start,end\n1,fall,0:01.5,0:02\n1/2,nod,5.250,6.000\n1/2,wave,3.000,4.000\n",
        ),
        (
            'Monday\r\nNotes;Label;From;To;Stream\r\n;fall;1,5;2;1\r\n\r\n"dog\r\nand cat";wave;3;4;1/2\r\n# done\r\n',
            'Monday\r\nNotes;Label;From;To;Stream\r\n;fall;1,5;2;1\r\n\r\n"dog\r\nand cat";nod;5,250;6,000;1/2\r\n'
            "# done\r\n;wave;3,000;4,000;1/2\r\n",
        ),
    ],
    ids=["typed", "from a spreadsheet"],
)
def test_a_sheet_keeps_its_layout_and_only_the_row_in_question_changes(tmp_path, typed, expected):
    (sheet := LabelSheet(tmp_path / "labels.csv")).path.write_bytes(typed.encode())
    assert sheet.read() == [FALL, WAVE]
    sheet.change(WAVE, NOD)
    sheet.change(None, WAVE)
    assert sheet.path.read_bytes().decode("utf-8-sig") == expected
    with pytest.raises(ValueError, match="no longer in the sheet"):
        sheet.change(Label("1", None, "gone", 1, 2), None)


@pytest.mark.parametrize("typed", ["time,x\n1,2\n", "event,start,end\nfall,1,2\n"])
def test_a_file_that_could_not_hold_the_label_is_left_alone(tmp_path, typed):
    (path := tmp_path / "labels.csv").write_text(typed)
    with pytest.raises(ValueError, match=r"labels\.csv needs a"):
        LabelSheet(path).change(None, WAVE)
    assert path.read_text() == typed


NAMES = st.text(st.characters(categories=("L", "N", "P", "S")), min_size=1, max_size=20).map(
    lambda it: normalize("NFC", it)
)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 3), st.none() | NAMES.filter(lambda name: name[0] != "'")), max_size=8))
def test_after_any_changes_the_sheet_holds_just_those_labels_and_no_formula(tmp_path_factory, changes):
    sheet, labels = LabelSheet(tmp_path_factory.mktemp("labels") / "labels.csv"), {}
    for slot, name in changes:
        new = name and Label("0000000a-1", slot or None, name, slot, slot + 1.25)
        labels[slot] = sheet.change(labels.get(slot), new)
        assert labels[slot] == new and sorted(sheet.read(), key=repr) == sorted(filter(None, labels.values()), key=repr)
    rows = csv.DictReader(sheet.path.read_text("utf-8-sig").splitlines()) if sheet.path.exists() else ()
    assert all(row["event"][0] not in "=+-@" for row in rows)


def test_a_failed_save_loses_nothing(tmp_path, monkeypatch):
    (sheet := LabelSheet(tmp_path / "labels.csv")).change(None, FALL)
    saved = sheet.path.read_bytes()
    monkeypatch.setattr(os, "fsync", Mock(side_effect=OSError("No space left on device")))
    with pytest.raises(OSError, match="No space"):
        sheet.change(None, WAVE)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [saved]
