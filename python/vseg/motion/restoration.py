"""Taking out of the working images what changes without being an object: noise, snow, flicker."""

from dataclasses import dataclass, replace
from typing import cast

import cv2
import numpy as np

from vseg._core.image import to_lab
from vseg.arrays import Field, Flow, Pixels
from vseg.frames import WorkingImage


@dataclass(frozen=True, slots=True, kw_only=True)
class RestorationOptions:
    """Levels are 8-bit grey levels, and lengths are working pixels."""

    blur_per_noise: float = 0.3
    """The blur's sigma for each level of measured noise."""
    resampling_error: float = 0.45
    """The share of fine detail that flow fails to match in clean footage."""
    speck_size: int = 7
    speck_level: int = 20
    """Flakes and drops are bright specks, narrower than that size and at least this bright."""
    speck_cover: float = 0.75
    """Precipitation brings new specks to this share of the frame."""
    band_share: float = 0.5
    """Bands are removed if that leaves less than this share of the frame's change."""


NOISE_SPACING = 7
"""Pixels. It shares no factor with the blocks of codecs."""
MEASURING_PERIOD = 6
"""Frames between measures of noise and weather, and the number of them that are averaged."""


class Restorer:
    """Measures each disturbance in a shot, and leaves footage that is free of them untouched."""

    def __init__(self, first: WorkingImage, options: RestorationOptions) -> None:
        self._options = options
        self._raw = self._restored = first
        self._usual_light = _log_light(first.grey)
        self._frames = self._banded = 0
        self._noise = self._speck_cover = 0.0
        self._blur, self._despeckles = 0.0, False

    def restore(self, image: WorkingImage, backward: Flow) -> tuple[WorkingImage, WorkingImage]:
        """The last image of the shot and this next one, both treated alike."""
        earlier, treatment = self._restored, (self._blur, self._despeckles)
        if self._is_due:
            self._measure(image.grey, self._raw.grey, backward)
        if treatment != (self._blur, self._despeckles):
            earlier = self._filtered(self._raw, self._raw.rgb)
        self._frames += 1
        self._raw, self._restored = image, self._filtered(image, self._without_bands(image))
        return earlier, self._restored

    @property
    def _is_due(self) -> bool:
        return self._frames < MEASURING_PERIOD or self._frames % MEASURING_PERIOD == 0

    def _measure(self, grey: Pixels, previous: Pixels, backward: Flow) -> None:
        options = self._options
        rate = 1 / min(self._frames + 1, MEASURING_PERIOD)
        self._noise += rate * (_noise(grey, previous, backward, options) - self._noise)
        cover = _speck_cover(grey, previous, 1.15 if self._despeckles else 1.5, options)
        self._speck_cover += rate * (cover - self._speck_cover)
        # Each switches off later than on, so that the treatment seldom changes.
        blur = options.blur_per_noise * self._noise
        if abs(blur - self._blur) > 0.5:
            self._blur = blur if blur > 0.5 else 0.0
        self._despeckles = self._speck_cover > options.speck_cover / (1 + self._despeckles)

    def _without_bands(self, image: WorkingImage) -> Pixels:
        """Flickering light on a rolling shutter scales whole rows."""
        change = _log_light(image.grey) - self._usual_light
        self._usual_light += change / MEASURING_PERIOD**2
        if not self._banded and not self._is_due:
            return image.rgb
        change -= np.median(change[::4])
        bands = cv2.blur(np.median(change, axis=1, keepdims=True), (1, 9))
        before, after = (np.median(np.abs(each[::4])) for each in (change, change - bands))
        found = before > 0.01 and after < self._options.band_share * before
        self._banded = MEASURING_PERIOD if found else max(self._banded - 1, 0)
        if not found:
            return image.rgb
        return cast(Pixels, cv2.convertScaleAbs(image.rgb * np.exp(-bands)[..., None]))

    def _filtered(self, image: WorkingImage, rgb: Pixels) -> WorkingImage:
        if self._despeckles:
            rgb = cast(Pixels, cv2.morphologyEx(rgb, cv2.MORPH_OPEN, _speck(self._options)))
        if self._blur:
            rgb = cast(Pixels, cv2.GaussianBlur(rgb, (0, 0), self._blur))
        if rgb is image.rgb:
            return image
        return replace(image, lab=to_lab(rgb))


def _log_light(grey: Pixels) -> Field:
    return cast(Field, np.log(grey[:, ::16] + np.float32(8)))


def _noise(grey: Pixels, previous: Pixels, backward: Flow, options: RestorationOptions) -> float:
    """The median of the fine detail that does not last from one frame to the next."""
    here, there = (cv2.subtract(g, cv2.blur(g, (5, 5)), dtype=cv2.CV_32F) for g in (grey, previous))
    grid = np.s_[::NOISE_SPACING, ::NOISE_SPACING]
    rows, columns = np.indices(here[grid].shape, np.float32) * NOISE_SPACING
    ends = columns + backward[grid][..., 0], rows + backward[grid][..., 1]
    here, there = here[grid], cv2.remap(there, *ends, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE)
    lost, kept = np.median(np.abs(here - there)), np.median(np.abs(here + there))
    return float(np.sqrt(max(lost**2 - (options.resampling_error * kept) ** 2, 0)))


def _speck(options: RestorationOptions) -> Pixels:
    return np.ones((options.speck_size, options.speck_size), np.uint8)


def _speck_cover(
    grey: Pixels, previous: Pixels, excess: float, options: RestorationOptions
) -> float:
    """The share of the frame with new bright specks, if they are `excess` times the dark ones.

    Noise and a moving camera bring both kinds alike.
    """

    def new_specks(kind: int) -> Pixels:
        now, before = (cv2.morphologyEx(each, kind, _speck(options)) for each in (grey, previous))
        rise = cv2.subtract(now, cv2.dilate(before, np.ones((3, 3), np.uint8)))
        return cast(Pixels, cv2.threshold(rise, options.speck_level, 255, cv2.THRESH_BINARY)[1])

    bright = new_specks(cv2.MORPH_TOPHAT)
    cover = np.count_nonzero(cv2.resize(bright, (8, 6), interpolation=cv2.INTER_AREA)) / 48
    if cover and cv2.countNonZero(bright) < excess * cv2.countNonZero(
        new_specks(cv2.MORPH_BLACKHAT)
    ):
        return 0.0
    return float(cover)
