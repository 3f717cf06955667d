"""Run jobs in processes on this machine. They talk through pipes, which no one else can reach."""

import multiprocessing
import pickle
import signal
import sys
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from types import ModuleType

import cv2

from vseg.batch.jobs import Job, Outcome, Work
from vseg.signals import terminations_as_interrupts

ATTEMPTS = 2  # A worker may die of something other than its clip, such as a lack of memory.


def run_in_processes(jobs: Sequence[Job], work: Work, count: int) -> Iterator[Outcome]:
    """Yield the outcomes as they come, from at most `count` processes."""
    waiting, attempts = deque(jobs), Counter[Job]()
    workers: list[_Worker] = []
    try:
        while waiting or any(worker.job for worker in workers):
            idle = [worker for worker in workers if not worker.job]
            while waiting and (idle or len(workers) < count):
                if not idle:
                    workers.append(_Worker(work))
                (idle.pop() if idle else workers[-1]).start(waiting.popleft())
            ready = wait([worker.pipe for worker in workers if worker.job])
            for worker in [worker for worker in workers if worker.pipe in ready]:
                job, worker.job = worker.job, None
                assert job is not None
                if outcome := worker.outcome():
                    yield outcome
                    continue
                workers.remove(worker)
                worker.join()
                attempts[job] += 1
                if attempts[job] < ATTEMPTS:
                    waiting.append(job)
                else:
                    yield Outcome(job, "failed", error="every worker that took this clip died")
    finally:
        for worker in workers:
            worker.stop()
        for worker in workers:
            worker.join()


class _Worker:
    def __init__(self, work: Work) -> None:
        context = multiprocessing.get_context("spawn")  # A fork would copy the caller's locks.
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end, work), daemon=True)
        with _without_main(work):
            self._process.start()
        far_end.close()
        self.job: Job | None = None

    def start(self, job: Job) -> None:
        self.job = job
        with suppress(OSError):  # It has died, which `outcome` tells.
            self.pipe.send(job)

    def outcome(self) -> Outcome | None:
        """None if the process has died."""
        with suppress(EOFError, OSError):
            outcome: Outcome = self.pipe.recv()
            return outcome
        return None

    def stop(self) -> None:
        """A clip in progress is left as an incomplete run."""
        self.pipe.close()
        if self.job:
            self._process.terminate()

    def join(self) -> None:
        self.pipe.close()
        self._process.join()


@contextmanager
def _without_main(work: Work) -> Iterator[None]:
    """A spawned process runs the caller's script again, unless it is kept from seeing it."""
    main = sys.modules["__main__"]
    if b"__main__" not in pickle.dumps(work):
        sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _serve(pipe: Connection, work: Work) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets it too, and ends its workers.
    cv2.setNumThreads(0)
    with terminations_as_interrupts(), suppress(EOFError, ConnectionError):
        while True:
            # Nothing is sent during a job, so a readable pipe means that the parent is gone.
            pipe.send(work(pipe.recv(), stopped=pipe.poll))
