"""Finding two objects under one key, by the motion groups of the tracks on it."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.engine import palette_of
from vseg.arrays import Labels, Mask, Pixels
from vseg.engine.palette import colour_similarity
from vseg.motion import TrackPaths
from vseg.segmentation.tuning import SLIPS


def slipping_parts(keys: Labels, paths: TrackPaths, lab: Pixels) -> Iterator[tuple[int, Mask]]:
    """Each key that covers two objects, with the pixels of the lesser."""
    lasting = np.isfinite(paths.starts[:, 0]) & (paths.groups >= 0)
    points, groups = paths.positions[lasting], paths.groups[lasting]
    shifts = points - paths.starts[lasting]
    columns, rows = np.rint(points).astype(np.intp).T
    owners = keys[rows, columns]
    for key in np.flatnonzero(np.bincount(owners)[1:] >= 2 * SLIPS.least_tracks) + 1:
        tracks = np.flatnonzero(owners == key)
        members = [tracks[groups[tracks] == group] for group in np.unique(groups[tracks])]
        greatest, *others = sorted(members, key=len, reverse=True)
        for lesser in others:
            if len(lesser) >= SLIPS.least_tracks and _slips(points, shifts, greatest, lesser):
                whole, side = keys == key, _side_of(lesser, tracks, points, shifts, keys)
                palettes = palette_of(lab, whole & side), palette_of(lab, whole & ~side)
                if colour_similarity(*palettes) < SLIPS.most_similarity:
                    yield int(key), whole & side
                break


def _slips(
    points: NDArray[np.float32],
    shifts: NDArray[np.float32],
    first: NDArray[np.intp],
    second: NDArray[np.intp],
) -> bool:
    distances = np.linalg.norm(points[first, None] - points[second], axis=2)
    nearest = np.argsort(distances.min(axis=0), kind="stable")[: SLIPS.nearest_pairs]
    across = shifts[second[nearest]] - shifts[first[distances.argmin(axis=0)[nearest]]]
    slip = np.median(np.linalg.norm(across, axis=1))
    spread = max(_spread(shifts[first]), _spread(shifts[second]))
    return bool(slip > max(SLIPS.least_slip, SLIPS.slip_over_spread * spread))


def _spread(shifts: NDArray[np.float32]) -> float:
    return float(np.median(np.linalg.norm(shifts - np.median(shifts, axis=0), axis=1)))


def _side_of(
    lesser: NDArray[np.intp],
    everyone: NDArray[np.intp],
    points: NDArray[np.float32],
    shifts: NDArray[np.float32],
    keys: Labels,
) -> Mask:
    """The pixels that are nearer to a track that moves like `lesser` than to any other."""
    others = np.setdiff1d(everyone, lesser)
    to_lesser, to_others = (
        np.linalg.norm(shifts[everyone] - np.median(shifts[side], axis=0), axis=1)
        for side in (lesser, others)
    )

    def distance_from(tracks: NDArray[np.intp]) -> NDArray[np.float32]:
        elsewhere = np.ones(keys.shape, np.uint8)
        columns, rows = np.rint(points[tracks]).astype(np.intp).T
        elsewhere[rows, columns] = 0
        return np.asarray(cv2.distanceTransform(elsewhere, cv2.DIST_L2, 3), np.float32)

    alike = to_lesser < to_others
    return distance_from(everyone[alike]) < distance_from(everyone[~alike])
