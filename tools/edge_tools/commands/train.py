"""`edgetrack train`: from recordings and labels to an event model."""

import argparse
from pathlib import Path

import msgspec

from edge.config import Config
from edge.errors import InputError
from edge.events.channels import is_boxed
from edge.events.model import MAX_EVENTS, Model, decode_model
from edge.files import refuse_to_overwrite, replacing
from edge.settings.zones import Zone
from edge_tools.narrator import printable
from edge_tools.training import arguments, entries, report
from edge_tools.training.labels import apply_labels
from edge_tools.training.measures import Measures
from edge_tools.training.recordings import read_recordings
from edge_tools.training.streams import Label, Recordings
from edge_tools.training.threshold import COUNTABLE, threshold_for
from edge_tools.training.trainer import FALSE_PER_HOUR, FALSE_POSITIVE_RATES, Trained, Trainer

LEAD_S = 2.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_data(parser)
    add, labelling = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    labelling(
        "--labels", type=Path, action="append", metavar="FILE", help="a CSV of stream, event, start, end; may repeat"
    )
    labelling("--marks", action="store_true", help="use the marks that `ctl mark` put into the log")
    labelling("--zone", metavar="NAME", help="learn the seconds before each entry into this zone")
    add("--out", type=Path, required=True, metavar="MODEL", help="the model file to write")
    add(
        "--false-alarms",
        type=arguments.positive,
        default=FALSE_PER_HOUR,
        metavar="N",
        help=f"how many you accept in an hour of following a target ({FALSE_PER_HOUR:g})",
    )
    add("--lead", type=arguments.positive, metavar="SECONDS", help=f"with --zone: how far ahead to warn ({LEAD_S:g})")
    add("--event", dest="events", action="append", metavar="NAME", help="learn only this event; may repeat")
    add("--channels", metavar="A,B,…", help="use only these columns of a CSV, or channels of a log")


def run(args: argparse.Namespace) -> int:
    config = arguments.configure(args)
    if args.lead and not args.zone:
        raise InputError("--lead goes with --zone")
    labels = arguments.labels(args)
    if args.labels and not labels:
        raise InputError(f"{args.labels[0]} has no labels under its header")
    refuse_to_overwrite(args.out, arguments.files_read(args, config))
    with replacing(args.out) as scratch:
        inputs = args.channels and list(dict.fromkeys(name.strip().lower() for name in args.channels.split(",")))
        recordings = read_recordings(args.data, config, inputs)
        zone = _find_zone(args.zone, config, recordings) if args.zone else None
        names = _label(recordings, args, labels, zone)
        trainers = [Trainer(recordings, name, zone, args.false_alarms) for name in names]  # each checks its examples
        events = []
        while trainers:
            trained = trainers.pop(0).train()
            _report(trained, args.false_alarms)
            if zone:
                _compare_with_approach(trained, recordings, zone)
            events.append(trained.event)
        data = msgspec.json.encode(Model(inputs=recordings.inputs, size=recordings.size, events=tuple(events)))
        decode_model(data)  # what could not be loaded is never written
        scratch.write_bytes(data + b"\n")
    print(f"Wrote {args.out}")
    return 0


def _find_zone(name: str, config: Config, recordings: Recordings) -> Zone:
    zones = {zone.name: zone for zone in (*recordings.zones, *config.zones)}
    if name not in zones:
        known = f"there are {', '.join(zones)}" if zones else "give it in a file, with --config"
        raise InputError(f"there is no zone {name!r} in the config or the log; {known}")
    if not is_boxed(recordings.inputs):
        raise InputError("--zone needs boxes: the channels x, y, w and h")
    return zones[name].fitted(recordings.size) if recordings.size else zones[name]


def _label(recordings: Recordings, args: argparse.Namespace, labels: list[Label], zone: Zone | None) -> list[str]:
    """Give the names of the events to learn."""
    if zone:
        entries.label_entries(recordings, zone, args.lead or zone.approach_s or LEAD_S)
        return [entries.event_name(zone)]
    if args.marks and not recordings.marks:
        raise InputError("there are no marks in the data; make them while watching, with `edgetrack ctl mark NAME`")
    found = apply_labels(recordings, labels or recordings.marks, guess=args.marks)
    if absent := [name for name in args.events or () if name not in found]:
        raise InputError(f"no label is named {absent[0]!r}; there are {', '.join(found)}")
    names = list(dict.fromkeys(args.events or found))
    if len(names) > MAX_EVENTS:
        raise InputError(f"the labels name {len(names)} events, and a model holds {MAX_EVENTS}; pick with --event")
    return names


def _report(trained: Trained, false_per_hour: float) -> None:
    measures, (c, alpha, beta, _) = trained.measures, trained.recipe
    name = printable(trained.event.name)
    print(f"{name}: on data that was held out ({trained.folds} folds, by {trained.kept_together}), it")
    outcome = trained.outcome
    lines = report.in_words(outcome)
    if false_per_hour * measures.quiet_s / 3600 < COUNTABLE:
        needed = report.duration(COUNTABLE * 3600 / false_per_hour)
        lines.append(f"(it takes {needed} of quiet to confirm the {false_per_hour:g} an hour that was asked for)")
    for rate in 10, 60:
        looser = measures.outcome(threshold_for(measures, rate))
        if rate > false_per_hour and (looser.caught > outcome.caught or looser.delay_s < 0.7 * outcome.delay_s):
            lines.append(f"with --false-alarms {rate:g} it would catch {looser.caught}, after {looser.delay_s:.2f} s")
            outcome = looser
    lines.append(report.paper_measures(measures))
    lines.append(f"uses {trained.channels}; C {c:g}, α {alpha:g}, β {beta:g}; threshold {trained.event.threshold:g}")
    print(report.indented(lines), flush=True)


def _compare_with_approach(trained: Trained, recordings: Recordings, zone: Zone) -> None:
    """Over a range of equal rates of false positives, and counting a miss as no warning."""
    plain = Measures([entries.plain_approach(stream, zone) for stream in recordings.streams], trained.event.name)
    ours, theirs = (one.warning_s(one.thresholds(FALSE_POSITIVE_RATES)) for one in (trained.measures, plain))
    verdict = "earlier than" if ours > theirs + 0.05 else "later than" if ours < theirs - 0.05 else "no earlier than"
    print(f"  warns {verdict} plain `approach` at equal false positives: {ours:.2f} s ahead against {theirs:.2f} s")
