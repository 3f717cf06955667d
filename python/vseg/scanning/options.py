"""The controls of `events`."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import TypedDict

from vseg.errors import VsegError
from vseg.measuring.shapes import Shapes
from vseg.segmentation import SegmentOptions


class EventKeywords(TypedDict, total=False):
    """The fields of `EventOptions`, for type checkers."""

    min_length: float
    gap: float
    before: float
    after: float
    zones: Shapes
    scan_only: bool
    join: bool
    sensitivity: float
    min_area: int | None
    threads: int | None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class EventOptions:
    min_length: float = 0.3
    """Seconds. Shorter events are dropped."""
    gap: float = 2.0
    """Seconds. A shorter pause does not end an event."""
    before: float = 1.5
    """Seconds of each clip before its event."""
    after: float = 1.5
    """Seconds of each clip after its event."""
    zones: Shapes = ()
    """Only an object that touches one of these counts. As for `measure`."""
    scan_only: bool = False
    """Write `events.csv` alone."""
    join: bool = False
    """Also write all clips as one video."""
    sensitivity: float = 1.0
    """As for `segment`. A run has had its own."""
    min_area: int | None = None
    """The smallest object that counts, in pixels of the input."""
    threads: int | None = None
    """The most threads to use. None means one for each CPU."""

    def __post_init__(self) -> None:
        for name in ("min_length", "gap", "before", "after"):
            value = getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
                raise VsegError(f"{name} must be 0 or more seconds, not {value!r}")
        if self.scan_only and self.join:
            raise VsegError("a scan alone writes no video to join; leave out one of the two")
        SegmentOptions(sensitivity=self.sensitivity, min_area=self.min_area, threads=self.threads)
