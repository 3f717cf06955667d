"""Keeping to a given number of objects, and saying where that failed."""

import warnings

import numpy as np

from vseg._core.labelling import measure_regions
from vseg.arrays import Labels, Mask
from vseg.engine.finishing import ObjectState
from vseg.errors import CountWarning
from vseg.windows import Box, window

MOST_SPANS = 8
"""Of frames, that a warning names."""


class Headcount:
    """An object that is not found stays where it was last seen, with no confidence."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._last: dict[int, tuple[Box, Mask]] = {}
        self._spans: list[range] = []
        self._short_frames = 0

    def fill(self, index: int, labels: Labels, states: dict[int, ObjectState]) -> None:
        regions = measure_regions(labels)
        if len(regions) < self._count:
            self._note_shortfall(index)
        for id, region in regions.items():
            self._last[id] = region.box, labels[window(region.box)] == id
        for id in sorted(self._last.keys() - regions.keys()):
            box, mask = self._last[id]
            canvas = labels[window(box)]
            taken = mask & (canvas == 0)
            if 4 * taken.sum() < mask.sum():  # Others lie on it: the largest gives up a side.
                largest = mask & (canvas == np.bincount(canvas[mask]).argmax())
                taken = largest & (2 * largest.cumsum().reshape(mask.shape) <= largest.sum() + 1)
            canvas[taken], states[id] = id, ObjectState(confidence=0.0)

    def end_shot(self) -> None:
        self._last = {}

    def warn(self) -> None:
        """Of the frames so far in which fewer objects were found."""
        spans, self._spans = self._spans, []
        if spans:
            names = [f"{each[0]}" + f" to {each[-1]}" * (len(each) > 1) for each in spans]
            more = self._short_frames - sum(map(len, spans))
            frames = ", ".join(names) + f" and {more} more" * bool(more)
            message = f"count is {self._count}, but fewer objects were found in frames {frames}"
            warnings.warn(message, CountWarning, stacklevel=2)

    def _note_shortfall(self, index: int) -> None:
        self._short_frames += 1
        if self._spans and self._spans[-1].stop == index:
            self._spans[-1] = range(self._spans[-1].start, index + 1)
        elif len(self._spans) < MOST_SPANS:
            self._spans.append(range(index, index + 1))
