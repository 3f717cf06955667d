"""Values that wait on disk for a later pass."""

import pickle
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels
from vseg.io.atomic import writing

T = TypeVar("T")

DISK_BUDGET = 2 * 10**9
"""Bytes of temporary files that a pass may fill before it must let go of some."""


class Spool(Generic[T]):
    """Values by frame index, in one file that has no name and so cannot outlive the process."""

    def __init__(self) -> None:
        self._folder = Path(tempfile.gettempdir())
        with writing(self._folder):
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._places: dict[int, tuple[int, int]] = {}
        self._reading = threading.Lock()  # Threads may share a spool that is no longer written.
        self.size = 0
        """In bytes."""

    def __setitem__(self, index: int, value: T) -> None:
        data = memoryview(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        self._places[index] = self._file.seek(self.size), len(data)
        with writing(self._folder):
            while data:  # A disk that is nearly full takes only a part.
                data = data[self._file.write(data) :]
        self.size = self._file.tell()

    def __getitem__(self, index: int) -> T:
        start, length = self._places[index]
        with self._reading:
            self._file.seek(start)
            data = self._file.read(length)
        value: T = pickle.loads(data)
        return value

    def clear(self) -> None:
        self._places.clear()
        self.size = self._file.truncate(0)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@dataclass(frozen=True, slots=True, eq=False)
class PackedLabels:
    """Labels as runs of equal values, which take a few kilobytes."""

    values: Labels
    lengths: NDArray[Any]
    shape: tuple[int, ...]

    @classmethod
    def of(cls, labels: Labels) -> Self:
        flat = labels.ravel()
        ends = np.append(np.flatnonzero(flat[1:] != flat[:-1]), flat.size - 1)
        return cls(flat[ends], np.diff(ends, prepend=-1).astype(np.int32), labels.shape)

    def unpacked(self) -> Labels:
        return np.repeat(self.values, self.lengths).reshape(self.shape)
