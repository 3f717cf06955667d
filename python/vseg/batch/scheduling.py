"""Run jobs on Dask."""

from __future__ import annotations

import logging
import signal
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from vseg.batch.jobs import Job, Outcome, run_job
from vseg.errors import VsegError
from vseg.segmentation import SegmentOptions
from vseg.threads import thread_count

if TYPE_CHECKING:
    from distributed import Client

CONNECT_TIMEOUT = 10  # Seconds.


def run_jobs(
    jobs: Sequence[Job],
    *,
    scheduler: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Generator[Outcome, None, None]:
    """Yield each job's outcome as it ends. One that fails does not stop the others.

    Args:
        jobs: From `plan_jobs`.
        scheduler: The address of a Dask scheduler whose workers see the same files. By default a
            cluster is started on this machine.
        threads: For the local cluster as a whole; with a scheduler, for each clip (default 1).
        overwrite: Segment every clip again, and replace any run in its folder.
        options: Those of `vseg.segment`.
    """
    SegmentOptions(**options)
    available = thread_count(threads)
    workers = max(1, min(available, len(jobs)))
    options["threads"] = (threads or 1) if scheduler else available // workers
    with _connect(scheduler, workers) as client:
        yield from _outcomes(client, jobs, partial(_work, options=options, overwrite=overwrite))


def _work(job: Job, options: Mapping[str, Any], overwrite: bool) -> Outcome:
    """Runs on a worker. Dask cannot stop a task that has started, so the task looks for itself."""
    from distributed import Status, get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def abandoned() -> bool:
        return task.state == "cancelled" or worker.status == Status.closing

    return run_job(job, options, overwrite, abandoned)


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


@contextmanager
def _connect(scheduler: str | None, workers: int) -> Iterator[Client]:
    try:
        from distributed import Client
    except ImportError as error:
        raise VsegError("vseg batch needs Dask: pip install 'dask[distributed]'") from error
    if scheduler is None:
        client = Client(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            memory_limit=None,
            silence_logs=logging.CRITICAL,
            set_as_default=False,
        )
    else:
        try:
            client = Client(scheduler, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise VsegError(f"cannot reach the scheduler at {scheduler}: {error}") from error
    with client:
        if scheduler is None:
            client.run(_ignore_ctrl_c)
        yield client


def _ignore_ctrl_c() -> None:
    """A terminal sends it to the local workers too, and the client is the one to end them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
