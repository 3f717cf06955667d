"""The MAT files of the Hopkins155, KT3DMoSeg and AdelaideRMF benchmarks."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.trajectories import checks
from vseg.trajectories.table import TrackTable


def read(path: Path) -> TrackTable:
    variables = _load(path)
    if "y" in variables:
        tracks, labels = TrackTable.from_array(_euclidean(variables["y"])), variables.get("s")
    elif variables.keys() >= {"ySparse", "visibleSparse"}:
        tracks = TrackTable.from_array(_euclidean(variables["ySparse"]), variables["visibleSparse"])
        labels = variables.get("GtLabel")
    elif np.shape(variables.get("data", ()))[:-1] == (6,):
        pair = np.stack(np.split(variables["data"], 2), axis=2)
        tracks, labels = TrackTable.from_array(_euclidean(pair)), variables.get("label")
    else:
        raise VsegError("expected y (Hopkins155), Data.ySparse (KT3DMoSeg) or data (AdelaideRMF)")
    if labels is None:
        return tracks
    return tracks.with_labels(checks.whole(np.ravel(labels), "labels") - 1)


def _load(path: Path) -> dict[str, Any]:
    """The variables, with the fields of the struct `Data` among them."""
    from scipy.io.matlab import MatReadError, loadmat

    try:
        variables: dict[str, Any] = loadmat(path)
    except NotImplementedError as error:
        raise VsegError("MAT files of version 7.3 cannot be read; save it with -v7") from error
    except (MatReadError, ValueError, TypeError, IndexError, zlib.error) as error:
        raise VsegError(f"damaged, or not a MAT file: {error}") from error
    struct = variables.get("Data")
    if isinstance(struct, np.ndarray) and struct.dtype.names and struct.size == 1:
        variables |= {name: struct[name].item() for name in struct.dtype.names}
    return variables


def _euclidean(homogeneous: Any) -> NDArray[np.float64]:
    """(N, F, 2) from (3, N, F). A point whose third coordinate is 0 is unseen."""
    array = checks.numbers(homogeneous, "the points").astype(np.float64)
    if array.ndim != 3 or len(array) != 3:
        raise VsegError(f"the points must have the shape (3, tracks, frames), not {array.shape}")
    return np.moveaxis(array[:2] / np.where(array[2] == 0, np.nan, array[2]), 0, 2)
