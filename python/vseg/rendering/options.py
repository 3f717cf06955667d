"""What one call of `render` asks for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from typing import TypeAlias

from vseg.errors import VsegError
from vseg.exporting.selection import Selection
from vseg.io.video_writer import Drawing

WIDEST = 10_000  # Pixels of margin or feather.

Backdrop: TypeAlias = str | PathLike[str] | Sequence[int]
"""A colour's name, "#rrggbb" or (r, g, b), or the path of an image or a video."""


@dataclass(frozen=True, kw_only=True)
class RenderJob:
    """The run's chosen objects, and the options of the effect."""

    selection: Selection
    margin: float | None
    feather: float | None
    invert: bool
    background: Backdrop | None
    resources: ExitStack
    """Closed once the video is written, which is after an effect has given its last drawing."""
    doubtful_frames: list[int] = field(default_factory=list)
    """Filled by an effect that hides objects, as it goes."""

    def __post_init__(self) -> None:
        for name, value in (("margin", self.margin), ("feather", self.feather)):
            if value is not None and not (isinstance(value, Real) and 0 <= value <= WIDEST):
                raise VsegError(f"{name} must be 0 to {WIDEST} pixels, not {value!r}")


VideoEffect: TypeAlias = Callable[[RenderJob], Iterator[Drawing]]
"""Does, frame by frame, what must be done in order, and leaves the rest to each drawing."""
