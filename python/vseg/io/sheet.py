"""Named columns of numbers, from a CSV file as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError

SEPARATORS = ",;\t| "
MAX_TITLE_LINES = 20  # Lines that may stand above the header.
WHOLE = re.compile(r"([+-]?\d{1,18})(?:[.,]0{1,2})?", re.ASCII)
REAL = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?|", re.ASCII | re.IGNORECASE)
MISSING = frozenset(("nan", "na", "n/a", "#n/a"))  # As NumPy, R and spreadsheets write it.
GROUPED_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
STARTS_WITH_NUMBER = re.compile(r'[\s"]*[+-]?\d[\d.e+]*[\s",;|]')
SPACED_NUMBERS = re.compile(r"\s*\S*\d +[+-]?\d")


@dataclass(frozen=True)
class Sheet:
    """The cells below the header, by the lower-case name of their column."""

    columns: dict[str, list[str]]
    lines: list[int]
    """The line of the file on which each row ends."""

    def fail(self, row: int, cause: str) -> VsegError:
        return VsegError(f"line {self.lines[row]}: {cause}")

    def whole(self, name: str) -> NDArray[np.int64]:
        return np.array(
            [int(match[1]) for match in self._matches(name, WHOLE, "a whole number")], np.int64
        )

    def reals(self, *names: str) -> NDArray[np.float64]:
        """(rows, names), with a decimal point or a decimal comma throughout. Empty is NaN."""
        columns = [[match[0] for match in self._matches(name, REAL, "a number")] for name in names]
        cells = [(row, cell) for column in columns for row, cell in enumerate(column)]
        if commas := [(row, cell) for row, cell in cells if "," in cell]:
            row, cell = commas[0]
            if any("." in other for _, other in cells):
                raise self.fail(row, f"{cell!r} has a comma, and other numbers have a point")
            if all(GROUPED_OR_DECIMAL.fullmatch(other) for _, other in commas):
                raise self.fail(
                    row,
                    f"the comma in {cell!r} may mark decimals or thousands; use a decimal point",
                )
        values = [float(cell.replace(",", ".") or "nan") for _, cell in cells]
        return np.reshape(values, (len(names), -1)).T

    def refuse_repeats(self, keys: NDArray[np.int64], what: str) -> None:
        """Raise if two rows have the same entry of `keys`."""
        _, firsts, groups = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        earlier = firsts[groups.ravel()]
        for row in np.flatnonzero(earlier != np.arange(len(keys))):
            raise self.fail(int(row), f"the same {what} as on line {self.lines[earlier[row]]}")

    def _matches(self, name: str, pattern: re.Pattern[str], kind: str) -> Iterator[re.Match[str]]:
        for row, cell in enumerate(self.columns[name]):
            if not (match := pattern.fullmatch(cell)):
                raise self.fail(row, f"{name} must be {kind}, not {cell!r}")
            yield match


def read_sheet(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    synonyms: Mapping[str, str] | None = None,
    unnamed: Callable[[int], Sequence[str]] | None = None,
) -> Sheet:
    """Read the named columns, in whatever order and letter case the header has them.

    An optional column that is empty throughout counts as absent.
    `synonyms` gives the column that another name stands for. If a file may lack the header,
    `unnamed` gives the columns' names from their number.
    """
    lines = io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=None).readlines()
    top, separator, header = _find_header(lines, required, synonyms or {}, unnamed)
    places = {name: header.index(name) for name in (*required, *optional) if name in header}
    for name in places:
        if header.count(name) > 1:
            raise VsegError(f"line {top}: two columns are named {name}")
    sheet = Sheet({name: [] for name in places}, [])
    reader = csv.reader(lines[top:], delimiter=separator, skipinitialspace=True, strict=True)
    least = max(places.values()) + 1
    try:
        for cells in reader:
            if not "".join(cells).strip():
                continue
            sheet.lines.append(top + reader.line_num)
            if len(cells) < least or "".join(cells[len(header) :]).strip():
                raise sheet.fail(-1, f"{len(cells)} values in a table of {len(header)} columns")
            for name, place in places.items():
                sheet.columns[name].append(_plain(cells[place]))
    except csv.Error as error:
        raise VsegError(f"line {top + reader.line_num}: {error}") from error
    for name in optional:
        if not any(sheet.columns.get(name, ())):
            sheet.columns.pop(name, None)
    return sheet


def _plain(cell: str) -> str:
    """Empty for a missing value, and with a hyphen for the minus sign of Nordic spreadsheets."""
    cell = cell.strip().replace("\N{MINUS SIGN}", "-")
    return "" if cell.lower() in MISSING else cell


def _find_header(
    lines: list[str],
    required: Sequence[str],
    synonyms: Mapping[str, str],
    unnamed: Callable[[int], Sequence[str]] | None,
) -> tuple[int, str, Sequence[str]]:
    """The number of lines above the first row, the separator and the columns' names."""
    closest: tuple[int, list[str]] = (1, list(required))
    for number, line in enumerate(lines[:MAX_TITLE_LINES], 1):
        for separator in SEPARATORS:
            header = [synonyms.get(cell, cell) for cell in _cells(line.lower(), separator)]
            missing = [name for name in required if name not in header]
            if not missing:
                return number, separator, header
            if len(missing) < len(closest[1]):
                closest = number, missing
        if unnamed and STARTS_WITH_NUMBER.match(line):
            separator, width = _row_layout(line, number, required)
            # Other names may well mean other columns, such as corners in place of sizes.
            if all(len(_cells(above, separator)) != width for above in lines[: number - 1]):
                return number - 1, separator, unnamed(width)
            break
    number, missing = closest
    raise VsegError(
        f"line {number}: no column is named {missing[0]}; the header needs {', '.join(required)}"
    )


def _row_layout(line: str, number: int, required: Sequence[str]) -> tuple[str, int]:
    """The separator and the number of columns. Commas and spaces also occur inside cells."""
    for separator in ";\t|" + (" ," if SPACED_NUMBERS.match(line) else ", "):
        if (width := len(_cells(line, separator))) >= len(required):
            return separator, width
    raise VsegError(f"line {number}: too few values; a row needs {', '.join(required)}")


def _cells(line: str, separator: str) -> list[str]:
    """Without the empty ones at the end, with which a spreadsheet pads its rows."""
    reader = csv.reader(
        [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
    )
    cells = [cell.strip() for cell in next(reader)]
    while cells and not cells[-1]:
        cells.pop()
    return cells
