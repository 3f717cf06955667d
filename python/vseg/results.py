"""What `segment`, `propagate` and `find` return."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Labels, Mask, Pixels
from vseg.errors import VsegError

if TYPE_CHECKING:
    import supervision

    from vseg.io import Source

UNNAMED = "object"  # What other tools' formats call an object that has no name.


@dataclass(frozen=True)
class VideoObject:
    """One object in one frame. Lengths are in pixels of the input."""

    id: int
    box: tuple[int, int, int, int]
    """Left, top, width and height."""
    area: int
    centroid: tuple[float, float]
    """x and y."""
    motion: tuple[float, float]
    """Mean x and y displacement in the image, per frame."""
    moving: bool
    """Whether it moves against the background in this frame."""
    confidence: float = 1.0
    """How well the evidence supports the mask, from 0 to 1."""
    name: str | None = None
    """The class that a learned model gives it, or "unknown"; None without a model."""
    score: float | None = None
    """The model's belief in `name`, from 0 to 1."""

    @property
    def mask(self) -> Mask:
        """(H, W), true on the object; a new array at each access."""
        if (make := vars(self).get("_make_mask")) is None:
            raise VsegError(f"object {self.id} belongs to no frame, so it has no mask")
        return np.asarray(make())

    def _with_mask(self, make: Callable[[], Mask]) -> VideoObject:
        """The mask is no field, so that `asdict` and `==` see plain values only."""
        copy = replace(self)
        vars(copy)["_make_mask"] = make
        return copy


def with_stored_masks(
    objects: Iterable[VideoObject], read_labels: Callable[[], Labels]
) -> tuple[VideoObject, ...]:
    """The objects of a frame whose labels are read only when a mask is asked for."""
    return tuple(obj._with_mask(partial(_read_mask, read_labels, obj.id)) for obj in objects)


class _Labelled(Protocol):
    @property
    def labels(self) -> Labels: ...
    @property
    def objects(self) -> tuple[VideoObject, ...]: ...


class FrameConversions:
    """What a frame offers, with or without its image."""

    __slots__ = ()

    def to_supervision(self: _Labelled, classes: Sequence[str] = ()) -> supervision.Detections:
        """The objects with their masks and confidence, and their ids as `tracker_id`.

        `class_id` is the position of an object's name in `classes`, or else `len(classes)`.
        `data` holds `class_name` and `moving`.
        """
        try:
            import supervision
        except ImportError as error:
            raise VsegError("to_supervision needs supervision: pip install supervision") from error
        objects, numbers = self.objects, {name: number for number, name in enumerate(classes)}
        ids = np.array([obj.id for obj in objects], int)
        names = [obj.name or UNNAMED for obj in objects]
        corners = np.array([obj.box for obj in objects], np.float32).reshape(-1, 4)
        corners[:, 2:] += corners[:, :2]
        return supervision.Detections(
            xyxy=corners,
            mask=self.labels == ids[:, None, None],
            confidence=np.array([obj.confidence for obj in objects], np.float32),
            class_id=np.array([numbers.get(name, len(classes)) for name in names], int),
            tracker_id=ids,
            data={
                "class_name": np.array(names, str),
                "moving": np.array([obj.moving for obj in objects], bool),
            },
        )


@dataclass(frozen=True, slots=True, eq=False)
class Frame(FrameConversions):
    """One frame with its objects."""

    index: int
    """Position in the input, from 0."""
    time: float
    """Seconds from the start of the input."""
    stem: str
    """The name, without a suffix, of the files written for this frame."""
    image: Pixels = field(repr=False)
    """(H, W, 3) RGB."""
    labels: Labels = field(repr=False)
    """(H, W) object ids; 0 is background."""
    objects: tuple[VideoObject, ...]

    def __post_init__(self) -> None:
        objects = tuple(obj._with_mask(_packed_mask(self.labels, obj)) for obj in self.objects)
        object.__setattr__(self, "objects", objects)

    def _repr_png_(self) -> bytes:
        from vseg.runs.previews import frame_png

        return frame_png(self)


@dataclass(frozen=True, eq=False)
class Results(Iterator[Frame]):
    """A one-shot stream of frames, with the facts that `vseg.save` records about it."""

    frames: Generator[Frame, None, None]
    source: Source
    command: str
    options: Mapping[str, Any]
    """The options in force, as JSON values."""
    _stop: Event | None = None
    """If it is set, no more is read: the frames that wait are delivered, and Ctrl-C is raised."""

    def __next__(self) -> Frame:
        return next(self.frames)

    def wind_down(self) -> bool:
        """Read no further. Returns whether frames may wait, which iterating still delivers."""
        may_wait = self._stop is not None and not self._stop.is_set()
        if self._stop is not None:
            self._stop.set()
        return may_wait

    def close(self) -> None:
        """Stop early and release the input and the worker threads."""
        self.frames.close()


def _packed_mask(labels: Labels, obj: VideoObject) -> Callable[[], Mask]:
    """One bit for each pixel of the box: whoever keeps an object must not keep its whole frame."""
    left, top, width, height = obj.box
    window = np.s_[top : top + height, left : left + width]
    return partial(_unpack_mask, np.packbits(labels[window] == obj.id), window, labels.shape)


def _unpack_mask(
    bits: NDArray[np.uint8], window: tuple[slice, slice], shape: tuple[int, ...]
) -> Mask:
    mask = np.zeros(shape, bool)
    box = mask[window]
    box[:] = np.unpackbits(bits, count=box.size).reshape(box.shape)
    return mask


def _read_mask(read_labels: Callable[[], Labels], id: int) -> Mask:
    return np.asarray(read_labels() == id)
