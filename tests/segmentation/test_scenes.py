"""What a viewer expects of `segment`, on rendered scenes."""

import cv2
import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide, through
from vseg.evaluation import davis2017, jaccard

PAN = glide((0, 0), (1.7, 0.3))
BALL = Mover(glide((70, 80), (3, 0)))
CRATE = Mover(glide((250, 170), (-2, 0)), size=(70, 50), shape="box")


def score(scene, **options):
    return davis2017([frame.labels for frame in vseg.segment(scene, **options)], scene.truths())


def assert_all_found(scene, least=0.85, **options):
    result = score(scene, **options)
    assert min(obj.j for obj in result.objects.values()) > least
    assert result.spare_ids == 0


def ids_of(frames):
    return {obj.id for frame in frames for obj in frame.objects}


def displaced(image, dx, dy):
    y, x = np.indices(image.shape[:2], np.float32)
    maps = np.float32(x + dx), np.float32(y + dy)
    return cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def shaken(images):
    rng = np.random.default_rng(0)
    return [displaced(image, *rng.normal(0, 2, 2)) for image in images]


def flickering(images):
    gains = (1 + 0.25 * np.sin(index / 4) + 0.3 * (index > 15) for index in range(len(images)))
    return [
        cv2.convertScaleAbs(image, alpha=gain) for image, gain in zip(images, gains, strict=True)
    ]


def swaying(images):
    y, x = np.indices(images[0].shape[:2])
    crown = np.exp(-((((x - 200) / 70) ** 2 + ((y - 90) / 50) ** 2) ** 2))
    return [
        displaced(image, 2 * crown * np.sin(index / 3 + y / 40), crown * np.cos(index / 4))
        for index, image in enumerate(images)
    ]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Scene(),
        lambda: Scene(camera=PAN),
        lambda: Scene(camera=glide((0, 0), (-4, 1), spin=0.4), noise=3),
        lambda: Scene(noise=12),
        lambda: np.uint8(np.random.default_rng(0).normal(128, 5, (24, 120, 160, 3))),
        lambda: shaken(list(Scene(noise=2))),
        lambda: flickering(list(Scene(noise=2))),
        lambda: swaying(list(Scene(noise=2, length=36))),
    ],
    ids=["still", "pan", "roll", "noise", "noise alone", "shake", "exposure", "foliage"],
)
def test_nothing_moving_means_nothing_found(make):
    frames = list(vseg.segment(make()))
    assert len(frames) >= 24
    assert not any(frame.labels.any() or frame.objects for frame in frames)


@pytest.mark.parametrize("options", [{}, {"lookahead": 1}, {"preset": "fast"}], ids=str)
def test_two_objects_get_two_ids(options):
    assert_all_found(Scene([BALL, CRATE], camera=PAN, noise=2), least=0.8, **options)


@pytest.mark.parametrize("noise", [0, 3])
def test_objects_before_a_blank_wall(noise):
    scene, rng = Scene([BALL, CRATE], length=16), np.random.default_rng(0)
    images = [
        np.uint8(
            np.clip(
                np.where(truth[..., None], image, 170) + rng.normal(0, noise, image.shape), 0, 255
            )
        )
        for image, truth in map(scene.render, range(16))
    ]
    result = davis2017([frame.labels for frame in vseg.segment(images)], scene.truths())
    assert result.j > 0.85
    assert result.spare_ids == 0


def test_a_small_dull_object_in_an_empty_sky():
    images = np.full((16, 240, 320, 3), 180, np.uint8)
    for index, image in enumerate(images):
        image[100:112, 60 + 3 * index : 72 + 3 * index] = 140
    found = [frame.labels for frame in vseg.segment(images)]
    assert davis2017(found, np.int32(images[..., 0] < 180)).j > 0.7


def test_a_turning_object_is_one():
    star = Mover(glide((160, 120), spin=4), size=(130, 130), shape="star")
    assert_all_found(Scene([star], camera=PAN))


def test_slow_beside_fast_and_small_beside_large():
    fast = Mover(glide((40, 60), (9, 0)), size=(90, 70))
    slow = Mover(glide((240, 180), (-0.6, 0)), shape="box")
    small = Mover(glide((50, 190), (2, 0)), size=(16, 16), look=4)
    assert_all_found(Scene([fast, slow, small], noise=2), least=0.7)


def test_objects_enter_and_leave_at_the_edge():
    entering = Mover(glide((-50, 200), (8, 0)), size=(90, 70), shape="box")
    leaving = Mover(glide((90, 60), (-5, 0)))
    assert_all_found(Scene([entering, leaving], camera=PAN, length=30), least=0.8)


def test_crossing_objects_keep_their_ids():
    movers = [Mover(glide((60, 110), (6, 0))), Mover(glide((260, 125), (-5, 0)), shape="box")]
    assert_all_found(Scene(movers, camera=glide((0, 0), (0.8, 0)), length=36))


def test_objects_that_touch_from_the_start_are_told_apart():
    behind = Mover(glide((140, 110), (-2.5, 0)), size=(100, 90))
    in_front = Mover(glide((160, 135), (2.5, 0.5)), size=(90, 80), shape="box")
    assert_all_found(Scene([behind, in_front]), least=0.8, lookahead="all")


def test_an_object_that_is_hidden_for_a_moment_gets_its_id_back():
    small = Mover(glide((40, 120), (6, 0)), size=(36, 36))
    large = Mover(glide((190, 120), (-1.5, 0)), size=(90, 90), shape="box")
    assert_all_found(Scene([small, large], length=44), least=0.8)


@pytest.mark.parametrize("camera", [glide((0, 0)), glide((0, 0), (0.8, 0.2))], ids=["fixed", "pan"])
def test_an_object_that_stops_stays_and_leaves_no_ghost(camera):
    route = through({0: (80, 120), 12: (150, 120), 50: (150, 120), 68: (270, 130)})
    scene = Scene([Mover(route, shape="star", size=(70, 60))], camera=camera, length=68, noise=2)
    frames = list(vseg.segment(scene))
    assert ids_of(frames) == {1}
    assert min(map(jaccard, (frame.labels for frame in frames), scene.truths())) > 0.8
    assert [frames[index].objects[0].moving for index in (6, 20, 45, 60)] == [1, 0, 0, 1]


def test_a_resting_object_outlasts_another_that_passes_over_it():
    resting = Mover(through({0: (110, 120), 12: (170, 120)}), size=(36, 36))
    passing = Mover(glide((380, 120), (-5, 0)), size=(130, 80), shape="box")
    scene = Scene([resting, passing], length=72, noise=2)
    frames = list(vseg.segment(scene))
    assert ids_of(frames) == {1, 2}
    assert jaccard(frames[-1].labels == 1, scene.render(71)[1] == 1) > 0.85


def test_a_parked_object_that_drives_off_leaves_no_ghost():
    parked = Mover(through({26: (80, 120), 56: (220, 120)}), size=(80, 56), shape="box")
    scene = Scene([parked], length=56, noise=2)
    frames, truths = list(vseg.segment(scene)), list(scene.truths())
    assert ids_of(frames) == {1}
    assert min(jaccard(frames[index].labels, truths[index]) for index in range(32, 56)) > 0.85


def test_the_camera_may_start_and_stop():
    assert_all_found(Scene([BALL], camera=through({12: (0, 0), 26: (50, 8)}), length=40, noise=2))


def test_a_shadow_stays_out_of_the_mask():
    scene = Scene([Mover(glide((-40, 90), (6, 0)))], length=40, noise=2)
    images, truths = list(scene), list(scene.truths())
    for image, truth in zip(images, truths, strict=True):
        shade = cv2.GaussianBlur(np.roll(truth, 36, axis=0).astype(np.float32), (0, 0), 2)
        image[:] = image * (1 - 0.35 * shade * (truth == 0))[..., None]
    assert davis2017([frame.labels for frame in vseg.segment(images)], truths).j > 0.8


@pytest.mark.parametrize("between", [0, 1, 3], ids=["cut", "black frame", "black frames"])
def test_no_id_crosses_a_cut(between):
    first, second = Scene([BALL], length=14), Scene([BALL], length=14, seed=5, camera=PAN)
    black = [np.zeros((240, 320, 3), np.uint8)] * between
    frames = list(vseg.segment([*first, *black, *second]))
    expected = [[1]] * 14 + [[]] * between + [[2]] * 14
    assert [[obj.id for obj in frame.objects] for frame in frames] == expected


@pytest.mark.parametrize("copies", [2, 3])
def test_repeated_frames_change_nothing(copies):
    scene = Scene([BALL, CRATE], camera=PAN, length=14, noise=2)
    frames = list(vseg.segment([image for image in scene for _ in range(copies)]))
    result = davis2017([frame.labels for frame in frames[::copies]], scene.truths())
    assert result.j > 0.85
    assert ids_of(frames) == {1, 2}
    assert all(obj.moving for frame in frames[2 * copies :] for obj in frame.objects)


def test_near_ground_with_parallax_is_background():
    far, near = Scene([BALL], camera=PAN), Scene(camera=glide((0, 0), (5.1, 0.9)), seed=3)
    images = [np.vstack([upper[:170], lower[170:]]) for upper, lower in zip(far, near, strict=True)]
    result = davis2017([frame.labels for frame in vseg.segment(images)], far.truths())
    assert result.j > 0.85
    assert result.spare_ids == 0


def test_objects_report_their_place_and_motion():
    scene = Scene([Mover(glide((200, 200), (6, -2)), size=(120, 90))], size=(854, 480), length=10)
    frame, truth = list(vseg.segment(scene))[5], scene.render(5)[1]
    (found,) = frame.objects
    assert jaccard(frame.labels, truth) > 0.96
    assert found.area == np.count_nonzero(frame.labels)
    assert found.box == pytest.approx(cv2.boundingRect(truth.astype(np.uint8)), abs=3)
    assert found.centroid == pytest.approx((230, 190), abs=2)
    assert found.motion == pytest.approx((6, -2), abs=0.7)
