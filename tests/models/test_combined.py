from dataclasses import replace

import numpy as np
import pytest

import vseg
from bench.datasets import composed, davis
from vseg.demo import Mover, Scene, glide, through
from vseg.evaluation import davis2016, davis2017_guided, jaccard

SMALL = Scene(size=(200, 130), noise=1.5)


def follow(scene, marked, **options):
    """The frames, and the J in each, from a first mask of the `marked` ids as one object."""
    truths = [np.isin(truth, marked) for truth in scene.truths()]
    frames = list(vseg.propagate(scene, {0: truths[0]}, **options))
    return frames, [jaccard(f.labels, t) for f, t in zip(frames, truths, strict=True)]


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_an_object_that_never_moves_is_kept_under_a_pan(preset):
    still = Mover(glide((130, 65)), size=(60, 60), shape="star")
    scene = replace(SMALL, movers=[still], camera=glide((0, 0), (3.3, 0.4)), length=20)
    frames, scores = follow(scene, 1, preset=preset)
    assert min(scores) > 0.92
    assert not any(frame.objects[0].moving for frame in frames)
    assert min(frame.objects[0].confidence for frame in frames) > 0.75


@pytest.mark.parametrize("marked", [1, 2])
def test_a_crossing_mover_that_is_not_marked_stays_out(marked):
    movers = [Mover(glide((50, 58), (4, 0))), Mover(glide((150, 78), (-4, 0)), size=(44, 44))]
    scene = replace(SMALL, movers=movers, length=24)
    frames, scores = follow(scene, marked)
    assert min(scores) > 0.8
    for frame, truth in zip(frames, scene.truths(), strict=True):
        assert frame.labels[truth == 3 - marked].mean() < 0.1


def test_an_object_is_found_again_after_it_was_wholly_hidden():
    wall = Mover(glide((100, 65)), size=(60, 130), shape="box")
    scene = replace(SMALL, movers=[Mover(glide((30, 65), (6, 0)), size=(36, 36)), wall])
    frames, scores = follow(scene, 1)
    assert not frames[12].objects
    assert scores[-1] > 0.85


def test_an_object_that_leaves_the_frame_leaves_nothing_and_may_come_back():
    route = through({0: (150, 65), 12: (240, 65), 16: (240, 65), 28: (150, 65)})
    frames, scores = follow(replace(SMALL, movers=[Mover(route, size=(40, 40))], length=29), 1)
    assert not frames[14].objects
    assert scores[-1] > 0.85


def test_a_look_alike_that_passes_over_an_object_gives_it_back():
    resting = Mover(glide((110, 70)), size=(30, 30), look=1)
    passing = Mover(glide((40, 65), (5, 0)), size=(64, 60), look=1)
    scene = replace(SMALL, movers=[resting, passing], size=(260, 130), length=36)
    truths = list(scene.truths())
    *_, last = vseg.propagate(scene, {0: truths[0]})
    assert min(jaccard(last.labels == id, truths[-1] == id) for id in (1, 2)) > 0.85


def test_separate_things_with_one_id_are_all_followed():
    movers = [Mover(glide((70, 35), (-3, 0))), Mover(glide((130, 100), (3, 0)), size=(24, 24))]
    assert min(follow(replace(SMALL, movers=movers, length=10), (1, 2))[1]) > 0.9


def test_confidence_falls_when_the_object_fades_into_the_ground():
    scene = replace(SMALL, movers=[Mover(glide((100, 65)))], length=8)
    ground = replace(scene, movers=[]).render(0)[0]
    images = [
        (image + i / 9 * (ground - 1.0 * image)).astype(np.uint8) for i, image in enumerate(scene)
    ]
    frames = vseg.propagate(images, {0: next(scene.truths())})
    confidences = [max((obj.confidence for obj in f.objects), default=0) for f in frames]
    assert confidences[0] == 1
    assert confidences[-1] < confidences[1] - 0.05


def test_accuracy_on_davis(data):
    scores = []
    for clip in davis(["breakdance", "drift-chicane", "goat"]):
        frames = vseg.propagate(clip.frames[:30], {0: clip.truths[0]})
        scores.append(davis2016((frame.labels for frame in frames), clip.truths[:30]).j)
    assert min(scores) > 0.78


def test_accuracy_on_a_composed_clip(data):
    clip = composed()[2]
    frames = vseg.propagate(clip.frames, {0: clip.truths[0]})
    score = davis2017_guided((frame.labels for frame in frames), clip.truths)
    assert min(each.j for each in score.objects.values()) > 0.7
