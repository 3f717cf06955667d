"""Matching the key frame itself, which does not drift as a mask that is handed on does."""

from dataclasses import replace

import cv2
import numpy as np

from vseg._core.features import mismatches
from vseg._core.labelling import carry
from vseg.arrays import Field, Mask, Pixels
from vseg.engine.extent import Extent
from vseg.engine.fields import blur
from vseg.engine.outline.options import REFERENCE
from vseg.engine.view import Picture
from vseg.engine.window import Window
from vseg.frames import PRESETS
from vseg.motion import dense_flow

MARGIN = 0.2  # Of the object's radius.
PATCH = 7  # Samples across the square in which a match is checked.


class Reference:
    def __init__(self, image: Pixels, picture: Picture, mask: Mask, extent: Extent) -> None:
        margin, samples = MARGIN * extent.radius, mask.size / 2
        window = Window.spanning(extent.low - margin, extent.high + margin, image, samples)
        self._window, self._centre, self._radius = window, extent.centre, extent.radius
        self._lab = window.resample(picture.lab, picture.window, cv2.BORDER_REPLICATE)
        self._lightness = self._lab[..., 0].copy()
        votes = np.where(mask, REFERENCE.object_weight, -REFERENCE.background_weight).astype(
            np.float32
        )
        self._votes = window.resample(votes, picture.window, cv2.BORDER_REPLICATE)

    def log_odds(self, picture: Picture, extent: Extent) -> Field:
        """The key frame's labels, carried by a direct flow, wherever the two frames look alike."""
        zoom = extent.radius / self._radius
        corner = extent.centre + zoom * (self._window.corner - self._centre)
        aligned = replace(self._window, corner=corner, size=zoom * self._window.size)
        lab = aligned.resample(picture.lab, picture.window, cv2.BORDER_REPLICATE)
        flow = dense_flow(lab[..., 0].copy(), self._lightness, PRESETS["default"].patch_stride)
        error = blur(mismatches(lab, self._lab, (0, 0), [flow])[0], PATCH)
        votes: Field = carry(self._votes, flow) / (1 + np.square(error / REFERENCE.half_error))
        return picture.window.resample(votes, aligned)
