"""The jobs of a batch, and the work on one of them."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

from vseg.batch.clips import clips_in, detections_for, run_names
from vseg.editing.folder import redraw_overlay
from vseg.errors import VsegError
from vseg.io import folders, open_source
from vseg.progress import reporting_to
from vseg.results import Frame, Results
from vseg.runs import Run, open_run, save
from vseg.runs.edit_files import is_edited
from vseg.runs.record import OVERLAY_FILE, RECORD_FILE
from vseg.segmentation import SegmentOptions, segment

FIRST_RELEASE_LOOKAHEAD = 20  # The default of `vseg batch` in 0.1.0, whose runs record no count.


@dataclass(frozen=True, slots=True)
class Job:
    """One clip, and the folder for its run. The paths are absolute, for workers elsewhere."""

    input: Path
    out: Path
    detections: Path | None = None


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of a job."""

    job: Job
    status: Literal["done", "skipped", "failed"]
    frames: int | None = None
    objects: int | None = None
    seconds: float | None = None
    error: str | None = None


Work: TypeAlias = Callable[..., Outcome]
"""Such as `run_job` with its options: it takes a job, and `stopped` and `threads` by name."""


def plan_jobs(
    inputs: Iterable[str | os.PathLike[str]],
    out: str | os.PathLike[str],
    *,
    detections: str | os.PathLike[str] | None = None,
) -> list[Job]:
    """One job for each video or frame folder. A folder of clips stands for those in it.

    The folder `detections` holds a file or folder for each clip, which has the name of its run.
    """
    root = folders.output_path(out).resolve()
    folders.check_vacant(root, overwrite=True)
    paths = (Path(os.path.normpath(Path(input).absolute())) for input in inputs)
    clips = list(dict.fromkeys(clip for path in paths for clip in clips_in(path, root)))
    boxes = None if detections is None else Path(detections).absolute()
    return [
        Job(clip, root / name, boxes and detections_for(clip, name, boxes))
        for clip, name in zip(clips, run_names(clips), strict=True)
    ]


def run_job(
    job: Job,
    options: Mapping[str, Any],
    overwrite: bool,
    stopped: Callable[[], bool] = lambda: False,
    fps: float | None = None,
    threads: int | None = None,
) -> Outcome:
    """Segment one clip, unless its run is already complete. Give up once `stopped()` is true."""
    start = time.perf_counter()

    def check_stop(*progress: object) -> None:
        if stopped():
            raise VsegError("interrupted")

    try:
        takes_fps = fps is not None and not open_source(job.input).clip.has_times
        chosen = {"threads": threads, "detections": job.detections, **options}
        results = segment(job.input, fps=fps if takes_fps else None, **chosen)
        with reporting_to(check_stop), closing(results):
            earlier = None if overwrite else _finished_run(job, results)
            watched = replace(results, frames=_checked(results, check_stop))
            run = save(watched, job.out, overwrite=True) if earlier is None else earlier
        objects = len({obj.id for frame in run for obj in frame.objects})
    except (VsegError, OSError) as error:
        return Outcome(job, "failed", error=str(error))
    except Exception as error:  # The other clips go on.
        return Outcome(job, "failed", error=f"{type(error).__name__}: {error}")
    if earlier is not None:
        return Outcome(job, "skipped", len(run), objects)
    return Outcome(job, "done", len(run), objects, time.perf_counter() - start)


def _checked(frames: Iterable[Frame], check: Callable[[], None]) -> Generator[Frame, None, None]:
    for frame in frames:
        check()
        yield frame


def _finished_run(job: Job, results: Results) -> Run | None:
    """The job's complete run, if it has one. Refuses a folder that holds anything else."""
    if not (job.out / RECORD_FILE).exists():
        folders.check_vacant(job.out, overwrite=False)
        return None
    run = open_run(job.out)
    advice = "use --overwrite to replace it"
    is_stopped = not run.complete and run.input == job.input.resolve()
    if not is_stopped and not run.is_from(results.source):
        raise VsegError(f"{job.out} holds a run of other frames; {advice}")
    if run.command != results.command or not (
        is_stopped or _same_options(run.options, results.options)
    ):
        raise VsegError(f"{job.out} holds a run with other options; {advice}")
    try:
        run.check_complete()
    except VsegError:
        if is_edited(job.out):
            raise VsegError(
                f"{job.out} holds an incomplete or damaged run with edits; {advice} and lose them"
            ) from None
        return None
    if not (job.out / OVERLAY_FILE).exists():
        with folders.locked(job.out):
            redraw_overlay(run, job.input, iter)
    return run


def _same_options(earlier: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """Whether those that decide the masks agree. One that a release lacked had its default."""
    ignored = {"threads", "device"}
    by_old_default = "count" not in earlier and earlier.get("lookahead") == FIRST_RELEASE_LOOKAHEAD
    if by_old_default and wanted["lookahead"] == "all":
        ignored.add("lookahead")
    known = SegmentOptions().as_json() | dict(earlier)
    return all(known.get(name) == value for name, value in wanted.items() if name not in ignored)
