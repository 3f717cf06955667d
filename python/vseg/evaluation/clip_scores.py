"""The benchmarks' rules for a whole clip. Each reads its frames once, one at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TypeVar

import numpy as np

from vseg.errors import VsegError
from vseg.evaluation.frame_scores import (
    LabelArray,
    boundary_f,
    check_shapes,
    jaccard,
    merged,
)

NO_ID = 0  # Stands for a result that is empty in every frame.

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class ObjectScore:
    """One true object's mean J and F over a clip."""

    id: int | None
    """The id of the result that it was compared with; None if there was none left."""
    j: float
    f: float


@dataclass(frozen=True, slots=True)
class ClipScore:
    """A clip's mean J and F, from 0 to 1."""

    j: float
    f: float
    objects: Mapping[int, ObjectScore] = field(default_factory=dict)
    """By true id; empty under a rule that merges objects."""
    spare_ids: int = 0
    """How many ids of the result belong to no true object."""


def davis2016(
    results: Iterable[LabelArray], truths: Iterable[LabelArray], *, skip_empty: bool = False
) -> ClipScore:
    """Merge all objects, and average over all frames but the first and the last.

    `skip_empty` also leaves out the frames whose truth holds no object.
    """
    frames = [
        None if skip_empty and truth.max() <= 0 else _j_and_f(result, truth)
        for result, truth in _pairs(results, truths)
    ]
    scores = [score for score in _inner(frames) if score is not None]
    if not scores:
        raise VsegError("the truth holds no object")
    j, f = np.mean(scores, axis=0)
    return ClipScore(float(j), float(f))


def davis2017(results: Iterable[LabelArray], truths: Iterable[LabelArray]) -> ClipScore:
    """Match ids to true objects one to one for the best J + F over all frames."""
    from scipy.optimize import linear_sum_assignment

    table = _PairTable([_FrameTable(*pair) for pair in _pairs(results, truths)])
    candidates = table.ids + [NO_ID] * (len(table.objects) - len(table.ids))
    gains = [[sum(table.mean(obj, id)) for id in candidates] for obj in table.objects]
    _, columns = linear_sum_assignment(gains, maximize=True)
    return table.score([candidates[column] for column in columns])


def davis2017_guided(results: Iterable[LabelArray], truths: Iterable[LabelArray]) -> ClipScore:
    """Compare each true object with the same id, over all frames but the first and the last.

    Void counts as background, as in DAVIS's own scorer for this task.
    """
    frames = [_FrameTable(result, truth.clip(0)) for result, truth in _pairs(results, truths)]
    table = _PairTable(_inner(frames), frames[0].objects)
    return table.score(table.objects)


def cdnet_f(results: Iterable[LabelArray], truths: Iterable[LabelArray]) -> float:
    """CDnet's F-measure of moving pixels, pooled over the frames; 1 if there are none."""
    hits = total = 0
    for pair in _pairs(results, truths):
        found, wanted = merged(*pair)
        hits += int(np.count_nonzero(found & wanted))
        total += int(np.count_nonzero(found) + np.count_nonzero(wanted))
    return 2 * hits / total if total else 1.0


class _FrameTable:
    """J and F of every true object of a frame against every id in it."""

    def __init__(self, result: LabelArray, truth: LabelArray) -> None:
        result = np.where(truth < 0, 0, result)
        self.objects = {int(obj) for obj in np.unique(truth[truth > 0])}
        self.ids = {int(id) for id in np.unique(result[result > 0])}
        self._scores = {
            (obj, id): _j_and_f(result == id, truth == obj)
            for obj in self.objects
            for id in self.ids
        }

    def get(self, obj: int, id: int) -> tuple[float, float]:
        both_absent = float(obj not in self.objects and id not in self.ids)
        return self._scores.get((obj, id), (both_absent, both_absent))


class _PairTable:
    """The same for a clip."""

    def __init__(self, frames: Sequence[_FrameTable], given: Set[int] = frozenset()) -> None:
        self._frames = frames
        self.objects = sorted({obj for frame in frames for obj in frame.objects} | given)
        self.ids = sorted({id for frame in frames for id in frame.ids})
        if not self.objects:
            raise VsegError("the truth holds no object")

    def mean(self, obj: int, id: int) -> tuple[float, float]:
        j, f = np.mean([frame.get(obj, id) for frame in self._frames], axis=0)
        return float(j), float(f)

    def score(self, matched_ids: Sequence[int]) -> ClipScore:
        objects = {
            obj: ObjectScore(id if id in self.ids else None, *self.mean(obj, id))
            for obj, id in zip(self.objects, matched_ids, strict=True)
        }
        j, f = np.mean([(score.j, score.f) for score in objects.values()], axis=0)
        return ClipScore(float(j), float(f), objects, len(set(self.ids) - set(matched_ids)))


def _j_and_f(result: LabelArray, truth: LabelArray) -> tuple[float, float]:
    return jaccard(result, truth), boundary_f(result, truth)


def _inner(frames: list[_T]) -> list[_T]:
    if len(frames) < 3:
        raise VsegError("this rule leaves out the first and the last frame, so it needs three")
    return frames[1:-1]


def _pairs(
    results: Iterable[LabelArray], truths: Iterable[LabelArray]
) -> Iterator[tuple[LabelArray, LabelArray]]:
    for count, (result, truth) in enumerate(zip_longest(results, truths)):
        if result is None or truth is None:
            shorter = "result" if result is None else "truth"
            raise VsegError(f"the {shorter} ends early, after {count} frames")
        check_shapes(result, truth)
        yield result, truth
