"""The parts of a frame that do not show the scene: black bars, logos, captions and clocks."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias, cast

import cv2
import numpy as np

from vseg._core.motion import Comparison
from vseg.arrays import Mask, Pixels
from vseg.frames.working import SHORTEST_SIDE
from vseg.windows import Box, window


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
    digit_change: int = 40
    """A running digit changes its pixels by this much..."""
    digit_ticks: int = 3
    """...in this many frames, at one place..."""
    digit_frames: int = 30
    """...out of so many. Tenths of a second tick that often at 100 frames a second."""
    digit_heights: tuple[int, int] = (4, 28)
    """The least and the most."""
    text_density: float = 0.3
    """The share of a line of text that is upright strokes. The rows beside it have half."""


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


class RunningDigits:
    """Finds the fractions of a second on a fixed camera's clock, which flow takes for motion.

    They change sharply and in place, at the end of a steady line of text.
    """

    def __init__(self, shape: tuple[int, int], options: OverlayOptions) -> None:
        self._options = options
        self._ticks: deque[list[Box]] = deque(maxlen=options.digit_frames)
        self._clocks: deque[list[Box]] = deque(maxlen=options.digit_frames)
        self.mask: Mask = np.zeros(shape, bool)

    def update(self, earlier: Pixels, later: Pixels) -> None:
        """Take two successive grey images."""
        options = self._options
        changed = cv2.absdiff(earlier, later) > options.digit_change
        ticks = [box for box in self._patches(changed) if self._ends_text(box, later, changed)]
        self._ticks.append(ticks)
        self._clocks.append([box for box in ticks if self._repeats(box) >= options.digit_ticks])
        self.mask = np.zeros(later.shape, bool)
        for left, top, width, height in {box for boxes in self._clocks for box in boxes}:
            # The seconds, which change too, lie to the left.
            self.mask[
                window((left - 4 * height, top, width + 5 * height, height), options.spill)
            ] = True

    def _patches(self, changed: Mask) -> Iterator[Box]:
        """Those of a few digits' size, with room for more on their left."""
        lowest, highest = self._options.digit_heights
        joined = cv2.morphologyEx(changed.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 7)))
        outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        for left, top, width, height in map(cv2.boundingRect, outlines):
            if lowest <= height <= highest and width <= 6 * height and left >= 2 * height:
                yield left, top, width, height

    def _ends_text(self, box: Box, grey: Pixels, changed: Mask) -> bool:
        (left, top, _, height), options = box, self._options

        def density(row: int) -> float:
            """Of steady, upright strokes, in the rows from this one on."""
            area = window((left - 4 * height, row, 4 * height, height))
            levels = grey[area].astype(np.int16)
            strokes = np.abs(levels[:, 2:] - levels[:, :-2]) > options.stroke_contrast
            return np.count_nonzero(strokes & ~changed[area][:, 1:-1]) / (strokes.size or 1)

        line, beside = density(top), (top - height - 1, top + height + 1)
        return line >= options.text_density and all(2 * density(row) <= line for row in beside)

    def _repeats(self, box: Box) -> int:
        """In how many recent frames a tick had the same rows, and ended within a digit of it."""
        left, top, width, height = box
        return sum(
            any(
                abs(y - top) <= 1 and abs(h - height) <= 2 and abs(x + w - left - width) <= height
                for x, y, w, h in ticks
            )
            for ticks in self._ticks
        )
