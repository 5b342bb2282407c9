"""Detector, tracker and MMED on real video, leaving one person out: falls.py DATA.

The threshold, like all else, is chosen on the other people's clips.
"""

import sys
from dataclasses import replace
from pathlib import Path

from edge.config import load_config
from edge_tools.training.labels import apply_labels, read_labels
from edge_tools.training.measures import Measures
from edge_tools.training.recordings import read_recordings
from edge_tools.training.trainer import Trainer

RATES = (1, 120)  # false alarms an hour to ask for: the default, and about 2 in the minute of the other clips
DETECTING = ({}, {"min_score": 0.35, "every_s": 0.1})  # the defaults, and what finds a person who is lying down


def read(data, settings):
    folder = data / "events" / "falls"
    config = load_config({"acquire": {"method": str(data / "models" / "yolox_nano.onnx"), **settings}})
    recordings, labels = read_recordings([folder], config), read_labels(folder / "labels.csv")
    apply_labels(recordings, labels)
    for stream in recordings.streams:
        stream.board = stream.run.partition("-")[0]  # the person
    return recordings, labels


def leave_one_out(recordings, rate):
    """Each clip's scored streams, less the threshold."""
    for person in sorted({stream.board for stream in recordings.streams}):
        others = [stream for stream in recordings.streams if stream.board != person]
        unseen = [label for label in recordings.unseen if not label.stream.startswith(person)]
        trainer = Trainer(replace(recordings, streams=others, unseen=unseen), "fall", false_per_hour=rate)
        try:
            event = trainer.train().event
        except ValueError as error:
            print(f"  without {person}: {error}")
            continue
        own = [stream for stream in recordings.streams if stream.board == person]
        for scored in trainer.score(event.encoder, event.scorer, own):
            yield scored._replace(scores=scored.scores - event.threshold)


def report(recordings, labels, rate):
    scored = list(leave_one_out(recordings, rate))
    firings = {clip: [] for clip in recordings.videos}
    for stream, scores, _ in scored:
        firings[stream.run] += stream.times[scores > 0].tolist()
    falls = {label.stream: label for label in labels}
    delays = [
        min(during) - fall.start
        for clip, fall in falls.items()
        if (during := [time for time in firings[clip] if fall.start <= time <= fall.end])
    ]
    early = sum(min(firings[clip], default=fall.start) < fall.start for clip, fall in falls.items())
    others = [bool(times) for clip, times in firings.items() if clip not in falls]
    print(
        f"{rate:4} false alarms an hour asked for: {len(delays)} of {len(falls)} falls within their 2 s"
        f" (mean delay {sum(delays) / max(len(delays), 1):.1f} s; {early} clips fired before the fall),"
        f" {sum(others)} of {len(others)} other clips fire; ROC area {Measures(scored, 'fall').roc_area:.2f}",
        flush=True,
    )


if __name__ == "__main__":
    for detecting in DETECTING:
        print("Detector settings:", detecting or "defaults")
        found = read(Path(sys.argv[1]), detecting)
        for asked in RATES:
            report(*found, asked)
