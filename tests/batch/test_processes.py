import os
import time
from pathlib import Path

import psutil

from vseg.batch import Job, Outcome
from vseg.batch.processes import run_in_processes


def work(job, stopped):
    if job.input.name == "fatal":
        os._exit(1)
    if job.input.name == "endless":
        try:
            job.out.write_text("started")
            time.sleep(60)
        finally:
            job.out.write_text("cleaned up")
    sockets = [*psutil.Process().net_connections(), *psutil.Process().parent().net_connections()]
    return Outcome(job, "done", frames=len(sockets))


def test_a_clip_that_kills_its_worker_fails_alone_and_closing_stops_the_rest(tmp_path):
    jobs = [Job(Path(name), tmp_path / name) for name in ("endless", "fine", "fatal")]
    sockets = len(psutil.Process().net_connections())
    outcomes = run_in_processes(jobs, work, 2)
    assert next(outcomes) == Outcome(jobs[1], "done", frames=sockets)
    assert next(outcomes).error == "every worker that took this clip died"
    while not jobs[0].out.exists():
        time.sleep(0.01)
    outcomes.close()
    assert jobs[0].out.read_text() == "cleaned up"
