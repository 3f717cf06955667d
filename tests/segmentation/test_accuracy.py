"""Guards on the means of quick sets of real clips. `bench.accuracy` has the whole figures."""

from statistics import fmean

import pytest

from bench.accuracy import labelled_clips
from bench.scenes import scenes

pytestmark = pytest.mark.usefixtures("data")

TOLERANCE = 2


def mean_score(names, **options):
    return fmean(clip.score(**options) for clip in labelled_clips(names.split()))


def test_objects_are_found_and_kept_apart_without_help():
    names = """
        subjects/rollerblade subjects/soccerball subjects/mallard-fly instances/dogs-jump
        people/TUD-Campus fixed/IBMtest2 restless/birds restless/bottle restless/cyclists
        restless/rain assorted/ice faint/thermal-7-1 restless/boats
    """
    assert mean_score(names) > 77.4 - TOLERANCE


def test_objects_are_followed_from_a_mask():
    names = "subjects/rollerblade instances/dogs-jump instances/judo"
    assert mean_score(names, keyed=True) > 85.4 - TOLERANCE


def test_detections_keep_their_ids():
    (scene,) = scenes("people/TUD-Campus")
    assert scene.measure(detections=True)["IDF1"] > 70.9 - TOLERANCE
