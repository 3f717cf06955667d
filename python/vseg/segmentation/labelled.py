"""A frame's objects under their final ids, at the working size."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from vseg._core.labelling import measure_regions
from vseg.arrays import Labels, Mask, Pixels
from vseg.engine.finishing import ObjectState
from vseg.io import SourceFrame
from vseg.io.palette import VOID_ID
from vseg.segmentation.specks import Speck
from vseg.windows import Box, window


@dataclass(frozen=True, slots=True, eq=False)
class Labelled:
    frame: SourceFrame
    small: Pixels
    labels: Labels
    states: dict[int, ObjectState]
    specks: list[Speck]
    ends_shot: bool


def object_ids(most: int | None = None) -> Iterator[int]:
    return islice((id for id in count(1) if id != VOID_ID), most)


def renamed(
    labels: Labels, states: Mapping[int, ObjectState], ids: Mapping[int, int]
) -> tuple[Labels, dict[int, ObjectState]]:
    """With each label replaced by its id. Those without one are dropped."""
    result = np.zeros_like(labels)
    for label, region in measure_regions(labels).items():
        if label in ids:
            around = window(region.box)
            result[around][labels[around] == label] = ids[label]
    return result, {ids[label]: state for label, state in states.items() if label in ids}


class Placeholders:
    """With a count: an object that is not found stays where it was, with no confidence."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[Box, Mask]] = {}

    def fill(self, labels: Labels, states: dict[int, ObjectState]) -> None:
        regions = measure_regions(labels)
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
