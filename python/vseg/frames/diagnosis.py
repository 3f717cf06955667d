"""Why a clip may have given no object, as far as its pixels tell."""

import cv2
import numpy as np

from vseg.arrays import Pixels

SAMPLES = 120
"""Along the frame's shorter side, or more."""
BLANK_RANGE = 12
DARK_LEVEL = 40
"""Grey levels: the least that a picture spans, and that its lightest hundredth reaches."""


class InputDiagnosis:
    """Give it each frame, and then ask for the `cause`."""

    def __init__(self) -> None:
        self._last: Pixels | None = None
        self._frames = self._blank = self._dark = self._repeated = 0

    def add(self, image: Pixels) -> None:
        step = max(min(image.shape[:2]) // SAMPLES, 1)
        grey = np.asarray(cv2.cvtColor(image[::step, ::step], cv2.COLOR_RGB2GRAY), np.uint8)
        darkest, lightest, _, _ = cv2.minMaxLoc(cv2.blur(grey, (3, 3)))
        self._frames += 1
        self._blank += lightest - darkest < BLANK_RANGE
        self._dark += bool(100 * np.count_nonzero(grey > DARK_LEVEL) < grey.size)
        self._repeated += self._last is not None and cv2.norm(grey, self._last, cv2.NORM_INF) <= 2
        self._last = grey

    @property
    def cause(self) -> str | None:
        """A sentence, if nine frames in ten have the same fault."""
        for count, sentence in (
            (self._blank, "The frames are blank."),
            (
                self._repeated + (self._repeated > 0),
                "The picture is frozen: the frames are all alike.",
            ),
            (self._dark, "The frames are very dark."),
        ):
            if count > 0.9 * self._frames:
                return sentence
        return None
