"""A YOLO label folder: a text file for each frame, in fractions of the frame's size."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from natsort import natsorted

from vseg.errors import VsegError
from vseg.io.detections.class_names import NAME_LISTS, find_class_names
from vseg.io.detections.frame_names import frames_of_names
from vseg.io.detections.table import BoxTable, reading

BOX_VALUES = 4
POSE_VALUES = BOX_VALUES + 17 * 3  # With x, y and visibility of COCO's 17 key points.
MAX_OVERHANG = 0.5  # Frame sizes by which a value may leave the range from 0 to 1.


def read_detections(folder: Path, files: Sequence[Path], length: int | None) -> BoxTable:
    folder = folder / "labels" if (folder / "labels").is_dir() else folder
    with reading(folder):
        paths = _label_files(folder, files)
        frames = frames_of_names([path.name for path in paths], files, length)
    lines = [(file, *line) for file, path in enumerate(paths) for line in _read_lines(path)]
    places = [(file, number) for file, number, _ in lines]

    def place(row: int) -> str:
        return f"{paths[places[row][0]]}: line {places[row][1]}"

    rows = _without_track_ids([values[1:] for *_, values in lines])
    poses = all(len(row) in (POSE_VALUES, POSE_VALUES + 1) for row in rows)
    numbers = np.reshape([_corners_and_score(row, poses) for row in rows], (-1, 5))
    names = find_class_names([folder, *folder.resolve().parents[:2]])
    table = BoxTable(
        np.array([frames[file] for file, _ in places], np.int64),
        numbers[:, :4],
        numbers[:, 4],
        [names.get(int(values[0]), str(int(values[0]))) for *_, values in lines],
        place,
        np.ones((len(rows), 2)),
    )
    table.refuse(
        (np.abs(table.corners - 0.5) > 0.5 + MAX_OVERHANG).any(axis=1),
        "YOLO boxes are fractions of the frame's size, from 0 to 1",
    )
    table.refuse((table.scores < 0) | (table.scores > 1), "the score is not from 0 to 1")
    return table


def _label_files(folder: Path, files: Sequence[Path]) -> list[Path]:
    paths = [
        path
        for path in natsorted(folder.iterdir(), key=str)
        if path.suffix.lower() == ".txt"
        and not path.name.lower().startswith((".", "readme", *NAME_LISTS))
    ]
    if not paths:
        raise VsegError("the folder holds no YOLO label files")
    if len(files) != 1:
        return paths
    # Ultralytics puts the labels of several videos into one folder.
    own = re.compile(rf"{re.escape(files[0].stem)}_\d+")
    return [path for path in paths if own.fullmatch(path.stem)] or paths


def _read_lines(path: Path) -> Iterator[tuple[int, list[float]]]:
    with reading(path):
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            if not line.strip():
                continue
            try:
                values = [float(word) for word in line.replace(",", ".").split()]
            except ValueError:
                values = []
            if len(values) <= BOX_VALUES or not values[0].is_integer() or values[0] < 0:
                raise VsegError(
                    f"line {number}: expected a class number and then centre x, centre y, width "
                    f"and height, or a polygon; not {line.strip()[:60]!r}"
                )
            yield number, values


def _without_track_ids(rows: list[list[float]]) -> list[list[float]]:
    """A tracker ends each line with an id. A 1 there may also be a coordinate or a score."""
    ids = [row[-1] if len(row) > BOX_VALUES and row[-1].is_integer() else 0 for row in rows]
    if max(ids, default=0) <= 1 and not all(ids):
        return rows
    return [row[:-1] if id >= 1 else row for row, id in zip(rows, ids, strict=True)]


def _corners_and_score(values: list[float], pose: bool) -> tuple[float, ...]:
    if pose:
        values = values[:BOX_VALUES] + values[POSE_VALUES:]
    *shape, score = values if len(values) % 2 else [*values, 1.0]
    if len(shape) == BOX_VALUES:
        x, y, width, height = shape
        return x - width / 2, y - height / 2, x + width / 2, y + height / 2, score
    points = np.reshape(shape, (-1, 2))
    return *points.min(axis=0), *points.max(axis=0), score
