import numpy as np
import pytest

from vseg.demo import Mover, Scene, glide
from vseg.motion.camera import STILL, camera_motion, mapped

MOVER = Mover(glide((50, 60), (4, 0)), size=(44, 36))


def steps(frames):
    return [step for _, _, step in camera_motion(enumerate(frames))]


@pytest.mark.parametrize("pan", [(2.5, -1), (0.1, 0)])
def test_the_steps_add_up_to_the_pan(pan):
    point = np.array([[80.0, 60.0]])
    for step in steps(Scene([MOVER], camera=glide((0, 0), pan), size=(160, 120), length=11))[1:]:
        point = mapped(step, point)
    assert point[0] == pytest.approx(np.subtract((80, 60), np.multiply(10, pan)), abs=0.4)


def test_a_fixed_camera_is_exactly_still_and_a_cut_starts_a_shot():
    shots = [Scene([MOVER], size=(160, 120), length=4, noise=2, seed=seed) for seed in (0, 1)]
    found = steps([*shots[0], *shots[1]])
    assert [index for index, step in enumerate(found) if step is not STILL] == [0, 4]
    assert found[0] is found[4] is None
