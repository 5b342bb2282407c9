"""Logs of a board that never was, written second by second."""

from datetime import datetime
from time import sleep

from edge.outputs.log.writer import LogWriter

SIZE = [640, 480]
DOOR = {"name": "door", "line": [[320, 0], [320, 480]], "size": SIZE}
TILL = {"name": "till", "polygon": [[500, 100], [620, 100], [620, 400], [500, 400]], "size": SIZE}


def unix(text):
    return datetime.fromisoformat(text).timestamp()


class Recording:
    """One run, with a frame and a status each second. `wall` is the board's clock, which a test may set."""

    def __init__(self, folder, start, board="0000000a", zones=(DOOR, TILL), source="picamera", uptime_s=20.0):
        self.wall, self.time = unix(start), 0.0
        self._uptime_s, self._seq, self._frames, self._last = uptime_s, 0, 0, 0.0
        self._slept = {}
        self._log = LogWriter(folder, board, 1 << 40)
        hello = {"type": "hello", "protocol": 1, "board": board, "run": self._log.run, "source": source, "size": SIZE}
        self._log.head({**hello, "zones": zones, "drawn": [], "models": []}, {"config": {"zones": zones}})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._log.close()

    def wait(self, seconds, boxes=None, under_way=(), problems=()):
        """`boxes` gives each target's box for each second, counted from 0."""
        for second in range(seconds):
            self.time, self.wall = self.time + 1, self.wall + 1
            self._last = self.time
            targets = [
                {"id": id, "state": "tracking", "box": box, "confidence": 0.9, "class": "person"}
                for id, box in (boxes(second) if boxes else {}).items()
            ]
            self._say(type="frame", frame=self._frames, time=self.time, targets=targets, zones={}, events=under_way)
            self._frames += 1
            self._status(1.0, problems)
        return self

    def blind(self, seconds, steady=True):
        """The camera is down. Unless `steady`, the source's clock stands still meanwhile."""
        for _ in range(seconds):
            self.time, self.wall = self.time + steady, self.wall + 1
            self._status(0.0, ["camera picamera: no picture"])
        return self

    def sleep(self, seconds):
        self.wall, self._slept = self.wall + seconds, {"slept": seconds}
        return self

    def set_clock(self, to):
        self.wall = unix(to)
        return self

    def event(self, name, zone=None, phases=("start", "end"), target=1, label="person", **more):
        event = {"type": "event", "name": name, "target": target, "began": self.time, "time": self.time, "score": 1.0}
        event |= {"box": [300, 200, 40, 100], "wall": self.wall, "class": label, **({"zone": zone} if zone else {})}
        for phase in phases:
            self._say(**{**event, "phase": phase, **more})
        return self

    def cross(self, direction, **more):
        return self.event("cross", "door", direction=direction, **more)

    def _status(self, fps, problems):
        health = {"fps": fps, "frame_ms": 5.0, "worst_ms": 9.0, "dropped": 0, "unlogged": 0, "problems": problems}
        self._say(
            type="status", time=self._last, wall=self.wall, taken=self._uptime_s + self._last, **health | self._slept
        )

    def _say(self, **message):
        self._log.publish([{**message, "seq": self._seq}], None)
        self._seq += 1
        while self._log.congested:
            sleep(0.002)
