"""Write dataclasses as the rows of a CSV file."""

from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from vseg.runs.object_table import text_cell

DIGITS = 6  # After the point: microseconds, or micrometres at a scale in metres.
PIXEL_COLUMNS, PIXEL_DIGITS = ("x", "y"), 2


def write_table(path: Path, row_type: type, rows: Iterable[Any], *, append: bool = False) -> None:
    """One column for each field. Text is quoted, and escaped as in `objects.csv`."""
    columns = [field.name for field in fields(row_type)]
    with path.open("a" if append else "w", encoding="utf-8", errors="replace", newline="") as file:
        if not append:
            print(*columns, sep=",", file=file)
        for row in rows:
            print(*(_cell(column, getattr(row, column)) for column in columns), sep=",", file=file)


def _cell(column: str, value: object) -> object:
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, float):
        return round(value, PIXEL_DIGITS if column in PIXEL_COLUMNS else DIGITS) + 0.0
    return text_cell(value) if value is None or isinstance(value, str) else value
