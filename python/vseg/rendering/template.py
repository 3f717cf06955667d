"""An object's looks in one frame, to be found again in others."""

import math

import cv2
import numpy as np

from vseg._core.image import area_means
from vseg._core.rendering import mismatch
from vseg.arrays import Field, Mask, Pixels
from vseg.motion.camera import Points
from vseg.windows import Box, window

SIZE = 16  # Pixels: the root of its area. So coarse, a walker looks alike in any stride.
LEAST_SEARCH, MOST_SEARCH = 4, 48  # Pixels of the template.
LEAST_IN_VIEW = 0.25  # Of the template. A smaller part would match anything.
MATCH = 0.5  # Of the error that it has on its own surroundings...
SURROUNDINGS = 0.15  # ...at this quantile.
TINY = 1e-9


class Template:
    """The colours within a mask, at a coarse scale. Lengths are in the mask's pixels."""

    def __init__(self, image: Pixels, mask: Mask, centroid: Points) -> None:
        """`image`, like those that are searched, may be a reduced copy of the mask's frame."""
        sides = np.array(mask.shape[::-1])
        coarse = np.ceil(sides * SIZE / math.sqrt(int(np.count_nonzero(mask)) or 1))
        columns, rows = np.minimum(coarse, image.shape[1::-1]).astype(int).tolist()
        self._size = columns, rows
        self._scale = self._size / sides
        weights = area_means(mask.view(np.uint8), self._size, (0, 0, *self._size))
        left, top, width, height = cv2.boundingRect((weights > 0).view(np.uint8))
        box = (left, top, max(width, 1), max(height, 1))
        self._weights = weights[window(box)] / max(float(weights.sum()), TINY)
        region, (x, y) = self._prepared(image, box)
        self._colours = region[window((left - x, top - y, *box[2:]))].copy()
        self._offset = centroid * self._scale - (left, top)
        errors, _ = self._errors(image, centroid, 2 * SIZE)
        finite = errors[np.isfinite(errors)]
        self._limit = MATCH * float(np.quantile(finite, SURROUNDINGS)) if finite.size else 0.0

    def find(self, image: Pixels, expected: Points, radius: float) -> Points | None:
        """The centroid at which it fits best, if it fits within `radius` of the expected one."""
        reach = int(np.clip(radius * self._scale.max(), LEAST_SEARCH, MOST_SEARCH))
        errors, origin = self._errors(image, expected, reach)
        row, column = np.unravel_index(errors.argmin(), errors.shape)
        if errors[row, column] >= self._limit:
            return None
        return np.asarray((origin + np.array([column, row]) + self._offset) / self._scale)

    def _errors(self, image: Pixels, centroid: Points, reach: int) -> tuple[Field, Points]:
        """The squared error with its corner at each place around, and the first of those places.

        It is the mean over the part in view, and grows as that part gets smaller.
        """
        origin = np.rint(centroid * self._scale - self._offset) - reach
        (left, top), (height, width) = origin.astype(int).tolist(), self._weights.shape
        region, (x, y) = self._prepared(image, (left, top, width + 2 * reach, height + 2 * reach))
        places = (left - x, top - y, 2 * reach + 1, 2 * reach + 1)
        error, share = mismatch(region, self._colours, self._weights, places)
        return np.where(share > LEAST_IN_VIEW, error / (share**2 + TINY), np.inf), origin

    def _prepared(self, image: Pixels, box: Box) -> tuple[Field, tuple[int, int]]:
        """What is in view of a box and its rim, and the corner of that.

        It is smoothed, so that half a pixel's shift hardly changes it.
        """
        width, height = self._size
        left, top = min(max(box[0] - 1, 0), width - 1), min(max(box[1] - 1, 0), height - 1)
        right, bottom = min(box[0] + box[2] + 1, width), min(box[1] + box[3] + 1, height)
        part = (left, top, max(right - left, 1), max(bottom - top, 1))
        smooth = cv2.GaussianBlur(area_means(image, self._size, part), (3, 3), 0)
        return np.asarray(smooth, np.float32), (left, top)
