"""Following from a first mask, on real clips whose outlines lean on different cues."""

from itertools import islice

import pytest

import vseg
from bench.ablations import clips

LEAST_SCORES = {
    "davis2016/bmx-trees": 65.2,
    "davis2016/dog": 90.1,
    "davis2016/drift-chicane": 85.8,
    "subjects/bmx-bumps": 66.6,
    "subjects/swing": 84.3,
    "instances/dogs-jump": 67.0,
    "instances/soapbox": 75.8,
    "composed/parkour on bear": 93.6,
    "composed/car-roundabout on breakdance": 79.9,
}


@pytest.mark.usefixtures("data")
@pytest.mark.parametrize("clip", LEAST_SCORES)
def test_the_marked_objects_are_followed(clip):
    (case,) = clips(clip, keyed=True)
    frames = vseg.propagate(islice(case.images, 40), {0: case.key}, threads=1)
    assert case.score(list(frames)) > LEAST_SCORES[clip]
