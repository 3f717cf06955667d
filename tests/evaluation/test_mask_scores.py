import numpy as np
import pytest

from vseg import VsegError
from vseg.evaluation import (
    VOID,
    boundary_f,
    cdnet_f,
    davis2016,
    davis2017,
    davis2017_guided,
    jaccard,
    sqd,
    sqed,
)


def boxes(**lefts):
    """Squares of 40 pixels on 200x300, where the boundary's tolerance is 3 pixels."""
    labels = np.zeros((200, 300), np.int32)
    for name, left in lefts.items():
        labels[80:120, left : left + 40] = int(name[1:])
    return labels


def test_jaccard():
    assert jaccard(boxes(o1=10), boxes(o2=30)) == pytest.approx(1 / 3)
    assert (jaccard(boxes(), boxes()), jaccard(boxes(), boxes(o1=0))) == (1, 0)


def test_boundaries_match_within_the_tolerance():
    assert boundary_f(boxes(o1=13), boxes(o1=10)) == 1
    assert 0.4 < boundary_f(boxes(o1=14), boxes(o1=10)) < 0.7
    assert (boundary_f(boxes(), boxes()), boundary_f(boxes(), boxes(o1=9))) == (1, 0)


def test_void_is_left_out():
    truth = boxes(o1=10) + VOID * boxes(o1=100)
    assert jaccard(boxes(o1=10, o2=100), truth) == sqd(boxes(o1=10, o2=100), truth) == 1


def test_sqed_weighs_errors_at_edges():
    truth, at_edge, far = boxes(o1=10), boxes(o1=10), boxes(o1=10)
    at_edge[80:120, 50:52] = far[80:120, 250:252] = 1
    assert sqd(at_edge, truth) == sqd(far, truth) == pytest.approx(1 - 80 / 60_000)
    assert sqed(at_edge, truth) < 0.97 < sqed(far, truth) == 1


def test_davis2016_skips_the_first_and_last_frame():
    results = [boxes(), boxes(o1=10), boxes(o5=30), boxes()]
    assert davis2016(results, [boxes(o1=10)] * 4).j == pytest.approx(2 / 3)


def test_davis2017_matches_ids_over_the_whole_clip():
    truths = [boxes(o1=10, o2=100)] * 4
    results = [boxes(o7=10, o3=100)] * 3 + [boxes(o3=10, o7=100, o9=200)]
    score = davis2017(results, truths)
    assert {true: match.id for true, match in score.objects.items()} == {1: 7, 2: 3}
    assert (score.j, score.spare_ids) == (0.75, 1)
    assert davis2017([boxes(o7=10)] * 4, truths).j == 0.5
    assert davis2017_guided([boxes(o1=10, o3=100)] * 4, truths).j == 0.5


def test_the_guided_rule_takes_void_for_background_and_scores_every_given_object():
    truth = boxes(o1=10) + VOID * boxes(o1=50)
    assert davis2017_guided([boxes(o1=10) + boxes(o1=50)] * 3, [truth] * 3).j == 0.5
    gone_at_once = [boxes(o1=10, o2=100), boxes(o1=10), boxes(o1=10)]
    assert davis2017_guided([boxes(o1=10, o2=100)] * 3, gone_at_once).j == 0.5


def test_cdnet_pools_the_pixels():
    assert cdnet_f([boxes(o1=10), boxes()], [boxes(o1=10)] * 2) == pytest.approx(2 / 3)


def test_mismatches_are_refused():
    with pytest.raises(VsegError, match="one shape"):
        jaccard(boxes()[:1], boxes())
    with pytest.raises(VsegError, match="result ends early"):
        davis2016([boxes()] * 3, [boxes()] * 4)
