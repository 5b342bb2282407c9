"""Opening a file or a stream with the FFmpeg that is inside OpenCV."""

import os

import cv2

_OPTIONS = {
    "rtsp_flags": "prefer_tcp",  # OpenCV 4.11 would take UDP, which passes no firewall and loses packets
    "fflags": "+sortdts",  # an AVI is then read by its index, so that times stay true after damage
}


def open_ffmpeg(name: str, parameters: list[int]) -> cv2.VideoCapture:
    """OpenCV takes FFmpeg's options from the environment alone. Those that the user has put there stay."""
    given = dict(pair.partition(";")[::2] for pair in os.environ.get("OPENCV_FFMPEG_CAPTURE_OPTIONS", "").split("|"))
    options = (f"{key};{value}" for key, value in (_OPTIONS | given).items() if key)
    os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] = "|".join(options)
    return cv2.VideoCapture(name, cv2.CAP_FFMPEG, parameters)
