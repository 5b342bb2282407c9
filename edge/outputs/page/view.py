"""What the page is told about one moment, live or replayed."""

from collections.abc import Iterable

from edge.messages import Message

RECENT_EVENTS = 30
NO_SIZE = (640, 480)  # the shape of the empty picture before the first frame


def is_news(message: Message) -> bool:
    """Whether it belongs in the list of recent events."""
    return bool(message["type"] == "mark" or (message["type"] == "event" and message["phase"] == "start"))


def view_of(hello: Message, frame: Message, status: Message, events: Iterable[Message]) -> Message:
    """Any of the messages may be empty, since a run can be seen before it has said them."""
    states = frame.get("zones", {})
    if status.get("time", -1) >= frame.get("time", 0):  # it knows when no picture has come since
        states = states | status.get("zones", {})
    zones = [
        {
            "name": zone["name"],
            "points": zone.get("polygon") or zone["line"],
            "drawn": zone["name"] in hello.get("drawn", ()),
            "state": "ignored" if zone.get("ignore") else states.get(zone["name"], ""),
        }
        for zone in hello.get("zones", ())
    ]
    return {
        "source": hello.get("source", ""),
        "size": hello.get("size") or NO_SIZE,
        "zones": zones,
        "models": hello.get("models", ()),
        "time": frame.get("time"),
        "targets": frame.get("targets", ()),
        "scores": frame.get("scores", ()),
        "under_way": frame.get("events", ()),
        "events": list(events),
        "wall": status.get("wall"),
        "fps": status.get("fps"),
        "problems": status.get("problems", ()),
    }
