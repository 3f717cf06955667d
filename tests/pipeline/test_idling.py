"""While nothing happens, frames are not analysed, and the results are as if they had been."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, through
from vseg.evaluation import jaccard
from vseg.motion import StepQueue
from vseg.pipeline.config import Config
from vseg.pipeline.idling import IdleOptions

ROUTE = through({90: (-20, 40), 105: (55, 40), 180: (55, 40), 192: (105, 40)})
SCENE = Scene([Mover(ROUTE, size=(30, 30))], size=(128, 80), length=192, noise=2)
IMAGES = list(SCENE)


def segmented(images=IMAGES, **options):
    """The frames, and how many were analysed."""
    with patch.object(StepQueue, "push", autospec=True, side_effect=StepQueue.push) as push:
        return list(vseg.segment(images, **options)), push.call_count


@pytest.mark.parametrize("lookahead", [1, 20, "all"])
def test_an_idle_scene_costs_less_and_changes_nothing(lookahead):
    frames, analysed = segmented(lookahead=lookahead, threads=1)
    sleepless = Config(idle=IdleOptions(settling_frames=1000))
    awake, all_of_them = segmented(lookahead=lookahead, threads=1, config=sleepless)
    assert analysed < 0.65 * all_of_them
    assert [frame.index for frame in frames] == list(range(len(IMAGES)))
    assert all(np.array_equal(frame.image, IMAGES[frame.index]) for frame in frames)
    assert [[obj.id for obj in f.objects] for f in frames] == [
        [o.id for o in f.objects] for f in awake
    ]
    assert jaccard(frames[170].labels, SCENE.render(170)[1]) > 0.85
    assert not frames[170].objects[0].moving


def test_threads_and_pushing_give_the_same_masks_in_time():
    segmenter, pushed = vseg.Segmenter(lookahead=4), []
    for index, image in enumerate(IMAGES):
        pushed += segmenter.push(image)
        assert len(pushed) > index - segmenter.delay
    pushed += segmenter.finish()
    pulled, _ = segmented(lookahead=4, threads=3)
    np.testing.assert_array_equal([f.labels for f in pushed], [f.labels for f in pulled])


def test_one_pixel_wakes_the_analysis():
    images = [image.copy() for image in IMAGES[:80]]
    for index, image in enumerate(images[30:]):
        image[70, 10 + 2 * index] ^= 128
    assert segmented(images, threads=1)[1] == len(images)


def test_a_shot_may_fade_out_and_another_in_during_sleep():
    gains = [*np.linspace(1, 0.02, 120), *np.linspace(0.02, 1, 120)]
    night = [np.uint8(gain * IMAGES[0]) for gain in gains]
    passing = list(
        replace(
            SCENE, movers=[Mover(through({0: (20, 40), 24: (150, 40)}), size=(30, 30))], length=30
        )
    )
    frames, analysed = segmented([*passing, *night, *IMAGES[80:110]], lookahead="all", threads=1)
    assert analysed < 200
    assert [[obj.id for obj in frames[index].objects] for index in (5, 150, -1)] == [[1], [], [2]]


def test_a_cut_and_the_end_may_come_during_sleep():
    other = list(replace(SCENE, seed=5, length=45))
    frames, analysed = segmented([*IMAGES[90:175], *other], lookahead="all", threads=1)
    assert analysed < len(frames) == 130
    assert [len(frame.objects) for frame in frames[20:]] == [1] * 65 + [0] * 45
