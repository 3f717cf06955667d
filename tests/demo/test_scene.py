import numpy as np

from vseg.demo import Mover, Scene, glide


def test_the_ground_and_the_movers_shift_as_their_routes_say():
    scene = Scene([Mover(glide((60, 60), (5, 0)))], camera=glide((0, 0), (2, 0)), size=(160, 120))
    (before, old), (after, new) = scene.render(0), scene.render(1)
    assert np.array_equal(new[:, 3:], old[:, :-3])
    assert np.array_equal(after[new == 1], before[old == 1])
    assert np.array_equal(after[:20, :-2], before[:20, 2:])


def test_a_scene_is_the_same_every_time():
    assert np.array_equal(Scene(noise=2).render(3)[0], Scene(noise=2).render(3)[0])
    assert not np.array_equal(Scene(noise=2).render(3)[0], Scene(noise=2).render(4)[0])
