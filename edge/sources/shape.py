"""Give a camera's picture the size, rotation and flip that the config asks for."""

import cv2

from edge.geometry import Image
from edge.settings.camera import CameraConfig

_ROTATIONS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def shaped(image: cv2.typing.MatLike, config: CameraConfig) -> Image:
    """The same array, if nothing needs doing."""
    if config.size and config.size != (image.shape[1], image.shape[0]):
        image = cv2.resize(image, config.size)
    if config.rotation:
        image = cv2.rotate(image, _ROTATIONS[config.rotation])
    if config.flip != "none":
        image = cv2.flip(image, int(config.flip == "horizontal"))
    return image  # type: ignore[return-value]
