"""Blur or pixelate the objects, or all but them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TypeAlias

import cv2
import numpy as np

from vseg.arrays import Pixels
from vseg.rendering.compositing import blended, objects_alone
from vseg.rendering.covers import Reach, Window
from vseg.rendering.hiding import NO_ID, covers_to_hide
from vseg.rendering.options import RenderJob
from vseg.runs import SavedFrame

Filter: TypeAlias = Callable[[Pixels, Window, int], Pixels]
"""Gives a window of the image without any detail finer than a cell of so many pixels."""

MARGIN_SHARE = 0.15  # On real masks, it raises the share of true pixels covered from 94% to 98%.
CELLS_ACROSS = 5  # An object at its largest. Its outline shows, but no face or number plate.
BACKGROUND_CELLS_ACROSS = 24  # The frame's shorter side.
LEAST_CELL = 6  # Pixels.


def blur(job: RenderJob) -> Iterator[tuple[SavedFrame, Pixels]]:
    return _obscure_background(job, _blurred) if job.invert else _obscure_objects(job, _blurred)


def pixelate(job: RenderJob) -> Iterator[tuple[SavedFrame, Pixels]]:
    return _obscure_background(job, _blocks) if job.invert else _obscure_objects(job, _blocks)


def _obscure_objects(job: RenderJob, obscure: Filter) -> Iterator[tuple[SavedFrame, Pixels]]:
    selection, run = job.selection, job.selection.run
    cells: defaultdict[int, int] = defaultdict(lambda: LEAST_CELL)
    for obj in (obj for frame in run for obj in frame.objects):
        cells[obj.id] = max(cells[obj.id], round(math.sqrt(obj.area) / CELLS_ACROSS))
    with closing(covers_to_hide(selection, Reach(job.margin, job.feather, MARGIN_SHARE))) as hidden:
        for found, (frame, image) in zip(hidden, selection.frames_with_images(), strict=True):
            cells[NO_ID] = _background_cell(image)
            for cover in found:
                cell = max(cells[cover.id], round(cover.size / CELLS_ACROSS))
                coarse = obscure(image, cover.window, cell)
                image[cover.window] = blended(image[cover.window], coarse, cover.opacity)
            if any(cover.in_doubt for cover in found):
                job.doubtful_frames.append(frame.index)
            yield frame, image


def _obscure_background(job: RenderJob, obscure: Filter) -> Iterator[tuple[SavedFrame, Pixels]]:
    for frame, image in job.selection.frames_with_images():
        colours, opacity = objects_alone(job, frame, image)
        cell = _background_cell(image)
        yield frame, blended(obscure(image, np.s_[0:, 0:], cell), colours, opacity)


def _background_cell(image: Pixels) -> int:
    return max(LEAST_CELL, min(image.shape[:2]) // BACKGROUND_CELLS_ACROSS)


def _blocks(image: Pixels, window: Window, cell: int) -> Pixels:
    means, inside = _cell_means(image, window, cell)
    return means.repeat(cell, axis=0).repeat(cell, axis=1)[inside]


def _blurred(image: Pixels, window: Window, cell: int) -> Pixels:
    """Made from the cells' means alone, so that no sharpening brings the detail back."""
    means, inside = _cell_means(image, window, cell)
    smooth = cv2.GaussianBlur(means, (3, 3), 0)
    enlarged = cv2.resize(smooth, None, fx=cell, fy=cell, interpolation=cv2.INTER_CUBIC)
    return np.asarray(enlarged[inside], np.uint8)


def _cell_means(image: Pixels, window: Window, cell: int) -> tuple[Pixels, Window]:
    """The cells around a window, and its place among their pixels. The grid is the frame's."""
    height, width = image[window].shape[:2]
    top, left = (max(part.start // cell - 1, 0) * cell for part in window)
    y, x = window[0].start - top, window[1].start - left
    rows, columns = (y + height) // cell + 2, (x + width) // cell + 2
    region = image[top : top + rows * cell, left : left + columns * cell]
    below, beside = rows * cell - region.shape[0], columns * cell - region.shape[1]
    whole = cv2.copyMakeBorder(region, 0, below, 0, beside, cv2.BORDER_REFLECT)
    means = cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)
    return np.asarray(means, np.uint8), np.s_[y : y + height, x : x + width]
