"""Follow anything in a camera's view, and say early when something is about to happen to it."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that a tracker needs only numpy and a log reader loads no kernel.
_HOMES = {
    "Client": "edge.client",
    "Config": "edge.config",
    "EventDetector": "edge.events.detector",
    "MultiTracker": "edge.tracks.multi",
    "Runtime": "edge.runtime.runtime",
    "Tracker": "edge.follow.tracker",
    "read_log": "edge.outputs.log",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'edge' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
