"""A thread pool in which the caller works too, so that `threads` is the number of busy threads."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, Generic, Self, TypeVar

from vseg.errors import VsegError
from vseg.threads import serial_opencv

T = TypeVar("T")
U = TypeVar("U")

MOST_PENDING = 16  # Items of a `map`, which may each hold several frames.


class Task(Generic[T]):
    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self.outcome: Future[T] = Future()

    def run(self) -> None:
        try:
            if self.outcome.set_running_or_notify_cancel():
                with serial_opencv():
                    self.outcome.set_result(self._work())
        except BaseException as error:
            self.outcome.set_exception(error)  # Even Ctrl-C, or a thread that waits would hang.
            if not isinstance(error, Exception):
                raise


class Workers:
    """Runs tasks in order of submission, on `threads - 1` threads and on whoever waits."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._queue: deque[Task[Any]] = deque()
        self._pool = ThreadPoolExecutor(threads - 1, "vseg") if threads > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def submit(self, work: Callable[..., T], *arguments: object, first: bool = False) -> Task[T]:
        """Queue the work, at the front if `first`."""
        task = Task(partial(work, *arguments))
        self._queue.insert(0 if first else len(self._queue), task)
        if self._pool is not None:
            self._pool.submit(self._run_next)
        return task

    def result(self, task: Task[T]) -> T:
        while self._queue and not task.outcome.done():
            self._run_next()
        return task.outcome.result()

    def share(self, work: Callable[[T], object], items: Sequence[T]) -> None:
        """Do the work for each item, ahead of all else and with the help of any free workers."""
        waiting = deque(items)

        def drain() -> None:
            for item in _popped(waiting):
                work(item)

        helpers = [self.submit(drain, first=True) for _ in range(min(self.threads, len(items)) - 1)]
        try:
            drain()
        finally:
            waiting.clear()
            started = _withdraw(helpers)
        for outcome in started:
            outcome.result()

    def map(self, work: Callable[[T], U], items: Iterable[T]) -> Generator[U, None, None]:
        """The work's results in order, made a little ahead while the caller uses earlier ones.

        The items are taken on the caller's thread. Those before bad input are delivered. Once
        this has ended or is closed, none of the work runs any more.
        """
        pending: deque[Task[U]] = deque()
        remaining, failure, process = iter(items), None, os.getpid()
        try:
            while True:
                try:
                    pending.append(self.submit(work, next(remaining)))
                except StopIteration:
                    break
                except VsegError as error:
                    failure = error
                    break
                if len(pending) >= min(2 * self.threads - 1, MOST_PENDING):
                    yield self._first_result(pending)
            while pending:
                yield self._first_result(pending)
        finally:
            if os.getpid() == process:
                _withdraw(pending)
        if failure is not None:
            raise failure

    def prefetched(self, items: Iterator[T], at_once: int = 1) -> Generator[T, None, None]:
        """The items, fetched by a worker while the caller has the ones before.

        Those before bad input are delivered.
        """
        failures: list[VsegError] = []

        def fetch() -> list[T]:
            fetched: list[T] = []
            try:
                fetched.extend(islice(items, 0 if failures else at_once))
            except VsegError as error:
                failures.append(error)
            return fetched

        task, process = self.submit(fetch, first=True), os.getpid()
        try:
            while fetched := self.result(task):
                task = self.submit(fetch, first=True)
                yield from fetched
            if failures:
                raise failures[0]
        finally:
            # Once this is closed, `items` are the caller's again. A forked child has no workers.
            if os.getpid() == process:
                _withdraw([task])

    def close(self) -> None:
        """Drop the tasks that have not started and wait for those that have."""
        self._queue.clear()
        if self._pool is not None:
            self._pool.shutdown()

    def _first_result(self, pending: deque[Task[T]]) -> T:
        self.result(pending[0])  # It stays pending if Ctrl-C ends the wait.
        return pending.popleft().outcome.result()

    def _run_next(self) -> None:
        for task in islice(_popped(self._queue), 1):
            task.run()


def _withdraw(tasks: Iterable[Task[T]]) -> list[Future[T]]:
    """Cancel those that have not started, and wait for the outcomes of the others."""
    started = [task.outcome for task in tasks if not task.outcome.cancel()]
    wait(started)
    return started


def _popped(queue: deque[T]) -> Iterator[T]:
    with suppress(IndexError):  # Any thread may take the last item.
        while True:
            yield queue.popleft()


SERIAL = Workers(1)
