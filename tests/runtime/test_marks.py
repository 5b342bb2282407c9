"""Marks land once, on the target that was named, and can be taken back or changed."""

import csv
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edge
from edge.messages import marked
from edge.outputs.log import find_runs
from edge.sources import Source
from edge_tools.cli import main
from edge_tools.training.recordings import read_recordings
from tests.runtime.rig import BOX, of_type, scene, until


class Session:
    """A run with one target. Each command takes a frame."""

    def __init__(self, log, source=None):
        self.runtime, self.index = edge.Runtime({"socket": False, "log": log, "boxes": [BOX]}, source=source), 0
        self.play(70)

    def play(self, frames):
        for _ in range(frames):
            self.runtime.step(scene(self.index), self.index / 30)
            self.index += 1

    def ask(self, command, **fields):
        answers = []
        self.runtime.submit({"command": command, **fields}, answers.append)
        self.play(1)
        return answers[0]


@pytest.fixture
def session(home):
    started = Session(home / "log")
    yield started
    started.runtime.close()


def standing(log):
    return [(mark["name"], mark["target"]) for mark in edge.read_log(log, types={"mark"})]


def test_a_mark_that_is_said_twice_is_one_mark(session, home):
    assert session.ask("mark", name="wave")["mark"] == session.ask("mark", name=" wave ")["mark"]
    session.play(40)
    session.ask("mark", name="wave")
    session.runtime.close()
    assert standing(home / "log") == [("wave", 1)] * 2


def test_a_mark_stays_with_its_target_and_is_refused_once_that_has_gone(session):
    session.ask("track", box=[100, 10, 30, 30])
    session.ask("drop", target=1)
    assert session.ask("mark", name="wave", target=1)["mark"]["target"] == 1, "it was there in those seconds"
    session.play(61)
    assert "target 1 had already gone" in session.ask("mark", name="wave", target=1)["error"]
    assert "no target 9" in session.ask("mark", name="wave", target=9)["error"]
    assert session.ask("mark", name="wave", target=1, start=0.5, end=1)["ok"]


def test_old_footage_is_not_marked_while_the_camera_is_down(home):
    source = Source()
    source.name, source.live = "picamera", True
    session = Session(home / "log", source)
    source.problem = "unplugged"
    with session.runtime:
        for fields in ({}, {"last_s": 9}, {"start": "now"}):
            assert "no picture is arriving" in session.ask("mark", name="wave", **fields)["error"]
        assert session.ask("mark", name="wave", start=0.5, end=1)["ok"]


def test_bad_names_and_requests_get_a_person_s_words(session):
    assert session.ask("mark", name="   ")["error"] == "a mark needs a name"
    assert session.ask("mark", name="")["error"] == "name: this cannot be empty"
    assert session.ask("mark", name="x" * 101)["error"] == "name: this can be at most 100 characters long"
    assert session.ask("zone", zone={"name": " ", "line": [[0, 0], [9, 9]]})["error"] == "a zone needs a name"
    assert session.ask("unmark")["error"] == "this run has no mark to take back"
    mark = session.ask("mark", name="wave")["mark"]
    assert "before it starts" in session.ask("unmark", mark=mark, instead={**mark, "end": 0})["error"]
    assert "future" in session.ask("unmark", mark=mark, instead={**mark, "end": 99})["error"]
    session.ask("mark", name="jump", start="now")
    assert session.ask("unmark")["unmarked"]["name"] == "jump"
    assert "has no start" in session.ask("mark", name="jump", end="now")["error"]


def test_a_mark_that_is_taken_back_is_gone_for_every_tool(session, home, capfd):
    def edgetrack(*words, status=0):
        assert main(list(map(str, words))) == status
        return "".join(capfd.readouterr())

    for name in ("wave", "oops", "nod"):
        session.ask("mark", name=name)
    assert session.ask("unmark", name="oops")["unmarked"]["name"] == "oops"
    session.runtime.close()
    log = home / "log"
    assert [mark.event for mark in read_recordings([log], edge.Config()).marks] == ["wave", "nod"]
    assert "wave ×1, nod ×1" in (summary := edgetrack("replay", log)) and "oops" not in summary
    assert "missing" not in summary
    assert "it has nod, wave" in edgetrack("replay", log, "--event", "oops", status=2)
    edgetrack("replay", log, "--csv", home / "a.csv")
    cells = {row["marks"] for row in csv.DictReader((home / "a.csv").read_text("utf-8-sig").splitlines())}
    assert "wave | nod" in cells and "oops" not in str(cells)
    edgetrack("report", log)  # it lists no marks, and must not trip over an `unmark`
    said = [json.loads(line) for line in edgetrack("replay", log, "--json").splitlines()]
    assert of_type("unmark", said)[0]["mark"] == marked(of_type("mark", said)[1]), "the messages are all there"


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from([None, "a", "b"]), st.booleans()), max_size=6))
def test_after_any_changes_in_any_later_runs_the_last_word_holds(tmp_path_factory, changes):
    log = tmp_path_factory.mktemp("marks")
    session = Session(log)
    marks = [session.ask("mark", name=name)["mark"] for name in ("first", "second")]
    run, names = session.runtime.outputs.run.full_key, ["first", "second"]
    for which, name, restart in changes:
        if restart:
            session.runtime.close()
            session = Session(log)
        instead = name and {**marks[which], "name": name}
        assert session.ask("unmark", run=run, mark=marks[which], instead=instead)["ok"]
        marks[which], names[which] = instead or marks[which], name
    session.runtime.close()
    assert [mark["name"] for mark in edge.read_log(log, run=1, types={"mark"})] == list(filter(None, names))


def test_ctl_takes_back_marks_of_this_run_and_of_an_earlier_one(session, home, service, capsys):
    def ctl(*words, status=0):
        assert main(["ctl", *words, "--socket", str(home / "s")]) == status
        return "".join(capsys.readouterr())

    session.ask("mark", name="wave"), session.ask("mark", name="old")
    session.runtime.close()
    running = service("--box", ",".join(map(str, BOX)))
    with edge.Client(home / "s") as client:
        until(client.latest)
    ctl("mark", "new")
    assert ctl("unmark").startswith("Took back the mark new from")
    assert "no mark to take back" in ctl("unmark", status=2)
    assert "Took back the mark old" in ctl("unmark", "--run", "1")
    assert "run 1 has no mark named 'x'" in ctl("unmark", "x", "--run", "1", status=2)
    assert "has no run 7" in ctl("unmark", "--run", "7", status=2)
    running.terminate()
    running.wait()
    assert standing(home / "log") == [("wave", 1)]
    assert find_runs([home / "log"])[1].segments[-1].path.name.endswith("-unmarks.mcap")
