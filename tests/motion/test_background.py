import cv2
import numpy as np
import pytest

from vseg._core.motion import BackgroundTracker, CameraOptions, Plate, PlateOptions, compare
from vseg.demo import Scene

SHAPE = (120, 200)
IMAGE = Scene(size=SHAPE[::-1]).render(0)[0]
GREY = np.ascontiguousarray(IMAGE[..., 1])
Y, X = np.indices(SHAPE, np.float32)
MOVER = np.s_[40:80, 80:120]


def measured(backward, **changes):
    """The background's motion, and each pixel's unexplained speed at half size."""
    backward, options = np.float32(backward), CameraOptions(**changes)
    later = cv2.remap(GREY, np.dstack([X, Y]) + backward, None, cv2.INTER_LINEAR)
    background = BackgroundTracker(GREY, 8, options).advance(
        later, -backward, backward, np.zeros(SHAPE, bool)
    )
    return background, compare(IMAGE, IMAGE, -backward, backward, background)[1].speed


def test_a_mover_does_not_bend_the_background():
    flow = np.dstack([2 + 0.01 * (X - 100), 0.01 * (Y - 60)])
    flow[MOVER] += (3, 4)
    background, speed = measured(flow)
    assert background.moved((100, 60)) == pytest.approx((98, 60), abs=0.1)
    assert speed[30, 50] == pytest.approx(5, abs=0.1)
    assert speed[:15].max() < 0.1


def test_parallax_is_explained_and_a_mover_amid_it_is_not():
    nearness = np.where(Y > 85, 1.0, 0.0) + np.where(X < 40, 0.5, 0.0)
    flow = np.dstack([1.5 + 3 * nearness, np.zeros(SHAPE)])
    flow[MOVER] += (0, 2)
    _, speed = measured(flow)
    assert speed[50:, 30:].max() < 0.3
    assert speed[30, 50] > 1.5


def test_a_railing_beside_an_advancing_camera_is_explained():
    rate = np.where((X > 170) & (Y > 60), 0.04, 0.01)
    flow = -rate[..., None] * np.dstack([X - 100, Y - 60])
    railing = np.s_[35:55, 88:96]
    assert measured(flow)[1][railing].mean() < 0.2
    assert measured(flow, advance_speed=9)[1][railing].mean() > 1


def test_the_plate_tells_an_object_from_a_change_of_exposure():
    plate = Plate(*SHAPE, PlateOptions())
    for _ in range(30):
        plate.learn(IMAGE, np.zeros(SHAPE, bool))
    frame = IMAGE.copy()
    frame[..., 0] = (frame[..., 0] + 41) * 0.9 - 41
    frame[MOVER] = (240, 20, 240)
    odds = plate.weigh(frame)
    assert odds[MOVER].min() > 2
    assert odds[90:].max() < -1


def test_the_plate_drops_an_outline_that_the_frame_lacks():
    parked, lone = IMAGE.copy(), np.s_[50:62, 90:102]
    parked[lone] = (240, 20, 240)

    def trust_after_it_left(options):
        plate = Plate(*SHAPE, options)
        for _ in range(30):
            plate.learn(parked, np.zeros(SHAPE, bool))
        plate.weigh(IMAGE)
        return plate.trust()[lone].mean()

    without_rule = PlateOptions(ghost_contrast=1e6)
    assert trust_after_it_left(PlateOptions()) < 0.2 < 0.9 < trust_after_it_left(without_rule)
