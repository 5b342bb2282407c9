"""`--video`: the pictures of a log with its results drawn on them."""

import os
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np

from edge.errors import InputError
from edge.files import replacing
from edge.geometry import Image
from edge.history.footage import Footage
from edge.messages import Message
from edge.outputs.log.reader import OnDamage
from edge.outputs.pictures import shrunk
from edge.page.view import view_of
from edge_tools.narrator import event_name
from edge_tools.replay.selection import Run
from edge_tools.replay.wording import clock, with_progress

CODECS = {".webm": "VP80", ".mp4": "mp4v", ".avi": "MJPG"}  # what every OpenCV can write; browsers play only the first
LONGEST_SIDE_PX = 1280  # VP8 takes a tenth of a second for a 1080p frame
FULL_BYTES = 1 << 20
LONGEST_HOLD_S = 1.0  # a longer gap between pictures is cut out
# Blue, green, red; like the page's.
COLOURS = ((153, 211, 52), (248, 189, 56), (21, 204, 250), (252, 132, 192), (60, 146, 251), (182, 114, 244))
ALERT, PLAIN, INK = (133, 113, 251), (240, 232, 226), (20, 15, 12)
ZONE_COLOURS = {"occupied": ALERT, "unknown": (36, 191, 251)}


def write_video(path: Path, runs: Iterable[tuple[Run, Footage]], on_damage: OnDamage) -> int:
    """Gives the number of pictures. It plays at the speed of life, at the size and rate that it begins with."""
    if not (codec := CODECS.get(path.suffix.lower())):
        raise InputError(f"the name of the video must end in one of {', '.join(CODECS)}, and {path.name} does not")
    pictures = chain.from_iterable(_pictures(run, footage, on_damage) for run, footage in runs)
    first = list(islice(pictures, 15))
    if not first:
        raise InputError("there are no pictures to draw on: give the video with --source, or turn on [clips]")
    gaps = [b[0] - a[0] for a, b in pairwise(first) if 0 < b[0] - a[0] <= LONGEST_HOLD_S]
    fps = min(round(1 / median(gaps), 2), 120) if gaps else 1.0
    height, width = (max(side // 2 * 2, 2) for side in first[0][1].shape[:2])
    with replacing(path) as scratch:
        writer = _open_quietly(scratch, codec, fps, (width, height))
        if not writer.isOpened():
            raise OSError(f"cannot write {path}: the folder is closed to you, or this OpenCV has no {codec}")
        count, written, played_s, last = 0, 0, 0.0, first[0][0] - 1 / fps
        for time, image in chain(first, pictures):
            played_s += time - last if 0 <= time - last <= LONGEST_HOLD_S else 1 / fps
            count, last = count + 1, time
            while written < round(played_s * fps):
                writer.write(cv2.resize(image, (width, height)))
                written += 1
        writer.release()
        if shutil.disk_usage(scratch).free < FULL_BYTES:  # OpenCV reports no failure to write
            raise OSError(f"cannot write {path}: the disk is full")
    return count


def _open_quietly(path: Path, codec: str, fps: float, size: tuple[int, int]) -> cv2.VideoWriter:
    """OpenCV prints that WebM does not support VP8's tag, whatever its log level, and then writes it well."""
    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        return cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*codec), fps, size)
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def _pictures(run: Run, footage: Footage, on_damage: OnDamage) -> Iterator[tuple[float, Image]]:
    hello: Message = {}
    for message in with_progress(run.messages({"hello", "frame"}, on_damage), "Writing the video", every=10):
        if message["type"] == "hello":
            hello = message
        elif (image := footage.image(message)) is not None:
            yield message["time"], draw(shrunk(image, LONGEST_SIDE_PX), view_of(hello, message, {}))


def draw(image: Image, view: Message) -> Image:
    scale = image.shape[1] / view["size"][0]

    def outline(points: Any, colour: tuple[int, ...], thickness: int, name: str = "") -> None:
        pixels = np.round(np.array(points, float) * scale).astype(np.int32)
        cv2.polylines(image, [pixels], len(pixels) > 2, colour, thickness, cv2.LINE_AA)
        if name:
            top, left = min((y, x) for x, y in pixels.tolist())
            _tag(image, name, left, top, colour)

    for zone in view["zones"]:
        outline(zone["points"], ZONE_COLOURS.get(zone["state"], PLAIN), 1, zone["name"])
    lost = []
    for target in view["targets"]:
        name = " ".join(filter(None, [f"#{target['id']}", target.get("class")]))
        if target["box"]:
            (x, y, w, h), colour = target["box"], COLOURS[(target["id"] - 1) % len(COLOURS)]
            outline([(x, y), (x + w, y), (x + w, y + h), (x, y + h)], colour, 2, f"{name} {target['confidence']:.0%}")
            if target.get("angle") is not None:
                middle, turn = np.array([x + w / 2, y + h / 2]), np.radians(target["angle"])
                outline([middle, middle + np.array([np.sin(turn), -np.cos(turn)]) * min(w, h) / 2], colour, 2)
        else:
            lost.append((f"{name} lost", ZONE_COLOURS["unknown"]))
    alerts = [(f"{event_name(event)} #{event['target']}", ALERT) for event in view["under_way"]]
    for row, (text, tone) in enumerate([(clock(view["time"]), PLAIN), *alerts, *lost], 1):
        _tag(image, text, 6, 4 + 22 * row, tone)
    return image


def _tag(image: Image, text: str, left: int, bottom: int, colour: tuple[int, ...]) -> None:
    font = (cv2.FONT_HERSHEY_SIMPLEX, 0.45)
    width = cv2.getTextSize(text, *font, 1)[0][0] + 8
    left, bottom = max(min(left, image.shape[1] - width), 0), min(max(bottom - 2, 18), image.shape[0] - 1)
    cv2.rectangle(image, (left, bottom - 18), (left + width, bottom), colour, cv2.FILLED)
    cv2.putText(image, text, (left + 4, bottom - 5), *font, INK, 1, cv2.LINE_AA)
