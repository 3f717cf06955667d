"""Which clips a batch has, where each one goes, and the work on one of them."""

import os
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

from natsort import natsorted

from vseg.errors import VsegError
from vseg.io import folders
from vseg.io.images import list_images
from vseg.progress import reporting_to
from vseg.results import Frame, Results
from vseg.runs import Run, open_run, save
from vseg.runs.record import RECORD_FILE
from vseg.segmentation import SegmentOptions, segment

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv", ".ogv", ".3gp"}
    | {".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".mxf", ".dv", ".y4m", ".h264", ".gif"}
)
FIRST_RELEASE_LOOKAHEAD = 20  # The default of `vseg batch` in 0.1.0, whose runs record no count.


@dataclass(frozen=True, slots=True)
class Job:
    """One clip, and the folder for its run. The paths are absolute, for workers elsewhere."""

    input: Path
    out: Path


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
"""`run_job` with its options: it takes a job, and `stopped` by name."""


def plan_jobs(inputs: Iterable[str | os.PathLike[str]], out: str | os.PathLike[str]) -> list[Job]:
    """One job for each video or frame folder. A folder of clips stands for those in it."""
    root = folders.output_path(out).resolve()
    folders.check_vacant(root, overwrite=True)
    paths = (Path(os.path.normpath(Path(input).absolute())) for input in inputs)
    clips = list(dict.fromkeys(clip for path in paths for clip in _clips_in(path, root)))
    return [Job(clip, root / name) for clip, name in zip(clips, _names(clips), strict=True)]


def run_job(
    job: Job,
    options: Mapping[str, Any],
    overwrite: bool,
    stopped: Callable[[], bool] = lambda: False,
    fps: float | None = None,
) -> Outcome:
    """Segment one clip, unless its run is already complete. Give up once `stopped()` is true."""
    start = time.perf_counter()

    def check_stop(*progress: object) -> None:
        if stopped():
            raise VsegError("interrupted")

    try:
        results = segment(job.input, fps=fps if job.input.is_dir() else None, **options)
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
    if not run.complete and run.input == job.input.resolve():
        return None
    if not run.is_from(results.source):
        raise VsegError(f"{job.out} holds a run of other frames; use --overwrite to replace it")
    if run.command != results.command or not _same_options(run.options, results.options):
        raise VsegError(f"{job.out} holds a run with other options; use --overwrite to replace it")
    try:
        run.check_complete()
    except VsegError:
        return None
    return run if all(map(Path.exists, run.files())) else None


def _same_options(earlier: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """Whether those that decide the masks agree. One that a release lacked had its default."""
    ignored = {"threads", "device"}
    by_old_default = "count" not in earlier and earlier.get("lookahead") == FIRST_RELEASE_LOOKAHEAD
    if by_old_default and wanted["lookahead"] == "all":
        ignored.add("lookahead")
    known = SegmentOptions().as_json() | dict(earlier)
    return all(known.get(name) == value for name, value in wanted.items() if name not in ignored)


def _clips_in(path: Path, out: Path) -> Iterator[Path]:
    """A folder's videos and frame folders, unless it is a frame folder itself."""
    if not path.is_dir():
        yield path
        return
    entries = [entry for entry in path.glob("[!.]*") if entry.resolve() != out]
    videos = [entry for entry in entries if entry.suffix.lower() in VIDEO_SUFFIXES]
    if not videos and len(list_images(path)) > 1:
        yield path
        return
    subfolders = (entry for entry in entries if entry.is_dir() and entry not in videos)
    frame_folders = [folder for folder in subfolders if list_images(folder)]
    yield from natsorted([*videos, *frame_folders], key=str) or [path]


def _names(clips: list[Path]) -> list[str]:
    """Each clip's stem or, where two share it, as much of its path as tells them apart."""
    names = [clip.name if clip.is_dir() else clip.stem for clip in clips]
    for depth in range(1, max((len(clip.parts) for clip in clips), default=0)):
        uses = Counter(map(str.casefold, names))
        names = [
            "-".join(clip.parts[1:][-depth:]) if uses[name.casefold()] > 1 else name
            for clip, name in zip(clips, names, strict=True)
        ]
    for name, count in Counter(map(str.casefold, names)).items():
        if count > 1:
            raise VsegError(f"two clips would both be written to {name}; rename one")
    return names
