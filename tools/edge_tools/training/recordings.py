"""Read what `train` and `eval events` are given: CSV files, logs and videos."""

import logging
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, nullcontext
from pathlib import Path

import msgspec
import numpy as np
from tqdm import tqdm

from edge.config import Config, load_config
from edge.errors import InputError
from edge.events.channels import box_first
from edge.events.steps import STEP_BYTES, STEP_CHANNELS, STEP_VERSION, unpack_steps
from edge.messages import Message
from edge.outputs.log import LoggedRun, find_runs, holds_log
from edge.outputs.log.reader import warn
from edge.settings.zones import Zone
from edge.sources import VIDEO_SUFFIXES, Source, open_source
from edge_tools.training.csv_streams import read_csv
from edge_tools.training.streams import Label, Recordings, Stream

TABLES = (".csv", ".tsv", ".txt")


def read_recordings(
    paths: Sequence[Path], config: Config, inputs: Sequence[str] | None = None, size: tuple[int, int] | None = None
) -> Recordings:
    """Only the channels in `inputs`, if given. Boxes from pictures are scaled to `size`, or else to the first's."""
    paths = list(dict.fromkeys(file for path in paths for file in expand(path)))
    tables = [path for path in paths if path.suffix.lower() in TABLES]
    if tables and tables != paths:
        raise InputError("CSV streams cannot be mixed with logs or videos")
    if tables:
        return _join_tables(tables, inputs)
    runs = Runs(inputs, size)
    logs = [path for path in paths if path.suffix.lower() == ".mcap" or (path.is_dir() and holds_log(path))]
    for run in tqdm(find_runs(logs), unit=" runs", disable=None, leave=False):
        runs.add_logged(run)
    for path in (path for path in paths if path not in logs):
        with closing(open_source(load_config(config, {"source": str(path)}))) as source:
            runs.add_video(track(source, config), path)
    return runs.recordings()


def expand(path: Path) -> list[Path]:
    """A folder of videos stands for them."""
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError(f"{path} is a workbook; save it as CSV")
    videos = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in VIDEO_SUFFIXES)
    return videos if videos and not holds_log(path) else [path]


def _join_tables(paths: list[Path], inputs: Sequence[str] | None) -> Recordings:
    first = read_csv(paths[0], inputs)
    for path in paths[1:]:
        first.streams += read_csv(path, first.inputs).streams
    name, count = Counter(stream.name for stream in first.streams).most_common(1)[0]
    if count > 1:
        raise InputError(f"more than one file has a stream named {name!r}, so a label could mean either")
    return first


def track(source: Source, config: Config) -> Iterator[Message]:
    """Follow what is in a video as `run` would, and give the messages that its log would hold."""
    from edge.detect import open_detector
    from edge.geometry import checked_frame
    from edge.runtime.commands import Track
    from edge.runtime.pipeline import Pipeline

    method = config.acquire.method or ("off" if config.boxes else "motion")
    acquire, ignored = (
        msgspec.structs.replace(config.acquire, method=method),
        [zone for zone in config.zones if zone.ignore],
    )
    pipeline = Pipeline(msgspec.structs.replace(config, zones=tuple(ignored), acquire=acquire))
    detector = open_detector(acquire, live=False)
    frames = tqdm(source, source.name, source.length, unit=" frames", disable=None, leave=False)
    with closing(detector) if detector else nullcontext():
        for frame, seconds in filter(None, frames):
            image, time, first = checked_frame(frame), round(seconds, 6), not pipeline.frames
            if first:
                yield {"type": "hello", "size": (image.shape[1], image.shape[0])}
            detections = detector.look(image, time, pipeline.tracks.focus) if detector else None
            commands = [(Track(box), None) for box in config.boxes] if first else []
            messages, steps, replies = pipeline.step(image, time, commands, detections)
            for reply in replies:
                if not reply["ok"]:
                    raise InputError(f"{source.name}: {reply['error']}")
            yield {**messages[0], "steps": steps}
    if source.problem:
        logging.warning("%s", source.problem)


class Runs:
    """Gathers each target's steps from the messages of any number of runs."""

    def __init__(self, inputs: Sequence[str] | None = None, size: tuple[int, int] | None = None) -> None:
        if foreign := [name for name in inputs or () if name not in STEP_CHANNELS]:
            raise InputError(f"logs and videos have no channel {foreign[0]!r}, only {', '.join(STEP_CHANNELS)}")
        self._found = Recordings(tuple(inputs or STEP_CHANNELS), [], size)
        self._aliases: dict[str, set[str]] = defaultdict(set)
        self._boards: dict[str, str] = {}
        self._steps: dict[tuple[str, int], tuple[array[float], bytearray]] = defaultdict(
            lambda: (array("d"), bytearray())
        )

    def add_logged(self, run: LoggedRun) -> None:
        messages = run.between(-math.inf, math.inf, {"hello", "frame", "steps", "mark", "config"}, warn)
        self._add(messages, run.key, run.whose, run.aliases)

    def add_video(self, messages: Iterable[Message], path: Path) -> None:
        if path.stem in self._boards:
            raise InputError(f"two videos are named {path.stem!r}, so a label could mean either")
        self._found.videos.add(path.stem)
        self._add(messages, path.stem, path.stem, [path.name, str(path)])

    def _add(self, messages: Iterable[Message], run: str, board: str, aliases: Iterable[str]) -> None:
        found, self._boards[run] = self._found, board
        for alias in aliases:
            self._aliases[alias].add(run)
        for message in messages:
            if message["type"] == "frame":
                time = found.ends_s[run] = message["time"]
                for target, step in message.get("steps", {}).items():
                    times, steps = self._steps[run, target]
                    if len(step) == STEP_BYTES and (not times or time >= times[-1]):
                        times.append(time)
                        steps += step
            elif message["type"] == "hello":
                found.size = found.size or (message["size"] and tuple(message["size"]))
                found.zones += msgspec.convert(message.get("zones", []), list[Zone])
            elif message["type"] == "config":
                if message.get("steps", {}).get("version", STEP_VERSION) != STEP_VERSION:
                    raise InputError(f"run {run} has steps of a later format: upgrade edgetrack")
            elif message["start"] < message["end"]:
                stream = run if message["target"] is None else f"{run}/{message['target']}"
                where = f"the mark {message['name']!r} at {message['start']:g} s of run {run}"
                found.marks.append(Label(stream, message["name"], message["start"], message["end"], where))

    def recordings(self) -> Recordings:
        found = self._found
        if not self._steps or not found.size:
            raise InputError("nothing was tracked in the data; for videos, give --box or --acquire")
        found.runs = {alias: run for alias, (run, *others) in self._aliases.items() if not others}
        found.doubtful = {alias: sorted(runs) for alias, runs in self._aliases.items() if len(runs) > 1}
        found.runs |= {run: run for run in self._boards}
        columns = [STEP_CHANNELS.index(name) for name in box_first(found.inputs)]
        for (run, target), (times, steps) in self._steps.items():
            if times:
                values = unpack_steps(steps, found.size, columns)
                found.streams.append(Stream(f"{run}/{target}", self._boards[run], run, np.array(times), values))
        return found
