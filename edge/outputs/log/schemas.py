"""The JSON schema of each topic, in the plain form that Foxglove and Lichtblick read."""

from functools import cache
from typing import Any

import msgspec

from edge import messages
from edge.messages import Message

_SHAPES = {
    "hello": messages.Hello,
    "config": messages.LoggedConfig,
    "frame": messages.Frame,
    "steps": dict[int, messages.Steps],
    "idle": messages.Idle,
    "event": messages.Event,
    "status": messages.Status,
    "mark": messages.Mark,
    "command": messages.LoggedCommand,
    "muted": messages.Event,
    "unmark": messages.Unmark,
}


def register(writer: Any, topic: str) -> int:
    """Give the channel's id."""
    schema = writer.register_schema(f"edgetrack.{topic}", "jsonschema", _schema(topic))
    return int(writer.register_channel(topic, "json", schema))


@cache
def _schema(topic: str) -> bytes:
    """It has no references, one type for each value, and `properties` in every object."""
    (top,), parts = msgspec.json.schema_components([_SHAPES[topic]], ref_template="{name}")

    def plain(node: Message) -> Message:
        node = parts[node["$ref"]] if "$ref" in node else node
        if "anyOf" in node:
            return plain(next(option for option in node["anyOf"] if option.get("type") != "null"))
        if node.get("type") == "object":
            properties = node.get("properties", {})
            return {"type": "object", "properties": {key: plain(value) for key, value in properties.items()}}
        if node.get("type") == "array":
            return {"type": "array", "items": plain(node["items"])}
        return {"type": node.get("type", "string")}

    return msgspec.json.encode(plain(top))
