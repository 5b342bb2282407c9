"""The zones and event models in force: those of the config, and zones that were drawn while running."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from edge.config import Config
from edge.errors import InputError
from edge.events.model import Model, load_model
from edge.events.monitor import Monitor
from edge.runtime.commands import Command, KeepZone, Reload, RemoveZone
from edge.runtime.drawn_zones import DrawnZonesFile
from edge.settings.zones import Zone, plain_class


class Rules(NamedTuple):
    config: Config  # its zones include the drawn ones
    models: list[Model]
    drawn: list[str]
    needs_restart: list[str]  # keys that a reload found changed and could not apply


class Rulebook:
    """Reads and writes files, so it is called on the thread of whoever asks and never from the frame loop."""

    def __init__(
        self,
        config: Config,
        reread: Callable[[], Config],
        folder: Path | None,
        source: str,
        classes: Sequence[str] | None,
    ) -> None:
        """`classes` are those that targets can have; None if the caller brings its own detections."""
        self._config, self._reread, self._classes = config, reread, classes
        self._file = folder and DrawnZonesFile(folder / "zones.json", source, config.camera.name)
        self._drawn = {zone.name: zone for zone in (self._file.load() if self._file else ())}
        self.lock = threading.Lock()
        self.rules = self._combine(config, self._drawn, [load_model(path) for path in config.models])

    def change(self, command: Command, size: tuple[int, int] | None) -> Rules:
        """Hold `lock`. If this raises, nothing has changed."""
        config, drawn, models = self._config, dict(self._drawn), self.rules.models
        stale = []
        match command:
            case Reload():
                fresh = self._reread()
                config = msgspec.structs.replace(config, zones=fresh.zones, models=fresh.models)
                stale = [key for key in Config.__struct_fields__ if getattr(fresh, key) != getattr(config, key)]
                models = [load_model(path) for path in config.models]
            case KeepZone(zone, replaces):
                if replaces not in (None, zone.name):
                    if any(zone.name == other.name for other in self.rules.config.zones):
                        raise InputError(f"there is already a zone named {zone.name!r}")
                    self._remove(replaces, drawn)
                if size and zone.is_outside(size):
                    raise InputError(zone.misfit(size))
                drawn[zone.name] = zone if zone.size or not size else zone.fitted(size)
            case RemoveZone(name):
                self._remove(name, drawn)
        rules = self._combine(config, drawn, models)._replace(needs_restart=stale)
        if self._file and drawn != self._drawn:
            self._file.save(list(drawn.values()))
        self._config, self._drawn, self.rules = config, drawn, rules
        return rules

    def _remove(self, name: str | None, drawn: dict[str, Zone]) -> None:
        if name not in drawn:
            configured = any(zone.name == name for zone in self._config.zones)
            raise InputError(f"zone {name!r} is in the config: remove it there" if configured else f"no zone {name!r}")
        del drawn[name]

    def _combine(self, config: Config, drawn: dict[str, Zone], models: list[Model]) -> Rules:
        zones = tuple(({zone.name: zone for zone in config.zones} | drawn).values())
        Monitor(zones, models)  # raises if they are too many, or do not go together
        for zone in zones:
            self._check_classes(zone)
        return Rules(msgspec.structs.replace(config, zones=zones), models, list(drawn), [])

    def _check_classes(self, zone: Zone) -> None:
        if self._classes is not None:
            for name in zone.classes:
                if plain_class(name) not in map(plain_class, self._classes):
                    cause = f"the detector looks only for {', '.join(self._classes)}: add it to [acquire] classes"
                    cause = cause if self._classes else "that needs a detector: add --acquire yolox-nano"
                    raise InputError(f"zone {zone.name!r} is for the class {name!r}, and {cause}")
