"""Small operations on masks, labels and fields."""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg._core.labelling import measure_regions
from vseg.arrays import Field, Labels, Mask
from vseg.windows import window

Array = TypeVar("Array", bound=NDArray[Any])


def grow(mask: Mask, radius: int) -> Mask:
    square = np.ones((2 * radius + 1, 2 * radius + 1), np.uint8)
    return cv2.dilate(mask.view(np.uint8), square).view(bool)


def middle(rows: Array) -> Array:
    """The median of each column. For a few hundred rows, `np.median` takes ten times as long."""
    return cast(Array, np.sort(rows, axis=0)[len(rows) // 2])


def sigmoid(log_odds: Field) -> Field:
    """The probability for each log-odds."""
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * log_odds), np.float32)  # This cannot overflow.


def shrink_labels(labels: Labels, shape: tuple[int, int]) -> Labels:
    small = cv2.resize(labels, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    return np.asarray(small, np.int32)


def relabelled(labels: Labels, new: Mapping[int, int]) -> Labels:
    """With each label replaced by its `new` one. Those without one are dropped."""
    result = np.zeros_like(labels)
    for label, region in measure_regions(labels).items():
        if label in new:
            around = window(region.box)
            np.copyto(result[around], new[label], where=labels[around] == label)
    return result
