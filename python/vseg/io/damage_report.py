"""Tell the user which stretches of a video are damaged."""

import warnings
from collections.abc import Generator
from contextlib import closing
from itertools import groupby
from pathlib import Path

from vseg.errors import DamageWarning
from vseg.io.clock import clock_time
from vseg.io.decoding import Decoded


class DamageReport:
    """Warns of each damaged stretch of one video once, however often it is read."""

    def __init__(self, path: Path, fps: float) -> None:
        self._path, self._period = path, 1 / fps
        self._reported: set[int] = set()
        self.messages: list[str] = []

    def watch(self, frames: Generator[Decoded, None, None]) -> Generator[Decoded, None, None]:
        """Pass the frames on, and warn when a stretch ends or the reader leaves it."""
        with closing(frames):
            for damaged, stretch in groupby(frames, lambda each: each.damaged):
                times: dict[int, float] = {}
                try:
                    for each in stretch:
                        if damaged and each.number not in self._reported:
                            times[each.number] = each.time
                        yield each
                finally:
                    if times:
                        self._warn(times)

    def _warn(self, times: dict[int, float]) -> None:
        self._reported.update(times)
        first, last = min(times), max(times)
        start, end = clock_time(times[first]), clock_time(times[last] + self._period)
        message = f"{self._path} is damaged from {start} to {end} (frames {first} to {last})"
        self.messages.append(message)
        warnings.warn(message, DamageWarning, stacklevel=1)
