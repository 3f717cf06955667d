"""What an edit asks of the engine: a mask from a mark, and a pass from a mask."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import astuple, replace

import numpy as np

from vseg.arrays import Mask
from vseg.editing.footage import Footage
from vseg.editing.marks import STROKE_RADIUS, Box, Brush, Clicks, Mark, Strokes, draw_lines
from vseg.errors import VsegError
from vseg.io import read_mask
from vseg.propagation import Boxes, Key, Scribbles, propagate
from vseg.results import VideoObject


class Solver:
    def __init__(self, footage: Footage, indices: range, threads: int | None) -> None:
        self._footage, self._indices, self._threads = footage, indices, threads

    def outline(self, index: int, mark: Mark, present: Mask) -> Mask:
        """The mask that `mark` stands for, given the one that the object has."""
        match mark:
            case Brush(points, radius, erase):
                line = draw_lines([points], radius, present.shape)
                return present & ~line if erase else present | line
            case Box():
                return self._grow(index, Boxes([astuple(mark)]))
            case Strokes(include, exclude):
                on, off = (draw_lines(e, STROKE_RADIUS, present.shape) for e in (include, exclude))
                if not on.any():
                    raise VsegError("draw a stroke on the object, inside the frame")
                return self._grow(index, Scribbles(on, off if off.any() else None))
            case Clicks():
                raise VsegError("clicks need the network: add --refine sam2")
        mask = read_mask(mark) > 0
        if mask.shape != present.shape:
            sizes = [f"{each.shape[1]}x{each.shape[0]}" for each in (mask, present)]
            raise VsegError(f"the mask has the size {sizes[0]}, but the frames are {sizes[1]}")
        return mask

    def follow(
        self, indices: range, mask: Mask
    ) -> Generator[tuple[Mask, VideoObject | None], None, None]:
        """The object in each frame of `indices`, from its mask in the first."""
        images = (self._footage[index].image for index in indices)
        with closing(propagate(images, {0: mask}, threads=self._threads)) as results:
            for frame in results:
                obj = next(iter(frame.objects), None)
                if obj and indices.step < 0:
                    obj = replace(obj, motion=(-obj.motion[0], -obj.motion[1]))
                yield frame.labels > 0, obj

    def _grow(self, index: int, key: Key) -> Mask:
        other = index + 1 if index + 1 in self._indices else index - 1
        images = [self._footage[each].image for each in (index, other)]
        with closing(propagate(images, {0: key}, threads=self._threads)) as results:
            return np.asarray(next(results).labels > 0)
