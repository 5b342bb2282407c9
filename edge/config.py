"""The config: one TOML file, checked at start."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from edge import checking
from edge.addresses import redact
from edge.errors import InputError
from edge.files import PathLike, read_small
from edge.known_models import known_name
from edge.settings.acquire import AcquireConfig
from edge.settings.camera import PI_CAMERA, CameraConfig, is_camera
from edge.settings.limits import MAX_TARGETS, USUAL_TARGETS
from edge.settings.outputs import ClipsConfig, PageConfig
from edge.settings.zones import MAX_ZONES, Coordinate, Zone

VERSION = 1
MAX_BYTES = 256 << 10
MAX_MODELS = 16

Box = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
Place = Annotated[str, Meta(min_length=1)] | bool  # a path, True for the usual one, or False or "off" for none


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: int = VERSION
    source: str = ""
    fps: Annotated[float, Meta(ge=0.001, le=10_000)] | None = None  # of a file or folder, in place of its own
    realtime: bool = False  # play a file at its own speed
    method: Literal["dlcs", "dlcs-assisted", "dlcs-paper", "scale-dlcs-paper", "tensor", "tensor-transfer"] = "dlcs"
    max_targets: Annotated[int, Meta(ge=1, le=MAX_TARGETS)] = USUAL_TARGETS
    boxes: tuple[Box, ...] = ()
    models: Annotated[tuple[str, ...], Meta(max_length=MAX_MODELS)] = ()
    socket: Place = True
    log: Place = True
    log_quota_mb: Annotated[float, Meta(ge=1, le=1e9)] = 1000
    camera: CameraConfig = CameraConfig()
    acquire: AcquireConfig = AcquireConfig()
    page: PageConfig = PageConfig()
    clips: ClipsConfig = ClipsConfig()
    zones: Annotated[tuple[Zone, ...], Meta(max_length=MAX_ZONES)] = ()

    def __post_init__(self) -> None:
        if self.version != VERSION:
            raise InputError(f"`version` is {self.version}, and this edgetrack reads configs of version {VERSION}")
        for key in ("socket", "log"):
            if str(getattr(self, key)).lower() == "off":
                msgspec.structs.force_setattr(self, key, False)
        if (word := self.source.strip().lower()) == "demo" or PI_CAMERA.fullmatch(word):
            msgspec.structs.force_setattr(self, "source", word)
        elif is_camera(self.source.strip()):
            msgspec.structs.force_setattr(self, "source", self.source.strip())
        if len(self.boxes) > self.max_targets:
            raise InputError(f"there are {len(self.boxes)} `boxes`, and max_targets is {self.max_targets}")
        if self.clips.enabled and not self.log:
            raise InputError("`clips` are kept in the log, and that is off")
        for box in self.boxes:
            check_box(box)
        names = [zone.name for zone in self.zones]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"two `zones` are named {twice!r}")

    def shown(self) -> dict[str, Any]:
        """As plain data, without any password."""
        return dict(msgspec.to_builtins(replace(self, source=redact(self.source))))


ConfigLike = Config | Mapping[str, Any] | PathLike | None


def check_box(box: Box) -> None:
    if not (box[2] > 0 and box[3] > 0):
        raise InputError(f"the box {','.join(f'{n:g}' for n in box)} needs a width and a height above 0")


def load_config(given: ConfigLike = None, overrides: Mapping[str, Any] | None = None) -> Config:
    """A checked config from a file, a dict, a Config or nothing. A dict in `overrides` is merged into its table."""
    if isinstance(given, Config):
        config = checking.convert(given, Config)
    elif given is None or isinstance(given, Mapping):
        config = checking.convert(given or {}, Config)
    else:
        config = _read(Path(given))
    if not overrides:
        return config
    data = msgspec.to_builtins(config)
    for key, value in overrides.items():
        data[key] = {**data[key], **value} if isinstance(value, dict) else value
    return checking.convert(data, Config)


def _read(path: Path) -> Config:
    data = read_small(path, MAX_BYTES)
    try:
        text = data.decode("utf-8-sig")
        config = checking.convert(tomllib.loads(text), Config)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path}: brackets are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}{checking.explain_toml(error, text)}") from None
    except checking.Mistake as error:
        raise InputError(f"{path}{error.line_in(text)}: {error}") from None
    return _anchored(config, path.absolute().parent)


def _anchored(config: Config, folder: Path) -> Config:
    """Paths in a file count from that file's folder, so that it means the same from wherever it is run."""

    def anchor(value: Any, *words: str) -> Any:
        if not isinstance(value, str) or value in ("", *words):
            return value
        return str(folder / (Path.home() / value[2:] if value.startswith("~/") else value))

    detector = config.acquire.detector
    return replace(
        config,
        source=config.source if is_camera(config.source) else anchor(config.source, "demo"),
        models=tuple(map(anchor, config.models)),
        socket=anchor(config.socket),
        log=anchor(config.log),
        acquire=replace(config.acquire, method=anchor(detector))
        if detector and not known_name(detector)
        else config.acquire,
    )
