"""Guards on the means of quick sets of real clips. `bench.scenes` has the whole figures."""

from pathlib import Path
from statistics import fmean

import pytest

from bench.scenes import scenes

pytestmark = pytest.mark.usefixtures("data")

TOLERANCE = 2


def mean_score(names, **options):
    """By each clip's first measure, or by id_J where there is one."""
    results = []
    for name in names.split():
        root, _, clip = name.partition("/")
        (scene,) = scenes(clip, Path(root))
        scores = scene.measure(**options)
        results.append(scores.get("id_J", next(iter(scores.values()))))
    return fmean(results)


def test_objects_are_found_and_kept_apart_without_help():
    names = """
        scenes/subjects/rollerblade scenes/subjects/soccerball scenes/instances/dogs-jump
        scenes/people/TUD-Campus scenes/fixed/IBMtest2 scenes/restless/birds scenes/restless/bottle
        scenes/restless/cyclists scenes/restless/rain validation/subjects/tennis
        validation/assorted/ice validation/faint/thermal-7-1 validation/restless/boats
    """
    assert mean_score(names) > 78.1 - TOLERANCE


def test_objects_are_followed_from_a_mask():
    names = "scenes/subjects/rollerblade scenes/instances/dogs-jump scenes/instances/judo"
    assert mean_score(names, prompt="mask") > 85.4 - TOLERANCE


def test_detections_keep_their_ids():
    assert mean_score("scenes/people/TUD-Campus", detections=True) > 73.4 - TOLERANCE
