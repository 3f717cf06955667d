"""`segment` on small scenes, each with one trouble of hard footage."""

import cv2
import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.evaluation import jaccard

SIZE, LENGTH = (160, 120), 24
BALL = Mover(glide((30, 60), (4, 0)), size=(30, 30))
PAN = glide((0, 0), (2, 0.7))


def rendered(movers=(BALL,), length=LENGTH, size=SIZE, **options):
    scene = Scene(list(movers), size=size, length=length, **options)
    return np.float32(list(scene)), np.array(list(scene.truths())) > 0


def noise(shape, sigma, seed=0):
    return np.random.default_rng(seed).normal(0, sigma, shape).astype(np.float32)


def segmented(images, **options):
    return list(vseg.segment(np.uint8(np.clip(images, 0, 255)), threads=1, **options))


def quality(images, truths, **options):
    """The mean J of all objects together, over the frames in which there is one."""
    pairs = zip(segmented(images, **options), truths, strict=True)
    return np.mean([jaccard(frame.labels > 0, truth) for frame, truth in pairs if truth.any()])


def ids_of(frames):
    return {obj.id for frame in frames for obj in frame.objects}


def dim_and_noisy():
    images, truths = rendered()
    return 0.25 * images + 40 + noise(images.shape, 16), truths


def snow():
    images, truths = rendered()
    flakes = np.random.default_rng(0).random((70, 2)) * SIZE
    for index, image in enumerate(images):
        for x, y in (flakes + index * np.array([1, 5])) % SIZE:
            cv2.circle(image, (int(x), int(y)), 2, (255, 255, 255), -1)
    return images, truths


def flicker_bands():
    images, truths = rendered([Mover(glide((-10, 60), (4, 0)), size=(20, 20))])
    images = images.mean(axis=3, keepdims=True).repeat(3, axis=3)
    images[truths] += 45
    phase = np.arange(SIZE[1]) / 7 - np.arange(LENGTH)[:, None] / 2
    return images * (1 + 0.3 * np.sin(phase))[..., None, None], truths


def black_bars():
    images, truths = near_ground()
    bars = [(0, 0), (50, 50), (50, 50)]
    return np.pad(images, [*bars, (0, 0)]), np.pad(truths, bars)


def caption():
    images, truths = rendered(camera=glide((0, 0), (3, 3)))
    images = np.uint8(np.clip(2 * images - 60, 0, 255))
    for image in images:
        for colour, width in ((0, 5), (255, 2)):
            cv2.putText(image, "CAM 12", (12, 108), 0, 0.6, (colour,) * 3, width)
    return images, truths


def water():
    """Ripples that flow every way, and a brown float that drifts with them."""
    rng, (y, x) = np.random.default_rng(0), np.indices(SIZE[::-1], np.float32)
    images, truths = rendered([Mover(glide((70, 60), (1, 0)), size=(30, 24))])
    texture = 128 + 150 * cv2.GaussianBlur(noise(SIZE[::-1], 1), (0, 0), 2)
    swell = 90 * cv2.GaussianBlur(rng.normal(size=(*SIZE[::-1], 2)).astype(np.float32), (0, 0), 9)
    for index, (image, truth) in enumerate(zip(images, truths, strict=True)):
        dx, dy = 3 * swell.transpose(2, 0, 1) * np.float32(np.sin(index / 3 + x / 50))
        waves = cv2.remap(texture, x + dx, y + dy, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        image[~truth] = waves[~truth, None] * (0.5, 0.8, 1)
        image[truth] = image[truth].mean(axis=1, keepdims=True) * (1.3, 0.9, 0.5)
    return images, truths


def time_lapse():
    plate, rng = rendered([], length=1)[0][0], np.random.default_rng(0)
    images, truths = np.repeat(plate[None], LENGTH, 0), np.zeros((LENGTH, *SIZE[::-1]), bool)
    for image, truth in zip(images[3:], truths[3:], strict=True):
        x, y = rng.integers(5, (130, 90))
        truth[y : y + 22, x : x + 22] = True
        image[truth] = rng.permutation([250, 20, 240])
    return images + noise(images.shape, 1), truths


def tiny_ball():
    plate = rendered([], length=1, size=(640, 480))[0][0]
    images, truths = np.repeat(plate[None], 16, 0), np.zeros((16, 480, 640), np.uint8)
    for index, (image, truth) in enumerate(zip(images, truths, strict=True)):
        cv2.circle(truth, (100 + 14 * index, 200 + index**2 // 4), 4, 1, -1)
        image[truth > 0] = (255, 240, 40)
    return images, truths > 0


def hard_shadow_under_a_pan():
    images, truths = rendered(
        [Mover(glide((40, 50), (4, 0.7)), size=(40, 30), shape="box")], camera=PAN
    )
    images = cv2.blur(images.reshape(-1, SIZE[0], 3), (9, 1)).reshape(images.shape)
    for image, truth in zip(images, truths, strict=True):
        image[np.roll(truth, 12, axis=0) & ~truth] *= 0.3
    return images, truths


def high_frame_rate():
    return rendered([Mover(glide((70, 60), (0.08, 0.03)), size=(40, 40))], length=40, noise=1.5)


def a_slow_mover_beside_a_fast_one():
    movers = [
        Mover(glide(start, (speed, 0)), size=(30, 30))
        for start, speed in (((30, 30), 5), ((150, 110), 0.5))
    ]
    return rendered(movers, length=36, size=(240, 160), noise=1.5)


def blank_wall():
    images, truths = rendered(length=12)
    return np.where(truths[..., None], images, 170) + noise(images.shape, 1), truths


def near_ground():
    images, truths = rendered([Mover(glide((30, 50), (3, -1)), size=(30, 30))], camera=PAN)
    images[:, 85:] = rendered([], camera=glide((0, 0), (6, 2.1)), seed=3)[0][:, 85:]
    return images, truths


def switch_to_infrared():
    images, truths = rendered(length=40)
    lamp = np.linspace(1, 0.6, SIZE[0])[:, None]
    images[15:] = lamp * np.sqrt(255 * images[15:].mean(axis=3, keepdims=True))
    return images, truths


def faint_in_fog():
    images, truths = rendered([Mover(glide((-10, 60), (3, 0)), size=(14, 14))])
    return 0.3 * images.mean(axis=3, keepdims=True).repeat(3, axis=3) + 150 + 14 * truths[
        ..., None
    ], truths


@pytest.mark.parametrize(
    ("make", "least", "options"),
    [
        (dim_and_noisy, 0.6, {}),
        (snow, 0.75, {}),
        (flicker_bands, 0.85, {}),
        (black_bars, 0.85, {}),
        (caption, 0.85, {}),
        (water, 0.7, {}),
        (time_lapse, 0.8, {}),
        (time_lapse, 0.8, {"lookahead": "all"}),
        (tiny_ball, 0.7, {"resolution": 120, "lookahead": "all"}),
        (switch_to_infrared, 0.8, {}),
        (hard_shadow_under_a_pan, 0.72, {}),
        (high_frame_rate, 0.85, {}),
        (high_frame_rate, 0.85, {"lookahead": "all"}),
        (a_slow_mover_beside_a_fast_one, 0.85, {}),
        (blank_wall, 0.85, {}),
        (near_ground, 0.8, {}),
        (faint_in_fog, 0.6, {}),
    ],
)
def test_the_movers_are_found(make, least, options):
    assert quality(*make(), **options) > least


@pytest.mark.parametrize("speed", [0.05, 0.12, 0.2, 0.45])
def test_a_dull_mover_is_found_however_slow(speed):
    mover = Mover(glide((50, 60), (speed, 0)), size=(40, 40))
    images, truths = rendered([mover], length=40, noise=1.5)
    assert quality(0.3 * images + 90, truths) > 0.9


def test_a_dissolve_ends_the_ids():
    first, second = rendered(length=30)[0], rendered(length=30, seed=5)[0]
    share = np.linspace(-1, 2, 30).clip(0, 1)[:, None, None, None]
    images = first + share * (second - first)
    frames = segmented(images)
    assert (ids_of(frames[:9]), ids_of(frames[22:])) == ({1}, {2})


def test_a_school_of_tiny_fish_gets_an_id_each():
    images = 200 + noise((24, 480, 640, 1), 2).repeat(3, axis=3)
    for index, image in enumerate(images):
        for fish in range(12):
            x, y = (
                60 + 130 * (fish % 4) + 5 * index,
                80 + 130 * (fish // 4) + (fish % 3 - 1) * index,
            )
            cv2.ellipse(image, (x, y), (7, 2), 0, 0, 360, (90, 90, 90), -1)
    frames = segmented(images, resolution=120)
    assert len(ids_of(frames)) == len(frames[-1].objects) == 12
    assert jaccard(frames[-1].labels > 0, images[-1, ..., 0] < 100) > 0.8
    assert frames[-1].objects[0].motion[0] == pytest.approx(5, abs=2)
    assert not ids_of(segmented(images, resolution=120, min_area=800))


def test_a_tank_of_fish_too_small_for_the_usual_size_needs_no_options():
    images = 200 + noise((16, 1200, 1200, 1), 1).repeat(3, axis=3)
    for index, image in enumerate(images):
        for fish in range(8):
            x, y = 400 + 90 * (fish % 4) + 3 * index, 500 + 70 * (fish // 4) + fish % 2 * index
            cv2.ellipse(image, (x, y), (9, 3), 0, 0, 360, (90, 90, 90), -1)
    frames = segmented(images, lookahead="all")
    assert len(ids_of(frames)) == len(frames[8].objects) == 8


def test_fine_snow_is_no_swarm_of_objects():
    images = np.repeat(rendered([], length=1, size=(640, 480))[0], 14, 0)
    flakes = np.random.default_rng(0).random((40, 2)) * (640, 400)
    for index, image in enumerate(images):
        for x, y in flakes + index * np.array([2, 9]):
            cv2.circle(image, (int(x), int(y)), 2, (255, 255, 255), -1)
    assert not ids_of(segmented(images, resolution=120))


@pytest.mark.parametrize("resolution", [8, 2.5, "240"])
def test_a_resolution_that_cannot_be_is_refused(resolution):
    with pytest.raises(vseg.VsegError, match="resolution must be 32 or more"):
        vseg.Segmenter(resolution=resolution)
