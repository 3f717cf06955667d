"""EXIF's eight ways to turn and mirror a picture."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = TypeVar("Array", bound=NDArray[Any])

UPRIGHT = 1
STEPS = {
    1: (False, 1, 1),
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}
"""To show a stored picture: whether to transpose it, and then the steps of its rows and columns."""


def valid_orientation(tag: object) -> int:
    """Viewers leave a picture as it is if its tag is missing or out of range."""
    return int(tag) if isinstance(tag, int) and tag in STEPS else UPRIGHT


def as_shown(stored: Array, orientation: int) -> Array:
    """The picture upright, and C-contiguous."""
    transposed, down, across = STEPS[orientation]
    turned = (stored.swapaxes(0, 1) if transposed else stored)[::down, ::across]
    return np.ascontiguousarray(turned)  # type: ignore[return-value]


def as_stored(shown: Array, orientation: int) -> Array:
    """An upright picture or mask as a file of this orientation stores it."""
    return as_shown(shown, {6: 8, 8: 6}.get(orientation, orientation))  # Others undo themselves.
