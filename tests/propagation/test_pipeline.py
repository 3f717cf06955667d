import tempfile
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import vseg
from vseg import _core, models
from vseg._core.engine import MotionOptions, OutlineOptions
from vseg.demo import Mover, Scene, glide
from vseg.errors import DamagedInputError, VsegError
from vseg.evaluation import jaccard
from vseg.pipeline.config import Config
from vseg.propagation import find_trouble


@pytest.fixture(scope="module")
def truths(scene):
    return list(scene.truths())


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def worst_j(frames, truths, label):
    return min(jaccard(f.labels == label, truths[f.index] == label) for f in frames)


@pytest.mark.parametrize("key", [0, 1, 4, 7])
def test_a_key_frame_reaches_both_ways_from_a_one_shot_iterable(scene, truths, key):
    frames = list(vseg.propagate(iter(scene), {key: truths[key]}))
    assert [frame.index for frame in frames] == list(range(8))
    assert np.array_equal(frames[key].labels, truths[key])
    assert all(np.array_equal(f.image, image) for f, image in zip(frames, scene, strict=True))
    assert min(worst_j(frames, truths, 1), worst_j(frames, truths, 2)) > 0.85


@pytest.mark.parametrize("key", [0, 7])
def test_motion_points_forward_in_time_and_a_stopped_object_is_not_moving(scene, truths, key):
    frames = list(vseg.propagate(scene, {key: truths[key]}))
    assert frames[2].objects[0].motion == pytest.approx((3, 1), abs=0.5)
    assert [obj.moving for obj in frames[2].objects] == [True, True]
    assert [obj.moving for obj in frames[6].objects] == [True, False]


@pytest.mark.parametrize("key", [2, 10])
def test_objects_stop_at_a_cut_in_either_direction(scene, truths, key):
    images = [*scene, *replace(scene, seed=5)]
    frames = list(vseg.propagate(images, {key: truths[2]}))
    assert [bool(frame.objects) for frame in frames] == [key < 8] * 8 + [key >= 8] * 8
    assert all(trouble.lost for trouble in find_trouble(frames, [key]))
    assert {trouble.id for trouble in find_trouble(frames, [key])} == {1, 2}


@pytest.mark.parametrize("model", ["combined", "kernel", "regions", "hierarchy"])
def test_a_config_holds_for_its_own_run(scene, truths, model):
    def labels(**options):
        return [f.labels for f in vseg.propagate(scene, {0: truths[0]}, model=model, **options)]

    usual = labels()
    contrary = Config(outline=OutlineOptions(motion=MotionOptions(speed_weight=-10)))
    assert not np.array_equal(labels(config=contrary), usual)
    assert np.array_equal(labels(), usual)


def test_a_model_that_extends_one_of_vsegs_needs_no_config(scene, truths):
    class OnlyTheFirst(models.Combined):
        def start(self, moment, labels, preset):
            return super().start(moment, labels * (labels == 1), preset)

    *_, last = vseg.propagate(scene, {0: truths[0]}, model=OnlyTheFirst(), config=Config())
    assert [obj.id for obj in last.objects] == [1]


def test_ids_are_kept_and_a_two_valued_mask_is_object_one(scene, truths):
    for mask, ids in [(np.array([0, 700, 9])[truths[3]], [9, 700]), (truths[3] == 2, [1])]:
        for frame in vseg.propagate(scene, {3: mask}):
            assert [obj.id for obj in frame.objects] == ids


def test_a_later_key_frame_corrects_and_adds_objects(scene, truths):
    wrong = np.roll(truths[0] == 1, 45, axis=0)
    frames = list(vseg.propagate(scene, {0: wrong, 5: truths[5]}))
    assert np.array_equal(frames[0].labels, wrong)
    assert worst_j(frames[4:], truths, 1) > 0.85
    assert worst_j(frames[1:], truths, 2) > 0.85


def test_an_object_that_a_later_key_frame_leaves_out_ends_there(scene, truths):
    frames = vseg.propagate(scene, {0: truths[0], 4: truths[4] == 1})
    assert [len(frame.objects) for frame in frames] == [2] * 4 + [1] * 4


def test_a_folder_gives_the_masks_of_its_arrays_with_any_number_of_threads(
    scene, truths, frame_folder
):
    keys = {2: truths[2], 6: truths[6]}
    one = vseg.propagate(scene, keys, threads=1)
    three = vseg.propagate(frame_folder, keys, threads=3)
    for first, second in zip(one, three, strict=True):
        assert np.array_equal(first.labels, second.labels)
        assert first.objects == second.objects


def test_many_small_objects_are_followed_alike_on_any_threads_and_instructions():
    places = [(25 + 45 * (n % 6), 25 + 40 * (n // 6)) for n in range(24)]
    movers = [Mover(glide(at, (1.5 - n % 3, 0.3)), size=(24, 24)) for n, at in enumerate(places)]
    crowd = Scene(movers, size=(290, 180), length=8, noise=1)
    images, truths = list(crowd), list(crowd.truths())
    shared = list(vseg.propagate(images, {0: truths[0]}, threads=3))
    assert min(worst_j(shared, truths, label) for label in range(1, 25)) > 0.8
    _core.set_simd_enabled(False)
    try:
        plain = list(vseg.propagate(images, {0: truths[0]}, threads=1))
    finally:
        _core.set_simd_enabled(True)
    for first, second in zip(shared, plain, strict=True):
        assert np.array_equal(first.labels, second.labels)
        assert first.objects == second.objects


def test_key_frames_count_from_the_start_of_the_input(truths, frame_folder):
    frames = list(vseg.propagate(frame_folder, {4: truths[4]}, first=2, last=5))
    assert [(frame.index, frame.stem) for frame in frames] == [(i, str(i + 1)) for i in range(2, 6)]
    assert worst_j(frames, truths, 1) > 0.85


def test_waiting_frames_have_no_name_on_disk(scene, truths, temporary):
    results = vseg.propagate(iter(scene), {5: truths[5]})
    assert next(results).index == 0
    assert not any(temporary.iterdir())


def test_a_first_frame_key_streams(scene, truths):
    images = iter(scene)
    next(vseg.propagate(images, {0: truths[0]}, threads=1))
    assert len(list(images)) == 6


@pytest.mark.parametrize("keys", [(0,), (2,), (2, 7), (0, 7)])
def test_frames_before_damage_are_delivered(scene, truths, keys):
    images = [*islice(scene, 5), np.zeros((9, 9, 3), np.uint8)]
    delivered = []
    with pytest.raises(DamagedInputError, match="different sizes"):
        for frame in vseg.propagate(iter(images), {key: truths[key] for key in keys}):
            delivered.append(frame)
    assert [frame.index for frame in delivered] == list(range(5))
    assert worst_j(delivered, truths, 1) > 0.85


@pytest.mark.parametrize(
    ("keys", "options", "message"),
    [
        ({}, {}, "at least one key frame"),
        ("mask.png", {}, "as a mapping"),
        ({-1: np.eye(120, 160)}, {}, "0 or more"),
        ({0: np.zeros((120, 160))}, {}, "mask of frame 0 is empty"),
        ({3: np.eye(60, 80)}, {}, "frame 3 has the size 80x60, but the frames are 160x120"),
        ({8: np.eye(120, 160)}, {}, "key frame 8 is past the end .* last frame is 7"),
        ({6: np.eye(120, 160)}, {"last": 4}, "key frame 6 is past the end"),
        ({1: np.eye(120, 160)}, {"first": 2}, "before the first frame"),
        ({0: "missing.png"}, {}, "missing.png"),
        ({0: np.eye(120, 160)}, {"model": "best"}, "one of combined"),
        ({0: np.eye(120, 160)}, {"model": 3}, "a name or a model"),
        ({0: np.eye(120, 160)}, {"preset": "slow"}, "preset"),
    ],
)
def test_bad_keys_and_options_are_named(scene, keys, options, message):
    with pytest.raises(VsegError, match=message):
        next(vseg.propagate(scene, keys, **options))


@pytest.mark.parametrize("size", [(3, 2), (100, 24), (33, 400)])
@pytest.mark.parametrize("model", ["combined", "kernel", "hierarchy"])
def test_tiny_and_narrow_frames_with_extreme_masks(size, model):
    images = list(Scene([Mover(glide((9, 9), (1, 0)))], size=size, length=3))
    speck, everything = np.zeros(size[::-1], bool), np.ones(size[::-1], bool)
    speck[0, 0] = True
    for mask in (speck, everything):
        frames = list(vseg.propagate(images, {1: mask}, model=model))
        assert np.array_equal(frames[1].labels, mask)
        assert all(0 <= obj.confidence <= 1 for frame in frames for obj in frame.objects)
    assert frames[2].labels.mean() > 0.9
