"""`edgetrack eval tracking`: measure our trackers, and OpenCV's, on a dataset."""

import argparse
import logging
import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from tqdm import tqdm

from edge.config import load_config
from edge.errors import InputError
from edge.files import replacing
from edge.follow.methods import METHODS
from edge_tools.narrator import print_rows
from edge_tools.tracking.datasets import Sequence, find_sequences
from edge_tools.tracking.protocols import PROTOCOLS
from edge_tools.tracking.scores import Score, average, evaluate
from edge_tools.tracking.trackers import PEERS, create

Scores = dict[tuple[str, str], list[Score]]  # by protocol and method, in the order of the sequences


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("dataset", type=Path, metavar="DATASET", help="a folder of OTB or VOT sequences, or of videos with text files")
    add("--method", action="append", type=str.lower, metavar="NAME", help=f"of {', '.join([*METHODS, *PEERS])}")
    add("--protocol", action="append", type=str.lower, choices=PROTOCOLS, help="default: ope; may be repeated")
    add("--models", type=Path, default=Path(), metavar="FOLDER", help="where the files for nano and vit are")
    add("--one-based", action="store_true", help="the boxes count pixels from 1 (known for OTB's own files)")
    add("--plot", type=Path, metavar="FILE", help="draw success and precision plots into a .png, .svg or .pdf")
    add("--each", action="store_true", help="also list each sequence")
    add("--json", action="store_true", help="print one JSON object a row")
    add("--jobs", type=int, metavar="N", help="processes; default: one for each core")


def run(args: argparse.Namespace) -> int:
    methods = list(dict.fromkeys(args.method or [load_config(args.config).method]))
    protocols = list(dict.fromkeys(args.protocol or ["ope"]))
    if args.jobs is not None and args.jobs < 1:
        raise InputError("--jobs must be at least 1")
    for method in methods:
        create(method, args.models)
    sequences = find_sequences(args.dataset, args.one_based)
    with ExitStack() as stack:
        if args.plot:  # whatever is wrong with it should be heard before the long part
            from edge_tools.tracking.plots import draw

            if args.plot.suffix.lower() not in (".png", ".svg", ".pdf"):
                raise InputError(f"--plot {args.plot}: name a .png, .svg or .pdf file")
            if args.plot.exists() and any(args.plot.parent.samefile(each.footage) for each in sequences):
                raise InputError(f"--plot {args.plot} is a frame of the dataset; choose another name")
            picture = stack.enter_context(replacing(args.plot))
        scores = _evaluate_all(sequences, methods, protocols, args.models, args.jobs)
        _report(scores, sequences, args.each, args.json)
        if args.plot:
            totals = {name: {method: average(scores[name, method]) for method in methods} for name in protocols}
            count = f"{len(sequences)} sequence{'s' * (len(sequences) > 1)}"
            draw(totals, f"{args.dataset.resolve().name}, {count}", picture)
    return 0


def _evaluate_all(
    sequences: list[Sequence], methods: list[str], protocols: list[str], models: Path, jobs: int | None
) -> Scores:
    groups = list(product(protocols, methods))
    # Longest first, so that no core is left with a long one at the end.
    order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index].truth))
    quiet_on_interrupt = (signal.SIGINT, signal.SIG_DFL)
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), signal.signal, quiet_on_interrupt)
    try:
        futures = {
            (protocol, method, index): pool.submit(evaluate, sequences[index], method, protocol, models)
            for index, (protocol, method) in product(order, groups)
        }
        for future in tqdm(as_completed(futures.values()), total=len(futures), unit="run", leave=False, disable=None):
            future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    return {group: [futures[*group, index].result() for index in range(len(sequences))] for group in groups}


def _report(scores: Scores, sequences: list[Sequence], each: bool, as_json: bool) -> None:
    for warning in sorted({warning for group in scores.values() for score in group for warning in score.warnings}):
        logging.warning(warning)
    names = [sequence.name for sequence in sequences]
    rows = [
        {"protocol": protocol, "method": method, "sequence": name} | score.figures()
        for (protocol, method), group in scores.items()
        for name, score in [*(zip(names, group, strict=True) if each else ()), (f"all {len(names)}", average(group))]
    ]
    print_rows(rows, as_json)
