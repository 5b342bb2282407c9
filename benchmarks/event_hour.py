"""An hour of generated video under restless light: train on its log, then run the model through other hours."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time, sleep

import cv2
import numpy as np
from flights import random_flight

import edge
from edge.events.model import load_model
from edge.events.monitor import Monitor
from edge.outputs.log.writer import LogWriter
from edge.sources.demo import FPS, Scene

HOUR_S, EVENTS = 3600, 50
RATES = (1, 10)  # false alarms an hour to ask for


def record(log, seed, events):
    """The light flickers by 3% a frame and steps every 20 s or so. A balloon that stays lost is picked up again."""
    flight = random_flight(seed, HOUR_S, HOUR_S / events if events else np.inf, cloud_every_s=120)
    scene, random, light, astray = Scene(flight), np.random.default_rng(seed), 1.0, 0
    with edge.Runtime({"socket": False, "log": str(log), "boxes": [scene.box]}) as runtime:
        for index, (frame, time) in enumerate(scene):
            light = random.uniform(0.5, 1.2) if random.random() < 1 / (20 * FPS) else light
            lit = cv2.convertScaleAbs(frame, alpha=light * random.uniform(0.97, 1.03))
            if astray > 3 * FPS:
                runtime.drop()
                runtime.track(scene.true_box(index))
                astray = 0
            boxes = [target["box"] for target in runtime.step(lit, time)[0]["targets"] if target["box"]]
            near = boxes and np.abs(np.subtract(boxes[0], scene.true_box(index))).max() < 30
            astray = 0 if near else astray + 1
            while runtime.outputs.log.congested:
                sleep(0.005)
    return flight.dives


def repeat(log, day):
    """A day's log, made of the same hour 24 times."""
    hello, *frames = edge.read_log(log, types={"hello", "frame", "steps"})
    writer = LogWriter(day, hello["board"], 1 << 40)
    writer.head(hello, {})
    for hour in range(24):
        for frame in frames:
            moved = {key: value for key, value in frame.items() if key != "steps"}
            writer.publish([moved | {"time": frame["time"] + hour * HOUR_S}], None, frame.get("steps"))
            while writer.congested:
                sleep(0.005)
    writer.close()


def train(log, dives, model, rate=1):
    labels = model.with_suffix(".csv")
    labels.write_text("event,start,end\n" + "".join(f"dive,{start},{end}\n" for start, end in dives))
    words = "train", log, "--labels", labels, "--out", model, "--false-alarms", rate
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-m", "edge_tools", *map(str, words)]).pid, 0)
    assert status == 0
    print(
        f"Training took {usage.ru_utime + usage.ru_stime:.0f} s of CPU and {usage.ru_maxrss / 1024:.0f} MB\n",
        flush=True,
    )


def watch(log, model):
    """The times of the alerts, and the microseconds that the model adds to a frame."""
    hello, *frames = edge.read_log(log, types={"hello", "frame", "steps"})
    costs, size = [], tuple(hello["size"])
    for monitor in Monitor(), Monitor([], [load_model(model)]):
        began, events = process_time(), []
        for frame in frames:
            events += monitor.update(frame["time"], size, frame["targets"], frame.get("steps", {}))[1]
        costs.append((process_time() - began) / len(frames) * 1e6)
    return np.array([event["time"] for event in events if event["phase"] == "start"]), costs[1] - costs[0]


def main(folder):
    cv2.setNumThreads(1)
    dives = {name: record(folder / name, *plan) for name, plan in (("train", (0, EVENTS)), ("test", (1, EVENTS)))}
    record(folder / "quiet", 2, 0)
    for rate in RATES:
        train(folder / "train", dives["train"], folder / "model.json", rate)
        alerts, cost_us = watch(folder / "test", folder / "model.json")
        counts = [np.count_nonzero((start <= alerts) & (alerts <= end + 2)) for start, end in dives["test"]]
        print(f"Asked for {rate} false alarms an hour; the model costs {cost_us:.1f} µs a frame")
        print(f"  an hour with {len(counts)} dives: {counts.count(1)} had one alert and {counts.count(0)} had none;")
        print(f"  {len(alerts) - sum(counts)} false alarms")
        print(
            f"  an hour with none: {len(watch(folder / 'quiet', folder / 'model.json')[0])} false alarms\n", flush=True
        )
    repeat(folder / "train", folder / "day")
    all_day = [(start + shift, end + shift) for shift in range(0, 24 * HOUR_S, HOUR_S) for start, end in dives["train"]]
    train(folder / "day", all_day, folder / "model.json")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
