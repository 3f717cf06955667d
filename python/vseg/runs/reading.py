"""Read a saved run."""

from __future__ import annotations

import operator
import os
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, overload

import numpy as np

from vseg.arrays import Labels
from vseg.errors import VsegError
from vseg.io import Input, Source, SourceFrame, open_source
from vseg.io.atomic import partial_path
from vseg.io.clip import Prefetch, in_turn
from vseg.io.fingerprint import fingerprint_files, fingerprint_image
from vseg.io.images import open_image
from vseg.io.masks import read_mask
from vseg.io.orientation import UPRIGHT
from vseg.results import Frame, FrameConversions, VideoObject, with_stored_masks
from vseg.rows import data_frame
from vseg.runs.object_table import COLUMNS, Table, open_table
from vseg.runs.previews import frame_png, run_png, shown_frame
from vseg.runs.record import MASK_FOLDER, OBJECTS_FILE, OVERLAY_FILE, RECORD_FILE, Record
from vseg.runs.rewriting import finish_rewrite

if TYPE_CHECKING:
    import pandas

    from vseg.workers import Workers

DECODED_AT_ONCE = 4  # Frames. A B-frame takes half the time of others, and a few even that out.


@dataclass(frozen=True, slots=True)
class SavedFrame(FrameConversions):
    """One frame of a run: a `Frame` without its image."""

    index: int
    time: float
    stem: str
    file_name: str | None
    """The name of the input's image file; None for a frame of a video."""
    mask_path: Path
    objects: tuple[VideoObject, ...] = field(repr=False)
    shape: tuple[int, int] | None = field(default=None, repr=False)
    """The height and width of all the run's masks; None if its pictures are unrelated."""

    @property
    def labels(self) -> Labels:
        """(H, W) object ids, read from the mask file at each access."""
        return _read_labels(self.mask_path, self.shape)

    def _repr_png_(self) -> bytes:
        run = open_run(self.mask_path.parents[1])
        return frame_png(shown_frame(run, run.indices.index(self.index)))


class Run:
    """A folder that `save` wrote. It is a sequence of `SavedFrame`.

    >>> for frame in vseg.open_run("out"):
    ...     frame.labels, frame.objects
    """

    def __init__(self, path: Path, record: Record) -> None:
        self._record = record
        self.path = path
        self.command, self.options, self.fps = record.command, record.options, record.fps
        self.indices, self.times = record.indices, record.times
        """Of each frame."""
        self.complete = record.complete
        """False if the run stopped before the end of its input."""
        self.error = record.error
        """Why it stopped, where that is known."""
        self.input = None if record.input is None else (path.resolve() / record.input).resolve()
        """Where the input should be; None if it was arrays."""
        self._spans: tuple[object, list[tuple[int, int]]] = (None, [])
        self._seeking: tuple[object, Source] | None = None

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r}, frames={len(self)}, complete={self.complete})"

    def _repr_png_(self) -> bytes | None:
        return run_png(self) if len(self) else None

    def __len__(self) -> int:
        return self._record.frames

    def __iter__(self) -> Iterator[SavedFrame]:
        return map(self.__getitem__, range(len(self)))

    @overload
    def __getitem__(self, position: int) -> SavedFrame: ...
    @overload
    def __getitem__(self, position: slice) -> list[SavedFrame]: ...
    def __getitem__(self, position: int | slice) -> SavedFrame | list[SavedFrame]:
        """The run's frame at this position, which is its index if the run starts at frame 0."""
        if isinstance(position, slice):
            return [self[each] for each in range(len(self))[position]]
        record, position = self._record, operator.index(position)
        if not -len(self) <= position < len(self):
            raise IndexError(f"{self.path} has {len(self)} frames, and none at {position}")
        with open_table(self._table_path()) as table:
            objects = table.objects_at(*self._spans_in(table)[position % len(self)])
        mask_path = self._mask_path(position)
        return SavedFrame(
            record.indices[position],
            record.times[position],
            record.stems[position],
            record.files[position],
            mask_path,
            with_stored_masks(objects, partial(_read_labels, mask_path, self._shape)),
            self._shape,
        )

    def to_pandas(self) -> pandas.DataFrame:
        """The table of `objects.csv`: a row for each object in each frame."""
        rows = (
            (
                *(frame.index, frame.time, obj.id, *obj.box, obj.area, *obj.centroid, *obj.motion),
                *(obj.moving, obj.confidence, obj.name, obj.score),
            )
            for frame in self
            for obj in frame.objects
        )
        return data_frame(COLUMNS, rows)

    def source(self, input: Input | None = None) -> Source:
        """Open the run's input, or `input` if it has moved, and check that it is the same."""
        record = self._record
        if input is None:
            if self.input is None:
                raise VsegError(
                    f"{self.path} was made from arrays or live; give its frames again as the input"
                )
            if not self.input.exists():
                raise VsegError(
                    f"{self.path}: its input {self.input} has moved; give its place with --input"
                )
            input = self.input
        source = open_source(
            input,
            first=record.first,
            last=record.last,
            fps=None if record.own_times else record.fps,
            bgr=record.bgr and not isinstance(input, str | os.PathLike),
            stills=record.stills,
        )
        if not source.clip.has_times and source.fps != record.fps:
            # A bare stream, whose stated rate 0.2.0 did not read. The run's times stay as they are.
            source = open_source(input, first=record.first, last=record.last, fps=record.fps)
        if record.input is not None and not self.is_from(source):
            raise self._changed(source)
        return source

    def is_from(self, source: Source) -> bool:
        """Whether the run was made from these frames of these files, wherever they are now."""
        record = self._record
        same_range = (source.first, source.last) == (record.first, record.last)
        same_rate = source.clip.has_times or source.fps == record.fps
        return same_range and same_rate and fingerprint_files(source) == record.fingerprint

    def frames(self, input: Input | None = None, *, start: int = 0) -> Iterator[Frame]:
        """The frames from position `start` on, with their images from `source(input)`."""
        if not start or input is not None or self.input is None or not self.input.exists():
            return self._with_images(self.source(input), start)
        # Checking the input and tabling its frames cost more than a seek, so seeks share them.
        version, seeking = _version(self.input.stat()), self._seeking
        if seeking is None or seeking[0] != version:
            seeking = self._seeking = (version, self.source())
        return self._with_images(seeking[1], start)

    def originals(
        self, input: Input | None = None, *, workers: Workers | None = None
    ) -> Generator[tuple[SavedFrame, SourceFrame], None, None]:
        """Each frame with that of `source(input)`. Unlike `frames`, it reads no masks.

        The `workers` decode a video ahead of its conversion.
        """
        prefetch = partial(workers.prefetched, at_once=DECODED_AT_ONCE) if workers else in_turn
        return self._with_originals(self.source(input), 0, prefetch)

    def orientations(self, input: Input | None = None) -> list[int]:
        """EXIF's code for how the file of each frame stores it; 1 is upright."""
        record = self._record
        if record.orientations is not None:
            return list(record.orientations)
        if not any(record.files):
            return [UPRIGHT] * len(self)
        return list(map(self.source(input).orientation, record.indices))

    def files(self) -> list[Path]:
        """Every file of the run."""
        masks = map(self._mask_path, range(len(self)))
        return [*(self.path / name for name in (RECORD_FILE, OBJECTS_FILE, OVERLAY_FILE)), *masks]

    def check_complete(self, alternative: str = "") -> None:
        """Refuse a run that is damaged, or stopped early: `alternative` then ends the advice."""
        if not self.complete:
            cause = self.error or "it was killed, or is still being written"
            raise VsegError(
                f"{self.path}: the run is incomplete ({cause}); run it again{alternative}"
            )
        for frame in self:
            if not frame.mask_path.is_file():
                raise VsegError(f"{frame.mask_path}: the run is damaged: this mask is missing")

    def _with_images(self, source: Source, start: int) -> Iterator[Frame]:
        with closing(self._with_originals(source, start)) as pairs:
            for saved, original in pairs:
                image, labels = original.image, saved.labels
                yield Frame(saved.index, saved.time, saved.stem, image, labels, saved.objects)

    def _with_originals(
        self, source: Source, start: int, prefetch: Prefetch = in_turn
    ) -> Generator[tuple[SavedFrame, SourceFrame], None, None]:
        record, positions = self._record, range(len(self))[start:]
        if not positions:
            return
        unchecked = record.input is None  # Arrays are known by their first frame.
        first = record.indices[0 if unchecked else start]
        with closing(source.frames_from(first, planes=True, prefetch=prefetch)) as originals:
            for position in range(len(self)) if unchecked else positions:
                saved = self[position]
                found = next((each for each in originals if each.index == saved.index), None)
                if not found or (
                    unchecked and fingerprint_image(found.image) != record.fingerprint
                ):
                    raise self._changed(source)
                unchecked = False
                if position in positions:
                    if found.image.shape[:2] != (saved.shape or saved.labels.shape):
                        raise self._changed(source)
                    yield saved, found

    def _mask_path(self, position: int) -> Path:
        return self.path / MASK_FOLDER / f"{self._record.stems[position]}.png"

    def _table_path(self) -> Path:
        """A writer that is at work, or was killed, has the table under its hidden name."""
        path = self.path / OBJECTS_FILE
        return partial_path(path) if not self.complete and partial_path(path).exists() else path

    @cached_property
    def _shape(self) -> tuple[int, int] | None:
        if self._record.stills:
            return None
        with open_image(self._mask_path(0)) as mask:
            return mask.height, mask.width

    def _spans_in(self, table: Table) -> list[tuple[int, int]]:
        """The offset and count of each frame's rows, found again once an editor replaces them."""
        version, (known, spans) = _version(os.fstat(table.file.fileno())), self._spans
        if version != known:
            finish_rewrite(self.path)
            record = Record.read(self.path)
            if record.indices[: len(self)] != self._record.indices:
                raise VsegError(f"{self.path}: the run has been replaced since it was opened")
            spans = self._find_spans(table, record)
            self._spans = (version, spans)
        return spans

    def _find_spans(self, table: Table, record: Record) -> list[tuple[int, int]]:
        path, spans = self.path / OBJECTS_FILE, [(0, 0)] * record.frames
        positions = iter(range(record.frames))
        # Past the rows of an incomplete run may lie those of a frame that was never finished.
        rows = table.rows() if record.complete else islice(table.rows(), record.rows)
        position: int | None = 0
        for index, group in groupby(rows, lambda row: row[1]):
            position = next((each for each in positions if record.indices[each] == index), None)
            if position is None:
                raise VsegError(f"{path}: its rows are no longer in the order of the frames")
            offsets = [offset for offset, _, _ in group]
            spans[position] = (offsets[0], len(offsets))
        found = sum(count for _, count in spans)
        if record.rows is not None and found != record.rows:
            raise VsegError(f"{path}: the run is damaged: it has {found} rows of {record.rows}")
        if record.rows is None and record.command is not None:
            # 0.1.0 did not count its rows, so the masks from the last row on must show the loss.
            for each in range(position or 0, record.frames):
                if np.count_nonzero(np.unique(read_mask(self._mask_path(each)))) > spans[each][1]:
                    stem = record.stems[each]
                    raise VsegError(f"{path}: the run is damaged: rows are missing for mask {stem}")
        return spans

    def _changed(self, source: Source) -> VsegError:
        return VsegError(
            f"{source.name} has changed since {self.path} was made from it, or is another clip; "
            "give the original with --input, or segment it again"
        )


def open_run(path: str | os.PathLike[str]) -> Run:
    """Open the folder that `save` or a command wrote.

    Raises:
        VsegError: It is no run, is damaged, or comes from a newer release.
    """
    finish_rewrite(Path(path))
    return Run(Path(path), Record.read(Path(path)))


def _version(status: os.stat_result) -> object:
    """What changes when a file is written or replaced."""
    return status.st_ino, status.st_size, status.st_mtime_ns


def _read_labels(path: Path, shape: tuple[int, int] | None) -> Labels:
    labels = read_mask(path)
    if shape is not None and labels.shape != shape:
        raise VsegError(
            f"{path}: the run is damaged: this mask is {labels.shape[1]}x{labels.shape[0]}, "
            f"and its first is {shape[1]}x{shape[0]}"
        )
    return labels
