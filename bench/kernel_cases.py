"""One seeded problem for each C++ kernel, and the calls that solve it in C++, Python and NumPy.

Each implementation gets its input in its own form beforehand, and the C++ call includes the
conversion from and to NumPy arrays, except for the bookkeeping.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bench.references import affine, affine_numpy, rigidity, track_store
from bench.trajectories import rigid_bodies
from vseg import _core

Calls: TypeAlias = dict[str, Callable[[], Any]]
"""By implementation. The results can be compared as arrays."""

MOTIONS = 3
SHIFTS = ((1, 0), (30, -20), (-3, 5))  # Pixels. The splitting finds such unequal motions.
SHARES = (0.6, 0.25, 0.15)
FRAMES, HISTORY = 30, 16
LOST_SHARE = 0.02  # Of the tracks in each frame: they live for two seconds.


def affine_em(size: int) -> Calls:
    """Three motions, from random labels."""
    before, after, matches = _matches(size)
    labels = np.random.default_rng(1).integers(MOTIONS, size=size, dtype=np.int32)
    listed = labels.tolist()
    return {
        "cpp": lambda: _core.trajectories.affine_em(before, after, labels, MOTIONS)[0],
        "python": lambda: affine.affine_em(matches, listed, MOTIONS)[0],
        "numpy": lambda: affine_numpy.affine_em(before, after, labels, MOTIONS)[0],
    }


def divisive_splitting(size: int) -> Calls:
    """Three motions, from one group."""
    before, after, matches = _matches(size)
    return {
        "cpp": lambda: _core.trajectories.divide(before, after)[0],
        "python": lambda: affine.divide(matches)[0],
        "numpy": lambda: affine_numpy.divide(before, after)[0],
    }


def bookkeeping(size: int) -> Calls:
    """In each of 30 frames: advance the tracks, replace the dead, and list the matches."""
    rng, store = np.random.default_rng(0), _core.trajectories.TrackStore(HISTORY, max_gap=0)
    frames = []
    for frame in range(FRAMES + 1):
        moved = rng.uniform(0, 640, (len(store), 2)).astype(np.float32)
        ending = frame == FRAMES  # All tracks end, so that the frames can be played again.
        moved[(rng.random(len(store)) < LOST_SHARE) | ending] = np.nan
        store.advance(moved)
        born = rng.uniform(0, 640, (0 if ending else size - len(store), 2)).astype(np.float32)
        store.add(born)
        frames.append((moved, born))
    recording, listed = (
        _core.trajectories.Recording(frames),
        [(a.tolist(), b.tolist()) for a, b in frames],
    )
    reference = track_store.TrackStore(HISTORY, max_gap=0)
    return {"cpp": lambda: store.replay(recording), "python": lambda: reference.replay(listed)}


def svd_consistency(size: int) -> Calls:
    """Fit one body to the matches of two frames, and give each match's residual."""
    points = np.ascontiguousarray(rigid_bodies(0, count=1, size=size).points[:, [0, -1]])
    listed = points.reshape(size, -1).tolist()
    return {
        "cpp": lambda: _core.trajectories.SubspaceFit(points).residuals(points),
        "python": lambda: rigidity.residuals(listed),
    }


KERNELS = (affine_em, divisive_splitting, bookkeeping, svd_consistency)


def _matches(size: int) -> tuple[NDArray[np.float32], NDArray[np.float32], list[affine.Match]]:
    rng = np.random.default_rng(0)
    before = rng.uniform(0, 640, (size, 2))
    motions = np.concatenate([rng.normal(0, 0.002, (MOTIONS, 2, 2)), np.array(SHIFTS)[:, None]], 1)
    chosen = motions[rng.choice(MOTIONS, size, p=SHARES)]
    moves = np.einsum("ni,nij->nj", np.c_[before, np.ones(size)], chosen)
    before, after = before.astype(np.float32), (before + rng.normal(moves, 0.2)).astype(np.float32)
    return before, after, np.c_[before, after - before].tolist()
