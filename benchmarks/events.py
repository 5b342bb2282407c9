"""MMED against its rivals: events.py DATA [SET ...]. Everything is chosen on the training files alone."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import event_rivals as rivals
import event_synthetic as synthetic
import numpy as np

from edge.events.compiled import distances
from edge.settings.zones import Zone
from edge_tools.training import entries, mmed
from edge_tools.training.csv_streams import read_csv
from edge_tools.training.labels import apply_labels, read_labels
from edge_tools.training.measures import Measures, Scored
from edge_tools.training.trainer import Trainer

SETS = ("synthetic", "weizmann", "caviar", "jaad", "auslan")


def compare_synthetic():
    problem = synthetic.problem(seed=0)
    for method, solution in (
        ("MMED", mmed.train(problem, synthetic.MMED)),
        ("SOSVM", mmed.train(problem, synthetic.SOSVM)),
        ("Segment SVM", rivals.segment_svm(problem, synthetic.SOSVM)),
    ):
        nttod, false_alarms = synthetic.measure(solution, seed=1)
        print(f"  {method:16} NTtoD {nttod:.3f} at threshold 0, false alarms in {false_alarms:.0%} of streams")


def compare(folder):
    train, test, zone = read_csv(folder / "train.csv"), read_csv(folder / "test.csv"), None
    (label,) = apply_labels(test, read_labels(folder / "test-labels.csv"))
    if (folder / "zone.csv").exists():
        x, y, w, h = np.loadtxt(folder / "zone.csv", delimiter=",", skiprows=1).tolist()
        zone = Zone("zone", polygon=((x, y), (x + w, y), (x + w, y + h), (x, y + h)), feet=True)
        entries.label_entries(train, zone, lead_s=2)
    (name,) = [entries.event_name(zone)] if zone else apply_labels(train, read_labels(folder / "train-labels.csv"))

    def show(method, scored, note=""):
        measures = Measures(scored, label)
        print(f"  {method:16} ROC area {measures.roc_area:.3f}  NTtoD {measures.nttod_at(0.1):.3f}  {note}", flush=True)

    for method, kind in ("Segment SVM", rivals.SegmentSvm), ("SOSVM", rivals.Sosvm), ("MMED", Trainer):
        began, trainer = process_time(), kind(train, name, zone)
        trained = trainer.train()
        note = f"{trained.channels}, {trained.recipe}, {process_time() - began:.0f} s"
        show(method, trainer.score(trained.event.encoder, trained.event.scorer, test.streams), note)
    for method, rival in ("HMM", rivals.hmm), ("Boosted trees", rivals.trees):
        show(method, rivals.score_ticks(rival, trainer, trained.channels, test.streams))
    if zone:
        show("Distance alone", [Scored(one, -distances(zone, one.values), one.times) for one in test.streams])
        show("Plain approach", [entries.plain_approach(stream, zone) for stream in test.streams])


def main(data="", *names):
    for name in names or SETS:
        folder = Path(data) / "events" / name
        print(name)
        if name == "synthetic":
            compare_synthetic()
        elif not folder.is_dir():
            print(f"  skipped: there is no {folder}")
        elif (folder / "make_streams.py").exists():
            with tempfile.TemporaryDirectory() as scratch:
                subprocess.run([sys.executable, folder / "make_streams.py", scratch], check=True)
                compare(Path(scratch))
        else:
            compare(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
