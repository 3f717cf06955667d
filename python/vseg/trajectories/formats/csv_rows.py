"""CSV with one row for each observation: track, frame, x, y and, if there are any, label."""

from pathlib import Path

import numpy as np

from vseg.io.sheet import Sheet, read_sheet
from vseg.trajectories.checks import MAX_COORDINATE
from vseg.trajectories.table import Indices, TrackTable

COLUMNS = ("track", "frame", "x", "y")


def write(tracks: TrackTable, path: Path) -> None:
    columns = [tracks.ids[tracks.owners], tracks.frames, *tracks.points.T]
    if tracks.labels is not None:
        columns.append(tracks.labels[tracks.owners])
    with path.open("w", encoding="ascii", newline="\n") as file:
        print(*(*COLUMNS, "label")[: len(columns)], sep=",", file=file)
        file.writelines(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def read(path: Path) -> TrackTable:
    sheet = read_sheet(path, COLUMNS, ["label"])
    ids, frames, points = sheet.whole("track"), sheet.whole("frame"), sheet.reals("x", "y")
    faults = {
        "frames count from 0": frames < 0,
        "only one of x and y is given": np.isnan(points).sum(axis=1) == 1,
        "a coordinate is too large to be in pixels": (np.abs(points) > MAX_COORDINATE).any(axis=1),
    }
    for cause, rows in faults.items():
        if rows.any():
            raise sheet.fail(int(rows.argmax()), cause)
    sheet.refuse_repeats(np.c_[ids, frames], "track and frame")
    tracks = TrackTable.from_observations(ids, frames, points)
    return tracks.with_labels(track_labels(sheet)[1]) if "label" in sheet.columns else tracks


def track_labels(sheet: Sheet) -> tuple[Indices, Indices]:
    """The track ids in order, and the label that all rows of each agree on."""
    labels = sheet.whole("label")
    ids, firsts, owners = np.unique(sheet.whole("track"), return_index=True, return_inverse=True)
    for row in np.flatnonzero(labels != labels[firsts][owners]):
        first = sheet.lines[firsts[owners[row]]]
        raise sheet.fail(int(row), f"track {ids[owners[row]]} has another label on line {first}")
    return ids, labels[firsts]
