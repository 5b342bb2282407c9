"""`edgetrack eval events`: measure a model on labelled recordings."""

import argparse
import csv
import json
from pathlib import Path
from typing import Any

import numpy as np

from edge.errors import InputError
from edge.events.compiled import Compiled
from edge.events.model import Event, Model, load_model
from edge.files import refuse_to_overwrite, replacing
from edge_tools.narrator import printable
from edge_tools.tables import as_text
from edge_tools.training import arguments, entries, report
from edge_tools.training.labels import apply_labels
from edge_tools.training.measures import Measures, Scored
from edge_tools.training.recordings import read_recordings
from edge_tools.training.streams import Label, Recordings

RATES = np.linspace(0, 1, 101)
SHARES = np.linspace(0.05, 1, 20)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, labelling = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("model", type=Path, metavar="MODEL")
    arguments.add_data(parser)
    labelling("--labels", type=Path, action="append", metavar="FILE", help="as for train; a zone's model needs none")
    labelling("--marks", action="store_true", help="use the marks in the log")
    add("--event", metavar="NAME", help="only this one of the model's events")
    add("--scores", type=Path, metavar="FILE", help="write stream,time,score for every step")
    add("--plot", type=Path, metavar="FILE", help="draw the ROC, AMOC and F1 curves (.png, .svg or .pdf)")
    add("--json", action="store_true", help="print the figures and the curves as JSON")


def run(args: argparse.Namespace) -> int:
    config, model = arguments.configure(args), load_model(args.model)
    for output in args.scores, args.plot:
        refuse_to_overwrite(output, [args.model, *arguments.files_read(args, config)])
    if args.plot and args.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--plot writes .png, .svg or .pdf, not {args.plot.name}")
    labels = arguments.labels(args)
    recordings = read_recordings(args.data, config, model.inputs, model.size)
    scores, results = {}, []
    for event, name in _pair(model, recordings, labels, args):
        compiled = Compiled.of(model.inputs, event)
        scored = [Scored(stream, *compiled.score(stream.times, stream.values)) for stream in recordings.streams]
        measures = Measures(scored, name, event.hold_s, sum(label.event == name for label in recordings.unseen))
        scores[event.name] = scored
        results.append(_figures(event, measures))
        if not args.json:
            _print(results[-1], measures)
    if args.json:
        print(json.dumps(results))
    if args.scores:
        _write_scores(args.scores, scores)
    if args.plot:
        from edge_tools.training.plots import plot_curves

        plot_curves(args.plot, [figures for figures in results if "curves" in figures])
    return 0


def _pair(
    model: Model, recordings: Recordings, labels: list[Label], args: argparse.Namespace
) -> list[tuple[Event, str]]:
    """Label the recordings, and give each event to measure with its name in the labels."""
    events = [event for event in model.events if args.event in (None, event.name)]
    own = ", ".join(event.name for event in model.events)
    if not events:
        raise InputError(f"the model has no event {args.event!r}, only {own}")
    if not (args.labels or args.marks):
        if not (zone := events[0].zone):
            raise InputError("give --labels FILE or --marks")
        entries.label_entries(recordings, zone, events[0].length_s)
        return [(events[0], entries.event_name(zone))]
    found = apply_labels(recordings, labels or recordings.marks, guess=args.marks)
    names = {name.casefold(): name for name in found}
    if not names:  # all is quiet, which still measures false alarms
        return [(event, event.name) for event in events]
    if len(names) == 1 and events[0].zone:  # the model's name for it was made up
        return [(events[0], found[0])]
    if not (pairs := [(event, names[event.name.casefold()]) for event in events if event.name.casefold() in names]):
        raise InputError(f"the model detects {own}, and the labels have {', '.join(found)}")
    return pairs


def _figures(event: Event, measures: Measures) -> dict[str, Any]:
    outcome, thresholds = measures.outcome(event.threshold), measures.thresholds(RATES)
    practical = {
        "name": event.name,
        **{key: None if np.isnan(value) else value for key, value in outcome._asdict().items()},
        "false_per_hour": outcome.false_per_hour,
    }
    if not measures.has_curves:
        return practical
    return practical | {
        "roc_area": measures.roc_area,
        "nttod": measures.nttod_at(0.1),
        "curves": {
            "false_positive_rate": RATES.round(2).tolist(),
            "hit_rate": measures.hit_rates(thresholds).tolist(),
            "nttod": measures.nttod(thresholds).tolist(),
            "share_seen": SHARES.round(2).tolist(),
            "f1": measures.f1(thresholds[10], SHARES).tolist(),
        },
    }


def _print(figures: dict[str, Any], measures: Measures) -> None:
    print(f"{printable(figures['name'])}: at its own threshold, it")
    print(report.indented(report.in_words(measures.outcome(figures["threshold"]))))
    if not measures.has_curves:
        return
    curves, lines = figures["curves"], [report.paper_measures(measures), ""]
    for title, key, style, columns in (
        ("false positives", "false_positive_rate", "7.0%", (0, 2, 5, 10, 20, 50)),
        ("  caught (ROC)", "hit_rate", "7.2f", (0, 2, 5, 10, 20, 50)),
        ("  NTtoD (AMOC)", "nttod", "7.2f", (0, 2, 5, 10, 20, 50)),
        ("share seen", "share_seen", "7.0%", (1, 3, 7, 11, 15, 19)),
        ("  F1 at 10%", "f1", "7.2f", (1, 3, 7, 11, 15, 19)),
    ):
        lines.append(f"{title:16}" + "".join(format(curves[key][column], style) for column in columns))
    print(report.indented(lines))


def _write_scores(path: Path, scores: dict[str, list[Scored]]) -> None:
    """With several events, a fourth column says which."""
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8") as file:
        writer, width = csv.writer(file, lineterminator="\n"), 3 + (len(scores) > 1)
        writer.writerow(("stream", "time", "score", "event")[:width])
        for name, scored in scores.items():
            for stream, values, _ in scored:
                cells = as_text(stream.name), as_text(name)
                times = (stream.times + stream.zero).round(6) if stream.zero else stream.times
                rows = zip(times.tolist(), values.tolist(), strict=True)
                writer.writerows((cells[0], time, score, cells[1])[:width] for time, score in rows)
