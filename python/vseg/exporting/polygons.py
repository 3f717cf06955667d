"""A mask as a single polygon, for formats that have no holes and no parts."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Mask

Points: TypeAlias = NDArray[np.int32]
"""(N, 2) x and y."""
Bridge: TypeAlias = tuple[int, int]
"""The indices of two points."""

LEAST_VERTICES = 3  # A YOLO line with fewer would be read as a box.


def polygon(mask: Mask) -> Points:
    """One closed path along all the mask's edges, which bridges without width join."""
    parts = _rings_by_part(mask)
    rings = list(chain.from_iterable(parts))
    points = np.vstack(rings)
    ring_bounds = np.cumsum([0, *map(len, rings)])
    first_rings = np.cumsum([0, *map(len, parts)])
    bridges = chain(
        _bridges_to_holes(mask, points, np.delete(ring_bounds, first_rings)),
        _bridges_between_parts(points, ring_bounds[first_rings]),
    )
    path = points[_tour(ring_bounds, list(bridges))]
    steps = np.roll(path, -1, axis=0) - path
    corners = path[(steps != np.roll(steps, 1, axis=0)).any(axis=1)]
    return np.asarray(
        corners if len(corners) >= LEAST_VERTICES else np.tile(path, (3, 1)), np.int32
    )


def _rings_by_part(mask: Mask) -> list[list[Points]]:
    """Each part's outer edge, then its holes in reading order. Long outer edges come first."""
    # OpenCV's own hierarchy of contours takes more than linear time.
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    rings = [np.asarray(each, np.int32).reshape(-1, 2) for each in contours]
    if len(rings) == 1:
        return [rings]
    left, top, width, height = cv2.boundingRect(np.vstack(rings))
    _, labels = cv2.connectedComponents(mask[top : top + height, left : left + width].view("u1"))
    parts: dict[int, list[Points]] = {}
    for ring in sorted(rings, key=lambda ring: (ring[0, 1], ring[0, 0])):
        parts.setdefault(int(labels[ring[0, 1] - top, ring[0, 0] - left]), []).append(ring)
    return sorted(parts.values(), key=lambda part: -len(part[0]))


def _bridges_to_holes(mask: Mask, points: Points, holes: NDArray[np.intp]) -> Iterator[Bridge]:
    """From each hole's first point leftward to an earlier edge: so it stays within the mask."""
    x, y = points.T.astype(np.intp)
    places = y * mask.shape[1] + x
    run_starts = np.flatnonzero((x == 0) | ~mask[y, x - 1])
    start_places, earliest = np.unique(places[run_starts], return_index=True)
    forks = run_starts[earliest[np.searchsorted(start_places, places[holes], "right") - 1]]
    return zip(forks.tolist(), holes.tolist(), strict=True)


def _bridges_between_parts(points: Points, bounds: NDArray[np.intp]) -> Iterator[Bridge]:
    """The shortest from each part to any earlier one.

    Blocks of 1, 2, 4... parts are searched from the block after them, as in a merge sort.
    """
    from scipy.spatial import KDTree

    count = len(bounds) - 1
    gaps, nearest = np.full(len(points), np.inf), np.zeros(len(points), np.intp)
    for part in range(1, count):
        block = part & -part
        start, middle, stop = bounds[[part - block, part, min(part + block, count)]]
        distances, found = map(np.asarray, KDTree(points[start:middle]).query(points[middle:stop]))
        closer = np.flatnonzero(distances < gaps[middle:stop])
        gaps[middle + closer], nearest[middle + closer] = distances[closer], start + found[closer]
        entry = middle + gaps[middle : bounds[part + 1]].argmin()
        yield int(nearest[entry]), int(entry)


def _tour(ring_bounds: NDArray[np.intp], bridges: Sequence[Bridge]) -> list[int]:
    """The points in the order of a walk around every ring, and over each bridge and back."""
    successors = np.arange(1, ring_bounds[-1] + 1)
    successors[ring_bounds[1:] - 1] = ring_bounds[:-1]
    following, visits = successors.tolist(), list(range(len(successors)))
    for one, other in bridges:
        # Each end is visited a second time, on arrival from the other.
        following += following[one], following[other]
        following[other], following[one] = len(visits), len(visits) + 1
        visits += one, other
    tour, visit = [], 0
    for _ in visits:
        tour.append(visits[visit])
        visit = following[visit]
    return tour
