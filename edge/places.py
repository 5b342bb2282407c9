"""Where the socket and the log are when nobody says."""

import os
from pathlib import Path

SERVICE_SOCKET = Path("/run/edgetrack/edgetrack.sock")
SERVICE_LOG = Path("/var/lib/edgetrack/log")


def user_state() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "edgetrack"


def user_log() -> Path:
    return user_state() / "log"


def user_socket() -> Path:
    return Path(os.environ.get("XDG_RUNTIME_DIR") or user_state()) / "edgetrack.sock"


def find_log() -> Path:
    """The log to read: the user's own, else the service's."""
    return SERVICE_LOG if SERVICE_LOG.is_dir() and not any(user_log().glob("*.mcap")) else user_log()
