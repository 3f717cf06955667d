"""`vseg.events`: find the events of recordings or of a run, and write them out."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TypeGuard, Unpack, cast

from vseg.addresses import is_address, is_live, without_login
from vseg.errors import DamagedInputError, VsegError
from vseg.exporting.selection import Watcher
from vseg.io import Input, Position, open_source
from vseg.io.folders import output_path
from vseg.io.manifest import staged_folder
from vseg.measuring.tables import write_table
from vseg.rows import Rows
from vseg.runs import Run
from vseg.runs.footage import open_footage_run
from vseg.runs.record import RECORD_FILE
from vseg.scanning.clips import JOINED_FILE, KIND, SHEET_FILE, TABLE_FILE, thumbnail_of
from vseg.scanning.listing import ScannedFile, list_files
from vseg.scanning.options import EventKeywords, EventOptions
from vseg.scanning.pictures import write_contact_sheet
from vseg.scanning.recording import RecordingScan
from vseg.scanning.timeline import Event

NOT_FOR_RUNS = ("sensitivity", "ignore", "detect")


def events(
    footage: Input | Sequence[str | PathLike[str]] | Run,
    out: str | PathLike[str] | None = None,
    *,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    bgr: bool = False,
    input: Input | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    watch: Watcher = iter,
    on_event: Callable[[Event], object] | None = None,
    on_file: Callable[[ScannedFile], object] | None = None,
    **options: Unpack[EventKeywords],
) -> Rows[Event]:
    """Find when something moved, and write a table, clips and thumbnails.

    Args:
        footage: A video file, a folder of frames, a sequence of RGB arrays, or a run or its folder.
            Or many recordings: a folder of them, or a list of files and folders.
        out: The folder to write to. None writes nothing.
        first, last, fps, bgr: How to read footage that is not a run, as for `segment`.
        input: A run's video or frames, if they have moved or were arrays.
        scheduler: The Dask scheduler that is to share out many recordings, as for `batch`.
        overwrite: Accept a folder that holds files, and replace the earlier events in it.
        watch: Wraps the iteration over the scanned frames, or over many files, for a progress bar.
        on_event: Gets each event when the scan ends, even if an error or Ctrl-C ends it.
        on_file: Gets each row of `files.csv` then.
        **options: The fields of `vseg.scanning.EventOptions`.

    Raises:
        VsegError: An option is out of range, or an input cannot be read. The events of the other
            recordings, and those found before a break or before Ctrl-C, are written first.

    Example:
        >>> for event in vseg.events("night.mp4", "events", min_length=1):
        ...     print(event.start, event.end, event.objects)
    """
    chosen, folder = EventOptions(**options), None if out is None else output_path(out)
    if isinstance(footage, Iterator) or isinstance(input, Iterator):
        raise VsegError("events reads frames more than once; give a list, not an iterator")
    if is_run(footage):
        if (first, last, fps, bgr) != (0, None, None, False) or options.keys() & NOT_FOR_RUNS:
            raise VsegError(
                f"first, last, fps, bgr, {', '.join(NOT_FOR_RUNS)} apply to a video, not to a run"
            )
        run, to_cut = open_footage_run(footage), folder is not None and not chosen.scan_only
        recording = RecordingScan.of_run(run, input, chosen, watch, to_cut=to_cut)
    elif input is not None:
        raise VsegError("input names the video of a run, and this is no run")
    elif (files := many_files(footage)) is not None:
        from vseg.scanning.many import scan_many

        found = scan_many(
            files,
            folder,
            chosen,
            {"first": first, "last": last, "fps": fps, "bgr": bgr},
            scheduler=scheduler,
            overwrite=overwrite,
            watch=watch,
            on_event=on_event or bool,
            on_file=on_file or bool,
        )
        return Rows(found, Event)
    else:
        source = open_source(cast(Input, footage), first=first, last=last, fps=fps, bgr=bgr)
        recording = RecordingScan.of_source(source, chosen, chosen.load_detector(), watch)
    return Rows(_scan_one(recording, folder, overwrite, on_event or bool), Event)


def is_run(footage: object) -> TypeGuard[Run | str | PathLike[str]]:
    if isinstance(footage, str | PathLike) and not is_address(footage):
        return Path(footage, RECORD_FILE).exists()
    return isinstance(footage, Run)


def many_files(footage: object) -> list[ScannedFile] | None:
    """None for one recording, which a folder of images is too."""
    is_one = isinstance(footage, str | PathLike)
    paths = [footage] if is_one else footage
    if not (isinstance(paths, Sequence) and paths and isinstance(paths[0], str | PathLike)):
        return None
    for path in paths:
        if not isinstance(path, str | PathLike) or path == "":
            raise VsegError("give the paths of recordings, none of which is empty")
        if is_live(path):
            raise VsegError(
                f"{without_login(str(path))}: a live source is watched by itself, "
                "and in Python with vseg.watch"
            )
        if is_address(path) and not Path(path).exists():
            open_source(path)  # It refuses without quoting a password.
        if is_run(path):
            raise VsegError(f"{path}: give a run by itself")
    if is_one and not Path(paths[0]).is_dir():
        return None
    files = list_files([Path(each) for each in paths])
    return None if is_one and files == [ScannedFile(str(Path(paths[0])))] else files


def _scan_one(
    recording: RecordingScan, out: Path | None, overwrite: bool, on_event: Callable[[Event], object]
) -> list[Event]:
    source = recording.source
    with ExitStack() as stack:
        if out is not None:
            names, inputs = (TABLE_FILE, SHEET_FILE, JOINED_FILE), source.files if source else ()
            place = staged_folder(out, KIND, names, overwrite=overwrite, inputs=inputs)
            folder = stack.enter_context(place)
        stop, found = recording.find(), list(recording.found)
        is_interrupted = isinstance(stop, KeyboardInterrupt)
        if stop and is_interrupted and not found:
            raise stop  # An empty table must not replace an earlier one.
        if out is not None:
            write_table(folder / TABLE_FILE, Event, found)
        for event in found:
            on_event(event)
        if out is not None and not (recording.options.scan_only or is_interrupted):
            try:
                thumbnails = [thumbnail_of(clip) for clip in recording.cut(folder)]
                write_contact_sheet(folder / SHEET_FILE, found, thumbnails)
            except KeyboardInterrupt as interrupt:
                stop = interrupt
    if isinstance(stop, DamagedInputError) and out is not None:
        raise DamagedInputError(f"{stop}; the events before it are in {out}")
    if stop:
        raise stop
    return found
