"""A target led past zones."""

import numpy as np

from edge.events.monitor import Monitor
from edge.settings.zones import Zone

SIZE = (640, 480)
SQUARE = ((300, 100), (400, 100), (400, 200), (300, 200))
DOOR = Zone("door", polygon=SQUARE)
GATE = Zone("gate", line=((300, 0), (300, 300)))
OUT, IN = [100, 120, 20, 40], [340, 120, 20, 40]


class Walk:
    def __init__(self, *zones, fps=30):
        self.monitor, self.fps, self.frames, self.events = Monitor(zones), fps, 0, []

    def go(self, boxes, target=1, size=SIZE, **more):
        """None is a lost target, and False none at all."""
        for box in boxes:
            targets = [] if box is False else [{"id": target, "box": box, **more}]
            self.fields, events = self.monitor.update(self.frames / self.fps, size, targets, {})
            self.events += events
            self.frames += 1
        return self

    @property
    def starts(self):
        return [event["name"] for event in self.events if event["phase"] == "start"]

    @property
    def directions(self):
        return [event["direction"] for event in self.events if (event["name"], event["phase"]) == ("cross", "start")]

    @property
    def state(self):
        (state,) = self.fields["zones"].values()
        return state


def across(speed, fps=30, y=120):
    return [[float(x), y, 20, 40] for x in np.arange(0, 600, speed / fps)]
