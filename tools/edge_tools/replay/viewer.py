"""`--view`: the page, with a timeline in place of a camera."""

import math
import threading
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from edge.errors import InputError
from edge.messages import Message
from edge.outputs.clip_file import read_clip
from edge.outputs.log import first_time
from edge.outputs.log.names import Segment
from edge.outputs.page.live import LONGEST_SIDE_PX
from edge.outputs.page.server import Answer, PageServer
from edge.outputs.page.view import RECENT_EVENTS, view_of
from edge.outputs.pictures import encode, shrunk
from edge.settings.outputs import PageConfig
from edge_tools.replay.footage import Footage
from edge_tools.replay.labels import Label, LabelSheet
from edge_tools.replay.selection import Run, Span
from edge_tools.replay.summary import Summary

TRAIL_S = 4.0
PICTURE_LASTS_S = 0.5  # a clip's picture stands for this long, and the boxes shown are those of its own frame


class Reel:
    """One run. Any moment can be shown at once; the timeline fills in as a thread reads the whole."""

    def __init__(self, run: Run, source: Path | None) -> None:
        self.run, self.footage, self._summary = run, Footage(run, source), Summary()
        self._clip_spans: dict[Path, tuple[int, Span]] = {}  # with the size at which each was read
        self._reading: threading.Thread | None = None
        self._sizes: list[int] = []
        self._lock = threading.Lock()  # a video has one position
        self._start = max(first_time(run.segments[0]) or 0.0, run.spans[0][0])
        last = max(first_time(run.segments[-1]) or 0.0, self._start)
        times = (message["time"] for message in run.between(last, math.inf, {"frame"}))
        self._end = min(max(times, default=last), run.spans[-1][1])

    def overview(self, run: Run) -> Message:
        """`run` is the same run as the folder has it now."""
        sizes = [file.size for file in run.segments + run.clips]
        with self._lock:
            if sizes != self._sizes and not (self._reading and self._reading.is_alive()):
                self.run, self._sizes = run, sizes
                self.footage.set_clips(run.clips)
                self._reading = threading.Thread(target=self._read, daemon=True)
                self._reading.start()
        assert self._reading
        self._reading.join(0.2)
        summary = self._summary
        end = max(self._end, summary.end)
        unread = self._reading.is_alive() and summary.end < end
        tracks = list(summary.tracks.items())
        clips = [span for _, span in list(self._clip_spans.values())]
        return {
            "key": run.full_key,
            "start": self._start,
            "end": end,
            "read": max(summary.end - self._start, 0) / (end - self._start or 1) if unread else 1,
            "tracks": [(track.start, track.end, id) for id, track in tracks],
            "losses": [(*loss, id) for id, track in tracks for loss in track.losses],
            "events": [(one.began, end if one.ended is None else one.ended, one.fired) for one in summary.episodes],
            "pictures": [(self._start, end)] if self.footage.whole else clips,
        }

    def view(self, time: float) -> Answer:
        time += 1e-6  # times are whole microseconds, and the browser's may fall a hair short
        jpeg = b""
        if not self.footage.whole and (found := self.footage.from_clips(time)) and time - found[0] < PICTURE_LASTS_S:
            time, jpeg = found
        latest: dict[str, Message] = defaultdict(dict)
        trails = defaultdict(list)
        for message in self.run.between(time - TRAIL_S, time, {"hello", "frame", "status"}):
            latest[message["type"]] = message
            for target in message.get("targets", ()):
                if box := target["box"]:
                    trails[target["id"]].append((round(box[0] + box[2] / 2, 1), round(box[1] + box[3] / 2, 1)))
        if self.footage.whole and latest["frame"]:
            with self._lock:
                image = self.footage.image(latest["frame"])
            jpeg = b"" if image is None else encode(shrunk(image, LONGEST_SIDE_PX))
        view = view_of(latest["hello"] or self._summary.hello, latest["frame"], latest["status"], self._events(time))
        if not latest["frame"]:
            view["problems"] = [*view["problems"], "The log has no frames here."]
        return view | {"trails": {} if jpeg else trails}, jpeg

    def _events(self, time: float) -> list[Message]:
        """Those around `time`, so that the next one is a click away."""
        episodes = self._summary.episodes
        first = max(bisect_right(episodes, time, key=lambda one: one.fired or one.ended or 0) - RECENT_EVENTS // 2, 0)
        return [
            {
                "type": "mark" if one.fired is None else "event",
                "seq": place,
                "name": one.name,
                "target": one.target,
                "time": one.began if one.fired is None else one.fired,
            }
            for place, one in enumerate(episodes[first : first + RECENT_EVENTS], first)
        ]

    def _read(self) -> None:
        self._summary.add(self.run.between(max(self._summary.end, self.run.spans[0][0]), self.run.spans[-1][1]))
        for clip in self.run.clips:
            self._measure(clip)

    def _measure(self, clip: Segment) -> None:
        size = clip.size
        if self._clip_spans.get(clip.path, [None])[0] != size and (times := [at for at, _ in read_clip(clip.path)]):
            self._clip_spans[clip.path] = size, (times[0], times[-1])


class Viewer:
    """`list_runs` is asked again and again, so that a log being written grows on the page."""

    def __init__(self, list_runs: Callable[[], list[Run]], source: Path | None, labels: Path) -> None:
        self._list_runs, self._source, self._sheet = list_runs, source, LabelSheet(labels)
        self._reels: dict[str, Reel] = {}
        self._reel(list_runs()[-1].full_key)  # so that a wrong --source is refused at once
        routes = {
            "GET about": self._about,
            "GET overview": self._overview,
            "GET view": self._view,
            "POST label": lambda body: self._edit(self._sheet.add, body),
            "POST unlabel": lambda body: self._edit(self._sheet.remove, body),
        }
        self._server = PageServer(PageConfig(), routes)
        self.url, self.close = self._server.url, self._server.close

    def _run(self, key: object) -> Run:
        run = next((run for run in self._list_runs() if run.full_key == key), None)
        if run is None:
            raise InputError(f"the log has no run {key}")
        return run

    def _reel(self, key: Any) -> Reel:
        return self._reels.get(key) or self._reels.setdefault(key, Reel(self._run(key), self._source))

    def _about(self, _: dict[str, Any]) -> Answer:
        runs = [{"key": run.full_key, "title": f"Run {run.number} · board {run.whose}"} for run in self._list_runs()]
        return {"mode": "replay", "runs": runs}, b""

    def _overview(self, query: dict[str, Any]) -> Answer:
        run = self._run(query.get("run"))
        overview = self._reel(run.full_key).overview(run)
        names = {"", *run.aliases}.difference(
            *(other.aliases for other in self._list_runs() if other.full_key != run.full_key)
        )
        try:
            labels = [label for label in self._sheet.read() if label.run in names]
            return overview | {"labels": labels, "labels_note": f"Saved in {self._sheet.path.absolute()}"}, b""
        except (ValueError, OSError) as error:
            return overview | {"labels": [], "labels_note": str(error)}, b""

    def _view(self, query: dict[str, Any]) -> Answer:
        time = float(query.get("time", 0))
        if not math.isfinite(time):
            raise InputError("the time must be a number of seconds")
        return self._reel(query.get("run")).view(time)

    def _edit(self, change: Callable[[Label], None], body: dict[str, Any]) -> Answer:
        try:
            change(msgspec.convert(body, Label))
        except OSError as error:
            raise InputError(f"cannot save {self._sheet.path}: {error.strerror}") from None
        return {}, b""
