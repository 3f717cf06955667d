"""Any frame of a clip again, for the passes that are not one forward stream."""

from collections.abc import Generator, Iterable, Iterator
from itertools import count
from typing import Self

from vseg.errors import DamagedInputError
from vseg.frames.spool import DISK_BUDGET, Spool
from vseg.io import SourceFrame
from vseg.io.source import is_file

SEEK_DISTANCE = 50
"""Frames. Reading on to a nearer one is quicker than seeking."""


class FrameStore:
    """Frames by index, exactly as they were read. One thread uses it at a time.

    A file is read again where need be, and at most `disk_budget` of its frames wait on disk. Frames
    that come only once wait there until they are released.
    """

    def __init__(
        self, frames: Iterable[SourceFrame], first: int, *, disk_budget: int = DISK_BUDGET
    ) -> None:
        """`frames` start at the index `first`. A `Source` with a path can be read again."""
        self.first, self._disk_budget = first, disk_budget
        self._file = frames if is_file(frames) else None
        self._reader: Iterator[SourceFrame] = iter(frames)
        self._spool: Spool[SourceFrame] = Spool()
        self._held = range(first, first)
        """The reader gives the frame after these next."""
        self.kept_frame_size = 0
        """Bytes of each frame that waits until it is released. A file's frames need not wait."""
        self._block = 1
        self._end: int | None = None
        self.damage: DamagedInputError | None = None
        """Why the frames end early, once that is known."""

    @property
    def from_file(self) -> bool:
        return self._file is not None

    @property
    def size(self) -> int:
        """Bytes on disk."""
        return self._spool.size

    def __getitem__(self, index: int) -> SourceFrame:
        if self.reach(index) < index:
            raise self.damage or IndexError(index)
        return self._spool[index]

    def reach(self, index: int) -> int:
        """Make a frame ready. Return its index, or the last frame's if the clip ends before it."""
        if self._end is not None:
            index = min(index, self._end - 1)
        if index not in self._held and self._seek(index):
            self._read_to(index)
            if not self._held:  # The clip ends somewhere before the place that was sought.
                self._end = None
                self._restart(self.first)
        self._read_to(index)
        return min(index, self._held.stop - 1)

    def backward(self, last: int, first: int) -> Iterator[SourceFrame]:
        """The frames from `last` down to `first`."""
        return (self[index] for index in range(last, first - 1, -1))

    def onward(self, first: int, *, keep: bool = False) -> Generator[SourceFrame, None, None]:
        """The frames from `first` to the end. Only if `keep` is set can they all be had again."""
        for index in count(first):
            if index == self._held.stop and not (keep and self._file is None):
                if (frame := self._next()) is None:
                    break
                self._drop(index + 1)
                yield frame
            elif self.reach(index) == index:
                yield self._spool[index]
            else:
                break
        if self.damage is not None:
            raise self.damage

    def rewind(self) -> None:
        """Open a file anew, since an interruption may have ended its reader or cost it a frame."""
        if self._file is not None:
            self._end = None
            self._restart(self.first)

    def release(self, stop: int) -> None:
        """Free the disk of the frames before `stop`."""
        self._held = range(min(max(stop, self._held.start), self._held.stop), self._held.stop)
        with self._spool as old:
            self._spool = Spool()
            for index in self._held:
                self._spool[index] = old[index]

    def close(self) -> None:
        self._close_reader()
        self._spool.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _seek(self, index: int) -> bool:
        if self._file is None or 0 <= index - self._held.stop < SEEK_DISTANCE:
            return False
        # Going backward, the blocks grow: the first frame comes soon, and the rest need few seeks.
        going_back = index == self._held.start - 1 and 2 * self.size < self._disk_budget
        self._block = 2 * len(self._held) if going_back else self._block
        self._restart(max(index + 1 - max(self._block, 1), self.first))
        return True

    def _restart(self, index: int) -> None:
        assert self._file is not None
        self._drop(index)
        self._close_reader()
        self._reader = self._file.frames_from(index)

    def _read_to(self, index: int) -> None:
        while self._held.stop <= index and (frame := self._next()) is not None:
            if self._file is not None and self.size > self._disk_budget:
                self._drop(frame.index)
            self._spool[frame.index] = frame
            self.kept_frame_size = frame.image.nbytes if self._file is None else 0
            self._held = range(self._held.start, frame.index + 1)

    def _next(self) -> SourceFrame | None:
        try:
            frame = next(self._reader, None)
        except DamagedInputError as damage:
            frame, self.damage = None, damage
        if frame is None:
            self._end = self._held.stop
        return frame

    def _drop(self, next_index: int) -> None:
        if self._held:
            self._spool.clear()
        self._held = range(next_index, next_index)

    def _close_reader(self) -> None:
        if isinstance(self._reader, Generator):
            self._reader.close()
