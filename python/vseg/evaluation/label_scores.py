"""Score the labels of tracks, by Zhao (2019), 6.3.2."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from vseg.errors import VsegError
from vseg.trajectories import checks
from vseg.trajectories.table import UNASSIGNED


@dataclass(frozen=True)
class LabelScore:
    """Shares from 0 to 1. Precision and recall are means over the true groups."""

    accuracy: float
    precision: float
    recall: float
    f: float
    count_error: int
    """Groups found less true groups."""


def score_labels(labels: ArrayLike, truth: ArrayLike) -> LabelScore:
    """Match groups to true groups one to one, for the highest accuracy.

    -1 matches only itself: it is right for a true outlier, and wrong for any other track.
    """
    from scipy.optimize import linear_sum_assignment

    true = checks.labels(truth, np.size(truth))
    found = checks.labels(labels, len(true))
    if (true == UNASSIGNED).all():
        raise VsegError("the truth has no group")
    # Row and column 0 are for -1.
    rows, columns = (
        np.unique(np.r_[UNASSIGNED, each], return_inverse=True)[1][1:] for each in (true, found)
    )
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    objects, groups = (index + 1 for index in linear_sum_assignment(counts[1:, 1:], maximize=True))
    shared, true_count = counts[objects, groups], len(counts) - 1
    unmatched = true_count - len(objects)  # The thesis gives these a precision of 1.
    precision = ((shared / counts.sum(axis=0)[groups]).sum() + unmatched) / true_count
    recall = (shared / counts.sum(axis=1)[objects]).sum() / true_count
    return LabelScore(
        accuracy=float(shared.sum() + counts[0, 0]) / len(true),
        precision=float(precision),
        recall=float(recall),
        f=float(2 * precision * recall / (precision + recall)) if recall else 0.0,
        count_error=counts.shape[1] - len(counts),
    )
