from itertools import pairwise

import cv2
import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.motion.overlays import OverlayOptions, RunningDigits


def with_clock(images, scale, baseline):
    for index, image in enumerate(images):
        image, text = image.copy(), f"05-01 21:14:{10 + index / 7.5:.3f}"
        for ink, width in ((0, 3), (255, 1)):
            font = cv2.FONT_HERSHEY_SIMPLEX
            cv2.putText(image, text, (8, baseline), font, scale, (ink,) * 3, width, cv2.LINE_AA)
        yield image


def digits_in(images):
    greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in images]
    digits = RunningDigits(greys[0].shape, OverlayOptions())
    for earlier, later in pairwise(greys):
        digits.update(earlier, later)
    return digits.mask, np.ptp(greys[-3:], axis=0) > 60


@pytest.mark.parametrize(("scale", "baseline"), [(0.4, 14), (0.7, 110)])
def test_running_digits_are_found_and_a_small_mover_is_not(scale, baseline):
    still = Scene([], size=(256, 120), length=6, noise=2)
    mask, changed = digits_in(with_clock(still, scale, baseline))
    assert changed.any() and mask[changed].all() and mask.mean() < 0.2
    mover = Mover(glide((120, baseline - 5), (2, 0)), size=(10, 12))
    mask, changed = digits_in(Scene([mover], size=(256, 120), length=6, noise=2))
    assert changed.any() and not mask.any()


def test_a_clock_with_milliseconds_is_no_object_and_hides_none():
    mover = Mover(glide((30, 40), (6, 0)), size=(28, 24))
    scene = Scene([mover], size=(256, 120), length=24, seed=1)
    frames = list(vseg.segment(with_clock(scene, 0.85, 110), threads=1))
    assert not any(frame.labels[85:].any() for frame in frames)
    assert all(len(frame.objects) == 1 for frame in frames[2:])
