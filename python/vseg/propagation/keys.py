"""What users give for a key frame, read and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels
from vseg.errors import VsegError
from vseg.io import MaskReader, Source
from vseg.io.masks import MaskInput
from vseg.io.palette import MAX_ID, VOID_ID
from vseg.models import Moment
from vseg.propagation.hints import Box, fill_boxes, grow_strokes


@dataclass(frozen=True, slots=True)
class Boxes:
    """A tight box around each object, in place of a mask."""

    boxes: Sequence[Sequence[float]] | Mapping[int, Sequence[float]]
    """Left, top, width and height in pixels, by id. A list has the ids 1, 2 and so on."""


@dataclass(frozen=True, slots=True, eq=False)
class Scribbles:
    """A few strokes on each object, in place of a mask. They are read as masks are."""

    objects: MaskInput
    background: MaskInput | None = None
    """Strokes on what must stay out."""


Key: TypeAlias = MaskInput | Boxes | Scribbles


class _Drawing:
    """A mask or strokes, held in the smallest type since a clip may have many."""

    def __init__(self, mask: MaskInput, role: str, reader: MaskReader) -> None:
        self._name = f"{mask}: {role}" if isinstance(mask, str | PathLike) else role
        labels = reader.read(mask)
        if not labels.any():
            raise VsegError(f"{self._name} is empty")
        self._labels: NDArray[Any] = labels.astype(np.min_scalar_type(labels.max()))

    def check_size(self, height: int, width: int) -> None:
        rows, columns = self._labels.shape
        if (rows, columns) != (height, width):
            raise VsegError(
                f"{self._name} has the size {columns}x{rows}, but the frames are {width}x{height}"
            )

    def unpacked(self) -> Labels:
        return self._labels.astype(np.int32)


class _MaskKey(_Drawing):
    def labels(self, moment: Moment) -> Labels:
        return self.unpacked()


class _ScribbleKey:
    def __init__(self, key: Scribbles, index: int, reader: MaskReader) -> None:
        self._objects = _Drawing(key.objects, f"the scribble image of frame {index}", reader)
        self._background = None
        if key.background is not None:
            role = f"the background scribble image of frame {index}"
            self._background = _Drawing(key.background, role, MaskReader())

    def check_size(self, height: int, width: int) -> None:
        for drawing in filter(None, (self._objects, self._background)):
            drawing.check_size(height, width)

    def labels(self, moment: Moment) -> Labels:
        strokes = self._objects.unpacked()
        outside = self._background.unpacked() if self._background else np.zeros_like(strokes)
        return grow_strokes(moment, strokes, outside > 0)


class _BoxKey:
    def __init__(self, key: Boxes, index: int) -> None:
        self._index = index
        given = key.boxes if isinstance(key.boxes, Mapping) else dict(enumerate(key.boxes, 1))
        if not given:
            raise VsegError(f"the list of boxes of frame {index} is empty")
        for label in given:
            if not isinstance(label, Integral) or not 0 < label <= MAX_ID or label == VOID_ID:
                raise VsegError(f"an id must be from 1 to {MAX_ID} and not {VOID_ID}: {label!r}")
        self._boxes = {int(label): self._parsed(box) for label, box in given.items()}

    def _parsed(self, box: Sequence[float]) -> Box:
        try:
            left, top, width, height = (round(float(value)) for value in box)
        except (TypeError, ValueError, OverflowError):
            raise VsegError(
                f"a box of frame {self._index} must be left, top, width and height, not {box!r}"
            ) from None
        if min(width, height) < 1:
            raise VsegError(f"a box of frame {self._index} is empty: {width}x{height} pixels")
        return left, top, width, height

    def check_size(self, height: int, width: int) -> None:
        for box in self._boxes.values():
            if min(_clipped(box, height, width)[2:]) < 1:
                raise VsegError(
                    f"the box {box} of frame {self._index} lies outside the {width}x{height} frame"
                )

    def labels(self, moment: Moment) -> Labels:
        height, width = moment.image.shape[:2]
        boxes = {label: _clipped(box, height, width) for label, box in self._boxes.items()}
        return fill_boxes(moment, boxes)


def _clipped(box: Box, height: int, width: int) -> Box:
    left, top = max(box[0], 0), max(box[1], 0)
    return left, top, min(box[0] + box[2], width) - left, min(box[1] + box[3], height) - top


KeyFrame: TypeAlias = _MaskKey | _ScribbleKey | _BoxKey


def read_keys(keys: Mapping[int, Key], source: Source) -> dict[int, KeyFrame]:
    """The key frames in order. What can be checked without reading the clip has been."""
    if not isinstance(keys, Mapping) or not keys:
        raise VsegError("give at least one key frame, as a mapping such as {0: 'mask.png'}")
    for index in keys:
        _check_index(index, source)
    reader = MaskReader()
    return {int(index): _read(keys[index], index, reader) for index in sorted(keys)}


def _check_index(index: int, source: Source) -> None:
    if not isinstance(index, Integral) or index < 0:
        raise VsegError(f"a key frame must be a frame index of 0 or more, not {index!r}")
    if index < source.first:
        raise VsegError(f"key frame {index} comes before the first frame, {source.first}")
    if source.last is not None and index > source.last:
        raise VsegError(f"key frame {index} is past the end: the last frame is {source.last}")


def _read(key: Key, index: int, reader: MaskReader) -> KeyFrame:
    if isinstance(key, Boxes):
        return _BoxKey(key, index)
    if isinstance(key, Scribbles):
        return _ScribbleKey(key, index, reader)
    return _MaskKey(key, f"the mask of frame {index}", reader)
