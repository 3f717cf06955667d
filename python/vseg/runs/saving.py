"""Write a stream of frames to a run folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain
from pathlib import Path

from vseg.errors import VsegError
from vseg.io import DEFAULT_FPS, Source, atomic_path, folders
from vseg.io.atomic import partial_path, writing
from vseg.io.fingerprint import fingerprint_files, fingerprint_image
from vseg.io.interrupts import deferred_interrupt
from vseg.io.png import label_image, write_png
from vseg.io.video_writer import VideoWriter
from vseg.results import Frame, Results
from vseg.runs import object_table
from vseg.runs.overlay import draw_overlay
from vseg.runs.reading import Run
from vseg.runs.record import (
    MASK_FOLDER,
    OBJECTS_FILE,
    OVERLAY_FILE,
    RECORD_FILE,
    Record,
    is_file_name,
)
from vseg.threads import serial_opencv

MASK_KIND = "mask"


def save(results: Iterable[Frame], out: str | os.PathLike[str], *, overwrite: bool = False) -> Run:
    """Write `masks/`, `overlay.mp4`, `objects.csv` and `run.json`, frame by frame.

    If the stream fails or is interrupted, the frames so far stay as a run that is marked
    incomplete, and the error is raised.

    Args:
        results: What `segment`, `propagate` or `find` returned, or any iterable of frames.
        out: The folder to write to. It is created if need be.
        overwrite: Accept a folder that holds files, and remove the run in it. Other files stay.

    Example:
        >>> run = vseg.save(vseg.segment("clip.mp4"), "out")
    """
    folder = Path(out)
    source = results.source if isinstance(results, Results) else None
    with ExitStack() as stack:
        if isinstance(results, Results):
            stack.enter_context(closing(results))
        stale = _stale_files(folder, source, overwrite)
        frames = iter(results)
        first = next(frames, None)  # An earlier run stays until the input has proved readable.
        if first is None:
            raise VsegError("there are no frames to save; results can be iterated only once")
        record = _new_record(results, folder, first)
        record.write(folder)
        folders.remove(stale)
        _write_run(chain([first], frames), folder, record, source)
    return Run(folder, record)


def _stale_files(folder: Path, source: Source | None, overwrite: bool) -> list[Path]:
    """The files of an earlier run. Refuses a folder in which anything else would be lost."""
    folders.check_vacant(folder, overwrite=overwrite)
    files = [folder / OVERLAY_FILE, folder / OBJECTS_FILE]
    if (folder / RECORD_FILE).exists():
        Record.read(folder)
    else:
        for path in files:
            folders.check_absent(path)
    names = (f"{stem}.png" for stem in (source.expected_stems() if source else ()))
    stale = [*files, *map(partial_path, files)]
    stale += folders.own_images(folder / MASK_FOLDER, MASK_KIND, names)
    folders.check_spared(source.files if source else (), filter(Path.exists, stale))
    return stale


def _new_record(results: Iterable[Frame], folder: Path, first: Frame) -> Record:
    if not isinstance(results, Results):
        return Record(None, {}, DEFAULT_FPS, None, fingerprint_image(first.image), first.index)
    source = results.source
    record = Record(results.command, dict(results.options), source.fps)
    record.first, record.last, record.stills = source.first, source.last, source.stills
    if source.path is None:
        record.fingerprint = fingerprint_image(first.image)
    else:
        record.input = _relative(source.path.resolve(), folder.resolve())
        record.fingerprint = fingerprint_files(source)
    return record


def _relative(path: Path, folder: Path) -> str:
    same_drive = path.drive == folder.drive
    return (Path(os.path.relpath(path, folder)) if same_drive else path).as_posix()


def _write_run(
    frames: Iterator[Frame], folder: Path, record: Record, source: Source | None
) -> None:
    try:
        stop = _write_frames(frames, folder, record, source)
        if stop is not None:
            raise stop
        record.complete = True
        record.write(folder)
    except BaseException as error:
        record.complete = False
        record.error = "interrupted" if isinstance(error, KeyboardInterrupt) else str(error)
        with suppress(VsegError):  # On a full disk the first record stays, and claims nothing.
            record.write(folder)
        raise


def _write_frames(
    frames: Iterator[Frame], folder: Path, record: Record, source: Source | None
) -> BaseException | None:
    """Return what stopped the stream early, after finishing the files. Failed writes raise."""
    with (
        atomic_path(folder / OBJECTS_FILE) as table_path,
        table_path.open("wb") as table,
        VideoWriter(folder / OVERLAY_FILE, record.fps, source=source) as overlay,
    ):
        table.write(object_table.HEADER)
        while True:
            try:
                frame = next(frames)
            except StopIteration:
                return None
            except (Exception, KeyboardInterrupt) as error:
                return error
            try:
                with deferred_interrupt(), serial_opencv():
                    _write_mask(frame, folder)
                    with writing(folder / OBJECTS_FILE):
                        table.write(object_table.format_rows(frame))
                    overlay.write(draw_overlay(frame), frame.time)
                    file = source.file_name(frame.index) if source else None
                    record.add_frame(frame.index, frame.time, frame.stem, file)
            except KeyboardInterrupt as error:
                return error


def _write_mask(frame: Frame, folder: Path) -> None:
    if not is_file_name(frame.stem):
        raise VsegError(f"frame {frame.index}: {frame.stem!r} cannot be the name of a file")
    path = folder / MASK_FOLDER / f"{frame.stem}.png"
    folders.check_absent(path)
    write_png(path, label_image(frame.labels), MASK_KIND)
