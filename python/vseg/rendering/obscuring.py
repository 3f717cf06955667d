"""Blur or pixelate the objects, or all but them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import TypeAlias

import cv2
import numpy as np

from vseg._core.rendering import blend, cell_means, enlarged
from vseg.arrays import Pixels
from vseg.io.video_writer import Drawing
from vseg.rendering.compositing import isolate
from vseg.rendering.covers import Cover, Reach, Window
from vseg.rendering.hiding import NO_ID, covers_to_hide
from vseg.rendering.options import RenderJob
from vseg.runs import SavedFrame
from vseg.windows import Box

Filter: TypeAlias = Callable[[Pixels, Window, int], Pixels]
"""Gives a window of the image without any detail finer than a cell of so many pixels."""

MARGIN_SHARE = 0.15  # On real masks, it raises the share of true pixels covered from 94% to 98%.
CELLS_ACROSS = 5  # An object at its largest. Its outline shows, but no face or number plate.
BACKGROUND_CELLS_ACROSS = 24  # The frame's shorter side.
LEAST_CELL = 6  # Pixels.


def blur(job: RenderJob) -> Iterator[Drawing]:
    return _obscure_background(job, _blurred) if job.invert else _obscure_objects(job, _blurred)


def pixelate(job: RenderJob) -> Iterator[Drawing]:
    return _obscure_background(job, _blocks) if job.invert else _obscure_objects(job, _blocks)


def obscured(
    image: Pixels,
    found: Iterable[Cover],
    cells: Mapping[int, int] | None = None,
    obscure: Filter | None = None,
) -> Pixels:
    """Blur the image under the covers, in place. `cells` has the least cell for some ids."""
    for cover in found:
        cell = max((cells or {}).get(cover.id, LEAST_CELL), round(cover.size / CELLS_ACROSS))
        top, left = (part.start for part in cover.window)
        blend(image, (obscure or _blurred)(image, cover.window, cell), cover.opacity, left, top)
    return image


def _obscure_objects(job: RenderJob, obscure: Filter) -> Iterator[Drawing]:
    selection, run = job.selection, job.selection.run
    cells: defaultdict[int, int] = defaultdict(lambda: LEAST_CELL)
    for obj in (obj for frame in run for obj in frame.objects):
        cells[obj.id] = max(cells[obj.id], round(math.sqrt(obj.area) / CELLS_ACROSS))
    cells[NO_ID] = _background_cell(run[0].labels.shape)

    draw = partial(obscured, cells=cells, obscure=obscure)
    with closing(covers_to_hide(selection, Reach(job.margin, job.feather, MARGIN_SHARE))) as hidden:
        for found, (frame, original) in zip(hidden, selection.originals(), strict=True):
            if any(cover.in_doubt for cover in found):
                job.doubtful_frames.append(frame.index)
            yield Drawing(frame.time, partial(draw, original.image, found), original.planes)


def _obscure_background(job: RenderJob, obscure: Filter) -> Iterator[Drawing]:
    def draw(frame: SavedFrame, image: Pixels) -> Pixels:
        coarse = np.ascontiguousarray(obscure(image, np.s_[0:, 0:], _background_cell(image.shape)))
        blend(coarse, image, isolate(job, frame, image))
        return coarse

    for frame, original in job.selection.originals():
        yield Drawing(frame.time, partial(draw, frame, original.image), original.planes)


def _background_cell(shape: tuple[int, ...]) -> int:
    return max(LEAST_CELL, min(shape[:2]) // BACKGROUND_CELLS_ACROSS)


def _blocks(image: Pixels, window: Window, cell: int) -> Pixels:
    means, (x, y, width, height) = _cell_means(image, window, cell)
    return means.repeat(cell, axis=1)[np.arange(y, y + height) // cell, x : x + width]


def _blurred(image: Pixels, window: Window, cell: int) -> Pixels:
    """Made from the cells' means alone, so that no sharpening brings the detail back."""
    means, inside = _cell_means(image, window, cell)
    return enlarged(np.asarray(cv2.GaussianBlur(means, (3, 3), 0), np.uint8), cell, inside)


def _cell_means(image: Pixels, window: Window, cell: int) -> tuple[Pixels, Box]:
    """The cells around a window, and its place among their pixels. The grid is the frame's."""
    height, width = image[window].shape[:2]
    top, left = (max(part.start // cell - 1, 0) for part in window)
    y, x = window[0].start - top * cell, window[1].start - left * cell
    rows, columns = (y + height) // cell + 2, (x + width) // cell + 2
    return cell_means(image, (left, top, columns, rows), cell), (x, y, width, height)
