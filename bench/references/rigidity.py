"""The SVD test of 3D rigidity in pure Python (Zhao 2019, 7.2)."""

from itertools import combinations
from math import atan2, cos, sin, sqrt
from operator import mul

RANK = 3
MAX_SWEEPS = 30
ORTHOGONAL = 1e-12  # Cosine between two columns at which they count as orthogonal.


def residuals(tracks: list[list[float]]) -> list[float]:
    """Each track's distance from the best rigid motion, for one degree of freedom.

    A track is its x and y in each frame. One-sided Jacobi rotations turn the centred columns into
    the left singular vectors times their singular values.
    """
    columns = []
    for column in zip(*tracks, strict=True):
        mean = sum(column) / len(column)
        columns.append([value - mean for value in column])
    for _ in range(MAX_SWEEPS):
        turned = False
        for i, j in combinations(range(len(columns)), 2):
            a, b = columns[i], columns[j]
            aa, ab, bb = _dot(a, a), _dot(a, b), _dot(b, b)
            if abs(ab) <= ORTHOGONAL * sqrt(aa * bb):
                continue
            angle, turned = atan2(2 * ab, aa - bb) / 2, True
            c, s = cos(angle), sin(angle)
            columns[i] = [c * x + s * y for x, y in zip(a, b, strict=True)]
            columns[j] = [c * y - s * x for x, y in zip(a, b, strict=True)]
        if not turned:
            break
    rest = sorted(columns, key=lambda column: -_dot(column, column))[RANK:]
    return [sqrt(_dot(row, row) / len(rest)) for row in map(list, zip(*rest, strict=True))]


def _dot(a: list[float], b: list[float]) -> float:
    return sum(map(mul, a, b))
