"""Write a stream of frames to a run folder."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from io import FileIO
from itertools import chain
from pathlib import Path

from vseg.errors import VsegError
from vseg.io import DEFAULT_FPS, Source, folders
from vseg.io.atomic import partial_path, writing
from vseg.io.fingerprint import fingerprint_files, fingerprint_image
from vseg.io.interrupts import deferred_interrupt
from vseg.io.live import LiveClip
from vseg.io.orientation import UPRIGHT
from vseg.io.png import label_image, write_png
from vseg.io.video_writer import VideoWriter
from vseg.results import Frame, Results
from vseg.runs import object_table
from vseg.runs.edit_files import discard_edits
from vseg.runs.outputs import OUTPUT_FILES, is_own, note_outputs
from vseg.runs.overlay import draw_overlay
from vseg.runs.reading import Run, open_run
from vseg.runs.record import (
    MASK_FOLDER,
    MASK_KIND,
    OBJECTS_FILE,
    OVERLAY_FILE,
    RECORD_FILE,
    Entry,
    Record,
    is_file_name,
    journal_path,
)
from vseg.runs.rewriting import finish_rewrite
from vseg.threads import serial_opencv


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
    source = results.source if isinstance(results, Results) else None
    with ExitStack() as stack:
        if isinstance(results, Results):
            stack.enter_context(closing(results))
        folder = folders.output_path(out)
        stack.enter_context(folders.locked(folder))
        _stale_files(folder, source, overwrite)  # Refuse before the work, which may be long.
        frames = iter(results)
        first = next(frames, None)  # An earlier run stays until the input has proved readable.
        if first is None:
            raise VsegError("there are no frames to save; results can be iterated only once")
        stale = _stale_files(folder, source, overwrite=True)
        record = _new_record(results, folder, first)
        with deferred_interrupt():
            if (folder / RECORD_FILE).exists():
                discard_edits(folder)
            folders.remove([journal_path(folder)])
            record.write(folder)
            folders.remove(stale)
        if source is not None and isinstance(source.clip, LiveClip):
            stack.enter_context(deferred_interrupt(source.clip.stop))  # Its run then is complete.
        wind_down = results.wind_down if isinstance(results, Results) else bool
        _RunWriter(folder, record, source, wind_down).write(chain([first], frames))
        return open_run(folder)


def _stale_files(folder: Path, source: Source | None, overwrite: bool) -> list[Path]:
    """The files of an earlier run. Refuses a folder in which anything else would be lost."""
    folders.check_vacant(folder, overwrite=overwrite)
    finish_rewrite(folder)
    files = [folder / name for name in OUTPUT_FILES]
    record = Record.read(folder) if (folder / RECORD_FILE).exists() else None
    with writing(folder):
        for path in files:
            if record is None or not is_own(path, record):
                folders.check_absent(path)
    names = (f"{stem}.png" for stem in (source.expected_stems() if source else ()))
    stale = [*files, *map(partial_path, files)]
    stale += folders.own_images(folder / MASK_FOLDER, MASK_KIND, names)
    folders.check_spared(source.files if source else (), filter(Path.exists, stale))
    return stale


def _new_record(results: Iterable[Frame], folder: Path, first: Frame) -> Record:
    if not isinstance(results, Results):
        return Record(None, {}, DEFAULT_FPS, None, fingerprint_image(first.image), int(first.index))
    source = results.source
    record = Record(results.command, dict(results.options), source.fps)
    record.first, record.last, record.stills = source.first, source.last, bool(source.stills)
    record.bgr, record.own_times = source.bgr, source.clip.has_times
    if source.path is None:
        record.fingerprint = fingerprint_image(first.image)
    else:
        record.input = _relative(source.path.resolve(), folder.resolve())
        record.fingerprint = fingerprint_files(source)
    return record


def _relative(path: Path, folder: Path) -> str:
    same_drive = path.drive == folder.drive
    return (Path(os.path.relpath(path, folder)) if same_drive else path).as_posix()


class _RunWriter:
    """A frame counts once its mask, its rows and then its line in the journal are on disk.

    So a run that is killed, or cannot write its record, still opens with the frames that are whole.
    """

    def __init__(
        self, folder: Path, record: Record, source: Source | None, wind_down: Callable[[], bool]
    ) -> None:
        """At Ctrl-C, `wind_down` says whether frames wait that are still worth writing."""
        self._folder, self._record, self._source = folder, record, source
        self._wind_down = wind_down
        self._interrupt: KeyboardInterrupt | None = None
        self._table_path = partial_path(folder / OBJECTS_FILE)
        self._table_size = 0  # Bytes that belong to whole frames.
        self._shape: tuple[int, ...] | None = None

    def write(self, frames: Iterator[Frame]) -> None:
        process = os.getpid()
        try:
            if (stop := self._write_frames(frames)) is not None:
                raise stop
            self._finish(error=None)
            if self._interrupt is not None:
                raise self._interrupt
        except BaseException as error:
            if os.getpid() == process and not self._record.complete:
                with suppress(VsegError):  # On a full disk the journal stays.
                    self._finish("interrupted" if isinstance(error, KeyboardInterrupt) else error)
            raise

    def _write_frames(self, frames: Iterator[Frame]) -> BaseException | None:
        """Finish the overlay, and return what stopped the stream early. Failed writes raise."""
        folder = self._folder
        with ExitStack() as files:
            with writing(folder):
                table = files.enter_context(FileIO(self._table_path, "w"))
                journal = files.enter_context(FileIO(journal_path(folder), "w"))
                _append(table, object_table.HEADER)
            self._table_size = table.tell()
            overlay = VideoWriter(folder / OVERLAY_FILE, self._record.fps, source=self._source)
            files.enter_context(overlay)
            while True:
                try:
                    frame = next(frames)
                except StopIteration:
                    return None
                except (Exception, KeyboardInterrupt) as error:
                    return error
                try:
                    with deferred_interrupt(), serial_opencv():
                        self._write_frame(frame, table, journal)
                        overlay.write(draw_overlay(frame), frame.time)
                except KeyboardInterrupt as error:
                    if not self._wind_down():
                        return error
                    self._interrupt = error

    def _write_frame(self, frame: Frame, table: FileIO, journal: FileIO) -> None:
        if not is_file_name(frame.stem):
            raise VsegError(f"frame {frame.index}: {frame.stem!r} cannot be the name of a file")
        index, source = int(frame.index), self._source
        entry = Entry(
            index,
            float(frame.time),
            frame.stem,
            source.file_name(index) if source else None,
            source.orientation(index) if source else UPRIGHT,
            len(frame.objects),
        )
        path = self._folder / MASK_FOLDER / f"{frame.stem}.png"
        folders.check_absent(path)
        rows = object_table.format_rows(frame)
        write_png(path, label_image(frame.labels), MASK_KIND)
        with writing(self._folder / OBJECTS_FILE):
            _append(table, rows)
            _append(journal, json.dumps(entry).encode() + b"\n")
        self._table_size = table.tell()
        self._shape = self._shape or frame.labels.shape
        self._record.stills |= frame.labels.shape != self._shape
        self._record.add(entry)

    def _finish(self, error: object) -> None:
        folder, record = self._folder, self._record
        with deferred_interrupt(), writing(folder / OBJECTS_FILE):
            if self._table_path.exists():
                os.truncate(self._table_path, self._table_size)
                self._table_path.replace(folder / OBJECTS_FILE)
            note_outputs(record, folder)
            record.error = None if error is None else str(error)
            replace(record, complete=error is None).write(folder)
            record.complete = error is None
            folders.remove([journal_path(folder)])


def _append(file: FileIO, data: bytes) -> None:
    """Without a buffer, which a kill would lose and a forked child would write again."""
    while data:
        data = data[file.write(data) :]
