"""`edgetrack doctor`: check everything that a run needs, and say how to mend what is wrong."""

import argparse
import os
import platform
import shutil
import stat
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path
from time import monotonic

from edge import places
from edge.addresses import redact
from edge.client import Client
from edge.config import load_config
from edge.errors import InputError
from edge.files import write_atomically
from edge.messages import Message
from edge.outputs.log.folder import RESERVE_BYTES
from edge.settings.camera import DEFAULT_FPS, is_camera
from edge.sources import KINDS, open_source
from edge_tools import arguments, field_report
from edge_tools.narrator import printable

DEVICES = Path("/dev")
CAMERA_WAIT_S = 20.0  # longer than any driver takes to give up
REPORT = "edgetrack-report.txt"
FRAME_BYTES = 200  # what a frame with one target may take in the log


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=f"by default the config's; {KINDS}")
    arguments.add_camera(parser)
    about = f"also write versions, camera modes, frame times and temperature to send to us ({REPORT})"
    parser.add_argument("--report", nargs="?", const=REPORT, metavar="FILE", help=about)


def run(args: argparse.Namespace) -> int:
    if (
        args.report
        and not args.source
        and (args.report == "demo" or is_camera(args.report) or redact(args.report) != args.report)
    ):
        args.source, args.report = args.report, REPORT
    if args.report and Path(args.report).exists():
        with Path(args.report).open("rb") as file:
            if file.readline(99).strip() not in (field_report.TITLE.encode(), b""):
                raise InputError(f"{args.report} is there and is no earlier report; name another file")
    doctor = Doctor(args.config, args.source, args.camera)
    checks = [doctor.config, doctor.cpu, doctor.numpy, doctor.picamera2, doctor.models, doctor.permissions]
    findings = [_finding(check) for check in [*checks, doctor.service, doctor.camera, doctor.log]]
    failed = sum(finding.startswith("FAIL") for finding in findings)
    print(f"\n{failed} to mend." if failed else "\nAll is well.", flush=True)
    if args.report:
        write_atomically(args.report, doctor.report(findings).encode())
        print(printable(f"Wrote {args.report}. It holds no password, address or picture."))
    return int(failed > 0)


def _finding(check: Callable[[], str]) -> str:
    try:
        verdict, finding = "ok", check()
    except (ValueError, OSError, ImportError) as error:
        verdict, finding = "FAIL", str(error)
    print(line := f"{verdict:5}{check.__name__:13}{printable(finding)}", flush=True)
    return line


class Doctor:
    """Each check returns what it found, or raises with the cause and the remedy. They import what they check."""

    def __init__(self, path: str | None, source: str | None, camera: str | None) -> None:
        services = places.service_config(camera)
        is_installed = os.path.exists(services) or (camera and os.path.isdir(services.parent))  # noqa: PTH110, PTH112
        self._path = Path(path) if path else services if is_installed else None
        self._is_service, self._unit = self._path == services, f"edgetrack@{camera}" if camera else "edgetrack"
        self._flags: Message = ({"source": source} if source else {}) | {"camera": {"name": camera} if camera else {}}
        self._config = load_config(None, self._flags)
        self._status: Message = {}

    def config(self) -> str:
        others = [path.stem for path in sorted(places.service_config("*").parent.glob("*.toml")) if path != self._path]
        hint = f"; --camera checks {', '.join(others)}" if others else ""
        if self._path is None:
            return f"none, so the defaults hold; name one with --config{hint}"
        try:
            self._config = load_config(self._path, self._flags)
        except PermissionError:
            raise OSError(f"{self._path} may not be read; {_join(self._path)}") from None
        except FileNotFoundError:
            raise OSError(f"there is no {self._path}{hint}") from None
        return f"{self._path}{hint}"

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
        from edge.follow.methods import classes_of

        config = self._config
        models = [load_model(path) for path in config.models]
        Monitor(config.zones, models)
        try:
            open_detector(config.acquire, live=False)
            classes_of(config.method)
        except ModuleNotFoundError:
            raise ImportError("a detector or a network needs onnxruntime: systemd/install.sh --extras onnx") from None
        files = [*config.models, *filter(None, [config.acquire.detector])]
        if self._is_service and (hidden := [file for file in files if file.startswith(("/home/", "/root/"))]):
            raise OSError(f"the service cannot see {hidden[0]}; copy it to {places.SERVICE_CONFIG.parent}")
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
            with self._connect() as client:
                self._status = status = client.command("status")
        except ConnectionError:
            if self._is_service:
                raise OSError(
                    f"not running; see journalctl -u {self._unit}, then sudo systemctl restart {self._unit}"
                ) from None
            return "none is running"
        if status["problems"]:
            raise OSError("; ".join(status["problems"]))
        return f"running on {status['source']} at {status.get('fps', 0)} fps, {status.get('dropped', 0)} frames dropped"

    def camera(self) -> str:
        if not self._config.source:
            return "none is named; to try one: edgetrack doctor picamera"
        if self._is_in_use:
            return "left to the running edgetrack, which has it open"
        deadline, times = monotonic() + CAMERA_WAIT_S, []
        with closing(open_source(self._config)) as source:
            for frame in source:
                if frame:
                    times.append(frame[1])
                    height, width = frame[0].shape[:2]
                if monotonic() > deadline or (times and times[-1] - times[0] >= 1) or source.has_failed:
                    break
        if not times:
            raise OSError(source.problem)
        rate = (
            f" at {(len(times) + source.dropped - 1) / (times[-1] - times[0]):.0f} fps" if len(set(times)) > 1 else ""
        )
        return f"{source.name} gives {width}×{height}{rate}"

    def log(self) -> str:
        config, service = self._config, self._is_service
        if not config.log:
            return "off"
        folder = Path(
            _named(config.log) or (places.service_log if service else places.user_log)(config.camera.name)
        ).absolute()
        if service and not folder.is_relative_to(places.SERVICE_LOG.parent) and self._status.get("log") != str(folder):
            raise OSError(
                f"the service may not write to {folder}; add it as ReadWritePaths with systemctl edit {self._unit}"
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

    def report(self, findings: list[str]) -> str:
        config, lines = self._config, [field_report.TITLE]
        with self._connect() if self._is_in_use else nullcontext() as running:
            parts = {
                "Versions": field_report.versions(),
                "Checks": findings,
                "Camera modes": field_report.camera_modes(config, self._is_in_use),
                "Frame times": field_report.frame_times(config, running),
                "Conditions": field_report.conditions(),
                "Config": field_report.settings(config),
            }
            for title, part in parts.items():
                lines += "", title
                try:
                    lines.extend(f"  {printable(line)}" for line in part)
                except (ValueError, OSError, ImportError, RuntimeError) as error:  # the last is how picamera2 fails
                    lines.append(f"  failed: {printable(error)}")
        return field_report.anonymous(lines, config)

    @property
    def _is_in_use(self) -> bool:
        """Addresses that were typed are told apart only as far as they are shown."""
        source = self._config.source
        return self._status.get("source") == (source if "source" in self._flags else redact(source))

    def _connect(self) -> Client:
        return Client(_named(self._config.socket), camera=self._config.camera.name, reconnect=False)


def _join(path: Path) -> str:
    try:
        group = path.group()
    except KeyError:  # it has no name here
        group = str(path.stat().st_gid)
    return f"run sudo usermod -aG {group} $USER, and log in again"


def _named(place: str | bool) -> str | None:
    return place if isinstance(place, str) else None
