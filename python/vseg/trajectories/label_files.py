"""Files of labels: a CSV of track, label and confidence, or a tracks file that carries them."""

from pathlib import Path

import numpy as np

from vseg.errors import VsegError
from vseg.io import atomic_path
from vseg.io.sheet import read_sheet
from vseg.trajectories import checks
from vseg.trajectories.clustering.result import Clustering
from vseg.trajectories.formats import READERS, csv_rows, read_tracks, reading, write_tracks
from vseg.trajectories.table import Indices, TrackLabels, TrackTable


def write_labels(tracks: TrackTable, result: Clustering, path: Path) -> None:
    if path.suffix.lower() != ".csv":
        write_tracks(tracks.with_labels(result.labels), path, overwrite=True)
        return
    rows = zip(tracks.ids, result.labels, result.confidence, strict=True)
    with atomic_path(path) as partial, partial.open("w", encoding="ascii", newline="\n") as file:
        file.write("track,label,confidence\n")
        file.writelines(f"{id},{label},{confidence:.3f}\n" for id, label, confidence in rows)


def read_labels(path: Path) -> tuple[Indices, TrackLabels]:
    """The track ids in order, and their labels."""
    if READERS.get(path.suffix.lower()) is csv_rows.read:
        with reading(path):
            ids, labels = csv_rows.track_labels(read_sheet(path, ("track", "label")))
            return ids, checks.labels(labels, len(ids))
    tracks = read_tracks(path)
    if tracks.labels is None:
        raise VsegError(f"{path}: the tracks have no labels")
    order = np.argsort(tracks.ids)
    return tracks.ids[order], tracks.labels[order]


def paired_labels(result: Path, truth: Path) -> tuple[TrackLabels, TrackLabels]:
    """The labels that two files give to the same tracks."""
    (ids, labels), (true_ids, true_labels) = read_labels(result), read_labels(truth)
    if not np.array_equal(ids, true_ids):
        raise VsegError(
            f"{result} and {truth} must label the same tracks, but they have {len(ids)} and "
            f"{len(true_ids)}, of which {len(np.intersect1d(ids, true_ids))} share an id"
        )
    return labels, true_labels
