"""The demo scene: a balloon drifts among others, comes closer, is hidden by a cloud, and dives."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.geometry import Image
from edge.sources import Source
from edge.sources.demo_art import BALLOON_ASPECT, balloon, cloud, landscape, paste

MODEL = Path(__file__).with_name("demo-model.json")  # flags "dive"; `make demo-model` trains it
WIDTH, HEIGHT, FPS = 640, 480, 30
CLOUD_HEIGHT_PX, CLOUD_SPEED_PX_S = 126, 150


@dataclass(frozen=True)
class Flight:
    """What the red balloon does."""

    path: NDArray[np.float64]  # a row a frame: x and y of its middle, and its height
    dives: tuple[tuple[float, float], ...] = ()  # when each starts and ends
    hidden: tuple[float, ...] = ()  # when a cloud passes in front of it


def eased(time: NDArray[np.float64], start: float, end: float) -> NDArray[np.float64]:
    """0 before `start`, 1 after `end`, and smooth between."""
    return np.asarray((1 - np.cos(np.pi * np.clip((time - start) / (end - start), 0, 1))) / 2)


def story() -> Flight:
    """The flight that `edgetrack run demo` shows."""
    time, dive = np.arange(16 * FPS) / FPS, (12.0, 14.0)
    x = 90 + 27 * time + 10 * np.sin(0.9 * time)
    y = 215 - 80 * eased(time, 0, 7) + 7 * np.sin(1.3 * time) + 190 * eased(time, *dive)
    return Flight(np.column_stack([x, y, 64 + 36 * eased(time, 0.5, 6.5)]), dives=(dive,), hidden=(8.0,))


class Scene:
    """Iterating gives each frame and its time."""

    size, fps = (WIDTH, HEIGHT), FPS

    def __init__(self, flight: Flight | None = None) -> None:
        self.flight = flight or story()
        self.count = len(self.flight.path)
        self.box = self.true_box(0)
        self._landscape, self._cloud = landscape(WIDTH, HEIGHT), cloud(round(CLOUD_HEIGHT_PX / 0.6))
        self._red = balloon(100, [(48, 44, 232), (228, 244, 255)], banded=False)
        self._others = [  # sprite, x at the start, y, speed in px/s
            (balloon(40, [(170, 90, 130), (220, 190, 235)], banded=False), 560, 270, -9),
            (balloon(54, [(150, 150, 20), (215, 240, 240)], banded=True), 300, 200, -24),
            (balloon(66, [(40, 190, 255), (150, 80, 30)], banded=True), 500, 85, -13),
        ]

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        return ((self.render(index), index / FPS) for index in range(self.count))

    def true_box(self, index: int) -> tuple[float, float, float, float]:
        x, y, height = self.flight.path[index].tolist()
        return x - height * BALLOON_ASPECT / 2, y - height / 2, height * BALLOON_ASPECT, height

    def render(self, index: int) -> Image:
        frame, time = self._landscape.copy(), index / FPS
        for sprite, x, y, speed in self._others:
            wrapped = (x + speed * time + 50) % (WIDTH + 100) - 50
            paste(frame, sprite, wrapped, y + 9 * np.sin(0.6 * time + x), len(sprite))
        paste(frame, self._red, *self.flight.path[index])
        for moment in self.flight.hidden:
            if abs(time - moment) * CLOUD_SPEED_PX_S < 2 * WIDTH:
                x, y, _ = self.flight.path[round(moment * FPS)]
                paste(frame, self._cloud, x + CLOUD_SPEED_PX_S * (moment - time), y - 4, CLOUD_HEIGHT_PX)
        return frame


class Demo(Source):
    name, size = "demo", (WIDTH, HEIGHT)

    def __init__(self, flight: Flight | None = None, fps: float | None = None) -> None:
        self._scene, self._fps = Scene(flight), fps or FPS
        self.length, self.boxes = self._scene.count, (self._scene.box,)
        self.models = (str(MODEL),)

    def __iter__(self) -> Iterator[tuple[Image, float]]:
        return ((self._scene.render(index), index / self._fps) for index in range(self._scene.count))
