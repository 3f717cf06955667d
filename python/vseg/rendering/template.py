"""An object's looks in one frame, to be found again in others."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Mask, Pixels
from vseg.motion.camera import Points
from vseg.windows import window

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
        self._size = np.minimum(coarse, image.shape[1::-1]).astype(int)
        self._scale = self._size / sides
        weights = self._reduced(mask.astype(np.float32))
        left, top, width, height = cv2.boundingRect((weights > 0).view(np.uint8))
        box = window((left, top, max(width, 1), max(height, 1)))
        self._weights = weights[box] / max(float(weights.sum()), TINY)
        self._colours = self._prepared(image)[box]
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
        shift = np.column_stack([np.eye(2), -origin])
        size = [side + 2 * reach for side in self._weights.shape[::-1]]
        colours = self._prepared(image)
        region, in_view = (
            np.asarray(cv2.warpAffine(each, shift, size, flags=cv2.INTER_NEAREST), np.float32)
            for each in (colours, np.ones(colours.shape[:2], np.float32))
        )
        weighted = self._colours * self._weights[..., None]
        error = (
            _correlated(np.square(region).sum(axis=2), self._weights)
            - 2 * _correlated(region, weighted)
            + _correlated(in_view, (weighted * self._colours).sum(axis=2))
        )
        share = _correlated(in_view, self._weights)
        return np.where(share > LEAST_IN_VIEW, error / (share**2 + TINY), np.inf), origin

    def _prepared(self, image: Pixels) -> Field:
        """Smoothed, so that half a pixel's shift hardly changes it."""
        return np.asarray(cv2.GaussianBlur(self._reduced(image), (3, 3), 0), np.float32)

    def _reduced(self, image: NDArray[np.uint8 | np.float32]) -> Field:
        small = cv2.resize(image, self._size.tolist(), interpolation=cv2.INTER_AREA)
        return np.asarray(small, np.float32)


def _correlated(image: Field, kernel: Field) -> Field:
    return np.asarray(cv2.matchTemplate(image, kernel, cv2.TM_CCORR), np.float32)
