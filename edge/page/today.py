"""Today's counts. The browser says when its day began, so they are kept by the quarter of an hour."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from edge.history.entries import AFTER_ALL, Position
from edge.messages import Message
from edge.page.server import Answer

QUARTER_S = 900  # every time zone's days are made of these
KEPT_S = 26 * 3600  # the longest day, and then some
RETRY_S = 30.0  # if the log cannot be read


class Tally:
    def __init__(self) -> None:
        self._quarters: dict[float, Counter[tuple[str, str]]] = {}

    def add(self, event: Message) -> None:
        """Take an event's start. As in `status`, a line counts by direction and a polygon what enters."""
        way, wall = event.get("direction") or event["name"], event.get("wall")
        if wall and "zone" in event and event["name"] in ("cross", "enter"):
            if (quarter := wall // QUARTER_S * QUARTER_S) not in self._quarters:
                recent = {start: counts for start, counts in self._quarters.items() if abs(start - wall) < KEPT_S}
                self._quarters = recent | {quarter: Counter()}
            self._quarters[quarter][event["zone"], way] += 1

    def since(self, wall: float) -> list[tuple[tuple[str, str], int]]:
        """Any thread may call this."""
        chosen = (counts for start, counts in self._quarters.items() if start >= wall)
        return [each for counts in chosen for each in list(counts.items())]


class Today:
    """This run is counted as it goes. Earlier ones are read from the log, once, when somebody first asks."""

    def __init__(self, run_number: int, history: Callable[[dict[str, Any]], Answer] | None) -> None:
        self.own, self._earlier = Tally(), Tally()
        self._run_number, self._history = run_number, history if run_number > 1 else None
        self._reading = threading.Lock()
        self.is_whole = not self._history

    def counts(self, since: float) -> dict[str, Counter[str]]:
        if not self.is_whole and self._reading.acquire(blocking=False):
            threading.Thread(target=self._read_earlier, name="counts", daemon=True).start()
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (zone, way), count in self.own.since(since) + self._earlier.since(since):
            counts[zone][way] += count
        return counts

    def _read_earlier(self) -> None:
        assert self._history
        self._earlier, oldest = Tally(), time.time() - KEPT_S
        before: Position | None = self._run_number - 1, AFTER_ALL
        try:
            while before:
                page, _ = self._history({"kind": "event", "before_run": before[0], "before_seq": before[1]})
                for entry in page["entries"]:
                    self._earlier.add(entry)
                walls = [page.get("reached"), *(entry["wall"] for entry in page["entries"])]
                before = None if any(wall and wall < oldest for wall in walls) else page["before"]
            self.is_whole = True
        except ValueError:
            time.sleep(RETRY_S)
        finally:
            self._reading.release()
