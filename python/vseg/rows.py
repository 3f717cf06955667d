"""Results that are the rows of a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, TypeVar

from vseg.errors import VsegError

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")


class Rows(list[T]):
    """A list of dataclasses that knows their fields, even while it is empty."""

    def __init__(self, rows: Iterable[T] = (), row_type: Any = None) -> None:
        """`dataclasses.asdict` copies a list by its class, with the rows alone."""
        super().__init__(rows)
        self.row_type = row_type

    def to_pandas(self) -> pandas.DataFrame:
        """A table with a column for each field."""
        example: Any = self.row_type or self[0]
        columns = [field.name for field in fields(example)]
        return data_frame(columns, ([getattr(row, name) for name in columns] for row in self))


def data_frame(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> pandas.DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise VsegError("to_pandas needs pandas: pip install pandas") from error
    return pandas.DataFrame(rows, columns=columns)
