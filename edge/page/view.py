"""What the page is told about one moment, live or replayed."""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from edge.errors import InputError
from edge.history.playback import Playback
from edge.messages import Message
from edge.page.server import Answer

LONGEST_SIDE_PX = 960
NO_SIZE = (640, 480)  # the shape of the empty picture before the first frame
TRAIL_STEP_S = 0.15


def view_of(hello: Message, frame: Message, status: Message) -> Message:
    """Any of the messages may be empty, since a run can be seen before it has said them."""
    states = frame.get("zones", {})
    zones = [
        {
            **zone,
            "points": zone.get("polygon") or zone["line"],
            "drawn": zone["name"] in hello.get("drawn", ()),
            "state": "ignored" if zone.get("ignore") else states.get(zone["name"], "unknown"),
        }
        for zone in hello.get("zones", ())
    ]
    return {
        "source": hello.get("camera") or hello.get("source", ""),
        "size": hello.get("size") or NO_SIZE,
        "zones": zones,
        "models": hello.get("models", ()),
        "time": frame.get("time"),
        "frame": frame.get("frame"),
        "targets": frame.get("targets", ()),
        "scores": frame.get("scores", ()),
        "under_way": frame.get("events", ()),
        "fps": status.get("fps"),
        "problems": status.get("problems", ()),
    }


def trails_of(frames: Iterable[Message]) -> dict[int, list[tuple[int, int]]]:
    """Where the middle of each target of the last frame has been. The frames come newest first."""
    trails: dict[int, list[tuple[int, int]]] = defaultdict(list)
    due = math.inf
    for frame in frames:
        if frame["time"] <= due:
            for target in frame["targets"]:
                if (box := target["box"]) and (due == math.inf or target["id"] in trails):
                    trails[target["id"]].append((round(box[0] + box[2] / 2), round(box[1] + box[3] / 2)))
            due = frame["time"] - TRAIL_STEP_S
    return trails


def moment_of(playback: Playback, query: dict[str, Any]) -> Answer:
    """The answer to `moment?time=…`, which may have a `step`."""
    time = float(query.get("time", 0))
    if not math.isfinite(time):
        raise InputError("the time must be a number of seconds")
    moment = playback.at(time, int(query.get("step", 0)))
    view = view_of(moment.hello, moment.frames[-1] if moment.frames else {}, moment.status)
    return view | {"trails": trails_of(reversed(moment.frames)), "notice": moment.notice}, moment.jpeg
