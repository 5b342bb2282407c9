"""`--view`: the page, with a timeline in place of a camera."""

import shlex
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from edge.errors import InputError
from edge.history.footage import runs_made_from
from edge.history.search import Search
from edge.history.wall import NO_STATUS
from edge.messages import Message
from edge.page.server import Answer, PageServer
from edge.page.view import moment_of
from edge.settings.outputs import PageConfig
from edge_tools.replay.labels import NAME, Label, LabelSheet, sheet_of
from edge_tools.replay.run_view import Original, RunView
from edge_tools.replay.selection import Run, with_clocks


class Edit(msgspec.Struct):
    run: str  # the one that is open
    old: Label | None = None
    new: Label | None = None


class Viewer:
    """`runs` have their times of day. `list_runs` is asked again and again, so that a log being written grows.

    `originals` holds, by key, the runs as they were logged, if those listed have been made again.
    """

    def __init__(
        self,
        runs: list[Run],
        list_runs: Callable[[], list[Run]],
        source: Path | None = None,
        labels: Path | None = None,
        config: PageConfig | None = None,
        originals: Mapping[str, Original] | None = None,
    ) -> None:
        self._list_runs, self._labels, self._originals = list_runs, labels, originals or {}
        self._runs = {run.full_key: run for run in runs}  # all that have been listed
        self._views: dict[str, RunView] = {}
        self._sheet_at = cache(LabelSheet)
        self._lock = threading.Lock()
        self._sources = dict.fromkeys(runs_made_from(source, runs), source) if source else {}
        first = next((run.full_key for run in reversed(runs) if run.full_key in self._sources), runs[-1].full_key)
        about = {"mode": "replay", "run": first, "is_what_if": bool(self._originals)}
        routes = {
            "GET about": lambda _: (about, b""),
            "GET overview": self._overview,
            "GET history": lambda query: (self._view(query).history(Search.of(query)), b""),
            "GET moment": lambda query: moment_of(self._view(query).playback, query),
            "POST label": self._edit,
        }
        config = config or PageConfig()
        self._server = PageServer(config, routes, ports=[config.port, 0])  # the live page may have the config's port
        self.url, self.close = self._server.url, self._server.close

    def _list(self) -> list[Run]:
        """A run stays listed while any of it is on the disk, also once it is no longer the `last`."""
        try:
            fresh = self._list_runs()
        except InputError:  # there is nothing left
            fresh = []
        with self._lock:
            for run in fresh:
                known = self._runs.get(run.full_key)
                wall = known.wall if known and known.wall.unknown != NO_STATUS else with_clocks([run])[0].wall
                self._runs[run.full_key] = replace(run, wall=wall)
            return [run for run in self._runs.values() if self._is_on_disk(run)]

    def _logged(self, run: Run) -> Run:
        return self._originals[run.full_key].run if run.full_key in self._originals else run

    def _is_on_disk(self, run: Run) -> bool:
        return any(segment.path.exists() for segment in reversed(self._logged(run).segments))

    def _run(self, key: object) -> Run:
        if not (run := self._runs.get(str(key))):
            raise InputError("this log has no such run")
        return run

    def _view(self, query: Mapping[str, Any]) -> RunView:
        run = self._run(query.get("run"))
        with self._lock:
            if (key := run.full_key) not in self._views:
                self._views[key] = RunView(run, self._sources.get(key), self._originals.get(key))
            return self._views[key]

    def _overview(self, query: dict[str, Any]) -> Answer:
        """Always with the list of runs, so that there is a way on from one that is gone."""
        runs = self._list()
        listed = {"runs": [_title(run, several=len({run.whose for run in runs}) > 1) for run in runs]}
        if not (run := next((run for run in runs if run.full_key == query.get("run")), None)):
            known = self._runs.get(query.get("run", ""))
            why = f"Run {known.number} has been deleted from the log." if known else "This log has no such run."
            return listed | {"gone": why}, b""
        return listed | self._view(query).overview(run) | self._labels_of(run, runs), b""

    def _sheet(self, run: Run) -> LabelSheet:
        return self._sheet_at(self._labels or sheet_of(self._logged(run)))

    def _labels_of(self, run: Run, runs: list[Run]) -> Message:
        """As for `train`, a short name or none counts only if no other run could be meant."""
        sheet = self._sheet(run)
        rivals = [other for other in runs if other is not run and self._sheet(other) is sheet]
        names = {"", *run.aliases}.difference(*({"", *other.aliases} for other in rivals))
        folder = self._logged(run).segments[0].path.parent
        words = ["edgetrack", "train", folder.absolute(), "--labels", sheet.path.absolute()]
        about = {"sheet": str(sheet.path.absolute()), "train": f"{shlex.join(map(str, words))} --out model.json"}
        if not self._labels and Path(NAME).is_file() and Path(NAME).resolve() != sheet.path:
            about["other_sheet"] = str(Path(NAME).absolute())
        try:
            return about | {"labels": [label for label in sheet.read() if label.run.casefold() in names]}
        except (ValueError, OSError) as error:
            return about | {"labels": [], "sheet_problem": str(error)}

    def _edit(self, body: dict[str, Any]) -> Answer:
        edit = msgspec.convert(body, Edit)
        sheet = self._sheet(self._run(edit.run))
        try:
            return {"label": sheet.change(edit.old, edit.new)}, b""
        except OSError as error:
            raise InputError(f"cannot save {sheet.path}: {error.strerror}; name another with --labels") from None


def _title(run: Run, several: bool) -> Message:
    began = None if run.wall.unknown else run.wall.began
    return {"key": run.full_key, "title": f"Run {run.number}" + f" · board {run.whose}" * several, "began": began}
