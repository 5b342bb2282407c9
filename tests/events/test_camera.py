"""From pictures to a model and back, through the real tracker and log."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest

import edge
from edge_tools.training.recordings import Runs

SIZE, FPS = (160, 120), 15
BOX = (60, 35, 40, 50)
TEXTURE = cv2.resize(np.random.default_rng(0).integers(40, 215, (10, 8, 3), np.uint8), BOX[2:], interpolation=0)
DOOR = {"name": "door", "polygon": [[135, 0], [160, 0], [160, 120], [135, 120]]}


def picture(random, x=BOX[0], y=BOX[1], arm=0.0, light=1.0):
    frame = np.full((SIZE[1], SIZE[0], 3), 110, np.uint8)
    frame[y : y + BOX[3], x : x + BOX[2]] = TEXTURE
    hand = x + 22 + round(13 * np.sin(arm)), y + 34 - round(26 * np.sin(arm / 2) ** 2)
    cv2.line(frame, (x + 22, y + 24), hand, (255, 255, 255), 5)
    return (frame * light + random.integers(-3, 4, (SIZE[1], SIZE[0], 1))).clip(0, 255).astype(np.uint8)


def waving(seed, duration_s, waves):
    """A figure that stands still under flickering, stepping light, and swings an arm for 2 s from each of `waves`."""
    random, light = np.random.default_rng(seed), 1.0
    for time in np.arange(duration_s * FPS) / FPS:
        light = random.uniform(0.7, 1.15) if random.random() < 0.02 else light
        arm = sum(2 * np.pi * np.clip((time - start) / 2, 0, 1) for start in waves)
        yield picture(random, arm=arm, light=light * random.uniform(0.97, 1.03)), time


def pacing(seed, turns):
    """A figure that walks at the door from the left, and on every other turn veers back well before it."""
    random, time = np.random.default_rng(seed), 0.0
    for turn in range(turns):
        reach, frames = random.uniform(98, 105) if turn % 2 else random.uniform(35, 60), int(random.uniform(7, 9) * FPS)
        for phase in np.arange(frames) / frames:
            yield picture(random, x=round(5 + reach * np.sin(np.pi * phase) ** 2)), time
            time += 1 / FPS


def follow(frames, box=BOX, marks=(), **config):
    """The event messages of a run."""
    events, marks = [], list(marks)
    with edge.Runtime({"socket": False, "log": False, "boxes": [box], **config}) as runtime:
        for frame, time in frames:
            if marks and time >= marks[0]:
                runtime.submit({"command": "mark", "name": "<b>wave"}, lambda reply: None)
                marks.pop(0)
            events += [message for message in runtime.step(frame, time) if message["type"] == "event"]
    return events


def assert_flags_waves(model):
    waves = [7, 31, 37, 70]
    alerts = [one["time"] for one in follow(waving(1, 80, waves), models=[str(model)]) if one["phase"] == "start"]
    assert len(alerts) == len(waves) and all(0 < at - start < 1.6 for at, start in zip(alerts, waves, strict=True))


def test_a_gesture_in_a_still_box_is_learned_from_marks_or_a_sheet(cli, tmp_path):
    waves, log, model = np.arange(5, 115, 9), tmp_path / "log", tmp_path / "wave.json"
    follow(waving(0, 120, waves), marks=waves + 2, log=str(log))
    status, out, errors = cli("train", log, "--marks", "--out", model)
    assert status == 0 and "<b>wave: " in out, errors
    assert_flags_waves(model)

    run = next(edge.read_log(log))["run"]
    rows = [f"{run};<b>wave;{start // 60}:{start % 60:02};{start + 2},0" for start in waves]
    (tmp_path / "labels.csv").write_text("\r\n".join(["Stream;Event;Start;End", *rows]))
    (figures,) = json.loads(cli("eval", "events", model, log, "--labels", tmp_path / "labels.csv", "--json")[1])
    assert figures["caught"] == len(waves)


def test_videos_are_tracked_and_learned_from(cli, tmp_path):
    (tmp_path / "clips").mkdir()
    rows = ["stream,event,start,end"]
    for number in range(4):
        writer = cv2.VideoWriter(str(tmp_path / "clips" / f"{number}.avi"), cv2.VideoWriter.fourcc(*"MJPG"), FPS, SIZE)
        waves = [3 + number, 12, 21] if number else []
        for frame, _ in waving(10 + number, 28, waves):
            writer.write(frame)
        writer.release()
        rows += [f"{number}{'.avi' * (number % 2)},wave,{start},{start + 2}" for start in waves]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    flags = "--box", ",".join(map(str, BOX)), "--labels", tmp_path / "labels.csv", "--out", tmp_path / "wave.json"
    status, out, errors = cli("train", tmp_path / "clips", *flags)
    assert status == 0 and "of 9 events" in out, errors
    assert_flags_waves(tmp_path / "wave.json")


def test_a_zone_drawn_afterwards_needs_no_labels(cli, tmp_path):
    log, model, box = tmp_path / "log", tmp_path / "door.json", (5, *BOX[1:])
    follow(pacing(0, 16), box, log=str(log))
    status, _, errors = cli("train", log, "--zone", "door", "--out", model)
    assert status == 2 and "no zone 'door'" in errors
    (tmp_path / "door.toml").write_text(f'[[zones]]\nname = "door"\npolygon = {DOOR["polygon"]}\n')
    status, out, errors = cli("train", log, "--zone", "door", "--config", tmp_path / "door.toml", "--out", model)
    assert status == 0 and "of 8 events" in out and "plain `approach`" in out, errors
    assert "catches 8 of 8" in cli("eval", "events", model, log)[1]

    starts = [one for one in follow(pacing(1, 6), box, zones=[DOOR], models=[str(model)]) if one["phase"] == "start"]
    assert [one["name"] for one in starts] == ["entering-door", "enter", "leave"] * 3
    assert all(entry["time"] - early["time"] > 0.5 for early, entry in zip(starts[::3], starts[1::3], strict=True))


@pytest.mark.parametrize("command", [("--marks",), ("--marks", "--channels", "colour")])
def test_a_log_without_what_is_asked_for_says_so(cli, tmp_path, command):
    follow(waving(0, 1, []), log=str(tmp_path / "log"))
    status, _, errors = cli("train", tmp_path / "log", *command, "--out", tmp_path / "model.json")
    assert status == 2 and ("no channel 'colour'" if command[1:] else "no marks") in errors


def test_steps_of_a_later_format_are_not_misread():
    with pytest.raises(ValueError, match="later format"):
        Runs().add_video([{"type": "config", "steps": {"version": 2}}], Path("a"))
