"""A YOLO label folder: a text file for each frame, in fractions of the frame's size."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from natsort import natsorted

from vseg.errors import VsegError
from vseg.io.detections.dataset_files import NAME_LISTS, find_class_names, find_dataset
from vseg.io.detections.frame_names import frames_of_names, last_named
from vseg.io.detections.table import BoxTable, reading
from vseg.io.detections.video_names import of_this_clip, video_of
from vseg.io.detections.yolo_lines import BOX_VALUES, TAIL_VALUES, corners_and_scores

SUBSETS = ("train", "val", "valid", "validation", "test")
# Where CVAT and Roboflow put the labels of a subset.
SUBSET_FOLDERS = frozenset(
    form.format(name)
    for name in SUBSETS
    for form in ("labels/{}", "obj_{}_data", "{}/labels", "{}")
)
NOT_LABELS = (".", "readme", *NAME_LISTS, *(f"{name}.txt" for name in SUBSETS))
MAX_OVERHANG = 0.5  # Frame sizes by which a value may leave the range from 0 to 1.
EXPECTED = "expected a class number and then centre x, centre y, width and height, or a polygon"


class _Line(NamedTuple):
    path: Path
    number: int
    class_number: int
    values: list[float]

    @property
    def place(self) -> str:
        return f"{self.path}: line {self.number}"


def read_detections(folder: Path, files: Sequence[Path], length: int | None) -> BoxTable:
    with reading(folder):
        paths = _label_files(folder)
        paths = list(compress(paths, of_this_clip([video_of(p.name) for p in paths], files)))
        names = [path.name for path in paths]
        frames = dict(zip(paths, frames_of_names(names, files, length), strict=True))
    lines = _with_shapes([line for path in paths for line in _read_lines(path)])
    nearby = [paths[0].parent, *paths[0].parent.resolve().parents[:2]]
    dataset, classes = find_dataset(nearby), find_class_names(nearby)
    with reading(folder):
        numbers = corners_and_scores([line.values for line in lines], dataset)
    table = BoxTable(
        np.array([frames[line.path] for line in lines], np.int64),
        numbers[:, :4],
        np.nan_to_num(numbers[:, 4], nan=1),
        [classes.get(line.class_number, str(line.class_number)) for line in lines],
        lambda row: lines[row].place,
        np.ones((len(lines), 2)),
        last_named(folder, names, list(frames.values())),
    )
    table.refuse(
        (np.abs(table.corners - 0.5) > 0.5 + MAX_OVERHANG).any(axis=1),
        "YOLO boxes are fractions of the frame's size, from 0 to 1",
    )
    table.refuse((table.scores < 0) | (table.scores > 1), "the score is not from 0 to 1")
    return table


def _label_files(root: Path) -> list[Path]:
    subsets = (
        path
        for depth in ("*/", "*/*/")
        for path in root.glob(depth)
        if path.relative_to(root).as_posix().lower() in SUBSET_FOLDERS
    )
    for folders in (root.glob("labels/"), [root], subsets):
        if paths := [path for folder in folders for path in folder.iterdir() if _is_label(path)]:
            return natsorted(paths, key=str)
    raise VsegError("the folder holds no YOLO label files")


def _is_label(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and not path.name.lower().startswith(NOT_LABELS)


def _read_lines(path: Path) -> Iterator[_Line]:
    with reading(path):
        for number, line in enumerate(path.read_text("utf-8-sig").splitlines(), 1):
            if not line.strip():
                continue
            try:
                first, *values = map(float, line.replace(",", ".").split())
            except ValueError:
                first, values = math.nan, []
            if not first.is_integer() or first < 0:
                raise VsegError(f"line {number}: {EXPECTED}; not {line.strip()[:60]!r}")
            if not all(map(math.isfinite, values)):
                raise VsegError(f"line {number}: a value is missing or not a finite number")
            yield _Line(path, number, int(first), values)


def _with_shapes(lines: list[_Line]) -> list[_Line]:
    """Among its polygons, Ultralytics writes a line without any vertex for an empty mask."""
    if any(len(line.values) > BOX_VALUES + TAIL_VALUES for line in lines):
        lines = [line for line in lines if len(line.values) > TAIL_VALUES]
    for line in (line for line in lines if len(line.values) < BOX_VALUES):
        raise VsegError(f"{line.place}: {EXPECTED}; not {1 + len(line.values)} values")
    return lines
