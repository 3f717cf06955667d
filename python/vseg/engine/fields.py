"""Small operations on the arrays of a window."""

from typing import Any, TypeVar, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Flow, Labels, Mask, Pixels

Array = TypeVar("Array", bound=NDArray[Any])

MEDIAN_POINTS = 400  # Enough for a steady median.


def to_lab(rgb: Pixels) -> Pixels:
    return cast(Pixels, cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab))


def planes(values: NDArray[Any]) -> list[Field]:
    return [np.asarray(channel, np.float32) for channel in cv2.split(values)]


def blur(values: Array, side: int) -> Array:
    return cast(Array, cv2.blur(values, (side, side)))


def grow(mask: Mask, radius: int) -> Mask:
    square = np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)
    return cv2.dilate(mask.view(np.uint8), square).view(bool)


def length(flow: Flow) -> Field:
    squares = np.square(flow)
    return cast(Field, np.sqrt(squares[..., 0] + squares[..., 1]))


def scattered(mask: Mask, count: int = MEDIAN_POINTS) -> NDArray[np.intp]:
    """The flat indices of at most `count` evenly spaced samples of the mask."""
    inside = np.flatnonzero(mask)
    return inside[:: len(inside) // count + 1]


def median(values: Field | Flow, mask: Mask) -> NDArray[np.float64]:
    """Of each channel within the mask; 0 for an empty mask."""
    rows = values.reshape(mask.size, -1)
    chosen = rows[scattered(mask)]
    return np.asarray(middle(chosen), float) if len(chosen) else np.zeros(rows.shape[1])


def middle(rows: Array) -> Array:
    """The median of each column. For a few hundred rows, `np.median` takes ten times as long."""
    return cast(Array, np.sort(rows, axis=0)[len(rows) // 2])


def sigmoid(log_odds: Field) -> Field:
    """The probability for each log-odds."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * log_odds), np.float32)  # This cannot overflow.


def expected_overlap(log_odds: Field, mask: Mask) -> float:
    """The J of `mask` if each pixel showed the object as often as its log-odds say."""
    belief = sigmoid(log_odds)
    inside = float(belief[mask].sum())
    return inside / max(int(np.count_nonzero(mask)) + float(belief.sum()) - inside, 1)


def shrink_labels(labels: Labels, shape: tuple[int, int]) -> Labels:
    small = cv2.resize(labels, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(small, np.int32)
