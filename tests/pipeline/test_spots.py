import numpy as np
import pytest

from vseg._core.motion import Plate, PlateOptions
from vseg._core.segmentation import SpotOptions, find_spots

SHAPE = (80, 120)


def test_a_spot_is_small_and_clear_of_bodies_and_of_what_is_ignored():
    background, nothing = np.full((*SHAPE, 3), 100, np.uint8), np.zeros(SHAPE, bool)
    plate = Plate(*SHAPE, PlateOptions())
    for _ in range(30):
        plate.learn(background, nothing)
    lab, body, ignored = background.copy(), nothing.copy(), nothing.copy()
    lab[0, 0], lab[0, 2] = (160, 100, 100), (200, 90, 100)  # One spot, in the corner.
    lab[20:30, 20:30] = 200  # Too large.
    lab[50, 55], body[40:60, 60:80] = 200, True
    lab[70, 110], ignored[70, 112] = 200, True
    ((box, under, contrast),) = find_spots(plate, lab, body, ignored, SpotOptions())
    assert box == (0, 0, 4, 2)
    assert (under, contrast) == (pytest.approx([100] * 3), pytest.approx([100, -10, 0]))
    assert len(find_spots(plate, lab, nothing, nothing, SpotOptions())) == 3
