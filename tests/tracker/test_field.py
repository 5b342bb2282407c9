"""What goes wrong for trackers in the field, and what ours does then."""

import math
import tracemalloc

import cv2
import numpy as np
import pytest

from edge.follow.dlcs import MAX_CELLS
from edge.geometry import iou
from tests.tracker.scenes import Sensor, Stage, landscape, paste, started, thing, walk

seeds = pytest.mark.parametrize("seed", range(3))
BOX = (60, 90, 40, 50)


@seeds
def test_a_target_that_walks_out_is_lost_at_once_and_stays_lost(seed):
    stage = Stage(seed, BOX)
    assert all(stage.follows(walk(BOX, (276, 90, 40, 50), 54)))
    stage.follows(walk((276, 90, 40, 50), (320, 90, 40, 50), 11))
    found = [stage.show(None) for _ in range(2000 if seed == 0 else 200)]
    assert not any(found[15:])
    assert stage.tracker.confidence < 0.5


@seeds
@pytest.mark.parametrize("hidden_frames", [5, 30, 120])
def test_it_comes_out_from_behind_a_pillar_and_the_pillar_is_not_learned(seed, hidden_frames):
    pillar = landscape(seed + 100, 60, 240) // 2 + 40
    stage = Stage(seed, BOX, effect=lambda frame: paste(frame, pillar, (140, 0, 60, 240)))
    behind = (150, 90, 40, 50)
    stage.follows(walk(BOX, behind, 30))
    found = [stage.show(behind) for _ in range(hidden_frames)]
    assert not any(found[4:])
    assert all(stage.follows(walk(behind, (270, 90, 40, 50), 40))[-15:])


@seeds
def test_it_leaves_left_and_returns_right_while_another_thing_is_ignored(seed):
    stage = Stage(seed, BOX)
    stage.follows(walk(BOX, (-45, 90, 40, 50), 30))
    own, stage.sprite = stage.sprite, thing(seed + 50)
    assert not any([stage.show(box) for box in walk((-40, 90, 40, 50), (320, 90, 40, 50), 90)][5:])
    stage.sprite = own
    assert all(stage.follows(walk((320, 150, 40, 50), (200, 150, 40, 50), 40))[-15:])


@seeds
def test_a_covered_lens_is_a_loss_and_the_target_is_found_after(seed):
    stage = Stage(seed, BOX)
    stage.follows([BOX] * 20)
    tracker, static = stage.tracker, Sensor(70, seed)
    for level, sensor in (0, np.copy), (255, np.copy), (128, static):
        for _ in range(300 if seed == 0 else 40):
            assert not tracker.update(sensor(np.full((240, 320, 3), level, np.uint8)))[0]
            assert all(map(math.isfinite, (*tracker.box, tracker.confidence, *tracker.look)))
            assert 20 < tracker.box[2] < 80
    assert all(stage.follows([(200, 60, 40, 50)] * 30)[-10:])


@pytest.mark.parametrize(
    "box",
    [
        (50, 200, 500, 10),
        (300, 20, 10, 500),
        (300, 200, 2, 2),
        (0, 0, 640, 560),
        (100.4, 80.7, 33.3, 41.9),
        (-30, 90, 60, 60),
    ],
)
def test_odd_start_boxes_follow_a_sliding_picture(box):
    world = landscape(0, 700, 600)
    tracker = started(world[20:580, 30:670], box)
    for shift in range(1, 11):
        found, _ = tracker.update(world[20 - shift : 580 - shift, 30 - shift : 670 - shift])
        assert found
    x, y, w, h = tracker.box
    assert x + w / 2 == pytest.approx(box[0] + box[2] / 2 + 10, abs=2 + box[2] / 40)
    assert y + h / 2 == pytest.approx(box[1] + box[3] / 2 + 10, abs=2 + box[3] / 40)


def test_every_layout_of_a_grey_clip_is_tracked_alike():
    ground, sprite = landscape(0), thing(0)
    clip = [
        cv2.cvtColor(paste(ground, sprite, box), cv2.COLOR_BGR2GRAY) for box in [BOX, *walk(BOX, (150, 60, 50, 62), 30)]
    ]
    layouts = [
        lambda grey: grey,
        lambda grey: grey[:, :, None],
        lambda grey: cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR),
        lambda grey: cv2.cvtColor(grey, cv2.COLOR_GRAY2BGRA),
        lambda grey: np.pad(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR), ((0, 0), (0, 13), (0, 0)))[:, :320],
        lambda grey: grey[::-1].copy()[::-1],
        np.asfortranarray,
    ]
    tracks = []
    for layout in layouts:
        tracker = started(layout(clip[0]), BOX)
        tracks.append([(tracker.update(layout(frame)), tracker.box) for frame in clip[1:]])
    assert iou(tracks[0][-1][1], (150, 60, 50, 62)) > 0.7
    assert all(track == tracks[0] for track in tracks)


@seeds
def test_colour_turning_grey_at_night(seed):
    stage = Stage(seed, BOX)
    stage.follows(walk(BOX, (120, 90, 40, 50), 30))
    stage.effect = lambda frame: cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    assert all(stage.follows(walk((120, 90, 40, 50), (220, 120, 40, 50), 40))[5:])


@seeds
def test_the_size_follows_a_zoom_and_then_does_not_creep(seed):
    def zoomed(factor):
        return 160 - 32 * factor, 120 - 32 * factor, 64 * factor, 64 * factor

    stage = Stage(seed, zoomed(1))
    for start, end in (1, 3), (3, 0.3), (0.3, 1):
        for factor in np.geomspace(start, end, round(abs(math.log(end / start)) / 0.02)):
            assert stage.show(zoomed(factor))
        assert stage.tracker.box[2] == pytest.approx(64 * end, rel=0.2)
    stage.follows([zoomed(1)] * 100)
    settled = stage.tracker.box
    still = paste(stage.ground, stage.sprite, zoomed(1))
    assert all(stage.tracker.update(stage.sensor(still))[0] for _ in range(10_000 if seed == 0 else 300))
    assert iou(stage.tracker.box, settled) > 0.93


@pytest.mark.parametrize("method", ["dlcs", "dlcs-paper", "scale-dlcs-paper"])
def test_starting_again_is_the_same_as_a_fresh_tracker_in_flat_memory(method):
    ground, other = landscape(0), landscape(1)
    clip = [paste(ground, thing(0), box) for box in [BOX, *walk(BOX, (120, 60, 44, 55), 20)]] + [other] * 3

    def track(tracker):
        return [(tracker.update(frame), tracker.box, tracker.confidence, *tracker.look) for frame in clip[1:]]

    used = started(other, (5, 5, 200, 30), method)
    tracemalloc.start()
    for n in range(1000 if method == "dlcs" else 30):
        used.init(other, (n % 200, n % 100, 10 + n % 90, 100 - n % 80))
        used.update(ground)
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    used.init(clip[0], BOX)
    assert track(used) == track(started(clip[0], BOX, method))
    assert grown < 100_000


@seeds
def test_a_blurred_jolt_of_the_whole_picture(seed):
    stage = Stage(seed, BOX)
    stage.follows([BOX] * 20)
    stage.effect = lambda frame: cv2.blur(np.roll(frame, 20, axis=1), (40, 1))
    stage.show(BOX)
    stage.effect = lambda frame: np.roll(frame, 40, axis=1)
    found = [stage.show(BOX) for _ in range(8)]
    assert all(found[3:])
    assert iou(stage.tracker.box, (100, 90, 40, 50)) > 0.7


@seeds
def test_moving_off_after_a_still_minute_is_no_loss(seed):
    stage = Stage(seed, BOX, start=(55, 85, 50, 60))
    still = paste(stage.ground, stage.sprite, BOX)
    assert all(stage.tracker.update(stage.sensor(still))[0] for _ in range(1800))
    assert all(stage.follows(walk(BOX, (240, 140, 40, 50), 45), least=0.5))


def page_of_text():
    page = np.full((600, 600, 3), 240, np.uint8)
    dice = np.random.default_rng(0)
    for line in range(14, 600, 12):
        words = "".join(dice.choice(list("abcdefghijklmnopqrstuvwxyz     "), 110))
        cv2.putText(page, words, (6, line), cv2.FONT_HERSHEY_PLAIN, 0.7, (20, 20, 20))
    return page


def gravel():
    return np.random.default_rng(0).integers(0, 256, (300, 300, 1), np.uint8).repeat(2, 0).repeat(2, 1).repeat(3, 2)


@pytest.mark.parametrize("texture", [page_of_text, gravel])
def test_a_large_finely_textured_target(texture):
    start = (400, 200, 600, 600)
    stage = Stage(0, start, (1920, 1080), sprite=texture())
    assert all(stage.follows(walk(start, (750, 330, 600, 600), 27), least=0.75))


@seeds
def test_a_dot_of_four_pixels(seed):
    stage = Stage(seed, (100, 100, 4, 4), sprite=np.full((4, 4, 3), 255, np.uint8))
    stage.ground = stage.ground // 4 + 60  # such as a drone against cloud
    stage.tracker.init(stage.film((100, 100, 4, 4)), (100, 100, 4, 4))
    assert all(stage.show(box) for box in walk((100, 100, 4, 4), (190, 140, 4, 4), 60))
    x, y, w, h = stage.tracker.box
    assert math.hypot(x + w / 2 - 192, y + h / 2 - 142) < 3


@seeds
def test_dusk_with_noise(seed):
    stage = Stage(seed, BOX)
    stage.sensor = Sensor(6, seed)
    for box, light in zip(walk(BOX, (240, 120, 40, 50), 120), np.geomspace(1, 0.12, 120), strict=True):
        stage.effect = lambda frame, light=light: cv2.convertScaleAbs(frame, alpha=light)
        assert all(stage.follows([box]))


@seeds
def test_steps_of_exposure(seed):
    stage, here = Stage(seed, BOX), BOX
    for n, gain in enumerate([1, 0.4, 1, 2, 1], 1):
        stage.effect = lambda frame, gain=gain: cv2.convertScaleAbs(frame, alpha=gain)
        path = walk(here, (60 + 40 * n, 90, 40, 50), 20)
        assert all(stage.follows(path))
        here = path[-1]


@seeds
def test_a_pan_tilt_mount_that_steers_on_the_box_settles(seed):
    ground, sprite, sensor = landscape(seed, 900, 600), thing(seed), Sensor()
    view, start = np.array([100.0, 100.0]), (340, 130, 40, 50)

    def film(box):
        x, y = view.round().astype(int)
        return sensor(paste(ground, sprite, box)[y : y + 240, x : x + 320])

    tracker, errors = started(film(start), (240, 30, 40, 50)), []
    for box in walk(start, (600, 330, 40, 50), 50) + [(600, 330, 40, 50)] * 40:
        found, (x, y, w, h) = tracker.update(film(box))
        assert found
        errors.append(np.array([x + w / 2 - 160, y + h / 2 - 120]))
        view += 0.3 * errors[-1]
    assert np.abs(errors[-15:]).max() <= 2
    assert np.abs(view + np.array([160, 120]) - (620, 355)).max() < 5


@seeds
@pytest.mark.parametrize("speed", [1, 3])
def test_a_start_box_far_too_large_follows_the_thing_not_the_background(seed, speed):
    stage = Stage(seed, BOX, start=(48, 75, 64, 80))
    stage.follows([BOX] * 60)
    assert all(stage.follows(walk(BOX, (210, 130, 40, 50), 150 // speed), least=0.3)[-20:])


@seeds
@pytest.mark.parametrize("speed", [1.5, 4])
def test_it_does_not_ride_off_on_a_slow_occluder(seed, speed):
    box = (140, 90, 40, 50)
    stage, van = Stage(seed, box), cv2.convertScaleAbs(landscape(seed + 100, 90, 80), alpha=0.3, beta=180)
    stage.follows([box] * 30)
    for x in np.arange(20, 260, speed):
        stage.effect = lambda frame, x=x: paste(frame, van, (x, 75, 90, 80))
        found = stage.show(box)
        assert not found or iou(stage.tracker.box, box) > 0.2
        assert not (found and 110 < x < 135)
    assert all(stage.follows([box] * 10))


@seeds
def test_a_twin_that_comes_close_while_the_target_is_in_plain_view_is_not_jumped_to(seed):
    stage = Stage(seed, BOX)
    stage.follows([BOX] * 30)
    twin = stage.sprite
    for worn in np.linspace(0, 0.35, 60):  # the twin comes to look more like the target than that itself does
        stage.sprite = cv2.addWeighted(twin, 1 - worn, thing(seed + 50), worn, 0)
        stage.effect = lambda frame: paste(frame, twin, (104, 90, 40, 50))
        assert all(stage.follows([BOX]))


@seeds
def test_a_target_that_walks_out_is_not_found_in_its_twin_who_stayed_behind(seed):
    stage = Stage(seed, BOX, (640, 240), effect=lambda frame: paste(frame, thing(seed), (400, 90, 40, 50)))
    stage.follows(walk(BOX, (-45, 90, 40, 50), 40))
    assert not any(stage.show(None) for _ in range(100))


@seeds
def test_a_target_that_was_at_the_edge_is_found_in_the_middle_after_a_gap_in_the_frames(seed):
    stage = Stage(seed, BOX)
    stage.follows(walk(BOX, (-12, 90, 40, 50), 30))
    assert all(stage.follows([(200, 60, 40, 50)] * 350)[-20:])


def test_most_frames_take_a_glance_and_none_more_than_a_fixed_number_of_windows(monkeypatch):
    stage, cells = Stage(0, BOX), []
    kernels = stage.tracker._recovery.follower.kernels
    observe = kernels.observe

    def counting(*arguments):
        observe(*arguments)
        cells[-1] += arguments[3].columns * arguments[3].rows

    monkeypatch.setattr(kernels, "observe", counting)
    for box in [*walk(BOX, (200, 120, 40, 50), 100), *[None] * 30, *[BOX] * 30]:
        cells.append(0)
        stage.show(box)
    assert np.median(cells[:100]) < MAX_CELLS / 4
    assert max(cells) < 10 * MAX_CELLS
