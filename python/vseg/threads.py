"""How many threads vseg may use."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Integral
from pathlib import Path

from vseg.errors import VsegError

CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def thread_count(threads: int | None) -> int:
    """Validate a user's thread bound; None means every CPU that the process may use."""
    if threads is None:
        cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min([cpus or 1, *map(math.ceil, _cpu_quotas())])
    if not isinstance(threads, Integral) or threads < 1:
        raise VsegError(f"threads must be a whole number of 1 or more, not {threads!r}")
    return int(threads)


def _cpu_quotas() -> Iterator[float]:
    """The CPUs that each control group above this process allows, as a container's does."""
    with suppress(OSError):
        for line in OWN_CGROUPS.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "cpu" not in controllers.split(","):
                continue
            names = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)
            own = Path(group.lstrip("/"))
            for level in (own, *own.parents):
                folder = CGROUPS / controllers / level
                with suppress(OSError, ValueError):  # No limit is "max" in version 2, and -1 in 1.
                    text = " ".join((folder / name).read_text() for name in names)
                    quota, period = map(int, text.split())
                    if quota > 0:
                        yield quota / period


class _OpenCvPool:
    """OpenCV's pool belongs to the process, so it is paused only while no one else can notice."""

    def __init__(self) -> None:
        self._size: int | None = None  # What to restore, while it is paused.

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Keep OpenCV on the calling thread, if that is the only one. Never yield in the block."""
        if self._size is not None or not self._pause():
            yield
            return
        try:
            yield
        finally:
            self._resume()

    @contextmanager
    def resumed(self) -> Iterator[None]:
        """Give the pool back while the caller's own code runs."""
        was_paused = self._resume()
        try:
            yield
        finally:
            if was_paused:
                self._pause()

    def _pause(self) -> bool:
        import cv2

        if threading.active_count() > 1:
            return False
        self._size = cv2.getNumThreads()
        if self._size > 1:
            # With 1 OpenCV would join its threads, and wait forever for those of a parent process.
            cv2.setNumThreads(0)
        return True

    def _resume(self) -> bool:
        size, self._size = self._size, None
        if size is not None and size > 1:
            import cv2

            cv2.setNumThreads(size)
        return size is not None


_pool = _OpenCvPool()
serial_opencv, callers_opencv = _pool.paused, _pool.resumed
