"""What goes into a `status` message, and when one is due."""

import time

from edge.messages import Status

EVERY_S = 1.0


class Health:
    """While frames come, a status follows each second of source time, so a file is always numbered alike."""

    def __init__(self) -> None:
        self.due_at: float | None = None  # on the source's clock
        self._since = time.monotonic()
        self._frames, self._busy_s, self._worst_s = 0, 0.0, 0.0

    def count(self, source_time: float, busy_s: float) -> bool:
        """Note one frame's cost, and say whether a status is due."""
        self._frames += 1
        self._busy_s += busy_s
        if busy_s > self._worst_s:
            self._worst_s = busy_s
        if self.due_at is None:
            self.due_at = source_time + EVERY_S
        return source_time >= self.due_at

    @property
    def overdue(self) -> bool:
        return time.monotonic() - self._since >= EVERY_S

    def status(
        self,
        source_time: float,
        taken: float,
        dropped: int,
        unlogged: int,
        problems: list[str],
        zones: dict[str, str],
        counts: dict[str, dict[str, int]],
    ) -> Status:
        now = time.monotonic()
        status: Status = {
            "type": "status",
            "seq": 0,
            "time": source_time,
            "wall": round(time.time(), 1),
            "taken": round(taken, 4),
            "fps": round(self._frames / max(now - self._since, 1e-6), 1),
            "frame_ms": round(1e3 * self._busy_s / max(self._frames, 1), 2),
            "worst_ms": round(1e3 * self._worst_s, 2),
            "dropped": dropped,
            "unlogged": unlogged,
            "problems": problems,
            "zones": zones,
            "counts": counts,
        }
        if (slept_s := round(time.clock_gettime(time.CLOCK_BOOTTIME) - now, 1)) >= 1:
            status["slept"] = slept_s
        self.due_at = source_time + EVERY_S if self._frames else None
        self._since, self._frames, self._busy_s, self._worst_s = now, 0, 0.0, 0.0
        return status
