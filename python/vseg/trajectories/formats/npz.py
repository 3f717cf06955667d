"""NumPy files: vseg's own archive, a bare (N, F, 2) array, and the arrays of learned trackers."""

import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.trajectories import checks
from vseg.trajectories.table import TrackTable, from_runs

FORMAT_VERSION = 1
FIELDS = ("vseg_tracks", "ids", "lengths", "frames", "points", "n_frames")


def write(tracks: TrackTable, path: Path) -> None:
    values = (FORMAT_VERSION, tracks.ids, tracks.lengths, tracks.frames, tracks.points)
    arrays: dict[str, Any] = dict(zip(FIELDS, (*values, tracks.n_frames), strict=True))
    if tracks.labels is not None:
        arrays["labels"] = tracks.labels
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def read(path: Path) -> TrackTable:
    arrays = _load(path)
    if "vseg_tracks" in arrays:
        return _own(arrays)
    if arrays.keys() >= {"tracks", "visibility"}:
        return TrackTable.from_cotracker(arrays["tracks"], arrays["visibility"])
    if arrays.keys() >= {"points", "occluded", "size"}:
        size = tuple(checks.whole(arrays["size"], "size").tolist())
        return TrackTable.from_tapvid(arrays["points"], arrays["occluded"], size)
    if len(arrays) == 1:
        return TrackTable.from_array(*arrays.values())
    raise VsegError(
        f"found the arrays {', '.join(arrays)}; expected one (tracks, frames, 2) array, "
        "CoTracker's tracks and visibility, or TAP-Vid's points, occluded and size"
    )


def _load(path: Path) -> dict[str, NDArray[Any]]:
    try:
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            return {"points": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise VsegError("damaged, or not a NumPy file of plain arrays") from error


def _own(arrays: dict[str, NDArray[Any]]) -> TrackTable:
    version = _scalar(arrays, "vseg_tracks")
    if version > FORMAT_VERSION:
        raise VsegError(f"format {version} is from a newer vseg; upgrade to read it")
    if missing := [name for name in FIELDS if name not in arrays]:
        raise VsegError(f"damaged: {missing[0]} is missing")
    ids, lengths = checks.whole(arrays["ids"], "ids"), checks.whole(arrays["lengths"], "lengths")
    if (
        len(ids) != len(lengths)
        or (lengths < 0).any()
        or sum(lengths.tolist()) != arrays["frames"].size
    ):
        raise VsegError("damaged: the lengths do not match the observations")
    tracks = from_runs(lengths, arrays["frames"], arrays["points"], _scalar(arrays, "n_frames"))
    tracks = replace(tracks, ids=ids)
    return tracks.with_labels(arrays["labels"]) if "labels" in arrays else tracks


def _scalar(arrays: dict[str, NDArray[Any]], name: str) -> int:
    if np.shape(arrays[name]) != ():
        raise VsegError(f"damaged: {name} is not a number")
    return int(checks.whole([arrays[name]], name)[0])
