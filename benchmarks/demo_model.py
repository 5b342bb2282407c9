"""Train the demo's model on random flights, as the tracker sees them. The demo's own flight is not among them."""

import sys
from pathlib import Path

import msgspec
import numpy as np
from flights import random_flight

from edge.config import Config
from edge.events.model import Model
from edge.events.steps import BOX
from edge.files import write_atomically
from edge.sources.demo import FPS, MODEL, Demo
from edge_tools.training import report
from edge_tools.training.recordings import Runs, track
from edge_tools.training.streams import Span
from edge_tools.training.trainer import Trainer

FLIGHTS, FLIGHT_S = 60, 26


def main() -> None:
    runs, flights = Runs([*BOX, "seen"]), {}
    for seed in range(FLIGHTS):
        flights[str(seed)] = flight = random_flight(seed, FLIGHT_S, dive_every_s=18, cloud_every_s=16)
        source = Demo(flight)
        runs.add_video(track(source, Config(boxes=source.boxes)), Path(str(seed)))
    recordings = runs.recordings()
    for stream in recordings.streams:
        flight = flights[stream.run]
        middles = stream.values[:, :2] + stream.values[:, 2:4] / 2
        astray = np.hypot(*(middles - flight.path[np.round(stream.times * FPS).astype(int), :2]).T) > 50
        # Once the tracker has gone after something else, the flight's labels no longer describe its box.
        until = min(stream.times[astray & (stream.values[:, 4] > 0)], default=stream.times[-1])
        stream.spans = [Span(None, until, np.inf)]
        for start, end in flight.dives:
            stream.spans.append(Span("dive" if end < until else None, start, end))
    trainer = Trainer(recordings, "dive")
    trainer.channel_sets = {"motion": trainer.channel_sets["motion"]}  # so that it outlasts changes to the tracker
    trained = trainer.train()
    print("On flights that were held out, it", report.indented(report.in_words(trained.outcome)), sep="\n")
    model = Model(inputs=recordings.inputs, size=recordings.size, events=(trained.event,))
    write_atomically(sys.argv[1] if sys.argv[1:] else MODEL, msgspec.json.encode(model) + b"\n")


if __name__ == "__main__":
    main()
