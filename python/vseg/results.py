"""What `segment`, `propagate` and `find` return."""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from vseg.arrays import Labels, Pixels

if TYPE_CHECKING:
    from vseg.io import Source


@dataclass(frozen=True, slots=True)
class VideoObject:
    """One object in one frame. Lengths are in pixels of the input."""

    id: int
    box: tuple[int, int, int, int]
    """Left, top, width and height."""
    area: int
    centroid: tuple[float, float]
    """x and y."""
    motion: tuple[float, float]
    """Mean x and y displacement in the image, per frame."""
    moving: bool
    """Whether it moves against the background in this frame."""
    confidence: float = 1.0
    """How well the evidence supports the mask, from 0 to 1."""
    name: str | None = None
    """The class that a learned model gives it, or "unknown"; None without a model."""
    score: float | None = None
    """The model's belief in `name`, from 0 to 1."""


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """One frame with its objects."""

    index: int
    """Position in the input, from 0."""
    time: float
    """Seconds from the start of the input."""
    stem: str
    """The name, without a suffix, of the files written for this frame."""
    image: Pixels = field(repr=False)
    """(H, W, 3) RGB."""
    labels: Labels = field(repr=False)
    """(H, W) object ids; 0 is background."""
    objects: tuple[VideoObject, ...]


@dataclass(frozen=True, eq=False)
class Results(Iterator[Frame]):
    """A one-shot stream of frames, with the facts that `vseg.save` records about it."""

    frames: Generator[Frame, None, None]
    source: Source
    command: str
    options: Mapping[str, Any]
    """The options in force, as JSON values."""

    def __next__(self) -> Frame:
        return next(self.frames)

    def close(self) -> None:
        """Stop early and release the input and the worker threads."""
        self.frames.close()
