"""What an edit asks of the engine and the network: a mask from a mark, and a pass from a mask."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import astuple
from functools import lru_cache, partial

import numpy as np

from vseg.arrays import Mask
from vseg.editing.footage import Footage
from vseg.editing.marks import (
    STROKE_RADIUS,
    Box,
    Brush,
    Clicks,
    Mark,
    Strokes,
    checked_points,
    draw_lines,
)
from vseg.errors import VsegError
from vseg.io import read_mask
from vseg.pipeline.passes import Anchor, PassOptions, follow
from vseg.propagation import Boxes, Key, Scribbles
from vseg.propagation.keys import read_keys
from vseg.refinement import Network, outline_clicks
from vseg.results import Frame


class Solver:
    def __init__(
        self, footage: Footage, indices: range, network: Network | None, threads: int | None
    ) -> None:
        self._footage, self._indices, self._network = footage, indices, network
        self._options = PassOptions(threads=threads)
        if network is not None:  # Encoding is most of a click's cost.
            self._features = lru_cache(1)(lambda index: network.encode(footage[index].image))

    def outline(self, id: int, index: int, mark: Mark, present: Mask) -> Mask:
        """The mask that `mark` stands for, given the one that the object has."""
        match mark:
            case Brush(points, radius, erase):
                line = draw_lines([points], radius, present.shape)
                return present & ~line if erase else present | line
            case Box():
                return self._from_key(index, Boxes({id: astuple(mark)}))
            case Strokes(include, exclude):
                on, off = (draw_lines(e, STROKE_RADIUS, present.shape) for e in (include, exclude))
                if not on.any():
                    raise VsegError("draw a stroke on the object, inside the frame")
                return self._from_key(index, Scribbles(on * id, off if off.any() else None))
            case Clicks():
                return self._from_clicks(index, mark, present)
        mask = self._footage.source.fit_mask(read_mask(mark)) > 0
        if mask.shape != present.shape:
            sizes = [f"{each.shape[1]}x{each.shape[0]}" for each in (mask, present)]
            raise VsegError(f"the mask has the size {sizes[0]}, but the frames are {sizes[1]}")
        return mask

    def follow(self, indices: range, anchor: Anchor) -> Generator[Frame, None, None]:
        """A pass over two or more frames, from an anchor in the first."""
        frames = map(self._footage.__getitem__, indices)
        return follow(frames, {indices[0]: anchor}, self._options, backward=indices.step < 0)

    def _from_key(self, index: int, key: Key) -> Mask:
        key_frame = read_keys({index: key}, self._footage.source)[index]
        key_frame.check_size(*self._footage[index].image.shape[:2])
        step = 1 if index + 1 in self._indices else -1  # Motion helps to tell the object.
        anchor = partial(key_frame.labels, network=self._network)
        with closing(self.follow(range(index, index + 2 * step, step), anchor)) as frames:
            return np.asarray(next(frames).labels > 0)

    def _from_clicks(self, index: int, clicks: Clicks, present: Mask) -> Mask:
        if self._network is None:
            raise VsegError("only the network makes a mask of clicks: add --refine sam2")
        include, exclude = (
            [(x, y) for x, y in checked_points(each).tolist()] if len(each) else []
            for each in (clicks.include, clicks.exclude)
        )
        if not include and not (exclude and present.any()):
            raise VsegError("click on the object")
        height, width = present.shape
        if not all(0 <= x < width and 0 <= y < height for x, y in include + exclude):
            raise VsegError(f"a click lies outside the {width}x{height} frame")
        return outline_clicks(self._network, self._features(index), include, exclude, present)
