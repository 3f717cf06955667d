"""`vseg.events`: find the events of a video or a run, and write them out."""

from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Unpack

from vseg.errors import DamagedInputError, VsegError
from vseg.exporting.selection import Watcher
from vseg.io import Input, Position, open_source
from vseg.io.folders import output_path
from vseg.io.manifest import staged_folder
from vseg.measuring.tables import write_table
from vseg.runs import Run, open_run
from vseg.runs.footage import open_footage_run
from vseg.runs.record import RECORD_FILE
from vseg.scanning.clips import JOINED_FILE, SHEET_FILE, write_clips
from vseg.scanning.options import EventKeywords, EventOptions
from vseg.scanning.scan import scan
from vseg.scanning.snapshots import ObjectFilter, Snapshot
from vseg.scanning.timeline import Event, Timeline
from vseg.threads import serial_opencv

TABLE_FILE = "events.csv"


def events(
    footage: Input | Run,
    out: str | PathLike[str] | None = None,
    *,
    first: Position = 0,
    last: Position | None = None,
    fps: float | None = None,
    bgr: bool = False,
    input: Input | None = None,
    overwrite: bool = False,
    watch: Watcher = iter,
    on_event: Callable[[Event], object] | None = None,
    **options: Unpack[EventKeywords],
) -> list[Event]:
    """Find when something moved, and write a table, clips and thumbnails.

    Args:
        footage: A video file, a folder of frames, a sequence of RGB arrays, or a run or its folder.
        out: The folder to write to. None writes nothing.
        first, last, fps, bgr: How to read footage that is not a run, as for `segment`.
        input: A run's video or frames, if they have moved or were arrays.
        overwrite: Accept a folder that holds files, and replace the earlier events in it.
        watch: Wraps the iteration over the frames that are looked at, for a progress bar.
        on_event: Gets each event when the scan ends, even if an error or Ctrl-C ends it.
        **options: The fields of `vseg.scanning.EventOptions`.

    Raises:
        VsegError: An option is out of range, or the input cannot be read. The events found
            before the input broke off, or before Ctrl-C, are written first.

    Example:
        >>> for event in vseg.events("night.mp4", "events", min_length=1):
        ...     print(event.start, event.end, event.objects)
    """
    chosen = EventOptions(**options)
    wants_clips = out is not None and not chosen.scan_only
    if isinstance(footage, Iterator) or isinstance(input, Iterator):
        raise VsegError("events reads frames more than once; give a list, not an iterator")
    if isinstance(footage, str | PathLike) and Path(footage, RECORD_FILE).exists():
        footage = open_run(footage)
    if isinstance(footage, Run):
        if (first, last, fps, bgr) != (0, None, None, False) or "sensitivity" in options:
            raise VsegError("first, last, fps, bgr and sensitivity apply to a video, not to a run")
        run = open_footage_run(footage)
        source = run.source(input) if wants_clips else None
        snapshots, rate = _of_run(run, chosen, watch), run.fps
    else:
        if input is not None:
            raise VsegError("input names the video of a run, and this is no run")
        source = open_source(footage, first=first, last=last, fps=fps, bgr=bgr)
        snapshots, rate = scan(source, chosen, watch), source.fps

    timeline = Timeline(chosen.gap, chosen.min_length, rate)
    stop: DamagedInputError | KeyboardInterrupt | None = None
    with ExitStack() as stack:
        if out is not None:
            names, inputs = (TABLE_FILE, SHEET_FILE, JOINED_FILE), source.files if source else ()
            place = staged_folder(
                output_path(out), "events", names, overwrite=overwrite, inputs=inputs
            )
            folder = stack.enter_context(place)
        try:
            with closing(snapshots):
                for snapshot in snapshots:
                    timeline.add(snapshot)
        except DamagedInputError as error:
            kept = f"{error}; the events before it are in {out}"
            stop = error if out is None else DamagedInputError(kept)
        except KeyboardInterrupt as interrupt:
            if not timeline.events():
                raise  # An empty table must not replace an earlier one.
            stop, wants_clips = interrupt, False
        found = timeline.events()
        if out is not None:
            write_table(folder / TABLE_FILE, Event, found)
        if on_event:
            for event in found:
                on_event(event)
        if source and wants_clips:
            try:
                with serial_opencv():
                    write_clips(folder, source, found, chosen)
            except KeyboardInterrupt as interrupt:
                stop = interrupt
    if stop:
        raise stop
    return list(found)


def _of_run(run: Run, options: EventOptions, watch: Watcher) -> Generator[Snapshot, None, None]:
    shape = run[0].labels.shape
    counted = ObjectFilter(options, shape, shape)
    for frame in watch(run):
        yield counted.snapshot(frame.index, frame.time, frame.objects)
