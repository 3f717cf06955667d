"""Unusual clips, detections and failures, through both `segment` and `propagate`."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.errors import CountWarning, DamagedInputError
from vseg.evaluation import jaccard
from vseg.progress import reporting_to

UPPER = Mover(glide((20, 22), (3, 0)), size=(26, 24))
LOWER = Mover(glide((108, 58), (-3, 0)), size=(26, 24), shape="box")
SCENE = Scene([UPPER, LOWER], size=(128, 80), length=12, noise=1.5)
IMAGES, TRUTHS = list(SCENE), list(SCENE.truths())

both_lookaheads = pytest.mark.parametrize("lookahead", ["all", 20])


def segmented(images, lookahead, **options):
    return list(vseg.segment(images, lookahead=lookahead, threads=1, **options))


def ids(frames):
    return [[obj.id for obj in frame.objects] for frame in frames]


@pytest.fixture
def folder(tmp_path):
    for index, image in enumerate(IMAGES):
        cv2.imwrite(str(tmp_path / f"{index:02}.png"), image[..., ::-1])
    return tmp_path


@both_lookaheads
def test_two_frames_are_enough(lookahead):
    assert ids(segmented(IMAGES[:2], lookahead)) == [[1, 2]] * 2


@both_lookaheads
def test_a_shot_of_one_frame_has_no_objects_and_ends_the_ids(lookahead):
    flash, after = Scene(size=SCENE.size, length=1, seed=9), replace(SCENE, seed=5, length=6)
    frames = segmented([*IMAGES[:6], *flash, *after], lookahead)
    assert ids(frames) == [[1, 2]] * 6 + [[]] + [[3, 4]] * 6


@both_lookaheads
@pytest.mark.filterwarnings("ignore::vseg.errors.CountWarning")
@pytest.mark.parametrize("size", [(3, 2), (100, 24)], ids=str)
def test_frames_below_the_working_size_get_labels_of_their_own_size(lookahead, size):
    frames = segmented([cv2.resize(image, size) for image in IMAGES[:8]], lookahead, count=1)
    assert [frame.labels.shape for frame in frames] == [size[::-1]] * 8


def test_a_range_of_a_folder_and_of_an_iterator_give_the_same_frames(folder):
    read, pulled = (segmented(each, "all", first=3, last=10) for each in (folder, iter(IMAGES)))
    assert [frame.index for frame in read] == list(range(3, 11))
    assert ids(read) == [[1, 2]] * 8
    for one, other in zip(read, pulled, strict=True):
        np.testing.assert_array_equal(one.labels, other.labels)
        np.testing.assert_array_equal(one.image, IMAGES[other.index])


@both_lookaheads
def test_too_high_a_count_invents_nothing(lookahead):
    with pytest.warns(CountWarning, match="count is 5, .* in frames 0 to 11$"):
        assert ids(segmented(IMAGES, lookahead, count=5)) == [[1, 2]] * 12


@both_lookaheads
def test_a_count_does_not_reach_into_the_ignored_region(lookahead):
    ignored = np.zeros(SCENE.size[::-1], bool)
    ignored[40:] = True
    with pytest.warns(CountWarning):
        frames = segmented(IMAGES, lookahead, count=2, ignore=ignored)
    assert ids(frames) == [[1]] * 12
    assert not any(frame.labels[ignored].any() for frame in frames)


@both_lookaheads
def test_a_box_that_is_given_three_times_is_one_object(lookahead):
    boxes = [np.tile([7.0 + 3 * index, 10, 33 + 3 * index, 34], (3, 1)) for index in range(5)]
    frames = segmented(IMAGES[:5], lookahead, detections=boxes)
    assert ids(frames) == [[1]] * 5
    assert jaccard(frames[4].labels, TRUTHS[4] == 1) > 0.8


@both_lookaheads
def test_ids_skip_255(lookahead):
    grid = np.array([(x, y, x + 8, y + 8) for x in range(0, 200, 10) for y in range(0, 130, 10)])
    ground = Scene(size=(200, 130), length=2, noise=1)
    frames = segmented(ground, lookahead, detections=[grid.astype(float)] * 2)
    assert ids(frames) == [[id for id in range(1, 262) if id != 255]] * 2


def test_ctrl_c_in_the_backward_pass_leaves_every_frame(folder):
    def interrupt(title, done, total):
        if (title, done) == ("following back", 5):
            raise KeyboardInterrupt

    frames = []
    with reporting_to(interrupt), pytest.raises(KeyboardInterrupt):
        frames.extend(vseg.segment(folder, lookahead="all", threads=2))
    assert ids(frames) == [[1, 2]] * 12


@pytest.mark.parametrize("keys", [(0,), (4,), (7,), (0, 7), (0, 10)], ids=str)
def test_propagate_delivers_the_frames_before_damage(folder, keys):
    (folder / "08.png").write_bytes(b"not an image")
    results = vseg.propagate(folder, {index: TRUTHS[index] for index in keys}, threads=1)
    frames = list(islice(results, 8))
    assert [frame.index for frame in frames] == list(range(8))
    assert min(jaccard(frame.labels, TRUTHS[frame.index]) for frame in frames) > 0.8
    with pytest.raises(DamagedInputError):
        list(results)


def test_propagate_returns_key_frames_that_follow_each_other_unchanged():
    frames = vseg.propagate(iter(IMAGES[:3]), dict(enumerate(TRUTHS[:3])), threads=1)
    np.testing.assert_array_equal([frame.labels for frame in frames], TRUTHS[:3])
