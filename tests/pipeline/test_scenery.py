from types import SimpleNamespace

import cv2
import numpy as np

from vseg.engine.moment import Moment, Neighbour
from vseg.frames import WorkingImage
from vseg.pipeline.scenery import SceneryOptions, without_scenery

SHAPE, HEADING = (120, 200), (100, 50)
Y, X = np.indices(SHAPE, np.float32)
OUTWARD = np.dstack([X - HEADING[0], Y - HEADING[1]]) / 20


def is_kept(mask, *, shade=230, heading=HEADING, flow=OUTWARD):
    image = WorkingImage.of(np.where(mask[..., None] > 0, shade, np.uint8([90] * 3)))
    after = Neighbour(image.rgb, flow, -flow, np.zeros_like(flow), 0.0)
    transition = SimpleNamespace(background=SimpleNamespace(heading=heading))
    observation = SimpleNamespace(before=None, after=transition)
    moment = Moment(image.rgb, image, None, after)
    return without_scenery(mask > 0, observation, moment, SceneryOptions()).any()


def line(start, end, width):
    return cv2.line(np.zeros(SHAPE, np.uint8), start, end, 1, width)


def test_lane_marks_and_rails_go_only_before_an_advancing_camera():
    dash, rail = line((62, 88), (58, 92), 4), line((120, 52), (195, 60), 8)
    for mark in (dash, rail):
        assert not is_kept(mark)
        assert is_kept(mark, heading=None)


def test_walkers_and_a_ball_that_crosses_stay():
    assert is_kept(line((100, 50), (100, 110), 14))
    assert is_kept(line((40, 50), (40, 110), 14))
    assert is_kept(line((98, 100), (102, 100), 6), flow=np.ones_like(OUTWARD) * np.float32([3, 0]))


def test_a_patch_of_blank_floor_goes():
    patch = line((60, 60), (70, 70), 20)
    assert not is_kept(patch, shade=91, heading=None)
    assert is_kept(patch, heading=None)
