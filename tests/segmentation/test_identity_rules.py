"""Each rule that tells objects apart or joins them, on a scene that goes wrong without it."""

from dataclasses import replace

import numpy as np
import pytest

import vseg
from bench.ablations import without
from bench.scenes import scenes
from vseg._core.engine import Sighting, Track
from vseg.demo import Mover, Scene, glide, through
from vseg.engine.moment import Moment, Neighbour
from vseg.evaluation import davis2017
from vseg.frames import WorkingImage
from vseg.segmentation.hindsight.parts import PartFinder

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


def a_twitch_beside_a_walker():
    twitch = Mover(through({14: (100, 105), 18: (108, 105)}), size=(12, 12), look=4)
    return rendered(Mover(glide((40, 45), (3, 0)), size=(50, 50)), length=36, scenery=[twitch])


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


def quality(images, truths):
    """The worst object's J, less a tenth for each id too many."""
    result = davis2017([frame.labels for frame in vseg.segment(images, lookahead="all")], truths)
    return np.min([obj.j for obj in result.objects.values()]) - result.spare_ids / 10


@pytest.mark.parametrize(
    ("rule", "make", "least"),
    [
        ("abreast", walkers_with_a_little_ground_between, 0.8),
        ("occluder", a_car_behind_a_pole, 0.9),
        ("following back", a_late_starter, 0.8),
        ("slivers", a_twitch_beside_a_walker, 0.95),
        ("far movers", a_far_car_beside_a_near_one, 0.7),
        ("link colour", two_that_turn_round_behind_a_wall, 0.8),
        ("contest colour", two_that_meet_and_go_on_together, 0.9),
        ("contest velocity", twins_that_cross, 0.95),
        ("contest shape", twins_that_meet_and_go_on_together, 0.968),
    ],
)
def test_a_rule_is_needed_and_enough(rule, make, least):
    images, truths = make()
    with without(rule):
        worse = quality(images, truths)
    assert quality(images, truths) > least > worse


def joined(flow):
    """The pairs found among the upper and the lower half of a square that moves so."""
    image = WorkingImage.of(np.full((130, 200, 3), 128, np.uint8))
    after = Neighbour(image.rgb, flow, -flow, np.zeros_like(flow), 0.0)
    moment, labels = Moment(image.rgb, image, None, after), np.zeros(image.shape, np.int32)
    labels[25:65, 60:140], labels[65:105, 60:140] = 1, 2
    boxes = {1: (60, 25, 80, 40), 2: (60, 65, 80, 40)}
    tracks = [Track(k, Sighting.of_label(moment, labels, k, box)) for k, box in boxes.items()]
    finder = PartFinder()
    finder.observe(tracks, [[1, 2]], moment, labels)
    return finder.pairs()


@pytest.mark.parametrize("rule", ["parts", "turning body"])
def test_the_halves_of_a_turning_body_are_joined_and_those_that_slide_are_not(rule):
    y, x = np.indices((130, 200), np.float32)
    turning = np.dstack([65 - y, x - 100]) / 5
    assert joined(turning) == [(1, 2)]
    assert joined(np.dstack([4 * np.sign(64.5 - y), 0 * x])) == []
    with without(rule):
        assert joined(turning) == []


@pytest.mark.usefixtures("data")
def test_outlines_take_spray_out_of_a_mask():
    (scene,) = scenes("instances/kite-surf")
    with without("outlines"):
        worse = scene.measure()["J"]
    assert scene.measure()["J"] > worse + 10
