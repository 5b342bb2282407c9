"""`doctor --report`: what we need to know of a board that we have never seen. It holds no secret and no picture."""

import platform
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from importlib import metadata
from itertools import pairwise
from pathlib import Path
from time import monotonic

import msgspec

from edge.addresses import redact
from edge.client import Client
from edge.config import Config, load_config
from edge.messages import Message
from edge.settings.camera import PI_CAMERA
from edge.sources import open_source

TITLE = "edgetrack doctor report"
PACKAGES = ("edgetrack", "numpy", "opencv-python-headless", "picamera2", "onnxruntime", "msgspec", "mcap")
MEASURE_S, START_S = 5.0, 20.0
SYSTEM = Path("/")


def versions() -> Iterator[str]:
    yield f"board: {_system_text('sys/firmware/devicetree/base/model') or 'unknown'}, {platform.machine()}"
    with suppress(OSError):
        yield f"system: {platform.freedesktop_os_release().get('PRETTY_NAME')}"
    yield f"kernel: {platform.release()}; Python {platform.python_version()}"
    for name in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            yield f"{name} {metadata.version(name)}"


def conditions() -> Iterator[str]:
    millidegrees = _system_text("sys/class/thermal/thermal_zone0/temp")
    yield f"temperature: {int(millidegrees) / 1000:.1f} °C" if millidegrees else "temperature: no sensor"
    if throttled := _system_text("sys/devices/platform/soc/soc:firmware/get_throttled"):
        yield f"throttled: 0x{throttled} (0x0 is never)"
    for line in re.findall(r"(?m)^(?:Mem(?:Total|Available)|Cma).*", _system_text("proc/meminfo")):
        yield " ".join(line.split())


def camera_modes(config: Config, is_running: bool) -> Iterator[str]:
    if not (named := PI_CAMERA.fullmatch(config.source)):
        yield "only a Pi camera lists them; the one in use is under frame times"
    elif is_running:
        yield "unknown while edgetrack has the camera open; stop it, and make the report again"
    else:
        from edge.sources.pi.library import Library
        from edge.sources.pi.modes import modes_of

        with closing(Library().open(int(named[1] or 0))) as camera:
            yield f"sensor: {camera.camera_properties.get('Model')}"
            yield from map(str, modes_of(camera))


def frame_times(config: Config, running: Client | None) -> Iterator[str]:
    """Of the edgetrack that has the camera, or else of a short run that publishes and logs nothing."""
    messages = list(_heard(running) if running else _tried(config))
    times = [message["time"] for message in messages if message["type"] == "frame"]
    gaps_ms = sorted(1e3 * (later - earlier) for earlier, later in pairwise(times))
    if not gaps_ms:
        raise OSError("no frames came")
    size = next(message["size"] for message in reversed(messages) if message.get("size"))
    yield f"{len(times)} frames of {size[0]}×{size[1]} in {times[-1] - times[0]:.1f} s"
    yield f"between frames: median {gaps_ms[len(gaps_ms) // 2]:.1f} ms, from {gaps_ms[0]:.1f} to {gaps_ms[-1]:.1f} ms"
    for status in (message for message in messages if message["type"] == "status"):
        yield "{fps} fps, work {frame_ms} ms a frame and at worst {worst_ms}, {dropped} dropped so far".format(**status)


def settings(config: Config) -> Iterator[str]:
    shown = config.shown() | {"zones": len(config.zones), "page": config.page.enabled}
    yield from (f"{key} = {msgspec.json.encode(value).decode()}" for key, value in shown.items())


def anonymous(lines: Sequence[str], config: Config) -> str:
    """Without the camera's host, or the names of users."""
    text = "\n".join(lines) + "\n"
    if redact(config.source) != config.source or "://" in config.source:
        text = text.replace(redact(config.source), "a stream")
    return re.sub(r"/home/[^/\s\"]+", "~", re.sub(r"(?<=://)\S+", "***", text))


def _system_text(path: str) -> str:
    try:
        return (SYSTEM / path).read_text().strip("\0\n ")
    except OSError:
        return ""


def _heard(client: Client) -> Iterator[Message]:
    deadline = monotonic() + MEASURE_S
    while (left_s := deadline - monotonic()) > 0 and (message := client.receive(left_s)):
        yield message


def _tried(config: Config) -> Iterator[Message]:
    from edge.runtime.runtime import Runtime

    off = {"enabled": False}
    method = config.acquire.method or ("off" if config.boxes else "motion")
    config = load_config(
        config, {"socket": False, "log": False, "page": off, "clips": off, "acquire": {"method": method}}
    )
    deadline = monotonic() + START_S
    with closing(open_source(config)) as source, Runtime(config, source=source) as runtime:
        for frame in source:
            if frame:
                deadline = min(deadline, monotonic() + MEASURE_S)
                yield from runtime.step(*frame)
            if monotonic() > deadline or source.has_failed:
                break
        yield runtime.outputs.hello
