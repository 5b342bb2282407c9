"""`edgetrack doctor`: check everything that a run needs, and say how to mend what is wrong."""

import argparse
import os
import platform
import shutil
import stat
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import monotonic

from edge import places
from edge.addresses import redact
from edge.client import Client
from edge.config import Config, load_config
from edge.messages import Message
from edge.outputs.log.folder import RESERVE_BYTES
from edge.settings.camera import DEFAULT_FPS, is_camera
from edge.sources import KINDS, Source, open_source
from edge.sources.camera import SILENT
from edge_tools.narrator import printable

SERVICE_CONFIG = Path("/etc/edgetrack/config.toml")
DEVICES = Path("/dev")
CAMERA_WAIT_S = 12.0  # longer than a stream takes to give up
FRAME_BYTES = 200  # what a frame with one target may take in the log


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=f"by default the config's; {KINDS}")


def run(args: argparse.Namespace) -> int:
    doctor = Doctor(args.config, args.source)
    checks = [doctor.config, doctor.cpu, doctor.numpy, doctor.picamera2, doctor.models, doctor.permissions]
    failed = sum(not _passes(check) for check in [*checks, doctor.service, doctor.camera, doctor.log])
    print(f"\n{failed} to mend." if failed else "\nAll is well.")
    return int(failed > 0)


def _passes(check: Callable[[], str]) -> bool:
    try:
        passed, finding = True, check()
    except (ValueError, OSError, ImportError) as error:
        passed, finding = False, str(error)
    print(f"{'ok' if passed else 'FAIL':5}{check.__name__:13}{printable(finding)}", flush=True)
    return passed


class Doctor:
    """Each check returns what it found, or raises with the cause and the remedy. They import what they check."""

    def __init__(self, path: str | None, source: str | None) -> None:
        self._path = Path(path) if path else SERVICE_CONFIG if SERVICE_CONFIG.exists() else None
        self._flags = {"source": source} if source else {}
        self._config = Config(source=source or "")
        self._status: Message = {}

    def config(self) -> str:
        if self._path is None:
            return "none, so the defaults hold; name one with --config"
        try:
            self._config = load_config(self._path, self._flags)
        except PermissionError:
            raise OSError(f"{self._path} may not be read; {_join(self._path)}") from None
        return str(self._path)

    def cpu(self) -> str:
        from edge import native

        native.load("tracker")
        fastest = native.runnable_variants()[-1]
        advice = "" if native.variant() == fastest else f"; unset EDGETRACK_VARIANT for the faster {fastest}"
        return f"{platform.machine()}, {os.cpu_count()} cores, {native.variant()} kernels{advice}"

    def numpy(self) -> str:
        import numpy

        try:
            import cv2
        except ImportError as error:
            keep = f"pip install opencv-python-headless numpy=={numpy.__version__}"
            raise ImportError(f"OpenCV does not load ({error}); for one that suits this numpy: {keep}") from None
        return f"{numpy.__version__} in {Path(numpy.__file__).parents[1]}, with OpenCV {cv2.__version__}"

    def picamera2(self) -> str:
        if not (is_camera(self._config.source) and self._config.source.startswith("picamera")):
            return "not needed for this source"
        from edge.sources.pi.library import load_picamera2

        return f"loads from {Path(load_picamera2().__file__).parent}"

    def models(self) -> str:
        from edge.detect import open_detector
        from edge.events.model import load_model
        from edge.events.monitor import Monitor

        config = self._config
        models = [load_model(path) for path in config.models]
        Monitor(config.zones, models)
        try:
            open_detector(config.acquire, live=False)
        except ModuleNotFoundError:
            raise ImportError("a detector needs onnxruntime: systemd/install.sh --detector") from None
        files = [*config.models, *filter(None, [config.acquire.detector])]
        if self._path == SERVICE_CONFIG and (
            hidden := [file for file in files if file.startswith(("/home/", "/root/"))]
        ):
            raise OSError(f"the service cannot see {hidden[0]}; copy it to {SERVICE_CONFIG.parent}")
        return ", ".join(Path(file).name for file in files) or "none"

    def permissions(self) -> str:
        devices = [path for pattern in ("video*", "media*", "dma_heap/*") for path in DEVICES.glob(pattern)]
        if closed := [
            path for path in devices if path.stat().st_mode & stat.S_IWGRP and not os.access(path, os.R_OK | os.W_OK)
        ]:
            raise OSError(f"{closed[0]} may not be opened; {_join(closed[0])}")
        home = places.SERVICE_LOG.parent
        if home.exists() and not os.access(home, os.R_OK):
            raise OSError(f"the service's log and socket are closed to this user; {_join(home)}")
        return f"{len(devices)} camera devices, none closed to this user"

    def service(self) -> str:
        try:
            with Client(_named(self._config.socket), reconnect=False) as client:
                self._status = status = client.command("status")
        except ConnectionError:
            if self._path == SERVICE_CONFIG:
                raise OSError(
                    "not running; see journalctl -u edgetrack, then sudo systemctl restart edgetrack"
                ) from None
            return "none is running"
        if status["problems"]:
            raise OSError("; ".join(status["problems"]))
        return f"running on {status['source']} at {status.get('fps', 0)} fps, {status.get('dropped', 0)} frames dropped"

    def camera(self) -> str:
        if not self._config.source:
            return "none is named; to try one: edgetrack doctor picamera"
        if self._status.get("source") == redact(self._config.source):
            return "left to the running edgetrack, which has it open"
        deadline, times = monotonic() + CAMERA_WAIT_S, []
        with closing(open_source(self._config)) as source:
            for frame in source:
                if frame:
                    times.append(frame[1])
                    height, width = frame[0].shape[:2]
                if monotonic() > deadline or (times and times[-1] - times[0] >= 1) or _has_failed(source):
                    break
        if not times:
            raise OSError(source.problem)
        rate = (
            f" at {(len(times) + source.dropped - 1) / (times[-1] - times[0]):.0f} fps" if len(set(times)) > 1 else ""
        )
        return f"{source.name} gives {width}×{height}{rate}"

    def log(self) -> str:
        config, service = self._config, self._path == SERVICE_CONFIG
        if not config.log:
            return "off"
        folder = Path(_named(config.log) or (places.SERVICE_LOG if service else places.user_log())).absolute()
        if service and not folder.is_relative_to(places.SERVICE_LOG.parent) and self._status.get("log") != str(folder):
            raise OSError(
                f"the service may not write to {folder}; add it as ReadWritePaths with systemctl edit edgetrack"
            )
        nearest = next(path for path in (folder, *folder.parents) if os.path.isdir(path))  # noqa: PTH112
        if not service and not os.access(nearest, os.W_OK):
            raise OSError(f"{nearest} may not be written; set `log` to another folder")
        used = sum(file.stat().st_size for file in folder.glob("*.mcap")) if nearest == folder else 0
        room_mb = (used + shutil.disk_usage(nearest).free - RESERVE_BYTES) / 1e6
        if room_mb < config.log_quota_mb:
            raise OSError(f"{folder} has room for only {max(room_mb, 0):.0f} MB; free some, or lower log_quota_mb")
        fps = config.camera.fps or config.fps or DEFAULT_FPS
        days = config.log_quota_mb * 1e6 / (FRAME_BYTES * fps * 86_400)
        held = f"about {days:.1f} days of one target in view at {fps:g} fps"
        return f"{config.log_quota_mb:g} MB in {folder} hold {held}; for more, raise log_quota_mb"


def _has_failed(source: Source) -> bool:
    """Silence alone is no failure, since a stream takes seconds to start."""
    return bool(source.live and source.problem and not source.problem.endswith(SILENT))


def _join(path: Path) -> str:
    try:
        group = path.group()
    except KeyError:  # it has no name here
        group = str(path.stat().st_gid)
    return f"run sudo usermod -aG {group} $USER, and log in again"


def _named(place: str | bool) -> str | None:
    return place if isinstance(place, str) else None
