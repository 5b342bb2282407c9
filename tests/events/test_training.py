"""`train` and `eval events` on CSV streams, and the parts of training that have rules of their own."""

import csv
import json
import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.events.model import Clock, load_model
from edge_tools.training import folds
from edge_tools.training.examples import cut
from edge_tools.training.measures import Measures, Scored
from edge_tools.training.streams import Span, Stream
from edge_tools.training.threshold import threshold_for


def stream(name="s", duration_s=100, spans=(), board=None):
    times = np.arange(10 * duration_s) / 10
    return Stream(name, board or name, name, times, np.zeros((len(times), 1)), [Span(*span) for span in spans])


def test_evaluation_gives_figures_scores_and_a_plot(cli, model_path, signal, tmp_path):
    data, labels = signal(7, 120).write(tmp_path, stream="=1+1")
    outputs = "--scores", tmp_path / "scores.csv", "--plot", tmp_path / "curves.svg"
    status, out, _ = cli("eval", "events", model_path, data, "--labels", labels, "--json", *outputs)
    swell, dip = json.loads(out)
    assert status == 0 and (swell["caught"], swell["events"], dip["caught"], swell["false_alarms"]) == (7, 7, 3, 0)
    assert swell["roc_area"] == 1 and swell["nttod"] < 0.4 and swell["curves"]["f1"][-1] > 0.8
    assert "swell (ROC area 1.000)" in (tmp_path / "curves.svg").read_text()
    rows = list(csv.reader((tmp_path / "scores.csv").read_text().splitlines()))
    assert rows[:2] == [["stream", "time", "score", "event"], ["'=1+1", "0.0", "-inf", "swell"]] and len(rows) == 7201

    _, out, _ = cli("eval", "events", model_path, data, "--labels", labels, "--event", "dip", *outputs[:2])
    assert "catches 3 of 3 events" in out and "AMOC" in out and "swell" not in out
    assert (tmp_path / "scores.csv").read_text().startswith("stream,time,score\n")


def test_false_alarms_are_measured_on_data_without_events(cli, model_path, signal, tmp_path):
    take = signal(7, 24)
    take.events = []
    data, labels = take.write(tmp_path)
    status, out, _ = cli("eval", "events", model_path, data, "--labels", labels, "--event", "swell")
    assert status == 0 and "(2 in 24 s of quiet)" in out and "ROC" not in out
    assert "has no labels" in cli("train", data, "--labels", labels, "--out", tmp_path / "model.json")[2]


def test_training_reports_what_it_catches_and_gives_the_same_model_again(cli, model, signal, tmp_path):
    data, labels = signal(0).write(tmp_path)
    status, out, _ = cli("train", data, "--labels", labels, "--event", "dip", "--out", tmp_path / "dip.json")
    assert status == 0 and load_model(tmp_path / "dip.json").events == model.events[1:]
    for words in "catches 6 of 6 events", "s after the start", "false alarms an hour", "by stretch of time":
        assert words in out


@pytest.mark.parametrize("fault", ["noise", "constant", "few", "no quiet"])
def test_what_cannot_be_learned_is_an_error_and_the_old_model_stays(cli, signal, tmp_path, fault):
    take = signal(8, 120, fps=10)
    take.events = [("x", start, end) for _, start, end in take.events[: 4 if fault == "few" else None]]
    if fault in ("noise", "constant"):
        take.values = np.random.default_rng(0).normal(0, fault == "noise", take.values.shape)
    if fault == "no quiet":
        take.events = [("x", start, start + 12) for start in range(0, 120, 12)]
    data, labels = take.write(tmp_path)
    (tmp_path / "old.json").write_text("old")
    status, _, errors = cli("train", data, "--labels", labels, "--out", tmp_path / "old.json")
    cause = {"few": "4 examples of 'x'; training needs 5", "no quiet": "quiet"}.get(fault, "nothing could be learned")
    assert status == 2 and cause in errors and errors.count("\n") == 1
    assert (tmp_path / "old.json").read_text() == "old" and len(list(tmp_path.iterdir())) == 3


def test_no_input_is_overwritten(cli, model_path, signal, tmp_path):
    data, labels = signal(9, 24).write(tmp_path)
    (tmp_path / "link.csv").symlink_to(labels)
    before = [path.read_bytes() for path in (data, labels, model_path)]
    for command in (
        ("train", data, "--out", data),
        ("train", data, "--out", tmp_path / "link.csv"),
        ("eval", "events", model_path, data, "--scores", labels),
        ("eval", "events", model_path, data, "--scores", model_path),
    ):
        status, _, errors = cli(*command, "--labels", labels)
        assert status == 2 and "is also an input" in errors
    assert [path.read_bytes() for path in (data, labels, model_path)] == before


def test_folds_keep_boards_together_then_runs_then_stretches_of_time():
    events = [("x", start, start + 2) for start in range(5, 100, 10)]
    runs = [stream(f"{board}{run}", spans=events, board=board) for board in "abc" for run in "12"]
    shares, kept = folds.split(runs, "x")
    assert kept == "board" and [{one.board for one in fold} for fold in shares] == [{"a"}, {"b"}, {"c"}]
    shares, kept = folds.split(runs[:2], "x")
    assert kept == "run" and [[one.name for one in fold] for fold in shares] == [["a1"], ["a2"]]
    shares, kept = folds.split(runs[:1], "x")
    assert kept == "stretch of time" and [len(fold[0].spans) for fold in shares] == [2] * 5
    assert np.array_equal(np.concatenate([fold[0].times for fold in shares]), runs[0].times)


@given(st.lists(st.tuples(st.sampled_from(["x", "y", None]), st.integers(1, 200), st.integers(1, 40)), max_size=8))
def test_pieces_hold_each_event_once_all_the_quiet_and_nothing_unknown(layout):
    spans, kinds, at = [], np.full(2000, "quiet"), 0
    for name, gap, length in layout:
        spans.append((name, (at + gap) / 10, (at + gap + length) / 10))
        kinds[at + gap : at + gap + length + 1] = {"x": "event", "y": "quiet", None: "?"}[name]
        at += gap + length
    pieces = list(cut(0, stream(duration_s=200, spans=spans), "x", Clock(0.1, 1, 0.5, 0.5), 2))
    covered = np.zeros(2000, bool)
    for _, _, first, onset, over, end in pieces:
        assert list(kinds[first:end]) == ["quiet"] * (onset - first) + ["event"] * (over - onset) + ["quiet"] * (
            end - over
        )
        covered[first:end] = True
    assert sum(piece.onset < piece.over for piece in pieces) == sum(name == "x" for name, _, _ in layout)
    assert np.array_equal(covered, kinds != "?")


@pytest.mark.parametrize("rate", [0.2, 5, 60])
def test_new_quiet_time_gives_false_alarms_near_the_rate_asked_for(rate):
    def measures(seed, hours):
        quiet = stream(duration_s=3600 * hours, spans=[("x", 50, 52)])
        scores = np.convolve(np.random.default_rng(seed).normal(size=len(quiet.times)), np.hanning(20), "same")
        scores[500:520] = 40
        return Measures([Scored(quiet, scores, quiet.times)], "x", hold_s=1)

    threshold = np.median([threshold_for(measures(seed, 1), rate) for seed in range(5)])
    found = measures(9, 20).outcome(threshold).false_per_hour
    assert (rate / 2 if rate > 1 else 0) <= found <= rate * 1.5


def test_events_that_share_an_alert_are_counted():
    one = stream(spans=[("x", 10, 12), ("x", 13, 15), ("x", 50, 52)])
    scores = np.where(((one.times > 11) & (one.times < 15)) | (np.abs(one.times - 50) < 1), 1.0, -1.0)
    outcome = Measures([Scored(one, scores, one.times)], "x", hold_s=0.8).outcome(0)
    assert (outcome.caught, outcome.merged, outcome.false_alarms) == (3, 1, 1)


def test_the_measures_agree_with_their_reference_definition(data):
    reference = runpy.run_path(str(data / "events" / "measures.py"))["measure"]
    random, scored, events = np.random.default_rng(0), [], []
    for number in range(60):
        start = int(random.integers(0, 60))
        events.append((start, start + int(random.integers(1, 30))) if number % 3 else None)
        one = stream(duration_s=10, spans=[("x", events[-1][0] / 10, events[-1][1] / 10)] if number % 3 else [])
        scores = (random.normal(size=100) + (np.arange(100) >= start) * (number % 3)).round(1)
        scores[:3] = -np.inf
        scored.append(Scored(one, scores, one.times))
    expected, found = reference([one.scores for one in scored], events), Measures(scored, "x")
    assert (found.roc_area, found.nttod_at(0.1)) == pytest.approx((expected.roc_area, expected.nttod))


def test_pedestrians_are_flagged_early_on_real_boxes(cli, data, tmp_path):
    folder, model = data / "events" / "jaad", tmp_path / "cross.json"
    assert cli("train", folder / "train.csv", "--labels", folder / "train-labels.csv", "--out", model)[0] == 0
    _, out, _ = cli("eval", "events", model, folder / "test.csv", "--labels", folder / "test-labels.csv", "--json")
    (figures,) = json.loads(out)
    assert figures["roc_area"] > 0.89 and figures["nttod"] < 0.66
