"""Turn what users pass as coordinates, flags and labels into arrays, or say what is wrong."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vseg.errors import VsegError

MAX_COORDINATE = 1e9  # Pixels. Far beyond any image, and its square is a finite float32.
MAX_WHOLE = 2**53  # Above it, a float may be a rounded id.
MAX_LABEL = 2**31 - 1


def numbers(values: ArrayLike, name: str) -> NDArray[Any]:
    """An array of real numbers, with NaN for masked entries."""
    try:
        array = np.asanyarray(values)
    except (ValueError, TypeError) as error:
        raise VsegError(f"{name} must be a rectangular array of numbers: {error}") from error
    if array.dtype.kind not in "biuf":
        raise VsegError(f"{name} must be real numbers, not {array.dtype}")
    if isinstance(array, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(array), np.nan, array.data)
    return array


def pixels(points: NDArray[Any]) -> NDArray[np.float32]:
    """A float32 copy of coordinates that are all seen."""
    largest = max(float(points.max(initial=0)), -float(points.min(initial=0)))
    if np.isinf(largest):
        raise VsegError("a coordinate is infinite; mark unseen points with NaN")
    if not largest <= MAX_COORDINATE:
        raise VsegError(f"a coordinate of {largest:g} is too large to be in pixels")
    return points.astype(np.float32, order="C")


def flags(values: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    array = numbers(values, "flags")
    if array.shape != shape:
        raise VsegError(f"the flags must have the shape {shape}, not {array.shape}")
    if array.dtype != bool and not np.isin(array, (0, 1)).all():
        raise VsegError("the flags must be true or false; apply a threshold to probabilities")
    return array.astype(bool)


def whole(values: ArrayLike, name: str) -> NDArray[np.int64]:
    array = numbers(values, name)
    if array.ndim != 1:
        raise VsegError(f"{name} must be a list of numbers, not of the shape {array.shape}")
    if (
        array.dtype.kind == "f"
        and not ((np.abs(array) <= MAX_WHOLE) & (array == array.round())).all()
    ):
        raise VsegError(f"{name} must be whole numbers")
    return array.astype(np.int64)


def count(value: object, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise VsegError(f"{name} must be a whole number of 1 or more, not {value!r}")
    return int(value)


def labels(values: ArrayLike, count: int) -> NDArray[np.int32]:
    array = whole(values, "labels")
    if len(array) != count:
        raise VsegError(f"there are {len(array)} labels for {count} tracks")
    if array.min(initial=0) < -1 or array.max(initial=0) > MAX_LABEL:
        raise VsegError("labels must be group numbers from 0, or -1 for none")
    return array.astype(np.int32)
