"""Scan many recordings, and gather their events in one folder."""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from vseg.batch.jobs import Job, Outcome
from vseg.batch.scheduling import share_out
from vseg.errors import FailedFilesError, VsegError
from vseg.exporting.selection import Watcher
from vseg.io import open_source, read_mask
from vseg.io.atomic import partial_path
from vseg.io.manifest import staged_folder
from vseg.io.video_writer import FinishedVideoWriter
from vseg.measuring.tables import write_table
from vseg.scanning.clips import JOINED_FILE, KIND, SHEET_FILE, TABLE_FILE, clip_name, thumbnail_of
from vseg.scanning.jobs import Scanned, digest_of, job_name, keep, kept, scan_job
from vseg.scanning.listing import ScannedFile
from vseg.scanning.options import EventOptions
from vseg.scanning.pictures import write_contact_sheet
from vseg.scanning.scan import Expected
from vseg.scanning.timeline import Event

FILES_FILE = "files.csv"


def scan_many(
    files: Sequence[ScannedFile],
    out: Path | None,
    options: EventOptions,
    reading: Mapping[str, Any],
    *,
    scheduler: str | None,
    overwrite: bool,
    watch: Watcher,
    on_event: Callable[[Event], object],
    on_file: Callable[[ScannedFile], object],
) -> list[Event]:
    """Until all are done, a hidden folder in `out` holds what each recording gave."""
    options = _for_workers(options, sum(each.status == "waiting" for each in files), out)
    progress, settings = partial_path((out or Path()) / "scanned"), digest_of(options, reading)
    jobs = {
        each: Job(
            path := Path(each.file).absolute(), progress.absolute() / job_name(path, settings)
        )
        for each in files
        if each.status == "waiting"
    }
    outcomes: dict[Job, Outcome] = {}
    interrupt = None
    with ExitStack() as stack:
        if out is not None:
            names = (TABLE_FILE, FILES_FILE, SHEET_FILE, JOINED_FILE)
            outcomes = {job: result for job in jobs.values() if (result := kept(job))}
            inputs, goes_on = [job.input for job in jobs.values()], bool(outcomes)
            place = staged_folder(out, KIND, names, overwrite=overwrite or goes_on, inputs=inputs)
            folder = stack.enter_context(place)
        rest = [job for job in jobs.values() if job not in outcomes]
        work = partial(scan_job, options=options, reading=reading)
        running = share_out(rest, work, scheduler, options.threads, prepare=options.load_detector)
        try:
            with closing(running):
                for outcome in watch(Expected(running, len(rest), "files")):
                    if (
                        out is not None
                        and isinstance(outcome, Scanned)
                        and outcome.status == "done"
                    ):
                        keep(outcome)
                    outcomes[outcome.job] = outcome
        except KeyboardInterrupt as error:
            if not outcomes:
                raise  # Empty tables must not replace earlier ones.
            interrupt = error
        rows = [_row(each, outcomes.get(jobs[each])) if each in jobs else each for each in files]
        clips = _numbered((each, outcomes.get(job)) for each, job in jobs.items())
        if out is not None:
            write_table(folder / TABLE_FILE, Event, clips)
            write_table(folder / FILES_FILE, ScannedFile, rows)
            if not options.scan_only:
                _gather(folder, clips, join=options.join and not interrupt)
    if out is not None and not interrupt:
        shutil.rmtree(progress, ignore_errors=True)
    for event in clips:
        on_event(event)
    for row in rows:
        on_file(row)
    if interrupt:
        raise interrupt
    if failed := [row for row in rows if row.status == "failed"]:
        raise FailedFilesError(_summary(failed, len(jobs)))
    return list(clips)


def _for_workers(options: EventOptions, count: int, out: Path | None) -> EventOptions:
    """What is wrong for all recordings is refused once. Workers may start in another folder."""
    if count == 0:
        raise VsegError("none of the inputs is a recording; give photos as their folder")
    if options.start_time is not None and count > 1:
        raise VsegError(f"start_time is that of one recording, and these are {count}")
    model = options.detector
    if isinstance(model, str | os.PathLike) and Path(model).is_dir():
        model = Path(model).absolute()
    ignore = None if options.ignore is None else read_mask(options.ignore) > 0
    if out is None:
        options = replace(options, scan_only=True, join=False)
    return replace(options, detector=model, ignore=ignore)


def _events(outcome: Outcome | None) -> tuple[Event, ...]:
    return outcome.events if isinstance(outcome, Scanned) else ()


def _row(file: ScannedFile, outcome: Outcome | None) -> ScannedFile:
    if outcome is None:
        return file
    count = len(_events(outcome))
    if outcome.error is None:
        return ScannedFile(file.file, "scanned", count)
    error = outcome.error.replace(str(outcome.job.input), file.file)
    return ScannedFile(
        file.file, "failed" if outcome.status == "failed" else "damaged", count or None, error
    )


def _numbered(outcomes: Iterable[tuple[ScannedFile, Outcome | None]]) -> dict[Event, Path]:
    """All events in one sequence, each with the place where its job put its clip."""
    clips: dict[Event, Path] = {}
    for file, outcome in outcomes:
        for event in (events := _events(outcome)):
            assert outcome is not None
            clip = outcome.job.out / clip_name(event.event, len(events))
            clips[replace(event, event=len(clips) + 1, file=file.file)] = clip
    return clips


def _gather(folder: Path, clips: Mapping[Event, Path], *, join: bool) -> None:
    """The jobs keep their files, in case the scan has to go on."""
    paths = [folder / clip_name(event.event, len(clips)) for event in clips]
    for own, path in zip(clips.values(), paths, strict=True):
        _link(own, path)
        _link(thumbnail_of(own), thumbnail_of(path))
    write_contact_sheet(folder / SHEET_FILE, list(clips), [thumbnail_of(each) for each in paths])
    parts = list(dict.fromkeys(each.with_name(JOINED_FILE) for each in clips.values()))
    if join and parts:
        with FinishedVideoWriter(folder / JOINED_FILE, open_source(parts[0]).fps) as video:
            for part in parts:
                for frame in open_source(part, stills=True):
                    video.write(frame.image, frame.time)
                video.cut()


def _link(original: Path, path: Path) -> None:
    try:
        path.hardlink_to(original)
    except OSError:  # A card's file system has no links.
        shutil.copyfile(original, path)


def _summary(failed: Sequence[ScannedFile], count: int) -> str:
    first = failed[0]
    cause = first.error if first.file in str(first.error) else f"{first.file}: {first.error}"
    return f"{len(failed)} of {count} recordings failed, the first with: {cause}"
