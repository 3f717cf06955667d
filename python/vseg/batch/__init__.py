"""Segment many clips, on one machine or a Dask cluster."""

from vseg.batch.jobs import Job, Outcome, plan_jobs
from vseg.batch.scheduling import run_jobs

__all__ = ["Job", "Outcome", "plan_jobs", "run_jobs"]
