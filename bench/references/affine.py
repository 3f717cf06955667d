"""Affine EM and divisive splitting in pure Python (Zhao 2019, 6.2.1 and 6.2.2)."""

from collections.abc import Callable
from functools import partial
from heapq import nlargest
from typing import TypeAlias

Match: TypeAlias = tuple[float, float, float, float]
"""x, y, dx, dy."""
Motion: TypeAlias = tuple[float, ...]
"""dx = m[0] x + m[1] y + m[2], and dy likewise from m[3:]."""

MAX_ITERATIONS, MAX_GROUPS, SEEDS, MAX_RATIO, NOISE_FLOOR = 20, 8, 5, 0.1, 0.1


def fit(matches: list[Match]) -> Motion:
    """Least squares. One match gives a translation, and two add a scale along each axis."""
    count = max(len(matches), 1)
    x0, y0, dx0, dy0 = (sum(match[i] for match in matches) / count for i in range(4))
    xx = xy = yy = x_dx = y_dx = x_dy = y_dy = 0.0
    for x, y, dx, dy in matches:
        x, y = x - x0, y - y0
        xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
        x_dx, y_dx, x_dy, y_dy = x_dx + x * dx, y_dx + y * dx, x_dy + x * dy, y_dy + y * dy
    a = b = c = d = 0.0
    if count == 2:
        a, d = x_dx / xx if xx else 0.0, y_dy / yy if yy else 0.0
    elif count > 2 and (determinant := xx * yy - xy * xy) > 0:
        a, b = (yy * x_dx - xy * y_dx) / determinant, (xx * y_dx - xy * x_dx) / determinant
        c, d = (yy * x_dy - xy * y_dy) / determinant, (xx * y_dy - xy * x_dy) / determinant
    return a, b, dx0 - a * x0 - b * y0, c, d, dy0 - c * x0 - d * y0


def error(motion: Motion, match: Match) -> float:
    a, b, c, d, e, f = motion
    x, y, dx, dy = match
    return (dx - a * x - b * y - c) ** 2 + (dy - d * x - e * y - f) ** 2


def affine_em(
    matches: list[Match], labels: list[int], count: int
) -> tuple[list[int], list[Motion]]:
    groups = _groups(matches, labels, count)
    motions = [fit(group) for group in groups]
    for _ in range(MAX_ITERATIONS):
        live = [(label, motions[label]) for label in range(count) if groups[label]]
        moved = [
            min((error(motion, match), label) for label, motion in live)[1] for match in matches
        ]
        if moved == labels:
            break
        labels, groups = moved, _groups(matches, moved, count)
        motions = [fit(group) for group in groups]
    return labels, motions


def divide(matches: list[Match]) -> tuple[list[int], list[Motion]]:
    """From one group, split off the worst matches for as long as that gives a distinct group."""
    labels, motions = affine_em(matches, [0] * len(matches), 1)
    while len(set(labels)) < MAX_GROUPS:
        errors: list[list[tuple[float, int]]] = [[] for _ in motions]
        for index, (match, label) in enumerate(zip(matches, labels, strict=True)):
            errors[label].append((error(motions[label], match), index))
        worst = [nlargest(SEEDS, group) for group in errors if len(group) >= 2 * SEEDS]
        if not worst:
            break
        added, start = len(motions), labels.copy()
        for _, index in max(worst, key=lambda seeds: sum(value for value, _ in seeds)):
            start[index] = added
        split, fits = affine_em(matches, start, added + 1)
        groups = _groups(matches, split, added + 1)
        if len(groups[added]) < SEEDS or len(set(split)) <= len(set(labels)):
            break
        mean_error = partial(_mean_error, groups, fits)
        if not all(distinct(mean_error, label, added) for label in set(split) - {added}):
            break
        labels, motions = split, fits
    return labels, motions


def distinct(mean_error: Callable[[int, int], float], first: int, second: int) -> bool:
    """Equation 6.8 for two groups, with a floor under the errors."""
    return all(
        mean_error(group, group) + NOISE_FLOOR
        <= MAX_RATIO * (mean_error(group, other) + NOISE_FLOOR)
        for group, other in ((first, second), (second, first))
    )


def _mean_error(groups: list[list[Match]], motions: list[Motion], group: int, motion: int) -> float:
    return sum(error(motions[motion], match) for match in groups[group]) / len(groups[group])


def _groups(matches: list[Match], labels: list[int], count: int) -> list[list[Match]]:
    groups: list[list[Match]] = [[] for _ in range(count)]
    for match, label in zip(matches, labels, strict=True):
        groups[label].append(match)
    return groups
