"""Where the socket, the log and the models are when nobody says, and which board this is."""

import os
import re
import zlib
from pathlib import Path

from edge.errors import InputError

SERVICE_CONFIG = Path("/etc/edgetrack/config.toml")
SERVICE_SOCKET = Path("/run/edgetrack/edgetrack.sock")
SERVICE_LOG = Path("/var/lib/edgetrack/log")
SERVICE_MODELS = Path("/usr/local/share/edgetrack/models")


def camera_name(typed: str) -> str:
    """It becomes a part of paths and of a unit's name."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,31}", name := typed.strip().lower()):
        raise InputError("a camera's name is 1 to 32 plain letters, digits, - and _, such as door")
    return name


def user_state() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "edgetrack"


def user_log(camera: str | None = None) -> Path:
    """A named camera's log lies inside the board's, so that whoever reads or copies that has them all."""
    return user_state() / "log" / (camera or "")


def page_address(camera: str | None, socket: Path | None) -> Path:
    """Beside the log and never in it. Runs that go on at once differ in their camera's name or else their socket."""
    own = socket and not camera and f"{zlib.crc32(os.fsencode(socket.absolute())):08x}"
    return user_state() / f"page{f'-{camera or own}' if camera or own else ''}.json"


def user_models() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "edgetrack/models"


def user_socket(camera: str | None = None) -> Path:
    return Path(os.environ.get("XDG_RUNTIME_DIR") or user_state()) / f"{_called(camera)}.sock"


def service_socket(camera: str | None = None) -> Path:
    """Each service has a folder of its own, which systemd removes when that one stops."""
    return SERVICE_SOCKET.parents[1] / _called(camera) / f"{_called(camera)}.sock" if camera else SERVICE_SOCKET


def service_config(camera: str | None = None) -> Path:
    return SERVICE_CONFIG.parent / "cameras" / f"{camera}.toml" if camera else SERVICE_CONFIG


def service_log(camera: str | None = None) -> Path:
    return SERVICE_LOG / (camera or "")


def running_cameras() -> list[str]:
    """The named ones that have a socket."""
    sockets = (
        *user_socket().parent.glob(user_socket("*").name),
        *SERVICE_SOCKET.parents[1].glob(f"{_called('*')}/{service_socket('*').name}"),
    )
    return sorted({socket.stem.partition("-")[2] for socket in sockets})


def find_log(camera: str | None = None) -> Path:
    """The log to read: the user's own, else the service's."""
    has_own = any(user_log(camera).rglob("*.mcap"))
    return SERVICE_LOG if SERVICE_LOG.is_dir() and not has_own else user_log()


def board_id() -> str:
    """Eight hex digits that tell boards apart, even ones whose cards were cloned, and give nothing else away."""
    marks = [Path("/sys/firmware/devicetree/base/serial-number"), Path("/etc/machine-id")]
    known = b"".join(path.read_bytes() for path in marks if os.access(path, os.R_OK))
    return f"{zlib.crc32(known or os.uname().nodename.encode()):08x}"


def _called(camera: str | None) -> str:
    return f"edgetrack-{camera}" if camera else "edgetrack"
