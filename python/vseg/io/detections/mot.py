"""MOTChallenge text: one row for each box, with frames and pixels counted from 1."""

import configparser
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.io.detections.dataset_files import find_class_names
from vseg.io.detections.table import (
    NO_VALUE,
    BoxTable,
    StatedLength,
    corners_of,
    reading,
    unit_scores,
)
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
MAX_NUMBER = 2**31
SEQUENCE_FILE = "seqinfo.ini"  # Beside the folders `det` and `gt` of a sequence.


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
    scores[np.isnan(scores)] = NO_VALUE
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
    table = replace(table, scores=unit_scores(table.scores))
    if table.classes is not None:
        table = replace(table, classes=_class_names(table.classes, path.parent))
    folder = path.resolve().parent
    if folder.name in ("det", "gt") and (info := folder.parent / SEQUENCE_FILE).is_file():
        table = _with_sequence_info(table, info)
    return table


def _with_sequence_info(table: BoxTable, path: Path) -> BoxTable:
    parser = configparser.ConfigParser(interpolation=None)
    with reading(path):
        text = path.read_text("utf-8-sig")
        try:
            parser.read_string(text)
            length, *size = (
                parser.getint("Sequence", key, fallback=0)
                for key in ("seqLength", "imWidth", "imHeight")
            )
        except (configparser.Error, ValueError) as error:
            raise VsegError(
                "expected [Sequence], with whole numbers as seqLength, imWidth and imHeight"
            ) from error
    return replace(
        table,
        image_sizes=np.full((len(table.frames), 2), size, float) if min(size) > 0 else None,
        stated_length=StatedLength(length, str(path), exact=True) if length > 0 else None,
    )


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


def _class_names(classes: Sequence[str], folder: Path) -> list[str]:
    """Class 1 is the first of the folder's names, unless a detector's class 0 occurs."""
    names = find_class_names([folder])
    numbers = {text: class_number(text) for text in set(classes)}
    first = int(0 not in numbers.values())
    named = {
        text: "" if number == NO_VALUE else names.get(number - first, str(number))
        for text, number in numbers.items()
        if number is not None
    }
    return [named.get(text, text) for text in classes]
