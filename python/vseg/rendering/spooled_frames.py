"""Frames that come only once, for an effect that reads them twice."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from vseg.frames.spool import Spool


class SpooledFrames:
    """Can be iterated again and again. The frames wait in a temporary file."""

    def __init__(self, frames: Iterator[Any]) -> None:
        self._frames, self._length = frames, 0
        self._spool: Spool[Any] = Spool()

    def __iter__(self) -> Iterator[Any]:
        for position in count():
            if position == self._length:
                if (frame := next(self._frames, None)) is None:
                    return
                self._spool[position], self._length = frame, position + 1
            yield self._spool[position]

    def close(self) -> None:
        self._spool.close()
