"""Whether ids last: IDF1 (Ristani et al., 2016) and HOTA (Luiten et al., 2021)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

MATCH_IOU = 0.5  # From here on a box counts as found, for IDF1.
HOTA_THRESHOLDS = np.arange(0.05, 0.99, 0.05)
ROUNDING = float(np.finfo(float).eps)


@dataclass(frozen=True, eq=False)
class Overlaps:
    """One frame's true objects against its reported ones. No id occurs twice."""

    true_ids: NDArray[np.int64]
    ids: NDArray[np.int64]
    iou: NDArray[np.float64]
    """(true ids, ids), or any other similarity from 0 to 1."""

    def without(self, true: NDArray[np.bool_], reported: NDArray[np.bool_]) -> "Overlaps":
        return Overlaps(self.true_ids[~true], self.ids[~reported], self.iou[~true][:, ~reported])


@dataclass(frozen=True, eq=False)
class IdentityScore:
    """Counts of boxes, from which the measures follow. The sum of two scores pools their clips."""

    objects: int
    ids: int
    boxes: int
    """True and reported ones together."""
    identified: int
    """True boxes found under the one id that belongs to their object."""
    matches: NDArray[np.float64]
    """True boxes found, at each of `HOTA_THRESHOLDS`."""
    association: NDArray[np.float64]
    """The sum, over those matches, of how far the two ids' whole tracks agree."""

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: value + vars(other)[name] for name, value in vars(self).items()})

    @property
    def idf1(self) -> float:
        return 2 * self.identified / max(self.boxes, 1)

    @property
    def hota(self) -> float:
        return float(np.sqrt(self._detection() * self._association()).mean())

    @property
    def det_a(self) -> float:
        return float(self._detection().mean())

    @property
    def ass_a(self) -> float:
        return float(self._association().mean())

    def _detection(self) -> NDArray[np.float64]:
        return self.matches / np.maximum(self.boxes - self.matches, 1)

    def _association(self) -> NDArray[np.float64]:
        return self.association / np.maximum(self.matches, 1)


def box_iou(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """(N, M) intersection over union of boxes given as corners x0, y0, x1, y1."""
    one, other = np.reshape(first, (-1, 1, 4)), np.reshape(second, (1, -1, 4))
    sides = np.minimum(one[..., 2:], other[..., 2:]) - np.maximum(one[..., :2], other[..., :2])
    shared = sides.clip(0).prod(axis=2)
    areas = sum((boxes[..., 2:] - boxes[..., :2]).prod(axis=2) for boxes in (one, other))
    return _share(shared, areas - shared)


def score_identities(frames: Iterable[Overlaps]) -> IdentityScore:
    """Score one clip."""
    clip = list(frames)
    rows, true_lengths = _numbered([frame.true_ids for frame in clip])
    columns, lengths = _numbered([frame.ids for frame in clip])
    cells = [np.ix_(*pair) for pair in zip(rows, columns, strict=True)]
    both_lengths = true_lengths[:, None] + lengths
    found, together = np.zeros(both_lengths.shape), np.zeros(both_lengths.shape)
    for frame, pairs in zip(clip, cells, strict=True):
        found[pairs] += frame.iou >= MATCH_IOU
        rivals = frame.iou.sum(axis=0) + frame.iou.sum(axis=1)[:, None]
        together[pairs] += _share(frame.iou, rivals - frame.iou)

    # HOTA matches each frame's boxes so as to favour the ids that go together in the whole clip.
    alignment = together / (both_lengths - together)
    matched = [np.empty((3, 0))]
    for frame, pairs in zip(clip, cells, strict=True):
        row, column = best_pairs(alignment[pairs] * frame.iou)
        matched.append(np.array([pairs[0][row, 0], pairs[1][0, column], frame.iou[row, column]]))
    *pair_of_match, ious = np.hstack(matched)
    matches, association = np.zeros((2, len(HOTA_THRESHOLDS)))
    for level, threshold in enumerate(HOTA_THRESHOLDS):
        close = np.array(pair_of_match, int)[:, ious >= threshold - ROUNDING]
        (row, column), counts = np.unique(close, axis=1, return_counts=True)
        matches[level] = counts.sum()
        association[level] = (counts**2 / (both_lengths[row, column] - counts)).sum()
    boxes, identified = int(true_lengths.sum() + lengths.sum()), int(found[best_pairs(found)].sum())
    return IdentityScore(len(true_lengths), len(lengths), boxes, identified, matches, association)


def best_pairs(gains: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of the one-to-one matching with the largest sum."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(gains, maximize=True)


def _numbered(
    frames: Sequence[NDArray[np.int64]],
) -> tuple[list[NDArray[np.intp]], NDArray[np.intp]]:
    """Each frame's ids renumbered from 0, and the number of frames that have each."""
    ids, lengths = np.unique(np.concatenate([np.empty(0, np.int64), *frames]), return_counts=True)
    return [np.searchsorted(ids, each) for each in frames], lengths


def _share(part: NDArray[np.float64], whole: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(part / np.where(whole > ROUNDING, whole, np.inf))
