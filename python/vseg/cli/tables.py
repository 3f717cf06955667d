"""Print rows as aligned plain text, which survives a pipe and any window width."""

from collections.abc import Sequence


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]], digits: int = 3) -> None:
    """Text is set to the left and numbers to the right; None is an empty cell."""
    lines = [list(header), *([_text(cell, digits) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [
        ">" if any(isinstance(cell, int | float) for cell in column) else "<"
        for column in zip(header, *rows, strict=True)
    ]
    for line in lines:
        cells = zip(line, sides, widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())


def _text(cell: object, digits: int) -> str:
    if cell is None:
        return ""
    return f"{cell:.{digits}f}" if isinstance(cell, float) else " ".join(str(cell).splitlines())
