"""`vseg.Tracks`: a table of tracks that can also come from files and flow, and go to files."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Self

from numpy.typing import ArrayLike

from vseg.trajectories.formats import read_tracks, write_tracks
from vseg.trajectories.table import TrackTable
from vseg.trajectories.tracking.dense import flow_tracks


class Tracks(TrackTable):
    """Point trajectories of any length, with gaps.

    Make them with `vseg.track`, `Tracks.read` or one of the `from_` methods.

    Example:
        >>> tracks = Tracks.from_array([[(0, 0), (1, 0)], [(5, 5), (np.nan, np.nan)]])
        >>> tracks.lengths.tolist()
        [2, 1]
    """

    @classmethod
    def from_flow(
        cls,
        forward: Iterable[ArrayLike],
        backward: Iterable[ArrayLike] | None = None,
        *,
        spacing: int | None = None,
    ) -> Self:
        """Dense tracks along your own flow fields, which are read one at a time.

        Args:
            forward: (H, W, 2) x and y displacements from frame 0 to 1, 1 to 2, and so on. NaN
                marks an unknown vector.
            backward: The same from frame 1 to 0, 2 to 1, and so on. With them, a track ends
                where its point is hidden.
            spacing: Pixels between seeds.
        """
        return cls(**vars(flow_tracks(forward, backward, spacing)))

    @classmethod
    def read(cls, path: str | PathLike[str]) -> Self:
        """Read a `.npz`, `.npy`, `.csv`, Brox `.dat` or benchmark `.mat` file."""
        return cls(**vars(read_tracks(Path(path))))

    def write(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write a `.npz`, `.csv` or Brox `.dat` file, with the labels if there are any."""
        write_tracks(self, Path(path), overwrite)
