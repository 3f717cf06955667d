"""Sparse tracks from SIFT matches, and two-frame Lucas-Kanade flow (Zhao 2019, 5.2 and 5.3)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.io import SourceFrame
from vseg.trajectories.table import Indices, Positions, TrackTable
from vseg.trajectories.tracking.dense import grid_spacing
from vseg.trajectories.tracking.recorder import Recorder

MAX_AREA = 1280 * 720  # Pixels. Larger frames are reduced: SIFT needs 250 bytes for each.
MAX_FEATURES = 4000  # The strongest of a frame. Matching is quadratic in their number.
MATCH_RATIO = 0.8  # Of the nearest descriptor's distance to the second nearest's (Lowe 2004).
NEIGHBOURS, LEAST_SUPPORT = 8, 2  # Of a match's nearest matches, so many must move like it.
MATCH_TOLERANCE = 2.0  # Pixels between the displacements of two matches at one place.
MAX_STRAIN = 0.1  # Further pixels for each pixel between them: a turn of 6 degrees a frame.

LK_WINDOW, LK_LEVELS = (15, 15), 4  # The thesis's radius of 7 pixels, and its pyramid.
ROUND_TRIP_TOLERANCE = 0.5  # Pixels between a point and the end of its way there and back.


@dataclass(frozen=True)
class _Grey:
    index: int
    pixels: NDArray[Any]
    scale: NDArray[np.float64]
    """Input pixels for each of `pixels`, along x and y."""

    def to_input(self, points: Positions) -> NDArray[np.float64]:
        return (points + 0.5) * self.scale - 0.5


def sift_tracks(frames: Iterable[SourceFrame]) -> TrackTable:
    recorder, detector = Recorder(), cv2.SIFT.create(MAX_FEATURES)
    ids, points, descriptors = np.empty(0, np.int64), np.empty((0, 2), np.float32), None
    next_id = 0
    for grey in _greys(frames):
        new_points, new_descriptors = _features(detector, grey)
        new_ids = np.arange(next_id, next_id := next_id + len(new_points))
        if min(len(points), len(new_points)) > 1:
            before, after = _matches(descriptors, new_descriptors)
            supported = _supported(points[before], new_points[after])
            new_ids[after[supported]] = ids[before[supported]]
        ids, points, descriptors = new_ids, new_points, new_descriptors
        recorder.add(grey.index, ids, grey.to_input(points))
    return recorder.finish()


def lk_tracks(frames: Iterable[SourceFrame], spacing: int | None) -> TrackTable:
    recorder, next_id = Recorder(), 0
    for first, second in pairwise(_greys(frames)):
        height, width = first.pixels.shape
        step = max(
            grid_spacing(spacing, (height, width)) / (first.scale.max() if spacing else 1), 1
        )
        rows, columns = np.mgrid[step // 2 : height : step, step // 2 : width : step]
        starts = np.column_stack([columns.ravel(), rows.ravel()]).astype(np.float32)
        ends = _lucas_kanade(first, second, starts)
        errors = np.linalg.norm(_lucas_kanade(second, first, np.nan_to_num(ends)) - starts, axis=1)
        inside = ((ends >= 0) & (ends <= (width - 1, height - 1))).all(axis=1)
        kept = inside & (errors <= ROUND_TRIP_TOLERANCE)
        ids = np.arange(next_id, next_id := next_id + int(kept.sum()))
        recorder.add(first.index, ids, first.to_input(starts[kept]))
        recorder.add(second.index, ids, second.to_input(ends[kept]))
    return recorder.finish()


def _greys(frames: Iterable[SourceFrame]) -> Iterator[_Grey]:
    for frame in frames:
        grey = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
        size = np.array(grey.shape[::-1])
        reduced = np.ceil(size * min(1, np.sqrt(MAX_AREA / grey.size))).astype(int)
        grey = cv2.resize(grey, reduced.tolist(), interpolation=cv2.INTER_AREA)
        yield _Grey(frame.index, grey, size / reduced)


def _features(detector: cv2.SIFT, grey: _Grey) -> tuple[Positions, Any]:
    """Points and their descriptors. SIFT repeats a point for each orientation; one is enough."""
    keypoints, descriptors = detector.detectAndCompute(grey.pixels, None)
    points = np.array([keypoint.pt for keypoint in keypoints], np.float32).reshape(-1, 2)
    points, firsts = np.unique(points, axis=0, return_index=True)
    return points, descriptors[firsts] if keypoints else None


def _matches(first: Any, second: Any) -> tuple[Indices, Indices]:
    """The indices of the descriptors that pass the ratio test, one to one."""
    pairs = cv2.BFMatcher().knnMatch(first, second, k=2)
    clear = [best for best, next_best in pairs if best.distance < MATCH_RATIO * next_best.distance]
    clear.sort(key=lambda match: match.distance)
    before, after = np.array([(m.queryIdx, m.trainIdx) for m in clear], np.int64).reshape(-1, 2).T
    best = np.unique(after, return_index=True)[1]
    return before[best], after[best]


def _supported(starts: Positions, ends: Positions) -> NDArray[np.bool_]:
    """Which matches move like some near them. One model of the frame would reject the movers."""
    from scipy.spatial import KDTree

    if len(starts) <= LEAST_SUPPORT:
        return np.zeros(len(starts), bool)
    distances, near = KDTree(starts).query(starts, min(NEIGHBOURS + 1, len(starts)))
    moves = ends - starts
    differences = np.linalg.norm(moves[near] - moves[:, None], axis=2)
    alike = (distances > 0) & (differences <= MATCH_TOLERANCE + MAX_STRAIN * distances)
    return np.asarray(alike.sum(axis=1) >= LEAST_SUPPORT)


def _lucas_kanade(first: _Grey, second: _Grey, starts: Positions) -> Positions:
    """Where the points lie in `second`; NaN for those without enough structure."""
    if len(starts) == 0:
        return starts
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        first.pixels, second.pixels, starts, starts.copy(), winSize=LK_WINDOW, maxLevel=LK_LEVELS
    )
    return np.where(found.reshape(-1, 1), ends.reshape(-1, 2), np.nan).astype(np.float32)
