"""Places in a clip, given as frame indices or as times."""

import re
from datetime import timedelta
from numbers import Integral
from typing import TypeAlias

from vseg.errors import VsegError
from vseg.io.clip import Clip

Position: TypeAlias = int | str | timedelta
"""A frame's index from 0, or a time from the start: "1:30", "1:02:03.5", "90s"."""

MAX_DIGITS = 15  # Of an index.
INDEX = re.compile(rf"\d{{1,{MAX_DIGITS}}}")
CLOCK = re.compile(r"(?:(\d{1,9}):(?=[0-5]?\d:))?(\d{1,9}):([0-5]?\d(?:\.\d+)?)")
SECONDS = re.compile(r"(\d{1,12}(?:\.\d+)?)s")
TOLERANCE = 1e-6  # Seconds. A frame this close to a time is at it.


def frame_range(clip: Clip, first: Position, last: Position | None) -> tuple[int, int | None]:
    """The indices of the first and the last frame, both included."""
    start = _parse(first, "first")
    end = None if last is None else _parse(last, "last")
    if isinstance(start, float):
        start = clip.count_before(start - TOLERANCE)
    if isinstance(end, float):
        end = clip.count_before(end + TOLERANCE) - 1
    if end is not None and end < start:
        if isinstance(first, Integral):
            raise VsegError(f"last ({last}) comes before first ({first})")
        raise VsegError(f"there is no frame from first ({first}) to last ({last})")
    return start, end


def _parse(position: object, name: str) -> int | float:
    """An index as an int, or seconds as a float."""
    if isinstance(position, Integral) and 0 <= int(position) < 10**MAX_DIGITS:
        return int(position)
    if isinstance(position, timedelta) and position >= timedelta(0):
        return position.total_seconds()
    if isinstance(position, str):
        if INDEX.fullmatch(position):
            return int(position)
        if match := CLOCK.fullmatch(position):
            return 3600 * int(match[1] or 0) + 60 * int(match[2]) + float(match[3])
        if match := SECONDS.fullmatch(position):
            return float(match[1])
    raise VsegError(
        f"{name} must be a frame index of 0 or more, or a time such as 1:30 or 90s, "
        f"not {position!r}"
    )
