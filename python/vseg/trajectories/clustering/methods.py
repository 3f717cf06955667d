"""`vseg.cluster`: check the input, and hand it to one of the methods."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from vseg.errors import VsegError
from vseg.trajectories import checks
from vseg.trajectories.clustering.chains import chain_vectors, is_flow
from vseg.trajectories.clustering.online import RELIABILITIES, cluster_online
from vseg.trajectories.clustering.result import Clustering, largest_first, unassigned
from vseg.trajectories.clustering.rigid import cluster_rigid
from vseg.trajectories.table import Indices, TrackTable

Method = Literal["rigid", "aem", "aem+"]

MAX_MOTIONS = 100  # Every pair of groups is compared, again and again.
MAX_SEED = 2**31 - 1


@dataclass(frozen=True, kw_only=True)
class ClusterOptions:
    n_motions: int | None = None
    """The number of groups, the background included. By default it is found."""
    method: Method = "rigid"
    """Rigid bodies from whole tracks, or Zhao's online AEM-b or AEM-b+."""
    reliability: str | None = None
    """For "aem+": "margin" (the default), "mean-margin" or "likelihood"."""
    seed: int = 0
    """Of the random samples."""

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise VsegError(
                f"method must be one of {', '.join(get_args(Method))}, not {self.method!r}"
            )
        if self.n_motions is not None:
            checks.count(self.n_motions, "n_motions")
        if not (isinstance(self.seed, Integral) and 0 <= self.seed <= MAX_SEED):
            raise VsegError(f"seed must be a whole number from 0 to {MAX_SEED}, not {self.seed!r}")
        if self.reliability is not None and self.method != "aem+":
            raise VsegError("reliability applies only to the method aem+")
        if self.reliability not in (None, *RELIABILITIES):
            raise VsegError(
                f"reliability must be one of {', '.join(RELIABILITIES)}, not {self.reliability!r}"
            )


def cluster(tracks: TrackTable | ArrayLike, **options: Any) -> Clustering:
    """Give each track the label of the motion that it follows.

    Args:
        tracks: `Tracks`, or (N, F, 2) x and y in pixels with NaN where a point is unseen.
        **options: The fields of `ClusterOptions`.

    Raises:
        VsegError: The shape is wrong, a coordinate is infinite, no track is usable, or there are
            more motions than usable tracks.

    Example:
        >>> groups = vseg.cluster(vseg.track("clip.mp4"))  # doctest: +SKIP
        >>> groups.n_motions, groups.labels, groups.confidence  # doctest: +SKIP
    """
    settings = ClusterOptions(**options)
    given = tracks if isinstance(tracks, TrackTable) else TrackTable.from_array(tracks)
    usable, places = _usable(given)
    count = int(settings.n_motions or 0)
    if len(usable) == 0:
        raise VsegError("no usable track: none is seen in two frames in a row")
    if count > len(usable):
        raise VsegError(f"more motions ({count}) than usable tracks ({len(usable)})")
    if count > MAX_MOTIONS:
        raise VsegError(f"n_motions is {count}, and the limit is {MAX_MOTIONS}")

    carriers = np.arange(len(usable))
    if is_flow(usable):
        usable, carriers = chain_vectors(usable)
    if settings.method == "rigid":
        found = cluster_rigid(usable, count, int(settings.seed))
    else:
        reliability = (settings.reliability or "margin") if settings.method == "aem+" else None
        found = cluster_online(usable, count, reliability, int(settings.seed))
    result = unassigned(len(given))
    result.labels[places] = found.labels[carriers]
    result.confidence[places] = found.confidence[carriers]
    return largest_first(result)


def _usable(tracks: TrackTable) -> tuple[TrackTable, Indices]:
    """The tracks that make a step, in the frames that show anything, and their indices."""
    if tracks.n_frames <= len(tracks.frames) and np.bincount(tracks.frames).all():
        frames = tracks.frames
    else:
        frames = np.unique(tracks.frames, return_inverse=True)[1]
    tracks = replace(tracks, frames=frames, n_frames=int(frames.max(initial=-1)) + 1)
    steps = (np.diff(tracks.owners) == 0) & (np.diff(frames) == 1)
    usable = np.bincount(tracks.owners[1:][steps], minlength=len(tracks)) > 0
    return tracks if usable.all() else tracks.select(usable), np.flatnonzero(usable)
