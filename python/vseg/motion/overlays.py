"""The parts of a frame that do not show the scene: black bars, logos and captions."""

from dataclasses import dataclass
from typing import TypeAlias, cast

import cv2
import numpy as np

from vseg._core.motion import Comparison
from vseg.arrays import Mask, Pixels
from vseg.frames.working import SHORTEST_SIDE


@dataclass(frozen=True, slots=True, kw_only=True)
class OverlayOptions:
    """Levels are 8-bit grey levels, and lengths are working pixels."""

    black: int = 20
    """No pixel of a bar is lighter."""
    stroke_contrast: int = 70
    """A caption's strokes have this contrast..."""
    stroke_frames: int = 4
    """...and stay in place for this many frames in which the scene moves under them."""
    spill: int = 6
    """How far from either the flow is wrong."""


Area: TypeAlias = tuple[slice, slice]
"""Rows and columns."""


@dataclass(frozen=True, slots=True)
class Bars:
    """Black bars around the picture of a frame."""

    shape: tuple[int, int]
    picture: Area
    spill: int

    @classmethod
    def of(cls, grey: Pixels, options: OverlayOptions) -> "Bars":
        rows = _between_bars(grey, options)
        columns = _between_bars(grey[rows].T, options)
        return cls((grey.shape[0], grey.shape[1]), (rows, columns), options.spill)

    @property
    def clear(self) -> Area:
        """The part of the picture whose flow they leave alone. It starts at even indices."""
        rows, columns = (
            slice(
                side.start and (side.start + self.spill) // 2 * 2,
                side.stop - self.spill * (side.stop < size),
            )
            for side, size in zip(self.picture, self.shape, strict=True)
        )
        return rows, columns

    def outside(self, area: Area) -> Mask:
        mask = np.ones(self.shape, bool)
        mask[area] = False
        return mask


def _between_bars(lines: Pixels, options: OverlayOptions) -> slice:
    """A bar ends in a straight edge along most of the frame, which a dark scene does not."""

    def bar(lines: Pixels) -> int:
        if lines[0].max() > options.black:
            return 0
        # Compression rings beside the edge, in a few pixels of each line.
        lit = (lines[: len(lines) // 2, ::4] > options.black).mean(axis=1)
        depth = int(np.argmax(lit > 0.05))
        is_bar = depth > 0 and lit[depth : depth + 2].max() > 0.5
        return depth if is_bar else 0

    start, stop = bar(lines), len(lines) - bar(lines[::-1])
    is_wide = stop - start >= SHORTEST_SIDE + 2 * options.spill
    return slice(start, stop) if is_wide else slice(0, len(lines))


class Captions:
    """Finds sharp strokes near the frame's edge that stay put while the camera moves."""

    def __init__(self, shape: tuple[int, int], options: OverlayOptions) -> None:
        self._options = options
        height, width = shape
        self._frames = np.zeros(shape, np.uint8)
        self._updates = 0
        self._outer = np.ones(shape, bool)
        self._outer[height // 4 : -height // 4, width // 4 : -width // 4] = False
        self.mask: Mask = np.zeros(shape, bool)

    def update(self, earlier: Pixels, later: Pixels, back: Comparison) -> None:
        """`back` compares the grey image `later` with `earlier`."""
        options = self._options
        self._updates += 1
        if self._updates > 2 * options.stroke_frames and self._updates % 3:
            return  # Captions last, so after the first frames a third of them will do.
        square = np.ones((3, 3), np.uint8)
        contrast = cv2.morphologyEx(later, cv2.MORPH_GRADIENT, square)
        change = cv2.absdiff(earlier, later)
        fixed = (contrast > options.stroke_contrast) & (change < contrast // 24)
        expected = cv2.resize(back.background_error, later.shape[::-1])
        self._frames += fixed & self._outer & (expected > options.stroke_contrast / 8)
        np.minimum(self._frames, 2 * options.stroke_frames, out=self._frames)
        self._frames >>= (~fixed).view(np.uint8)
        strokes = (self._frames >= options.stroke_frames).view(np.uint8)
        dense = cv2.boxFilter(strokes, -1, (7, 7), normalize=False) > 15
        # The running digits of a clock lie beside its steady ones.
        reach = np.ones((2 * options.spill + 1, 8 * options.spill + 1), np.uint8)
        self.mask = cast(Mask, cv2.dilate(dense.view(np.uint8), reach).view(bool))
