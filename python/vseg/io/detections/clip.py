"""The detections of a whole clip, by frame."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np

from vseg.errors import VsegError
from vseg.io.detections import coco, mot, yolo
from vseg.io.detections.arrays import as_detections, tabulate
from vseg.io.detections.table import BoxTable, Detections
from vseg.io.source import Source, open_source

DetectionInput: TypeAlias = str | PathLike[str] | Iterable[Any] | Mapping[int, Any]
"""MOT text, a YOLO label folder or COCO JSON; or for each frame from 0 on, or by frame index, an
array, `supervision.Detections` or None."""


class ClipDetections(Protocol):
    """Gives any frame's detections, any number of times."""

    def at(self, index: int, shape: tuple[int, int]) -> Detections | None:
        """For the frame with this index, height and width; None if it has no box."""

    def check_end(self, last: int) -> None:
        """Refuse detections beyond the clip, once frame `last` has proved to be the source's last.

        A video's header does not always tell, so this cannot all be done beforehand.
        """


def open_detections(detections: DetectionInput, source: Source) -> ClipDetections:
    """Read and check the detections of a source's clip. An iterator is read as frames need it.

    Raises:
        VsegError: They are malformed or not for this clip. The message names the line.
    """
    if isinstance(detections, Iterator):
        return _Streamed(detections, source)
    whole = source if source.path is None else open_source(source.path, stills=source.stills)
    count = None
    if isinstance(detections, str | PathLike):
        table = _read(detections, whole)
    elif isinstance(detections, Mapping):
        for key in (key for key in detections if not isinstance(key, Integral) or key < 0):
            raise VsegError(f"the keys of detections are frame indices from 0, not {key!r}")
        table = tabulate((int(index), value) for index, value in detections.items())
    elif hasattr(detections, "xyxy") or not isinstance(detections, Iterable):
        raise VsegError(
            "detections must be a path, or hold an entry for each frame; "
            f"not a single {type(detections).__name__}"
        )
    elif isinstance(detections, Sized):
        table, count = tabulate(enumerate(detections)), len(detections)
    else:
        return _Streamed(iter(detections), source)
    expected = whole.length_hint
    if source.path is not None and expected is not None and not table.fits_length(expected):
        table.check_length(sum(1 for _ in whole), source.name)
    return _Tabled(table, source, count)


def _read(name: str | PathLike[str], clip: Source) -> BoxTable:
    if name == "":
        raise VsegError("the detections' path is empty")
    path, length = Path(name), clip.length_hint if clip.last is None else None
    length = length and length + clip.first
    if path.is_dir():
        table = yolo.read_detections(path, clip.files, length)
    elif path.suffix.lower() == ".json":
        table = coco.read_detections(path, clip.files, length)
    else:
        table = mot.read_detections(path)
    if not len(table.frames):
        raise VsegError(f"{path} holds no detections")
    table.refuse(table.frames < 0, "its frame comes before the clip's first")
    return table


class _Tabled:
    def __init__(self, table: BoxTable, source: Source, count: int | None) -> None:
        self._table, self._source, self._count = table, source, count
        self._order = np.argsort(table.frames, kind="stable")
        self._frames = table.frames[self._order]
        self._checked_shape: tuple[int, int] | None = None

    def at(self, index: int, shape: tuple[int, int]) -> Detections | None:
        if self._count is not None and index >= self._count:
            raise _too_few(self._count)
        if shape != self._checked_shape:
            self._table.check_fit(shape)
            self._checked_shape = shape
        start, stop = np.searchsorted(self._frames, [index, index + 1])
        return self._table.select(self._order[start:stop], shape)

    def check_end(self, last: int) -> None:
        if last != self._source.last:
            self._table.check_length(last + 1, self._source.name)


class _Streamed:
    def __init__(self, values: Iterator[Any], source: Source) -> None:
        self._values, self._source = values, source
        self._seen: list[Detections | None] = []

    def at(self, index: int, shape: tuple[int, int]) -> Detections | None:
        while (count := len(self._seen)) <= index:
            try:
                value = next(self._values)
            except StopIteration:
                raise _too_few(count) from None
            self._seen.append(as_detections(value, shape, count))
        return self._seen[index]

    def check_end(self, last: int) -> None:
        if last != self._source.last and len(self._seen) > last:
            beyond = tabulate([(last + 1, next(self._values, None))])
            beyond.check_length(last + 1, self._source.name)


def _too_few(count: int) -> VsegError:
    return VsegError(
        f"the detections end after {count} frames, before the clip does; give an entry for every "
        "frame from 0, with None for a skipped one, or a mapping from frame indices"
    )
