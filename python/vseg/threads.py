"""How many threads vseg may use."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral

from vseg.errors import VsegError


def thread_count(threads: int | None) -> int:
    """Validate a user's thread bound; None means every CPU that the process may run on."""
    if threads is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not isinstance(threads, Integral) or threads < 1:
        raise VsegError(f"threads must be a whole number of 1 or more, not {threads!r}")
    return int(threads)


class _OpenCvPool:
    """OpenCV's pool belongs to the process, so the last caller to leave restores its size."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._size = 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keep OpenCV on the calling thread, so that vseg's own threads are the only ones."""
        import cv2

        with self._lock:
            if self._callers == 0:
                self._size = cv2.getNumThreads()
                cv2.setNumThreads(1)
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if self._callers == 0:
                    cv2.setNumThreads(self._size)


serial_opencv = _OpenCvPool().paused
