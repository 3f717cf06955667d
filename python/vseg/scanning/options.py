"""The controls of `events`."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypedDict

from vseg.addresses import STALL_TIMEOUT
from vseg.detectors import Detector, load_detector
from vseg.detectors.options import ClassesInput, DetectorInput
from vseg.errors import VsegError
from vseg.io.time_of_day import StartTime, read_start_time
from vseg.measuring.shapes import Shapes
from vseg.segmentation import SegmentOptions
from vseg.segmentation.options import Region

AS_FOR_SEGMENT = ("sensitivity", "min_area", "detect", "detector", "device", "threads")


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
    ignore: Region | None
    detect: ClassesInput | None
    detector: DetectorInput | None
    device: str | None
    stop_after: int | None
    start_time: StartTime | None
    timeout: float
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
    ignore: Region | None = None
    detect: ClassesInput | None = None
    detector: DetectorInput | None = None
    device: str | None = None
    """These four are as for `segment`. With `detect`, only those classes make an event."""
    stop_after: int | None = None
    """A recording's scan, or a live source's, ends with so many events."""
    start_time: StartTime | None = None
    """When the input began. It overrules the recording's metadata."""
    timeout: float = STALL_TIMEOUT
    """Seconds without a picture, after which a camera counts as lost."""
    threads: int | None = None
    """The most threads to use. None means one for each CPU."""

    def __post_init__(self) -> None:
        for name in ("min_length", "gap", "before", "after"):
            value = getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) < math.inf):
                raise VsegError(f"{name} must be 0 or more seconds, not {value!r}")
        if self.scan_only and self.join:
            raise VsegError("a scan alone writes no video to join; leave out one of the two")
        if not (isinstance(self.timeout, Real) and 0 < self.timeout < math.inf):
            raise VsegError(f"timeout must be more than 0 seconds, not {self.timeout!r}")
        count = self.stop_after
        if count is not None and not (isinstance(count, Integral) and count > 0):
            raise VsegError(f"stop_after must be 1 or more events, not {count!r}")
        if self.start_time is not None:
            read_start_time(self.start_time)
        checked = SegmentOptions(**{name: getattr(self, name) for name in AS_FOR_SEGMENT})
        object.__setattr__(self, "detect", checked.detect)

    def load_detector(self) -> Detector | None:
        if self.detect is None:
            return None
        return load_detector(self.detect, self.detector, device=self.device, threads=self.threads)
