"""`objects.csv`: one row for each object in each frame."""

import csv
import io
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path
from typing import BinaryIO, Protocol

from vseg.errors import VsegError
from vseg.results import VideoObject

BOX = ("left", "top", "width", "height")
HEADER = b"frame,time,id,left,top,width,height,area,x,y,dx,dy,moving,confidence,name,score\n"
COLUMNS = HEADER.decode().strip().split(",")

# A spreadsheet runs a cell that starts with one of the others as a formula, and shows one that
# starts with an apostrophe as text.
ESCAPED_STARTS = ("'", "=", "+", "-", "@", "\t", "\r", "\n")
LONGEST_NAME = 131_071  # Characters. With an escape, it is the longest cell that `csv` reads.


class Tabled(Protocol):
    """A frame, with or without its image."""

    @property
    def index(self) -> int: ...
    @property
    def time(self) -> float: ...
    @property
    def objects(self) -> Sequence[VideoObject]: ...


def format_rows(frame: Tabled) -> bytes:
    """The rows of one frame, in UTF-8."""
    text = io.StringIO()
    for obj in frame.objects:
        if len(obj.name or "") > LONGEST_NAME:
            raise VsegError(f"the name of object {obj.id} has more than {LONGEST_NAME} characters")
        numbers = [frame.index, round(frame.time, 6), obj.id, *obj.box, obj.area]
        numbers += [round(float(value), 3) for value in (*obj.centroid, *obj.motion)]
        numbers += [int(obj.moving), round(float(obj.confidence), 4)]
        score = "" if obj.score is None else round(float(obj.score), 4)
        print(*numbers, text_cell(obj.name), score, sep=",", file=text)
    return text.getvalue().encode(errors="replace")


def read_objects(path: Path) -> Generator[tuple[int, tuple[VideoObject, ...]], None, None]:
    """The index and objects of each frame that has any, in the file's order."""
    with open_table(path) as table:
        for index, group in groupby(table.rows(), lambda row: row[1]):
            yield index, tuple(obj for _, _, obj in group)


@contextmanager
def open_table(path: Path) -> Iterator["Table"]:
    try:
        with path.open("rb") as file:
            yield Table(file, path)
    except OSError as error:
        raise VsegError(f"{path}: cannot read: {error.strerror}") from error


class Table:
    """An open `objects.csv`, whose rows can be found again by their offsets in bytes."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self.file, self._path = file, path
        header = file.readline().decode("utf-8-sig", "replace")
        self._columns = [name.strip('"') for name in header.strip().split(",")]

    def rows(self) -> Iterator[tuple[int, int, VideoObject]]:
        """The offset, the frame's index and the object of each row from here on."""
        reader, offset = csv.reader(map(bytes.decode, self.file)), self.file.tell()
        try:
            for cells in filter(None, reader):
                row = dict(zip(self._columns, cells, strict=True))
                yield offset, int(row["frame"]), _parse_row(row)
                offset = self.file.tell()
        except (ValueError, KeyError, csv.Error) as error:
            self.file.seek(0)
            line = self.file.read(offset).count(b"\n") + 1
            raise VsegError(f"{self._path}: line {line} is not as vseg wrote it") from error

    def objects_at(self, offset: int, count: int) -> tuple[VideoObject, ...]:
        self.file.seek(offset)
        return tuple(obj for _, _, obj in islice(self.rows(), count))


def text_cell(name: str | None) -> str:
    """A CSV cell that a spreadsheet shows as text."""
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
