import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest

import edge
from edge import native
from edge.events import model as limits
from edge.events.channels import channel_names
from edge.events.compiled import Compiled
from edge.events.monitor import Monitor
from edge.events.steps import AFTER_LOSS_S, STEP_CHANNELS, Describer, unpack_steps
from edge.settings.zones import MAX_POINTS
from edge.sources import demo
from edge_tools.training.measures import Measures, Scored
from edge_tools.training.mmed import Problem
from edge_tools.training.streams import Span, Stream

LOOK = np.linspace(0, 1, 12, dtype=np.float32)


def run(model, times, values):
    detector, messages, scores = edge.EventDetector(model), [], []
    for time, row in zip(times, values, strict=True):
        messages += detector.update(time, row)
        scores.append(list(detector.scores.values()))
    return messages + detector.finish(), np.array(scores)


@pytest.mark.parametrize("kept", ["all", "10 fps", "a random half", "60 fps"])
def test_each_event_gets_one_early_alert_at_any_frame_rate(model, signal, kept):
    take = signal(1, 120, fps=60 if kept == "60 fps" else 30)
    frames = {"10 fps": slice(None, None, 3), "a random half": np.random.default_rng(0).random(3600) < 0.5}
    messages, _ = run(model, *(part[frames.get(kept, slice(None))] for part in (take.times, take.values)))
    assert [(one["name"], one["phase"]) for one in messages] == [
        (name, phase) for name, _, _ in take.events for phase in ("start", "end")
    ]
    for (_, start, end), alert in zip(take.events, messages[::2], strict=True):
        assert start < alert["time"] < start + 0.7 * (end - start)
        assert alert["began"] == pytest.approx(start, abs=0.7)


def test_online_scores_equal_offline_ones_and_the_trainers_f(model, signal):
    take, event = signal(2, 24), model.events[0]
    compiled = Compiled.of(model.inputs, event)
    online = run(model, take.times, take.values)[1][:, 0]
    assert np.array_equal(online, compiled.score(take.times, take.values)[0])

    ticks, channels = compiled.describe(take.times, take.values)
    features = np.column_stack([compiled.encode(channels), np.ones(len(ticks), np.float32)])
    problem, scorer = Problem(features, np.zeros((1, 4), int), np.eye(3)), event.scorer
    w = np.column_stack([scorer.weights, scorer.offsets]).ravel()
    for stop in range(scorer.shortest, len(ticks), 7):
        starts = np.arange(max(0, stop - scorer.longest), stop - scorer.shortest + 1)
        best = (problem.pool(starts, np.full(len(starts), stop)) @ w).max()
        assert online[np.searchsorted(take.times, ticks[stop - 1] - 1e-9)] == pytest.approx(best, abs=1e-3)


def test_evaluation_counts_the_alerts_that_the_detector_gives(model, signal):
    take, event = signal(3, 120), model.events[0]
    scores, began = Compiled.of(model.inputs, event).score(take.times, take.values)
    jumpy = msgspec.structs.replace(event, threshold=float(np.quantile(scores, 0.7)))
    messages, _ = run(msgspec.structs.replace(model, events=(jumpy,)), take.times, take.values)
    stream = Stream("s", "s", "s", take.times, take.values, [Span("x", 119.9, 120)])
    counted = Measures([Scored(stream, scores, began)], "x", event.hold_s).false_alarms(jumpy.threshold)
    assert counted == sum(one["phase"] == "start" and one["time"] < 119.9 for one in messages) > 10


def test_scores_do_not_depend_on_how_long_the_stream_has_run(model, signal):
    take = signal(4, 24)
    early = run(model, take.times, take.values)[1]
    times = np.concatenate([take.times, take.times + 3e7])  # a year on, after a gap
    assert run(model, times, np.vstack([take.values] * 2))[1][len(early) :] == pytest.approx(early, abs=1e-3)


def test_every_cpu_variant_gives_the_same_bits(monkeypatch):
    program = (
        "import numpy as np, edge; from edge.sources import demo; scene = demo.Scene()\n"
        "detector = edge.EventDetector(demo.MODEL)\n"
        "for i in range(scene.count):\n"
        "    detector.update(i / 31, [*scene.true_box(i), 1]); print(detector.scores['dive'].hex())"
    )
    outputs = set()
    for variant in native.runnable_variants():
        monkeypatch.setenv("EDGETRACK_VARIANT", variant)
        outputs.add(subprocess.check_output([sys.executable, "-c", program], cwd=Path(edge.__file__).parents[1]))
    assert len(outputs) == 1 and len(set(outputs.pop().split())) > 200


def test_a_bad_update_is_refused_and_changes_nothing(model, signal):
    take, detector = signal(5, 12), edge.EventDetector(model)
    for time, (a, b) in zip(take.times, take.values, strict=True):
        detector.update(time, {"b": b, "a": a, "other": 0})
        for bad in (time, [a]), (time, [a, np.nan]), (time, {"a": a}), (time - 1, [a, b]), (np.inf, [a, b]):
            with pytest.raises(ValueError):
                detector.update(*bad)
    assert list(detector.scores.values()) == run(model, take.times, take.values)[1][-1].tolist()


def test_wild_values_and_times_leave_no_lasting_harm(model, signal):
    take = signal(6, 60)
    take.values[10:20] = [[1e308, -1e308], [-1e308, 1e308]] * 5
    take.times[30:35] = take.times[30]
    scores = run(model, take.times, take.values)[1]
    assert not np.isnan(scores).any()
    assert scores[-30:] == pytest.approx(run(model, take.times[60:], take.values[60:])[1][-30:], abs=0.5)


def test_arrays_of_the_wrong_shape_never_reach_the_kernel(model):
    compiled = Compiled.of(model.inputs, model.events[0])
    for times, frames in (np.zeros(5), np.zeros((4, 2))), (np.zeros(4), np.zeros((4, 1))):
        with pytest.raises(ValueError, match="shape"):
            compiled.score(times, frames)
    with pytest.raises(ValueError, match="shape"):
        compiled.encode(np.zeros((4, 3)))


def test_the_limits_of_the_file_are_those_of_the_kernels_memory():
    model, state, outline = map(native.load("events").new, ("Model", "State", "Outline"))
    channels = len(channel_names([str(n) for n in range(limits.MAX_INPUTS)]))
    assert (len(state.frame), len(state.channels), len(outline.x)) == (limits.MAX_INPUTS, channels, MAX_POINTS)
    assert (len(state.sums[0]), len(model.centres[0])) == (limits.MAX_TICKS + 1, limits.CODES)
    assert len(model.weights[0]) >= limits.CODES + channels and len(model.weights[0]) % 16 == 0


def test_steps_go_on_from_the_last_place_for_a_while_after_a_loss():
    describer, box = Describer(), [10.5, 20.0, 64.2, 98.7]

    def step(time, box, confidence):
        steps = describer.describe(time, (640, 480), [{"id": 7, "box": box, "confidence": confidence}], {7: LOOK})
        return steps and unpack_steps(steps[7], (640, 480), list(range(len(STEP_CHANNELS))))[0]

    assert step(0, box, 0.9) == pytest.approx([*box, 0.9, 1, *LOOK], abs=0.02)
    assert step(AFTER_LOSS_S, None, 0.1) == pytest.approx([*box, 0.1, 0, *LOOK], abs=0.02)
    assert step(AFTER_LOSS_S + 0.1, None, 0.1) == {}
    assert step(9, [-5000, 0, 9000, 10], 1)[:3] == pytest.approx([-1280, 0, 1280], abs=0.1)


def test_a_model_scores_alike_at_any_picture_size_and_through_a_reload():
    scene, model, traces = demo.Scene(), limits.load_model(demo.MODEL), []
    for zoom in 1, 3:
        describer, monitor, size, trace = Describer(), Monitor([], [model]), (640 * zoom, 480 * zoom), []
        for index in range(scene.count):
            targets = [{"id": 1, "box": [zoom * side for side in scene.true_box(index)], "confidence": 1}]
            steps = describer.describe(index / 30, size, targets, {1: LOOK})
            fields, events = monitor.update(index / 30, size, targets, steps)
            trace.append((fields, [event | {"box": None} for event in events]))
            if zoom == 3 and index % 50 == 0:
                monitor.reconfigure([], [limits.load_model(demo.MODEL)])
        traces.append(trace)
    assert traces[0] == traces[1] and any(events for _, events in traces[0])


def test_values_come_in_the_order_of_the_training_columns():
    model, scene = limits.load_model(demo.MODEL), demo.Scene()
    values, times = np.array([[*scene.true_box(index), 1] for index in range(90)]), np.arange(90) / 30
    turned = msgspec.structs.replace(model, inputs=model.inputs[::-1])
    assert np.array_equal(run(turned, times, values[:, ::-1])[1], run(model, times, values)[1])


def test_a_camera_refuses_a_model_of_other_channels(model):
    with pytest.raises(ValueError, match="needs the channel 'a', which a camera does not give"):
        Monitor([], [model])
