"""Where the socket, the log and the models are when nobody says, and which board this is."""

import os
import zlib
from pathlib import Path

SERVICE_SOCKET = Path("/run/edgetrack/edgetrack.sock")
SERVICE_LOG = Path("/var/lib/edgetrack/log")
SERVICE_MODELS = Path("/usr/local/share/edgetrack/models")


def user_state() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "edgetrack"


def user_log() -> Path:
    return user_state() / "log"


def user_models() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "edgetrack/models"


def user_socket() -> Path:
    return Path(os.environ.get("XDG_RUNTIME_DIR") or user_state()) / "edgetrack.sock"


def find_log() -> Path:
    """The log to read: the user's own, else the service's."""
    return SERVICE_LOG if SERVICE_LOG.is_dir() and not any(user_log().glob("*.mcap")) else user_log()


def board_id() -> str:
    """Eight hex digits that tell boards apart, even ones whose cards were cloned, and give nothing else away."""
    marks = [Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id")]
    known = b"".join(path.read_bytes() for path in marks if os.access(path, os.R_OK))
    return f"{zlib.crc32(known or os.uname().nodename.encode()):08x}"
