"""Choose where a batch runs."""

import os
from collections.abc import Callable, Generator, Sequence
from functools import partial
from typing import Any

from vseg.batch.cluster import run_on_cluster
from vseg.batch.jobs import Job, Outcome, Work, run_job
from vseg.batch.processes import run_in_processes
from vseg.detectors import load_detector
from vseg.io import check_fps
from vseg.refinement import prepare
from vseg.segmentation import SegmentOptions
from vseg.threads import thread_count

SCHEDULER_VARIABLE = "DASK_SCHEDULER_ADDRESS"


def run_jobs(
    jobs: Sequence[Job],
    *,
    scheduler: str | None = None,
    threads: int | None = None,
    overwrite: bool = False,
    fps: float | None = None,
    **options: Any,
) -> Generator[Outcome, None, None]:
    """Yield each job's outcome as it ends. One that fails does not stop the others.

    Args:
        jobs: From `plan_jobs`.
        scheduler: The address of a Dask scheduler whose workers see the same files. By default
            that in DASK_SCHEDULER_ADDRESS, and without one, processes on this machine do the work.
        threads: For this machine as a whole; with a scheduler, for each clip (default 1).
        overwrite: Segment every clip again, and replace any run in its folder.
        fps: The frame rate of the clips that have no times of their own.
        options: Those of `vseg.segment`.
    """
    chosen = SegmentOptions(**options)
    check_fps(fps)
    work = partial(run_job, options=options, overwrite=overwrite, fps=fps)
    yield from share_out(jobs, work, scheduler, threads, prepare=partial(_prepare, chosen))


def share_out(
    jobs: Sequence[Job],
    work: Work,
    scheduler: str | None,
    threads: int | None,
    *,
    prepare: Callable[[], object],
) -> Generator[Outcome, None, None]:
    """Do any work on each job. `prepare` comes first, if that is to be on this machine."""
    scheduler = scheduler or os.environ.get(SCHEDULER_VARIABLE)
    available = thread_count(threads)
    workers = max(1, min(available, len(jobs)))
    work = partial(work, threads=(threads or 1) if scheduler else available // workers)
    if scheduler:
        yield from run_on_cluster(jobs, work, scheduler)
    else:
        prepare()
        yield from run_in_processes(jobs, work, workers)


def _prepare(options: SegmentOptions) -> None:
    """A missing extra or an unknown class then fails once, and the weights are fetched once."""
    prepare(options)
    if options.detect is not None:
        load_detector(options.detect, options.detector, device="cpu")
