"""`objects.csv`: one row for each object in each frame."""

import csv
import io
from collections.abc import Generator
from itertools import groupby
from pathlib import Path

from vseg.errors import VsegError
from vseg.results import Frame, VideoObject

BOX = ("left", "top", "width", "height")
HEADER = b"frame,time,id,left,top,width,height,area,x,y,dx,dy,moving,confidence,name,score\n"

# A spreadsheet runs a cell that starts with one of the others as a formula, and shows one that
# starts with an apostrophe as text.
ESCAPED_STARTS = ("'", "=", "+", "-", "@", "\t", "\r", "\n")


def format_rows(frame: Frame) -> bytes:
    """The rows of one frame, in UTF-8."""
    text = io.StringIO()
    for obj in frame.objects:
        numbers = [frame.index, round(frame.time, 6), obj.id, *obj.box, obj.area]
        numbers += [round(float(value), 3) for value in (*obj.centroid, *obj.motion)]
        numbers += [int(obj.moving), round(float(obj.confidence), 4)]
        score = "" if obj.score is None else round(float(obj.score), 4)
        print(*numbers, _text_cell(obj.name), score, sep=",", file=text)
    return text.getvalue().encode(errors="replace")


def read_objects(path: Path) -> Generator[tuple[int, tuple[VideoObject, ...]], None, None]:
    """The index and objects of each frame that has any, in the file's order."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = csv.DictReader(file)
            try:
                for index, group in groupby(rows, lambda row: int(row["frame"])):
                    yield index, tuple(map(_parse_row, group))
            except (ValueError, KeyError, TypeError, csv.Error) as error:
                raise VsegError(f"{path}: line {rows.line_num} is not as vseg wrote it") from error
    except OSError as error:
        raise VsegError(f"{path}: cannot read: {error.strerror}") from error


def _text_cell(name: str | None) -> str:
    if name is None:
        return ""
    escape = "'" if name.startswith(ESCAPED_STARTS) else ""
    return '"' + escape + name.replace('"', '""') + '"'


def _parse_row(row: dict[str, str]) -> VideoObject:
    left, top, width, height = (int(row[column]) for column in BOX)
    return VideoObject(
        id=int(row["id"]),
        box=(left, top, width, height),
        area=int(row["area"]),
        centroid=(float(row["x"]), float(row["y"])),
        motion=(float(row["dx"]), float(row["dy"])),
        moving=bool(int(row["moving"])),
        confidence=float(row["confidence"]),
        name=row["name"].removeprefix("'") if row["name"] else None,
        score=float(row["score"]) if row["score"] else None,
    )
