"""The live page's questions to the log, answered in a process of their own: `python -m edge.page.archive`.

Reading a log is Python's work, and on a thread it would keep the frame loop waiting for the interpreter. The process
starts when somebody looks back, runs at low priority, and ends when nobody has asked for a while.
"""

import os
import pickle
import select
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from edge.errors import InputError
from edge.history.entries import Batch, history
from edge.history.footage import Footage
from edge.history.notes import read_notes
from edge.history.playback import Playback
from edge.history.search import Search
from edge.history.wall import is_from_file
from edge.messages import Message
from edge.outputs.log import LoggedRun, Segment, find_runs, holds_log
from edge.page.server import Answer
from edge.page.view import LONGEST_SIDE_PX, moment_of

NICENESS = 10
KEPT_SEGMENTS, KEPT_SEARCHES, KEPT_PLAYBACKS = 16, 4, 2


class Archive:
    """The runs in one log folder that are of the same camera, or the same file, as the one that is `running`."""

    def __init__(self, folder: Path, running: str, file: str | None) -> None:
        self._folder, self._running, self._file = folder, running, file
        self._listed: tuple[int, list[LoggedRun]] = -1, []
        self._is_ours: dict[str, bool] = {}
        self._searches: dict[Search, Iterator[Batch]] = {}  # each waits where its last page ended
        self._playbacks: dict[str, Playback] = {}

    def history(self, query: dict[str, Any]) -> Answer:
        search = Search.of(query)
        runs = [run for run in self._runs() if run.name.number <= search.before_run]
        batches = self._searches.pop(search, None) or history(runs, _notes_of, self._running)
        page = search.page(batches)
        if page["before"] and not search.recent:
            _remember(self._searches, search.after(page["before"]), batches, KEPT_SEARCHES)
        return page, b""

    def moment(self, query: dict[str, Any]) -> Answer:
        key = query.get("run", "")
        if not (run := next((run for run in self._runs() if run.full_key == key), None)):
            raise InputError("that run is no longer in the log")
        playback = self._playbacks.pop(key, None) or Playback(Footage(run), LONGEST_SIDE_PX)
        playback.footage.run = run
        _remember(self._playbacks, key, playback, KEPT_PLAYBACKS)
        return moment_of(playback, query)

    def _runs(self) -> list[LoggedRun]:
        """Listed again whenever a file in the folder has come, gone or been renamed."""
        changed = self._folder.stat().st_mtime_ns if self._folder.is_dir() else 0
        if changed != self._listed[0]:
            found = find_runs([self._folder]) if holds_log(self._folder) else []
            self._listed = changed, sorted(filter(self._belongs, found), key=lambda run: run.name)
        return self._listed[1]

    def _belongs(self, run: LoggedRun) -> bool:
        if run.segments[0].path.parent != self._folder or not self._running.startswith(run.name.board):
            return False
        if run.full_key not in self._is_ours and run.full_key != self._running:
            heading = run.heading()
            source = heading.get("config", {}).get("source_file", {}).get("path") or heading.get("hello", {}).get(
                "source"
            )
            self._is_ours[run.full_key] = source == self._file if self._file else not is_from_file(heading)
        return self._is_ours.get(run.full_key, True)


def _remember(latest: dict[Any, Any], key: object, value: object, most: int) -> None:
    latest[key] = value
    if len(latest) > most:
        del latest[next(iter(latest))]


def _notes_of(segment: Segment) -> list[Message]:
    return _notes_at(segment, segment.size)


@lru_cache(KEPT_SEGMENTS)
def _notes_at(segment: Segment, size: int) -> list[Message]:
    return read_notes(segment)


def serve(questions: BinaryIO, answers: BinaryIO) -> None:
    """The first thing said is what to read and how long to stay. Each answer is a route's, or the text of a refusal."""
    *about, idle_s = pickle.load(questions)
    archive = Archive(*about)
    answer: Answer | str = ""
    while True:
        pickle.dump(answer, answers)
        answers.flush()
        if not (select.select([questions], [], [], idle_s)[0] and questions.peek(1)):  # type: ignore[attr-defined]
            return
        route, query = pickle.load(questions)
        try:
            answer = getattr(archive, route)(query)
        except ValueError as error:
            answer = str(error)
        except OSError as error:
            answer = f"the log cannot be read: {error.strerror or error}"


if __name__ == "__main__":
    os.nice(NICENESS)
    serve(sys.stdin.buffer, sys.stdout.buffer)
