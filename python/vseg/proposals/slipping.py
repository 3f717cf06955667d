"""Finding two objects under one label, by the motion groups of the point tracks on it.

This is Zhao's test: things that move differently are different objects, even if they always touch.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels, Mask
from vseg.motion import TrackPaths


@dataclass(frozen=True, slots=True, kw_only=True)
class SlipOptions:
    least_tracks: int = 5
    """That have lasted the whole path, in each of the two groups. Limbs keep fewer."""
    least_slip: float = 14.0
    """Pixels by which the groups slide past each other at their border, over the path..."""
    slip_over_spread: float = 4.0
    """...and how many times more that is than their tracks stray within either group."""


def slipping_parts(labels: Labels, paths: TrackPaths, options: SlipOptions) -> Iterator[Mask]:
    """For each label that covers two objects, the pixels of the lesser."""
    lasting = np.isfinite(paths.starts[:, 0]) & (paths.groups >= 0)
    points, groups = paths.positions[lasting], paths.groups[lasting]
    shifts = points - paths.starts[lasting]
    columns, rows = np.rint(points).astype(np.intp).T
    owners = labels[rows, columns]
    for label in np.flatnonzero(np.bincount(owners)[1:] >= 2 * options.least_tracks) + 1:
        tracks = np.flatnonzero(owners == label)
        members = [tracks[groups[tracks] == group] for group in np.unique(groups[tracks])]
        greatest, *others = sorted(members, key=len, reverse=True)
        for lesser in others:
            is_group = len(lesser) >= options.least_tracks
            if is_group and _slips(points, shifts, greatest, lesser, options):
                part = (labels == label) & _side_of(lesser, tracks, points, shifts, labels)
                yield from [part] if part.any() else []
                break


def _slips(
    points: NDArray[np.float32],
    shifts: NDArray[np.float32],
    first: NDArray[np.intp],
    second: NDArray[np.intp],
    options: SlipOptions,
) -> bool:
    """A turning body's motion is continuous across the groups' border."""
    distances = np.linalg.norm(points[first, None] - points[second], axis=2)
    nearest = np.argsort(distances.min(axis=0), kind="stable")[: options.least_tracks]
    across = shifts[second[nearest]] - shifts[first[distances.argmin(axis=0)[nearest]]]
    slip = np.median(np.linalg.norm(across, axis=1))
    spread = max(_spread(shifts[first]), _spread(shifts[second]))
    return bool(slip > max(options.least_slip, options.slip_over_spread * spread))


def _spread(shifts: NDArray[np.float32]) -> float:
    return float(np.median(np.linalg.norm(shifts - np.median(shifts, axis=0), axis=1)))


def _side_of(
    lesser: NDArray[np.intp],
    everyone: NDArray[np.intp],
    points: NDArray[np.float32],
    shifts: NDArray[np.float32],
    labels: Labels,
) -> Mask:
    """The pixels that are nearer to a track that moves like `lesser` than to any other."""
    others = np.setdiff1d(everyone, lesser)
    to_lesser, to_others = (
        np.linalg.norm(shifts[everyone] - np.median(shifts[side], axis=0), axis=1)
        for side in (lesser, others)
    )

    def distance_from(tracks: NDArray[np.intp]) -> NDArray[np.float32]:
        elsewhere = np.ones(labels.shape, np.uint8)
        columns, rows = np.rint(points[tracks]).astype(np.intp).T
        elsewhere[rows, columns] = 0
        return np.asarray(cv2.distanceTransform(elsewhere, cv2.DIST_L2, 3), np.float32)

    alike = to_lesser < to_others
    return distance_from(everyone[alike]) < distance_from(everyone[~alike])
