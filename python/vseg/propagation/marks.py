"""The ways to mark the objects of a key frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.io.masks import MaskInput
from vseg.io.palette import MAX_ID, VOID_ID

T = TypeVar("T")
Numbers: TypeAlias = Sequence[float] | NDArray[Any]


@dataclass(frozen=True, slots=True)
class Boxes:
    """A tight box around each object, in place of a mask."""

    boxes: Sequence[Numbers] | Mapping[int, Numbers] | NDArray[Any]
    """Left, top, width and height in pixels, by id. A list has the ids 1, 2 and so on."""

    @classmethod
    def from_xyxy(cls, corners: Sequence[Numbers] | Mapping[int, Numbers] | NDArray[Any]) -> Self:
        """From left, top, right and bottom, as most detectors give them."""
        boxes = {}
        for id, box in by_id(corners, "boxes").items():
            left, top, right, bottom = coordinates(box, "a box", "left, top, right and bottom")
            if right <= left or bottom <= top:
                raise VsegError(
                    f"the box {listed(box)} ends before it starts; if its last two numbers "
                    "are a width and a height, use Boxes(...) or --box"
                )
            boxes[id] = left, top, right - left, bottom - top
        return cls(boxes)


@dataclass(frozen=True, slots=True, eq=False)
class Scribbles:
    """A few strokes on each object, in place of a mask. They are read as masks are."""

    objects: MaskInput
    background: MaskInput | None = None
    """Strokes on what must stay out."""


@dataclass(frozen=True, slots=True)
class Clicks:
    """A click on each object, in place of a mask. It takes `refine="sam2"`."""

    points: Sequence[Numbers] | Mapping[int, Numbers | Sequence[Numbers]] | NDArray[Any]
    """x and y in pixels. A list has the ids 1, 2 and so on; by id, one click or several."""
    background: Sequence[Numbers] = ()
    """Clicks on what must stay out."""


Key: TypeAlias = MaskInput | Boxes | Scribbles | Clicks


def by_id(marks: Sequence[T] | Mapping[int, T] | NDArray[Any], role: str) -> dict[int, T]:
    if not isinstance(marks, Mapping | Sequence | np.ndarray) or isinstance(marks, str):
        raise VsegError(f"the {role} must be a list, or a mapping from ids, not {marks!r}")
    given = marks if isinstance(marks, Mapping) else dict(enumerate(marks, 1))
    for id in given:
        if not isinstance(id, Integral) or not 0 < id <= MAX_ID or id == VOID_ID:
            raise VsegError(f"an id must be from 1 to {MAX_ID} and not {VOID_ID}: {id!r}")
    return {int(id): mark for id, mark in given.items()}


def coordinates(given: Any, role: str, meaning: str, count: int = 4) -> list[float]:
    try:
        values = [float(value) for value in given]
    except (TypeError, ValueError, OverflowError):
        values = []
    if len(values) != count or not np.isfinite(values).all():
        raise VsegError(f"{role} must be {meaning}, not {given!r}")
    return values


def listed(values: Numbers) -> str:
    """As one would type them."""
    return ",".join(f"{float(value):g}" for value in values)
