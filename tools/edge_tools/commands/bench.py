"""`edgetrack bench`: time the tracker on this machine, on the generated demo scene."""

import argparse
import platform
import resource
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np

from edge import native
from edge.config import load_config
from edge.follow.methods import METHODS, classes_of
from edge.follow.tracker import Tracker
from edge.geometry import Box, Image
from edge.sources.demo import Scene

FRAMES, PASSES = 40, 10  # a short clip played there and back, so that a small board can hold it
STAGES = {
    "sample and features": ("observe", "sample", "cut_view", "describe_as_paper"),
    "search": ("search",),
    "confidence": ("compare", "remember", "find_in_past", "measure_colours", "least_likeness", "blend_colours"),
    "foreground": ("mark_foreground", "contrast", "segment", "learn_palette", "learn_backdrop", "measure_stretch"),
    "size": ("fit_size",),
    "learn": ("learn", "make_template", "cut_box", "unlearn"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", choices=list(METHODS), help="default: the config's, or dlcs")


def run(args: argparse.Namespace) -> int:
    method, scene = args.method or load_config(args.config).method, Scene()
    print(f"CPU variant  {native.variant()} ({platform.machine()}; can run {', '.join(native.runnable_variants())})")
    print(f"method       {method}, one target in {scene.size[0]}×{scene.size[1]}, one thread", flush=True)
    clip = [frame for frame, _ in islice(scene, FRAMES)]
    footage = (clip + clip[::-1]) * (PASSES // 2)
    held = _memory_of(method, clip[0], scene.box)
    tracker = _started(method, clip[0], scene.box)
    times = _times(tracker, footage)
    print(f"tracking     {_summary(times)}, {1 / np.mean(times):,.0f} frames a second")

    units = [native.load(classes_of(method)[0].unit)]
    with _timed(units) as spent:
        _times(tracker, footage)
    stage_of = {kernel: stage for stage, kernels in STAGES.items() for kernel in kernels}
    stages: dict[str, float] = defaultdict(float)
    for kernel, seconds in spent.items():
        stages[stage_of.get(kernel, kernel.replace("_", " "))] += seconds
    for stage, seconds in stages.items():
        print(f"  {stage:22}{seconds / len(footage) * 1e3:7.3f} ms")

    gone = [np.ascontiguousarray(frame[::-1, :, ::-1]) for frame in clip[:5]]  # upside down, red for blue
    if not tracker.update(gone[0])[0]:
        print(f"lost         {_summary(_times(tracker, gone * 20))}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 - sum(frame.nbytes for frame in clip + gone)
    print(f"memory       {held / 1e6:.1f} MB a target; {peak / 1e6:.0f} MB for this process without its footage")
    return 0


def _started(method: str, frame: Image, box: Box) -> Tracker:
    tracker = Tracker(method)
    tracker.init(frame, box)
    return tracker


def _memory_of(method: str, frame: Image, box: Box) -> int:
    _started(method, frame, box)  # loads the code, which all targets share
    tracemalloc.start()
    _started(method, frame, box)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _times(tracker: Tracker, frames: Sequence[Image]) -> list[float]:
    times = []
    for frame in frames:
        began = perf_counter()
        tracker.update(frame)
        times.append(perf_counter() - began)
    return times


def _summary(times: Sequence[float]) -> str:
    return f"{np.mean(times) * 1e3:.3f} ms a frame, 99th percentile {np.quantile(times, 0.99) * 1e3:.3f} ms"


@contextmanager
def _timed(units: Sequence[native.Library]) -> Iterator[dict[str, float]]:
    """Put a stopwatch round every kernel, and give the seconds spent in each that runs."""
    spent: dict[str, float] = {}

    def watched(name: str, kernel: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            began = perf_counter()
            result = kernel(*arguments)
            spent[name] = perf_counter() - began + spent.get(name, 0.0)
            return result

        return call

    kernels = [(unit, name, value) for unit in units for name, value in vars(unit).items() if callable(value)]
    for unit, name, kernel in kernels:
        setattr(unit, name, watched(name, kernel))
    try:
        yield spent
    finally:
        for unit, name, kernel in kernels:
            setattr(unit, name, kernel)
