from dataclasses import astuple

import pytest

from vseg import VsegError
from vseg.evaluation import score_labels


@pytest.mark.parametrize(
    ("labels", "truth", "expected"),
    [
        ([7, 7, 3, 3], [0, 0, 1, 1], (1, 1, 1, 1, 0)),
        ([0, 0, 0, 0], [0, 0, 0, 1], (0.75, 0.875, 0.5, 7 / 11, -1)),
        ([0, 0, 1, 2], [0, 0, 0, 0], (0.5, 1, 0.5, 2 / 3, 2)),
        ([0, 0, -1, -1], [0, 0, 1, 1], (0.5, 1, 0.5, 2 / 3, -1)),
        ([0, 0, 0, -1], [0, 0, -1, -1], (0.75, 2 / 3, 1, 0.8, 0)),
        ([-1, -1], [0, 0], (0, 1, 0, 0, -1)),
    ],
)
def test_scores_worked_out_from_the_definitions(labels, truth, expected):
    assert astuple(score_labels(labels, truth)) == pytest.approx(expected)


def test_the_lengths_must_agree():
    with pytest.raises(VsegError, match="1 labels for 2"):
        score_labels([0], [0, 1])
