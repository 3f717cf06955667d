"""Print results as Markdown tables, ready for the docs."""

from collections.abc import Iterable, Sequence
from statistics import fmean


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, digits: int = 1, mean: bool = False
) -> None:
    """Print a table whose first column names the rows.

    Floats are rounded to `digits`; pass a string for any other format. `mean` adds a last row
    with the mean of each numeric column.
    """
    body = [list(row) for row in rows]
    if mean:
        columns = list(zip(*body, strict=True))
        body.append(["**Mean**", *map(_mean, columns[1:])])
    lines = [list(header), *([_text(cell, digits) for cell in row] for row in body)]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    for name, *cells in (lines[0], rule, *lines[1:]):
        print("|", " | ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]), "|")
    print(flush=True)


def _mean(column: Sequence[object]) -> float | None:
    return None if any(cell is None or isinstance(cell, str) for cell in column) else fmean(column)


def _text(cell: object, digits: int) -> str:
    if cell is None:
        return ""
    return f"{cell:.{digits}f}" if isinstance(cell, float) else str(cell)
