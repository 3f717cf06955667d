"""Point trajectories of any length, stored by observation so that gaps cost nothing."""

from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vseg.errors import VsegError
from vseg.trajectories import checks

Positions: TypeAlias = NDArray[np.float32]
"""x and y in pixels along the last axis."""
Indices: TypeAlias = NDArray[np.int64]
TrackLabels: TypeAlias = NDArray[np.int32]
"""(N,) groups from 0, or `UNASSIGNED`."""

UNASSIGNED = -1
MAX_TABLE_CELLS = 1 << 30  # Tracks times frames: 8 GB as an array.


@dataclass(frozen=True, eq=False, repr=False)
class TrackTable:
    """N trajectories with M observations in all, ordered by track and then by frame."""

    ids: Indices
    """(N,) the number by which a file names each track."""
    owners: Indices
    """(M,) the index of each observation's track."""
    frames: Indices
    """(M,) the frame of each observation."""
    points: Positions
    """(M, 2) x and y in pixels."""
    n_frames: int
    labels: TrackLabels | None = field(default=None, kw_only=True)
    """(N,) the groups that came with the tracks, if any."""

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Tracks: {len(self)} in {self.n_frames} frames>"

    @property
    def lengths(self) -> Indices:
        """(N,) in how many frames each track is seen."""
        return np.bincount(self.owners, minlength=len(self))

    @classmethod
    def from_array(cls, points: ArrayLike, visible: ArrayLike | None = None) -> Self:
        """From (N, F, 2) pixels. A point is unseen where it is NaN, masked or not `visible`."""
        table = checks.numbers(points, "tracks")
        if table.ndim != 3 or table.shape[2] != 2:
            raise VsegError(f"tracks must have the shape (tracks, frames, 2), not {table.shape}")
        seen = ~(np.isnan(table[..., 0]) | np.isnan(table[..., 1]))
        if visible is not None:
            seen &= checks.flags(visible, seen.shape)
        owners, frames = np.nonzero(seen)
        chosen = table.reshape(-1, 2) if len(owners) == seen.size else table[owners, frames]
        return cls(np.arange(len(table)), owners, frames, checks.pixels(chosen), table.shape[1])

    @classmethod
    def from_observations(
        cls, ids: ArrayLike, frames: ArrayLike, points: ArrayLike, n_frames: int | None = None
    ) -> Self:
        """From a track id, a frame and an (x, y) for each observation, in any order.

        The tracks come in order of their ids. A NaN point counts as unseen.
        """
        names, times = checks.whole(ids, "track ids"), checks.whole(frames, "frames")
        xy = checks.numbers(points, "points")
        if xy.shape != (len(names), 2) or times.shape != names.shape:
            raise VsegError("each observation needs one track id, one frame and one (x, y)")
        end = int(times.max(initial=-1)) + 1
        n_frames = end if n_frames is None else n_frames
        if times.min(initial=0) < 0 or end > n_frames:
            wrong = times.min() if times.min(initial=0) < 0 else end - 1
            raise VsegError(f"frame {wrong} is outside the frames 0 to {n_frames - 1}")
        unique, owners = np.unique(names, return_inverse=True)
        order = np.lexsort((times, owners))
        order = order[~np.isnan(xy[order]).any(axis=1)]
        owners, times = owners[order], times[order]
        for twice in np.flatnonzero((np.diff(owners) == 0) & (np.diff(times) == 0)):
            raise VsegError(f"track {unique[owners[twice]]} is in frame {times[twice]} twice")
        return cls(unique, owners, times, checks.pixels(xy[order]), n_frames)

    @classmethod
    def from_cotracker(cls, tracks: ArrayLike, visible: ArrayLike) -> Self:
        """From CoTracker's (1, F, N, 2) pixels and (1, F, N) flags that are true where visible."""
        table = checks.numbers(tracks, "tracks")
        if table.ndim != 4 or table.shape[0] != 1 or table.shape[3] != 2:
            raise VsegError(
                f"CoTracker tracks must have the shape (1, frames, tracks, 2), not {table.shape}; "
                "pass one clip of a batch as tracks[b : b + 1]"
            )
        return cls.from_array(table[0].swapaxes(0, 1), checks.flags(visible, table.shape[:3])[0].T)

    @classmethod
    def from_tapvid(cls, tracks: ArrayLike, occluded: ArrayLike, size: tuple[int, int]) -> Self:
        """From TAP-Vid's (N, F, 2) in 0..1 and (N, F) flags. `size` is the width and height.

        TAP-Vid measures from the corner of the top left pixel, and vseg from its centre.
        """
        table = checks.numbers(tracks, "tracks")
        unit = cls.from_array(table, ~checks.flags(occluded, table.shape[:2]))
        if np.shape(size) != (2,) or min(size) <= 0:
            raise VsegError(f"size must be a width and a height in pixels, not {size!r}")
        return replace(unit, points=checks.pixels(unit.points * np.array(size) - 0.5))

    def with_labels(self, labels: ArrayLike) -> Self:
        """The same tracks with a group from 0 for each, or -1."""
        return replace(self, labels=checks.labels(labels, len(self)))

    def select(self, chosen: ArrayLike) -> Self:
        """The tracks for which the (N,) flags `chosen` are true."""
        kept = checks.flags(chosen, (len(self),))
        rows = kept[self.owners]
        owners = (np.cumsum(kept) - 1)[self.owners[rows]]
        labels = None if self.labels is None else self.labels[kept]
        return type(self)(
            self.ids[kept],
            owners,
            self.frames[rows],
            self.points[rows],
            self.n_frames,
            labels=labels,
        )

    def to_array(self) -> Positions:
        """(N, F, 2) pixels, NaN where a track is unseen."""
        if len(self) * self.n_frames > MAX_TABLE_CELLS:
            raise VsegError(
                f"{len(self)} tracks in {self.n_frames} frames are too many for an array"
            )
        table = np.full((len(self), self.n_frames, 2), np.nan, np.float32)
        table[self.owners, self.frames] = self.points
        return table


def from_runs(lengths: Indices, frames: ArrayLike, points: ArrayLike, n_frames: int) -> TrackTable:
    """Tracks from observations that are listed track by track. Empty tracks keep their place."""
    indices = np.arange(len(lengths))
    seen = TrackTable.from_observations(np.repeat(indices, lengths), frames, points, n_frames)
    return replace(seen, ids=indices, owners=seen.ids[seen.owners])
