"""What every kind of input has in common."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from vseg.arrays import Pixels

DEFAULT_FPS = 25.0  # For input without timestamps: frame folders and arrays.


@dataclass(frozen=True, slots=True, eq=False)
class SourceFrame:
    """One upright frame of the input."""

    index: int
    """Position in the input, from 0."""
    time: float
    """Seconds from the start of the input."""
    stem: str
    """A name for files made from this frame, unique within the input."""
    image: Pixels = field(repr=False)
    """(H, W, 3) RGB, C-contiguous, and shared with no one."""


class Clip(Protocol):
    """One kind of input."""

    fps: float
    length_hint: int | None
    files: Sequence[Path]
    """Every file that the frames come from."""

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        """Yield the frames from index `first` on."""


def numbered_stem(index: int) -> str:
    """The stem of a frame that has no file of its own."""
    return f"{index:05d}"
