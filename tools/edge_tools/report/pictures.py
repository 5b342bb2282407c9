"""The page's pictures: events from clips or the source video, the empty scene, and the heat map."""

from base64 import b64encode
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest

import cv2
import numpy as np

from edge.geometry import Image
from edge.history.footage import Footage
from edge.outputs.log import first_time
from edge.outputs.pictures import decode, encode, shrunk
from edge_tools.replay.selection import Run
from edge_tools.report.board import Board, Scene, Sighting
from edge_tools.report.traffic import HEAT_CELLS, Traffic

EVENT_PX, SCENE_PX = 400, 800
BACKGROUND_PICTURES = 7  # their median shows the scene without those who pass through
BLUR_CELLS = 1.6


def address(data: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{b64encode(data).decode()}"


class Album:
    """Keeps one run's footage open at a time."""

    def __init__(self) -> None:
        self._open: tuple[str, Footage] | None = None

    def of_events(self, board: Board, most: int) -> list[tuple[Sighting, bytes]]:
        """The latest events that have a picture, with each kind taking turns so that a rare one is not crowded out."""
        rare_first = sorted(board.latest.values(), key=len)
        turns = filter(None, chain.from_iterable(zip_longest(*map(reversed, rare_first))))
        pictured = ((one, self._at(one.run, one.event["time"])) for one in turns)
        found = ((one, encode(shrunk(image, EVENT_PX))) for one, image in pictured if image is not None)
        return sorted(islice(found, most), key=lambda pair: pair[0].order)

    def background(self, scene: Scene) -> bytes | None:
        found = (image for run in reversed(scene.runs) for image in self._spread(run) if image is not None)
        images = [shrunk(image, SCENE_PX) for image in islice(found, BACKGROUND_PICTURES)]
        alike = [image for image in images if image.shape == images[0].shape]
        return encode(np.sort(alike, axis=0)[len(alike) // 2]) if alike else None

    def _spread(self, run: Run) -> Iterator[Image | None]:
        if self._footage(run).whole:
            last = first_time(run.segments[-1]) or 0.0
            times = [frame["time"] for frame in run.between(last, np.inf, {"frame"})]
        else:
            starts = [start for clip in run.clips if (start := first_time(clip)) is not None]
            times = [start for start in starts if run.spans[0][0] <= start <= run.spans[0][1]] or starts
        return (self._at(run, time) for time in times[:: len(times) // BACKGROUND_PICTURES or 1])

    def _at(self, run: Run, time: float) -> Image | None:
        footage = self._footage(run)
        with suppress(ValueError):  # a picture that cannot be decoded is no picture
            if footage.whole:
                return next(map(footage.image, run.between(time, time, {"frame"})), None)
            if found := footage.from_clips(time + 1e-6):
                return decode(found[1])
        return None

    def _footage(self, run: Run) -> Footage:
        if not self._open or self._open[0] != run.key:
            self._open = run.key, Footage(run)
        return self._open[1]


def heat_map(traffic: Traffic) -> bytes:
    """A PNG that is clear where nobody was. By the square root, or one spot where somebody sits would hide the rest."""
    sightings = np.zeros((HEAT_CELLS, HEAT_CELLS), np.float32)
    for cell, count in traffic.heat.items():
        sightings[cell] = count
    smooth = cv2.resize(cv2.GaussianBlur(sightings, (0, 0), BLUR_CELLS), None, fx=2, fy=2)
    heat = np.sqrt(smooth / max(smooth.max(), 1e-9))
    colours = cv2.applyColorMap((60 + 195 * heat).astype(np.uint8), cv2.COLORMAP_INFERNO)
    opacity = (220 * np.clip(2.5 * heat - 0.1, 0, 1)).astype(np.uint8)
    return cv2.imencode(".png", np.dstack([colours, opacity]))[1].tobytes()
