"""Objects are kept apart, kept whole and given back their ids, on rendered scenes."""

from dataclasses import replace

import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide, through
from vseg.evaluation import davis2017

SMALL = Scene(size=(200, 130), noise=1.5)


def rendered(*movers, length, scenery=()):
    """The `scenery` stands in front, and is no object."""
    scene = replace(SMALL, movers=[*movers, *scenery], length=length)
    return list(scene), [truth * (truth <= len(movers)) for truth in scene.truths()]


def post(x, width):
    return Mover(glide((x, 65)), size=(width, 130), shape="box")


def walkers_with_a_little_ground_between():
    left = Mover(glide((20, 65), (3, 0)), size=(20, 60), shape="box")
    right = Mover(through({0: (40, 65), 16: (98, 65), 40: (170, 65)}), size=(20, 60), shape="box")
    return rendered(left, right, length=40)


def a_car_behind_a_pole():
    car = Mover(glide((40, 65), (3, 0)), size=(70, 36), shape="box")
    return rendered(car, length=40, scenery=[post(100, 14)])


def a_late_starter():
    return rendered(Mover(through({30: (80, 65), 46: (140, 65)}), size=(30, 20)), length=46)


def a_far_car_beside_a_near_one():
    far = Mover(glide((60, 110), (1, 0)), size=(16, 16), shape="box")
    return rendered(Mover(glide((40, 45), (2, 0)), size=(60, 56)), far, length=50)


def two_that_turn_round_behind_a_wall():
    routes = [through({0: (x, 65), 16: (100, 65), 32: (x, 65)}) for x in (20, 180)]
    return rendered(
        *(Mover(each, size=(24, 24)) for each in routes), length=33, scenery=[post(100, 44)]
    )


def two_that_meet_and_go_on_together():
    upper = Mover(through({0: (30, 25), 12: (70, 52), 36: (160, 52)}), size=(60, 24), shape="star")
    lower = Mover(through({0: (30, 105), 12: (70, 62), 36: (160, 62)}), size=(60, 24), shape="star")
    return rendered(upper, lower, length=36)


def twins_that_meet_and_go_on_together():
    routes = [
        through({0: (30, y), 12: (70, 65 + side), 44: (170, 65 + side)})
        for y, side in ((25, -12), (105, 12))
    ]
    return rendered(*(Mover(each, size=(40, 26), look=1) for each in routes), length=44)


def twins_that_cross():
    there = Mover(glide((40, 60), (3, 0)), size=(44, 44), look=1)
    back = Mover(glide((160, 70), (-3, 0)), size=(44, 44), look=1)
    return rendered(there, back, length=40)


def walkers_arm_in_arm():
    """Heads on bodies that touch throughout."""
    parts = [
        Mover(glide((x, y), (3, 0)), size=size, shape=shape, look=look)
        for x, look in ((20, 1), (39, 2))
        for y, size, shape in ((75, (20, 56), "box"), (41, (10, 16), "ellipse"))
    ]
    images, truths = rendered(*parts, length=36)
    return images, [(truth + 1) // 2 for truth in truths]


def one_that_slides_over_another():
    behind = Mover(glide((80, 60), (1, 0)), size=(130, 90), shape="box")
    return rendered(behind, Mover(glide((135, 75), (-2, 0)), size=(50, 44)), length=30)


@pytest.mark.parametrize(
    ("make", "least"),
    [
        (walkers_with_a_little_ground_between, 0.8),
        (walkers_arm_in_arm, 0.75),
        (one_that_slides_over_another, 0.8),
        (a_car_behind_a_pole, 0.9),
        (a_late_starter, 0.8),
        (a_far_car_beside_a_near_one, 0.7),
        (two_that_turn_round_behind_a_wall, 0.8),
        (two_that_meet_and_go_on_together, 0.9),
        (twins_that_cross, 0.95),
        (twins_that_meet_and_go_on_together, 0.95),
    ],
)
def test_each_object_has_one_id_and_its_own_pixels(make, least):
    images, truths = make()
    result = davis2017([frame.labels for frame in vseg.segment(images, lookahead="all")], truths)
    assert result.spare_ids == 0
    assert min(obj.j for obj in result.objects.values()) > least


LEAVES = through({0: (110, 40), 14: (194, 40)})
ARRIVALS = {
    "where it left": through({20: (184, 40), 34: (100, 40)}),
    "by the opposite edge": through({20: (-24, 40), 34: (60, 40)}),
    "as it leaves": through({6: (184, 80), 20: (100, 80), 34: (40, 80)}),
}


@pytest.mark.parametrize("lookahead", ["all", 20])
@pytest.mark.parametrize("arrival", ARRIVALS)
@pytest.mark.parametrize("look", [1, 2], ids=["lookalike", "stranger"])
def test_an_id_comes_back_only_where_and_when_its_object_could(arrival, look, lookahead):
    movers = [
        Mover(LEAVES, size=(44, 36), look=1),
        Mover(ARRIVALS[arrival], size=(44, 36), look=look),
    ]
    scene = Scene(movers, size=(160, 120), length=34, noise=1)
    frames = list(vseg.segment(scene, lookahead=lookahead))
    before, after = (
        np.bincount(frames[index].labels[scene.render(index)[1] == id]).argmax()
        for index, id in ((3, 1), (31, 2))
    )
    assert 0 not in (before, after)
    assert (before == after) == (look == 1 and arrival == "where it left")


@pytest.mark.parametrize("lookahead", ["all", 20])
def test_a_car_does_not_turn_into_the_one_behind_it(lookahead):
    cars = [
        Mover(glide((100, 20 - 75 * n), (0, 7)), size=(36, 44), shape="box", look=1)
        for n in range(4)
    ]
    images, _ = rendered(*cars, length=52)
    heights = {}
    for frame in vseg.segment(images, lookahead=lookahead):
        for obj in frame.objects:
            heights.setdefault(obj.id, []).append(obj.centroid[1])
    assert len(heights) == 4
    assert all(each == sorted(each) for each in heights.values())


def test_no_id_crosses_a_pause_in_the_recording():
    images, _ = rendered(Mover(glide((30, 65), (4, 0)), size=(36, 36)), length=28)
    segmenter, frames = vseg.Segmenter(), []
    for index, image in enumerate(images):
        frames += segmenter.push(image, index / 25 + 600 * (index >= 14))
    frames += segmenter.finish()
    assert [[obj.id for obj in each.objects] for each in frames] == [[1]] * 14 + [[2]] * 14
