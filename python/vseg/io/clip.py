"""What every kind of input has in common."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

from vseg.arrays import Labels, Pixels
from vseg.errors import VsegError

if TYPE_CHECKING:
    from vseg.io.planes import Planes

DEFAULT_FPS = 25.0  # For input without timestamps: frame folders and arrays.
FPS_RANGE = (1e-6, 1e6)  # From a frame in twelve days to the fastest cameras.

Span: TypeAlias = tuple[float, float]
"""From a time up to another, in seconds."""

Prefetch: TypeAlias = Callable[[Iterator[Any]], Generator[Any, None, None]]
"""Gives an iterator's items, each fetched on another thread while the one before is in use."""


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
    planes: "Planes | None" = field(default=None, repr=False)
    """The decoder's samples of the image. They take memory, so they come only on request."""


class Clip(Protocol):
    """One kind of input."""

    fps: float
    length_hint: int | None
    files: Sequence[Path]
    """Every file that the frames come from."""
    has_times: bool
    """Whether the input says when its frames are shown."""

    def frames(self, first: int) -> Generator[SourceFrame, None, None]:
        """Yield the frames from index `first` on."""

    def count_before(self, time: float) -> int:
        """How many frames come before `time` seconds."""


@runtime_checkable
class Encoded(Protocol):
    """A video file or a live stream, whose frames cost less if few and small ones will do."""

    def previews(
        self, first: int, wanted: Callable[[float], bool], area: int, threads: int
    ) -> Generator[SourceFrame, None, None]:
        """Yield the frames whose times are `wanted`, scaled down to `area` pixels."""


@runtime_checkable
class Video(Protocol):
    """What a video file can do beyond other clips."""

    def frames_ahead(
        self, first: int, prefetch: Prefetch, *, planes: bool = False
    ) -> Generator[SourceFrame, None, None]:
        """`frames`, with only their decoding left to `prefetch`, and if asked their `planes`."""

    def frames_during(self, spans: Iterable[Span]) -> Generator[SourceFrame, None, None]:
        """Yield the frames in the spans, seeking only where that is quicker than decoding on."""

    def fit_mask(self, labels: Labels) -> Labels:
        """Stretch a mask of the stored size to the size that is shown."""


class SteadyClip:
    """The part that clips with a constant rate share."""

    has_times = False

    def __init__(self, fps: float | None, length: int | None, files: Sequence[Path]) -> None:
        self.fps, self.length_hint, self.files = check_fps(fps), length, files

    def count_before(self, time: float) -> int:
        return max(0, math.ceil(time * self.fps))


def check_fps(fps: object) -> float:
    """A caller's frame rate, or the default for None."""
    if fps is None:
        return DEFAULT_FPS
    if not isinstance(fps, Real) or not FPS_RANGE[0] <= float(fps) <= FPS_RANGE[1]:
        low, high = FPS_RANGE
        raise VsegError(f"fps must be a number from {low:f} to {high:.0f}, not {fps!r}")
    return float(fps)


def in_turn(items: Iterator[Any]) -> Generator[Any, None, None]:
    """The `Prefetch` that fetches nothing ahead."""
    return (each for each in items)


def numbered_stem(index: int) -> str:
    """The stem of a frame that has no file of its own."""
    return f"{index:05d}"
