"""The frames of a run's input, for a viewer and a pass that read at the same time.

A `FrameStore` serves one thread at one place. Here both would take turns to seek.
"""

import threading
from collections import OrderedDict
from collections.abc import Generator

from vseg.errors import VsegError
from vseg.io import Source, SourceFrame

CACHE_BYTES = 256 << 20
STRIDE = 24  # Frames that are decoded sooner than a seek is made, and at once when going backward.
CURSORS = 2  # One for the frame in view, and one for the pass that is under way.


class Footage:
    """Keeps the latest frames, and its places in the input. Any thread may read."""

    def __init__(self, source: Source, frame_bytes: int) -> None:
        self.source = source
        self._capacity = max(8, CACHE_BYTES // frame_bytes)
        self._stride = min(STRIDE, self._capacity // 2)
        self._cache: OrderedDict[int, SourceFrame] = OrderedDict()
        self._cursors: list[tuple[int, Generator[SourceFrame, None, object]]] = []
        """With the index that each gives next; the one used last is at the end."""
        self._lock = threading.Lock()

    def __getitem__(self, index: int) -> SourceFrame:
        with self._lock:
            if index not in self._cache:
                self._read_up_to(index)
            self._cache.move_to_end(index)
            return self._cache[index]

    def close(self) -> None:
        with self._lock:
            while self._cursors:
                self._cursors.pop()[1].close()

    def _read_up_to(self, index: int) -> None:
        frames = self._cursor_before(index)
        for frame in frames:
            self._cache[frame.index] = frame
            if len(self._cache) > self._capacity:
                self._cache.popitem(last=False)
            if frame.index == index:
                self._cursors.append((index + 1, frames))
                return
        raise VsegError(f"{self.source.name} has no frame {index}; has it changed?")

    def _cursor_before(self, index: int) -> Generator[SourceFrame, None, object]:
        for place, (position, _) in enumerate(self._cursors):
            if 0 <= index - position < self._stride:
                return self._cursors.pop(place)[1]
        if len(self._cursors) == CURSORS:
            self._cursors.pop(0)[1].close()
        # An edit looks at the frame before too.
        start = index - (self._stride if index + 1 in self._cache else 1)
        return self.source.frames_from(start)
