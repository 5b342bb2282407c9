"""The pictures that the demo scene is made of. Each is drawn once; colours are B, G, R."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.geometry import Image

Colour = tuple[int, int, int]
BALLOON_ASPECT = 0.72  # width over height


def landscape(width: int, height: int) -> Image:
    """Ridges over a lake at dawn."""
    rng = np.random.default_rng(4)
    shore = int(0.86 * height)
    stops, sky = [0, 0.45, 0.72, 0.86], [(150, 96, 52), (205, 170, 150), (170, 196, 250), (140, 200, 255)]
    rows = np.stack([np.interp(np.linspace(0, 1, height), stops, shade) for shade in zip(*sky, strict=True)], axis=1)
    image = np.repeat(rows.astype(np.uint8)[:, None], width, axis=1)
    cv2.circle(image, (int(0.23 * width), int(0.66 * height)), height // 16, (215, 240, 255), -1, cv2.LINE_AA)
    x = np.linspace(0, 1, width)
    for level, relief, colour in (
        (0.70, 0.07, (178, 150, 176)),
        (0.77, 0.05, (146, 112, 124)),
        (0.83, 0.025, (96, 76, 66)),
    ):
        waves = sum(np.interp(x, np.linspace(0, 1, n), rng.uniform(-1, 1, n)) * (7 / n) ** 1.1 for n in (7, 19, 53))
        ridge = np.column_stack([x * width, (level + relief * waves) * height])
        outline = np.vstack([ridge, [(width, height), (0, height)]])
        cv2.fillPoly(image, [(outline * 16).astype(np.int32)], colour, cv2.LINE_AA, shift=4)
    mirrored = cv2.resize(image[shore - 1 : shore // 2 : -1], (width, height - shore), interpolation=cv2.INTER_AREA)
    ripples = rng.uniform(0.74, 0.82, (height - shore, 1, 1))
    image[shore:] = cv2.blur(mirrored, (15, 1)) * ripples + (32, 16, 0)
    return image


def balloon(height: int, colours: Sequence[Colour], banded: bool) -> Image:
    """A hot-air balloon in premultiplied BGRA, with upright gores or level bands."""
    rows = 3 * height  # drawn large and shrunk, for smooth edges
    columns = round(rows * BALLOON_ASPECT)
    y, x = np.linspace(0, 1, rows, dtype=np.float32)[:, None], np.linspace(-1, 1, columns, dtype=np.float32)
    dome = np.sqrt(np.clip(1 - (y / 0.34 - 1) ** 2, 1e-6, 1))
    taper = 0.18 + 0.82 * np.cos(np.clip((y - 0.34) / 0.46, 0, 1) * np.pi / 2).clip(0) ** 1.15
    across = x / np.where(y < 0.34, dome, taper)
    longitude = np.arcsin(np.clip(across, -1, 1))
    stripe = (y * 9 - 0.5 * np.cos(longitude) + 1 if banded else longitude * 7 / np.pi + 3.5).astype(int)
    light = 0.62 + 0.38 * np.cos(longitude + 0.45).clip(0) - 0.18 * y
    sprite = np.full((rows, columns, 4), 255, np.uint8)
    sprite[..., :3] = np.array(colours, np.float32)[stripe % len(colours)] * light[..., None]
    sprite[(np.abs(across) > 1) | (y > 0.8)] = 0
    sprite[(y > 0.8) & (np.abs(np.abs(x) - (0.17 - 0.4 * (y - 0.8))) < 0.018)] = (40, 45, 60, 255)
    sprite[(y > 0.89) & (np.abs(x) < 0.15)] = (36, 62, 104, 255)
    return _shrunk(sprite, 3)


def cloud(width: int) -> Image:
    """An opaque cloud in premultiplied BGRA."""
    columns, rows = 2 * width, round(1.2 * width)
    mask = np.zeros((rows, columns), np.uint8)
    for x, y, radius in (
        (0.14, 0.45, 0.125),
        (0.3, 0.33, 0.17),
        (0.52, 0.25, 0.23),
        (0.73, 0.37, 0.16),
        (0.88, 0.47, 0.105),
    ):
        cv2.circle(mask, (int(x * columns), int(y * columns)), int(radius * columns), 255, -1)
    mask[int(0.4 * columns) : int(0.575 * columns), int(0.14 * columns) : int(0.88 * columns)] = 255
    shade = np.linspace((255, 250, 250, 255), (226, 214, 240, 255), rows, dtype=np.float32)[:, None]
    return _shrunk((shade * (mask[..., None] > 0)).astype(np.uint8), 2)


def _shrunk(sprite: Image, factor: int) -> Image:
    return np.asarray(cv2.resize(sprite, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA), np.uint8)


def paste(frame: Image, sprite: Image, x: float, y: float, height: float) -> None:
    """Draw a sprite of this height with its middle at (x, y), to a fraction of a pixel."""
    scale = height / sprite.shape[0]
    width = scale * sprite.shape[1]
    left, top = max(int(x - width / 2) - 1, 0), max(int(y - height / 2) - 1, 0)
    patch = frame[top : max(int(y + height / 2) + 2, 0), left : max(int(x + width / 2) + 2, 0)]
    if patch.size:
        placing = np.array([[scale, 0, x - width / 2 - left], [0, scale, y - height / 2 - top]])
        placed = cv2.warpAffine(sprite, placing, (patch.shape[1], patch.shape[0]))
        clear = cv2.cvtColor(255 - placed[..., 3], cv2.COLOR_GRAY2BGR)
        patch[:] = cv2.add(cv2.multiply(patch, clear, scale=1 / 255), cv2.cvtColor(placed, cv2.COLOR_BGRA2BGR))
