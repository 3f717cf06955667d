from itertools import pairwise

import numpy as np
import pytest

import vseg
from vseg.demo import Mover, Scene, glide
from vseg.errors import VsegError
from vseg.evaluation import jaccard
from vseg.models import (
    NAMED_MODELS,
    Decision,
    Features,
    Gaussian,
    Hierarchy,
    Independent,
    Kernel,
    Mixture,
    Objects,
    Regions,
)

MODELS = [
    *NAMED_MODELS,
    *(Objects(Features(colour=colour), Mixture()) for colour in ("rgb", "yuv", "xyi")),
    Objects(Features(flow=True), Mixture()),
    Objects(Features(median=True), Mixture()),
    Objects(Features(weighted=True), Kernel(), Decision(smoothness=2)),
    Objects(Features(texture=True, flow=True), Independent()),
    Objects(density=Gaussian()),
    Regions("copy", gate=None),
    Regions("kalman", memory=0.5),
    *(Hierarchy(prediction) for prediction in ("copy", "kalman", "interacting")),
]


def final_j(scene, model):
    truths = list(scene.truths())
    *_, last = vseg.propagate(scene, {0: truths[0]}, model=model)
    return min(jaccard(last.labels == id, truths[-1] == id) for id in np.unique(truths[0])[1:])


@pytest.mark.parametrize("model", MODELS, ids=range(len(MODELS)))
def test_each_model_follows_two_slow_objects(model):
    movers = [
        Mover(glide((32, 36), (2, 0)), size=(36, 32)),
        Mover(glide((90, 50), (0, -2)), size=(30, 30)),
    ]
    assert final_j(Scene(movers, size=(120, 84), length=5), model) > 0.75


@pytest.mark.parametrize("prediction", ["affine", "interacting"])
def test_prediction_keeps_up_with_an_object_that_outruns_a_copy(prediction):
    scene = Scene([Mover(glide((30, 42), (9, 0)), size=(36, 36))], size=(140, 84), length=8)
    assert final_j(scene, Hierarchy(prediction, decision=Decision())) > 0.75
    assert final_j(scene, Hierarchy("copy", decision=Decision())) < 0.5


def test_inside_the_engine_a_model_keeps_an_object_that_it_loses_alone():
    scene = Scene([Mover(glide((30, 42), (9, 0)), size=(36, 36))], size=(140, 84), length=8)
    assert final_j(scene, Hierarchy("copy")) > 0.75


@pytest.mark.parametrize("decision", [Decision(median=True), Decision(smoothness=20)])
def test_a_median_or_a_price_on_outlines_removes_specks(decision):
    images = np.full((2, 60, 100, 3), 120, np.uint8)
    images[:, 10:30, 10:30] = images[1, 40, 40] = (130, 120, 120)
    mask = images[0, ..., 0] == 130

    def second(decision):
        model = Objects(Features(position=False), Gaussian(), decision)
        return list(vseg.propagate(images, {0: mask}, model=model))[1].labels

    assert second(Decision())[40, 40] == 1
    assert second(decision)[40, 40] == 0
    assert jaccard(second(decision), mask) > 0.95


def test_objects_are_innovated_only_on_request_and_terminate_when_they_go():
    images = np.full((8, 60, 100, 3), 120, np.uint8)
    images[:, 10:30, 10:30] = (200, 40, 40)
    images[2:5, 30:50, 60:80] = (30, 60, 220)
    mask = images[0, ..., 0] == 200

    def ids(model):
        return [
            [obj.id for obj in f.objects] for f in vseg.propagate(images, {0: mask}, model=model)
        ]

    assert ids(Hierarchy("copy")) == [[1]] * 8
    changes = [
        after
        for before, after in pairwise(ids(Hierarchy("copy", innovate=True)))
        if after != before
    ]
    assert changes == [[1, 2], [1]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Features(colour="hsv"),
        lambda: Mixture(0),
        lambda: Kernel(float("nan")),
        lambda: Independent(colour="kernel"),
        lambda: Objects(Kernel()),
        lambda: Decision(smoothness=-1),
        lambda: Regions("interacting"),
        lambda: Hierarchy(memory=2),
    ],
)
def test_bad_settings_are_refused(make):
    with pytest.raises(VsegError, match="must be"):
        make()
