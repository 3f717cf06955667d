"""Patches too small for the working size, which are cut out of the input's own pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from vseg._core.labelling import connected_components
from vseg.arrays import Mask, Pixels
from vseg.windows import Box


class Spot(NamedTuple):
    """A small patch that differs from the plate."""

    box: Box
    """In working pixels."""
    background: list[float]
    contrast: list[float]
    """The plate's Lab colour under it, and its own less that."""

    def cut_out(self, lab: Pixels) -> Mask:
        """The pixels of its box, at any size, that are over half way to its own colour."""
        along = (lab - np.array(self.background)) @ self.contrast
        _, peak, _, (x, y) = cv2.minMaxLoc(cv2.blur(along, (3, 3)))
        parts = connected_components(along > max(peak, 0) / 2)
        return np.asarray((parts == parts[y, x]) & (parts > 0))
