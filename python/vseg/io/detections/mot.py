"""MOTChallenge text: one row for each box, with frames and pixels counted from 1."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vseg.io.detections.class_names import find_class_names
from vseg.io.detections.table import BoxTable, corners_of, reading, unit_scores
from vseg.io.sheet import Sheet, read_sheet

BOX = ("left", "top", "width", "height")
COLUMNS = ("frame", "id", *BOX, "conf", "class")
SYNONYMS = {
    other: name
    for name, others in {
        "frame": ("frame_id", "frame_number", "frameid", "# frame", "#frame"),
        "id": ("track_id", "tracker_id", "object_id"),
        "left": ("bb_left", "bbox_left"),
        "top": ("bb_top", "bbox_top"),
        "width": ("bb_width", "bbox_width", "w"),
        "height": ("bb_height", "bbox_height", "h"),
        "conf": ("confidence", "score"),
        "class": ("class_id", "class_name", "cls", "label"),
    }.items()
    for other in others
}
WORLD_LAYOUT_WIDTH = 10  # With this many columns, a position in the world follows `conf`.
NO_VALUE = -1
MAX_NUMBER = 2**31


@dataclass(frozen=True)
class MotFile:
    """The rows of a file of detections, tracks or truth."""

    table: BoxTable
    """With frames and pixels from 0, and the scores and classes as they are written."""
    ids: NDArray[np.int64]


def read_mot(path: Path) -> MotFile:
    with reading(path):
        sheet = _read_rows(path)
        count = len(sheet.lines)
        frames = _whole(sheet, "frame")
        ids = _whole(sheet, "id") if "id" in sheet.columns else np.full(count, NO_VALUE)
        numbers = sheet.reals(*BOX, *{"conf"} & sheet.columns.keys())
    scores = numbers[:, 4] if "conf" in sheet.columns else np.ones(count)
    classes, lines = sheet.columns.get("class"), sheet.lines
    table = BoxTable(
        frames - 1,
        corners_of(numbers[:, :4]) - 1,
        scores,
        None if classes is None or set(map(class_number, classes)) <= {NO_VALUE} else classes,
        lambda row: f"{path}: line {lines[row]}",
    )
    table.refuse(frames < 1, "MOT text counts frames from 1")
    return MotFile(table, ids)


def read_detections(path: Path) -> BoxTable:
    table = read_mot(path).table
    if table.classes is None:
        return replace(table, scores=unit_scores(table.scores))
    names = find_class_names([path.parent])
    named = {text: _class_name(text, names) for text in set(table.classes)}
    classes = [named[text] for text in table.classes]
    return replace(table, scores=unit_scores(table.scores), classes=classes)


def _read_rows(path: Path) -> Sheet:
    if not path.stat().st_size:
        return Sheet({name: [] for name in COLUMNS}, [])
    required, optional = ("frame", *BOX), ("id", "conf", "class")
    return read_sheet(path, required, optional, synonyms=SYNONYMS, unnamed=_columns)


def _columns(width: int) -> list[str]:
    names = COLUMNS[:-1] if width >= WORLD_LAYOUT_WIDTH else COLUMNS
    return [*names[: max(width, 2 + len(BOX))], *[""] * (width - len(names))]


def _whole(sheet: Sheet, name: str) -> NDArray[np.int64]:
    """Also in the form `1.000e+00`, in which NumPy saves them."""
    values = sheet.reals(name)[:, 0]
    for row in np.flatnonzero(~((values == values.round()) & (np.abs(values) < MAX_NUMBER))):
        cell = sheet.columns[name][row]
        raise sheet.fail(int(row), f"{name} must be a whole number, not {cell!r}")
    return values.astype(np.int64)


def class_number(text: str) -> int | None:
    try:
        return int(float(text))
    except (ValueError, OverflowError):
        return None


def _class_name(text: str, names: dict[int, str]) -> str:
    """Class 1 is the first of the names."""
    number = class_number(text)
    if number is None:
        return text
    return "" if number == NO_VALUE else names.get(number - 1, str(number))
