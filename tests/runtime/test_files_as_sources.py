"""Videos and folders of images, as phones, cameras and people make them."""

import os
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from edge.config import load_config
from edge.sources import open_source

BLUE = (255, 0, 0)


def picture(size=(180, 144), seed=0):
    """Dark noise with a blue top left corner."""
    image = np.random.default_rng(seed).integers(0, 60, (size[1], size[0], 3), np.uint8)
    image[:20, :40] = BLUE
    return image


def record(path, times_ms=None, codec="libx264", pixels="yuv420p", size=(180, 144), container=None):
    options = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", format=container, options=options) as out:
        stream = out.add_stream(codec, rate=30)
        stream.width, stream.height, stream.pix_fmt = *size, pixels
        if times_ms:
            stream.codec_context.time_base = stream.time_base = Fraction(1, 1000)
        for index in range(len(times_ms) if times_ms else 60):
            frame = av.VideoFrame.from_ndarray(picture(size, index), "bgr24")
            if times_ms:
                frame.pts, frame.time_base = times_ms[index], Fraction(1, 1000)
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
    return path


def read(path, **settings):
    source = open_source(load_config({"source": path, **settings}))
    images, times = zip(*source, strict=True)
    source.close()
    return source, images, list(times)


@pytest.mark.parametrize(
    ("matrix", "size", "corner"),
    [
        ((0, 1, -1, 0), (144, 180), (2, -3)),
        ((-1, 0, 0, -1), (180, 144), (-3, -3)),
        ((0, -1, 1, 0), (144, 180), (-3, 2)),
    ],
    ids=["90", "180", "270"],
)
def test_a_phones_video_is_turned_as_a_player_turns_it(tmp_path, matrix, size, corner):
    data = bytearray(record(tmp_path / "phone.mp4").read_bytes())
    a, b, c, d = (n << 16 for n in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    (tmp_path / "phone.mp4").write_bytes(data)
    source, images, _ = read(tmp_path / "phone.mp4")
    assert source.size == size == images[0].shape[1::-1]
    assert images[0][corner][0] > 200


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_a_varying_rate_gives_true_times(tmp_path, suffix):
    times_ms = [*range(0, 300, 10), *range(300, 6300, 200)]
    source, _, times = read(record(tmp_path / f"video{suffix}", times_ms))
    assert times == pytest.approx([time / 1000 for time in times_ms])
    assert source.problem is None


def test_the_untimed_last_frames_of_an_avi_keep_the_pace(tmp_path):
    assert read(record(tmp_path / "video.avi"))[2] == pytest.approx([index / 30 for index in range(60)])


@pytest.mark.parametrize("name", ["video.h264", "video.bin"])
def test_a_bare_stream_asks_for_its_rate(tmp_path, name):
    path = record(tmp_path / name, container="h264")
    with pytest.raises(ValueError, match="--fps"):
        read(path)
    assert read(path, fps=12)[2] == pytest.approx([index / 12 for index in range(60)])


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_a_cut_video_is_read_up_to_the_cut_which_is_reported(tmp_path, suffix):
    path = record(tmp_path / f"video{suffix}")
    assert read(path)[0].problem is None
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    source, images, _ = read(path)
    assert 20 < len(images) < 40
    assert "cut off" in source.problem


@pytest.mark.parametrize(("pixels", "width"), [("bgr24", 180), ("bgr24", 181), ("bgra", 180), ("gray", 180)])
def test_an_uncompressed_avi_whose_rows_go_upwards(tmp_path, pixels, width):
    path = record(tmp_path / "old.avi", codec="rawvideo", pixels=pixels, size=(width, 144))
    downwards = read(path)[1]
    data = bytearray(path.read_bytes())
    header = data.index(b"strf") + 8
    struct.pack_into("<i", data, header + 8, 144)  # a positive height
    struct.pack_into("<i", data, header + 16, 0)  # no compression
    path.write_bytes(data)
    _, images, times = read(path)
    assert times == pytest.approx([index / 30 for index in range(60)])
    assert np.array_equal(images[7], downwards[7][::-1])


@pytest.mark.parametrize("content", [b"", b"not a video\n" * 100])
def test_what_is_no_video_is_refused(tmp_path, content):
    (tmp_path / "video.mp4").write_bytes(content)
    with pytest.raises(ValueError, match="not a video"):
        read(tmp_path / "video.mp4")


def test_images_come_in_natural_order_and_other_files_are_skipped(tmp_path):
    for level, name in enumerate(["img1.png", "IMG2.PNG", "Img10.bmp", "img11.png", "img100.png"]):
        cv2.imwrite(str(tmp_path / name), np.full((40, 60), level, np.uint8))
    for name in ("groundtruth.txt", "Thumbs.db", "._img1.png"):
        (tmp_path / name).write_text("other")
    (tmp_path / "folder.png").mkdir()
    source, images, times = read(tmp_path)
    assert [image[0, 0, 0] for image in images] == [0, 1, 2, 3, 4]
    assert times == pytest.approx([index / 30 for index in range(5)])
    assert (source.size, source.problem) == ((60, 40), None)


def test_an_unreadable_image_is_counted_and_keeps_its_place_in_time(tmp_path):
    for name in ("1.png", "3.png"):
        cv2.imwrite(str(tmp_path / name), picture())
    (tmp_path / "2.png").write_text("broken")
    source, _, times = read(tmp_path, fps=1)
    assert (times, source.dropped) == ([0, 2], 1)
    assert "2.png" in source.problem


def test_a_name_that_is_not_utf_8_is_no_crash(tmp_path):
    odd = tmp_path / os.fsdecode(b"caf\xe9.png")
    odd.write_bytes(cv2.imencode(".png", picture())[1].tobytes())
    assert len(read(tmp_path)[1]) == 1
    with pytest.raises(ValueError, match="not UTF-8"):
        read(odd)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no readable images"):
        read(tmp_path)
