"""The controls of `measure`."""

import math
import re
from dataclasses import dataclass
from datetime import timedelta
from numbers import Real
from typing import Literal, TypeAlias, TypedDict, get_args

from vseg.errors import VsegError
from vseg.io.time_of_day import StartTime, read_start_time
from vseg.measuring.ground import GroundPoints
from vseg.measuring.rests import SHORTEST_REST
from vseg.measuring.shapes import Shapes
from vseg.threads import thread_count

AnchorPoint: TypeAlias = Literal["centre", "foot"]
Duration: TypeAlias = float | str | timedelta
"""Seconds, or text such as "30s", "15m" or "1h"."""

UNITS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
DURATION = re.compile(rf"(\d*\.?\d+) ?({'|'.join(UNITS)})")


class MeasureKeywords(TypedDict, total=False):
    """The fields of `MeasureOptions`, for type checkers."""

    lines: Shapes
    zones: Shapes
    every: Duration | None
    start_time: StartTime | None
    scale: float | None
    ground: GroundPoints | None
    anchor: AnchorPoint | None
    min_rest: float
    fixed_camera: bool
    video: bool
    keep_paths: bool
    threads: int | None


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class MeasureOptions:
    lines: Shapes = ()
    """For each name, `(x1, y1, x2, y2)` in pixels of the input."""
    zones: Shapes = ()
    """For each name, a polygon's corners, a rectangle's opposite ones, or `(x, y, radius)`."""
    every: Duration | None = None
    """Also count the crossings in intervals of this length."""
    start_time: StartTime | None = None
    """The date and time of the input's first frame. By default the video's own, if it has one."""
    scale: float | None = None
    """The length of one pixel of the first frame, in the unit that you want."""
    ground: GroundPoints | None = None
    """Four or more pixels of the first frame, each with its place on the floor."""
    anchor: AnchorPoint | None = None
    """What stands for an object: its body's "centre", or its "foot", as `ground` implies."""
    min_rest: float = 1.0
    """Seconds. A shorter stop is no bout of rest."""
    fixed_camera: bool = False
    """Take the camera to be still, and look in the input only for cuts."""
    video: bool = False
    """Also write the footage, with lines, zones, ids and running totals."""
    keep_paths: bool = False
    """Return the rows of `paths.csv` too. They take memory for each object in each frame."""
    threads: int | None = None
    """The most threads to use. None means one for each CPU."""

    def __post_init__(self) -> None:
        if self.scale is not None and not _is_positive(self.scale):
            raise VsegError(f"scale must be the length of a pixel, above 0, not {self.scale!r}")
        if self.scale is not None and self.ground is not None:
            raise VsegError("ground points set the scale; give scale or ground, not both")
        if self.anchor not in (None, *get_args(AnchorPoint)):
            choices = " or ".join(get_args(AnchorPoint))
            raise VsegError(f"anchor must be {choices}, not {self.anchor!r}")
        if not (_is_positive(self.min_rest) and self.min_rest >= SHORTEST_REST):
            raise VsegError(
                f"min_rest must be {SHORTEST_REST} seconds or more, not {self.min_rest!r}"
            )
        if self.every is not None:
            read_interval(self.every)
        if self.start_time is not None:
            read_start_time(self.start_time)
        thread_count(self.threads)

    @property
    def follows_foot(self) -> bool:
        return self.anchor == "foot" or (self.anchor is None and self.ground is not None)


def read_interval(every: Duration) -> float:
    """In seconds."""
    seconds = every.total_seconds() if isinstance(every, timedelta) else every
    if isinstance(every, str) and (match := DURATION.fullmatch(every.strip().lower())):
        seconds = float(match[1]) * UNITS[match[2]]
    if not _is_positive(seconds):
        raise VsegError(f"every must be a length of time such as 30s, 15m or 1h, not {every!r}")
    return float(seconds)


def _is_positive(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) < math.inf
