"""Following from a first mask, on real clips whose outlines lean on different cues."""

from statistics import fmean

import pytest

import vseg
from bench import datasets
from bench.accuracy import labelled_clips
from vseg.evaluation import jaccard

pytestmark = pytest.mark.usefixtures("data")

TOLERANCE = 2


def test_the_marked_objects_are_followed():
    names = """
        davis/bmx-trees davis/dog davis/drift-chicane subjects/bmx-bumps subjects/swing
        instances/dogs-jump instances/soapbox
    """
    scores = (clip.score(clip.start(40), keyed=True) for clip in labelled_clips(names.split()))
    assert fmean(scores) > 79.8 - TOLERANCE


@pytest.mark.parametrize(
    ("name", "least"), [("parkour on bear", 0.936), ("car-roundabout on breakdance", 0.799)]
)
def test_an_unmarked_mover_that_crosses_the_object_stays_out_of_its_mask(name, least):
    (clip,) = (each for each in datasets.composed() if each.name == name)
    hosts = [truth == datasets.HOST_ID for truth in clip.truths]
    frames = vseg.propagate(clip.frames, {0: hosts[0]}, threads=1)
    assert fmean(map(jaccard, (frame.labels for frame in frames), hosts)) > least
