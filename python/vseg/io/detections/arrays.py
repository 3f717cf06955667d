"""Detections that the caller hands over in Python."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vseg.errors import VsegError
from vseg.io.detections.table import BoxTable, Detections

LAYOUT = "rows of x0, y0, x1, y1, and optionally a score and a class number"
STRAYS_IN_A_FRAME = 2  # One frame has too few boxes for their share to prove anything.


def as_detections(value: object, shape: tuple[int, int], index: int = 0) -> Detections | None:
    """Check and copy the detections of frame `index`, whose height and width are `shape`."""
    table = tabulate([(index, value)])
    table.check_fit(shape, tolerated_strays=STRAYS_IN_A_FRAME)
    return table.select(np.arange(len(table.frames)), shape)


def tabulate(values: Iterable[tuple[int, object]]) -> BoxTable:
    """From each frame's index and its array, `supervision.Detections` or None."""
    frames: list[int] = []
    blocks, names = [np.empty((0, 5))], []
    for index, value in values:
        if value is not None:
            block, classes = _unpack(value, f"the detections of frame {index}")
            frames += [index] * len(block)
            blocks.append(block)
            names += classes or [""] * len(block)
    numbers = np.vstack(blocks)

    def place(row: int) -> str:
        return f"the detections of frame {frames[row]}, box {row - frames.index(frames[row])}"

    corners, scores = numbers[:, :4], numbers[:, 4]
    table = BoxTable(
        np.array(frames, np.int64), corners, scores, names if any(names) else None, place
    )
    table.refuse((scores < 0) | (scores > 1), f"the score is not from 0 to 1; give {LAYOUT}")
    return table


def _unpack(value: Any, name: str) -> tuple[NDArray[np.float64], list[str] | None]:
    """(N, 5) corners and scores, and the classes."""
    try:
        boxes, scores, classes = _fields(value)
        block = np.column_stack([boxes, np.ones(len(boxes)) if scores is None else scores])
        if block.shape[1] != 5 or (classes is not None and len(classes) != len(block)):
            raise ValueError
        return block.astype(float), None if classes is None else list(map(_class_name, classes))
    except (TypeError, ValueError) as error:
        kind = type(value).__name__ + (f" {value.shape}" if hasattr(value, "shape") else "")
        raise VsegError(
            f"{name} must be None, supervision.Detections or {LAYOUT}; not this {kind}"
        ) from error


def _fields(value: Any) -> tuple[Any, Any, Any]:
    if isinstance(value, Detections):
        return value.boxes, value.scores, value.classes
    if all(hasattr(value, field) for field in ("xyxy", "confidence", "class_id", "data")):
        return value.xyxy, value.confidence, value.data.get("class_name", value.class_id)
    rows = np.atleast_2d(np.asarray(value, float))
    if not rows.size:
        return np.empty((0, 4)), None, None
    if rows.ndim != 2 or rows.shape[1] > 6:
        raise ValueError
    scores, classes = [*rows.T[4:], None, None][:2]
    return rows[:, :4], scores, classes


def _class_name(value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if not float(value).is_integer():
        raise ValueError
    return str(int(value))
