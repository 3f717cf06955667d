"""Run jobs on Dask."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import cv2

from vseg.batch.jobs import Job, Outcome, Work
from vseg.errors import VsegError

if TYPE_CHECKING:
    from distributed import Client

CONNECT_TIMEOUT = 10  # Seconds.


def run_on_cluster(jobs: Sequence[Job], work: Work, scheduler: str) -> Iterator[Outcome]:
    """Yield the outcomes as they come, from the workers of the scheduler at this address."""
    try:
        from distributed import Client
    except ImportError as error:
        raise VsegError(
            f"the scheduler at {scheduler} needs Dask: pip install 'dask[distributed]'"
        ) from error
    try:
        client = Client(scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise VsegError(f"cannot reach the scheduler at {scheduler}: {error}") from error
    with client:
        yield from _outcomes(client, jobs, partial(_work, work=work))


def _work(job: Job, work: Work) -> Outcome:
    """Runs on a worker. Dask cannot stop a task that has started, so the task looks for itself."""
    from distributed import Status, get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def abandoned() -> bool:
        return task.state == "cancelled" or worker.status == Status.closing

    cv2.setNumThreads(0)  # Dask decides how many threads a worker has.
    return work(job, stopped=abandoned)


def _outcomes(
    client: Client, jobs: Sequence[Job], work: Callable[[Job], Outcome]
) -> Iterator[Outcome]:
    from distributed import KilledWorker, as_completed

    futures = {client.submit(work, job, pure=False): job for job in jobs}
    suspects = []
    for future in as_completed(futures, loop=client.loop):
        job = futures.pop(future)
        try:
            yield future.result()
        except KilledWorker:
            if len(jobs) > 1:  # It may only have shared a worker with the clip that kills them.
                suspects.append(job)
            else:
                yield Outcome(job, "failed", error="every worker that took this clip died")
        except Exception as error:
            yield Outcome(job, "failed", error=f"{type(error).__name__}: {error}")
    for job in suspects:
        yield from _outcomes(client, [job], work)
