"""When a recording began: by its own metadata, or as the user says."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import TypeAlias

from vseg.errors import VsegError
from vseg.io.clip import Video
from vseg.io.source import Source

StartTime: TypeAlias = datetime | str
"""Text is ISO 8601. Without a zone it is taken as written."""

START_TAGS = ("com.apple.quicktime.creationdate", "creation_time", "date")  # The best first.
LAST_UNSET_YEAR = 1970  # A clock that was never set counts from 1904 or 1970.


def recording_start(source: Source | None, start_time: StartTime | None = None) -> datetime | None:
    """The time of day of the input's frame 0, or None if neither the user nor the file says.

    It stays in the zone in which it is stated, since many cameras write local time as UTC.
    """
    if start_time is not None:
        return read_start_time(start_time)
    if source is None or source.path is None or not isinstance(source.clip, Video):
        return None
    from vseg.io.packets import open_video  # FFmpeg is slow to load.

    with open_video(source.path) as (container, stream):
        tags = {name.lower(): text for name, text in (stream.metadata | container.metadata).items()}
        length = timedelta(microseconds=container.duration or 0)
    stated = _stated_time(tags)
    # Android stamps a file when it closes it.
    return stated - length if stated and "com.android.version" in tags else stated


def read_start_time(start_time: StartTime) -> datetime:
    if isinstance(start_time, datetime):
        return start_time
    with suppress(TypeError, ValueError):
        return datetime.fromisoformat(start_time)
    raise VsegError(
        f"start_time must be a date and time such as 2025-06-01T21:30:00, not {start_time!r}"
    )


def time_of_day(start: datetime | None, seconds: float) -> str | None:
    """ISO 8601, to the millisecond, for so many seconds into the recording."""
    if start is None:
        return None
    return (start + timedelta(seconds=round(seconds, 3))).isoformat(timespec="milliseconds")


def _stated_time(tags: Mapping[str, str]) -> datetime | None:
    for text in (tags[name].strip() for name in START_TAGS if name in tags):
        with suppress(ValueError):
            stated = datetime.fromisoformat(text)
            if stated.year > LAST_UNSET_YEAR and not _is_day(text):
                return stated
    return None


def _is_day(text: str) -> bool:
    """A date alone does not mean midnight."""
    with suppress(ValueError):
        return bool(date.fromisoformat(text))
    return False
