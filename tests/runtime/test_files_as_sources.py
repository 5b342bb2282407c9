"""Videos and folders of images, as phones, cameras and people make them."""

import os
import struct
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edge
from edge.config import load_config
from edge.sources import open_source
from edge.sources.image_names import in_natural_order
from edge.sources.stamps import Stamped, in_order
from tests.runtime.rig import scene, true_x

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


def numbered(path, codec, pixels):
    """Ten seconds, in which each frame shows its own number."""
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as out:
        stream = out.add_stream(codec, rate=30, options={"g": "30"})
        stream.width, stream.height, stream.pix_fmt = 160, 96, pixels
        for index in range(300):
            image = picture((160, 96), index)
            image[:16] = np.repeat([255 * (index >> bit & 1) for bit in range(10)], 16)[:, None]
            out.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        out.mux(stream.encode())
    return path.read_bytes()


def number_of(image):
    return sum(int(image[8, 16 * bit + 8, 0] > 128) << bit for bit in range(10))


@pytest.mark.parametrize(
    ("name", "codec", "filler"),
    [
        ("a.mp4", "libx264", 1),
        ("a.mkv", "libx264", 1),
        ("a.ts", "libx264", 1),
        ("a.ts", "libx264", 0),
        ("a.avi", "mjpeg", 1),
    ],
)
def test_after_damage_in_the_middle_times_are_true_and_the_loss_is_told(tmp_path, name, codec, filler):
    path = tmp_path / name
    data = numbered(path, codec, "yuvj420p")
    start, length = len(data) * 2 // 5, len(data) // 6
    path.write_bytes(data[:start] + bytes(length * filler) + data[start + length :])
    source, images, times = read(path)
    assert [number_of(image) for image in images[-60:]] == [round(30 * time) for time in times[-60:]]
    assert times == sorted(times) and number_of(images[-1]) == 299
    assert len(images) + source.dropped == 300 and 30 < source.dropped < 100
    assert f"{source.dropped} frames are missing" in source.problem
    if path.suffix in (".mp4", ".avi"):  # in the others it may have been a pause
        assert read(path, fps=10)[2][-1] == pytest.approx(29.9)


def test_recordings_that_were_joined_continue_and_a_cut_stream_is_told(tmp_path):
    data = record(tmp_path / "a.ts").read_bytes()
    (tmp_path / "a.ts").write_bytes(data * 2)
    source, _, times = read(tmp_path / "a.ts")
    assert (times, source.problem) == (pytest.approx([index / 30 for index in range(120)]), None)
    (tmp_path / "a.ts").write_bytes(data[: len(data) // 376 * 188 + 50])
    assert "cut off" in read(tmp_path / "a.ts")[0].problem


@given(st.lists(st.integers(0, 40), max_size=60))
def test_whatever_the_stamps_times_never_go_back(stamps):
    times = [frame.time for frame in in_order((Stamped(None, stamp) for stamp in stamps), 1)]
    assert times == sorted(times)
    assert [frame.time for frame in in_order((Stamped(None, at) for at in sorted({*stamps})), 1)] == sorted({*stamps})


def test_one_wild_stamp_shifts_nothing():
    stamps = [*range(10), 9000, *range(11, 30)]
    assert [frame.time for frame in in_order((Stamped(None, at) for at in stamps), 1)] == [
        at for at in stamps if at < 99
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["0.0", "0.04", "0.08", "0.12", "0.2", "1", "1.04", "10.0"],
        ["cam_1800000000.987654", "cam_1800000001.0321", "cam_1800000001.25", "cam_1800000001.5"],
        ["v1.10_cam1.0.04", "v1.10_cam1.0.2", "v1.10_cam1.0.50"],
        ["2027.01.02_12.00.00.25", "2027.01.02_12.00.00.5"],
        ["30-12-2026_23", "31-12-2026_09", "01-01-2027_00"],
        ["2027.1.9", "2027.1.12"],
        ["0,04", "0,2", "1,5"],
        ["take1.2", "take1.9", "take1.10", "take2.1"],
        ["2027.1.9 9.05.07", "2027.1.9 10.05.07", "2027.1.12 9.05.07"],
    ],
)
def test_names_that_are_times_or_counters(names):
    paths = [Path(f"{name}.jpg") for name in names]
    assert in_natural_order(paths[::-1]) == paths


@given(st.lists(st.floats(0.001, 2e9), unique=True))
def test_names_made_from_the_clock_come_in_order(times):
    assert [float(path.stem) for path in in_natural_order([Path(f"{time}.jpg") for time in times])] == sorted(times)


@pytest.mark.parametrize(
    ("name", "gain", "black"), [("png", 4, 0), ("png", 1, 8000), ("tiff", 0.1, 20.0), ("mkv", 2, 29000)]
)
def test_a_thing_is_picked_up_in_pictures_of_more_than_8_bits(tmp_path, name, gain, black):
    greys = [scene(index)[..., 0].astype(np.float32) * gain + black for index in range(10, 50)]
    deep = [grey.astype(np.float32 if isinstance(black, float) else np.uint16) for grey in greys]
    for one in deep:
        one[:3], one[-1] = 0, 60_000  # a mask, and a row of telemetry
    if name == "mkv":
        with av.open(str(path := tmp_path / "thermal.mkv"), "w") as out:
            stream = out.add_stream("ffv1", rate=30)
            stream.width, stream.height, stream.pix_fmt = 160, 120, "gray16le"
            for frame in [*(av.VideoFrame.from_ndarray(one, "gray16le") for one in deep), None]:
                out.mux(stream.encode(frame))
    else:
        for index, one in enumerate(deep):
            cv2.imwrite(str((path := tmp_path) / f"{index}.{name}"), one)
    _, images, times = read(path)
    assert np.array_equal(images[0][:40], images[-1][:40]), "the background keeps its levels"
    tracks = edge.MultiTracker(motion=True)
    *_, [target] = (tracks.update(image, time) for image, time in zip(images, times, strict=True))
    assert target.box[0] == pytest.approx(true_x(49), abs=5)


@pytest.mark.parametrize("suffix", [".mkv", ".ts"])
def test_a_rate_that_jitters_is_no_loss(tmp_path, suffix):
    times_ms = np.random.default_rng(0).integers(20, 65, 120).cumsum().tolist()
    source, _, times = read(record(tmp_path / f"webcam{suffix}", times_ms), fps=25)
    assert (source.problem, source.dropped, times[-1]) == (None, 0, 119 / 25)


@pytest.mark.parametrize(
    "names", [["a1800000000.5", "a1800000000.75", "a1800000002"], [1800000000500, 1800000000750, 1800000002000]]
)
def test_images_named_by_the_clock_have_its_times(tmp_path, names):
    for name in names:
        cv2.imwrite(str(tmp_path / f"{name}.png"), picture())
    assert (read(tmp_path)[2], read(tmp_path, fps=1)[2]) == ([0, 0.25, 1.5], [0, 1, 2])
