"""Affine EM and divisive splitting in vectorised NumPy, with loops over groups and rounds only."""

from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bench.references.affine import MAX_GROUPS, MAX_ITERATIONS, SEEDS, distinct

Array: TypeAlias = NDArray[Any]

RIDGE = 1e-9  # Keeps the equations of an empty group solvable.


def affine_em(before: Array, after: Array, labels: Array, count: int) -> tuple[Array, Array]:
    """The labels, and the (count, N) squared residuals."""
    return _em(_Problem(before, after), labels, count)


def divide(before: Array, after: Array) -> tuple[Array, Array]:
    problem = _Problem(before, after)
    labels, errors = _em(problem, np.zeros(len(before), np.intp), 1)
    while (live := np.count_nonzero(sizes := np.bincount(labels))) < MAX_GROUPS:
        seeds, largest = None, 0
        for label in np.flatnonzero(sizes >= 2 * SEEDS):
            own = np.where(labels == label, errors[label], 0)
            worst = np.argpartition(own, -SEEDS)[-SEEDS:]
            if own[worst].sum() > largest:
                seeds, largest = worst, own[worst].sum()
        if seeds is None:
            break
        added, start = len(errors), labels.copy()
        start[seeds] = added
        split, split_errors = _em(problem, start, added + 1)
        members = split == np.arange(added + 1)[:, None]
        sizes = members.sum(axis=1)
        if sizes[added] < SEEDS or np.count_nonzero(sizes) <= live:
            break
        means = members.astype(np.float32) @ split_errors.T / np.maximum(sizes, 1)[:, None]
        others = np.flatnonzero(sizes[:added])
        if not all(map(partial(distinct, means.item, added), others)):
            break
        labels, errors = split, split_errors
    return labels, errors


class _Problem:
    """The matches, with the products that every fit sums computed once."""

    def __init__(self, before: Array, after: Array) -> None:
        self.design = np.vstack([before.T, np.ones(len(before), np.float32)])
        self.moves = np.ascontiguousarray((after - before).T)
        terms = np.vstack([self.design, self.moves], dtype=np.float64)
        self.products = (terms[:3, None] * terms).reshape(15, -1)

    def errors(self, members: Array) -> Array:
        """Fit the groups that the (K, N) flags mark, and give the (K, N) squared residuals."""
        sums = (members.astype(np.float64) @ self.products.T).reshape(-1, 3, 5)
        motions = np.linalg.solve(sums[..., :3] + RIDGE * np.eye(3), sums[..., 3:])
        residuals = motions.transpose(0, 2, 1).astype(np.float32) @ self.design - self.moves
        return np.einsum("kcn,kcn->kn", residuals, residuals)


def _em(problem: _Problem, labels: Array, count: int) -> tuple[Array, Array]:
    groups = np.arange(count)[:, None]
    errors = problem.errors(members := labels == groups)
    for _ in range(MAX_ITERATIONS):
        live = np.flatnonzero(members.any(axis=1))
        moved = live[errors[live].argmin(axis=0)]
        if np.array_equal(moved, labels):
            break
        labels = moved
        errors = problem.errors(members := labels == groups)
    return labels, errors
