"""Boxes that the flow carries away, both ways in time, from the frames in which they were seen."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Flow
from vseg.rendering.reel import Reel

Corners = NDArray[np.float64]
"""Left, top, right and bottom, in pixels of the input."""

GRID = np.dstack(np.meshgrid(np.linspace(0.3, 0.7, 4), np.linspace(0.15, 0.7, 6))).reshape(-1, 2)
"""Where in a box the flow is read: on a person's head and trunk."""


@dataclass(frozen=True, slots=True, eq=False)
class Seen:
    """A box in one frame."""

    position: int
    corners: Corners
    until: int
    """The position as far as which it is carried, which may be an earlier one."""


def carried(boxes: Iterable[Seen], reel: Reel, way: int) -> dict[int, list[tuple[Seen, Corners]]]:
    """By position, where each box is that goes this `way`. None is carried across a cut."""
    starts: dict[int, list[Seen]] = defaultdict(list)
    for box in boxes:
        if way * (box.until - box.position) > 0:
            starts[box.position].append(box)
    places: dict[int, list[tuple[Seen, Corners]]] = {}
    going: list[tuple[Seen, Corners]] = []
    for position in range(len(reel))[::way]:
        if going:
            step = reel.step(position - way, position)
            moved = ((box, _moved(corners, step.flow, reel)) for box, corners in going)
            places[position] = going = [] if step.camera is None else list(moved)
        going = [each for each in going if each[0].until != position]
        going += [(box, box.corners) for box in starts.get(position, ())]
    return places


def _moved(corners: Corners, flow: Flow, reel: Reel) -> Corners:
    """A side on the frame's edge stays there if the box moves inward: more may be coming in."""
    low, high = corners.reshape(2, 2) * reel.scale
    size = np.array(reel.shape[::-1])
    columns, rows = (low + GRID * (high - low)).clip(0, size - 1).astype(int).T
    shift = np.median(flow[rows, columns], axis=0)
    low = low + np.where(low < 2, np.minimum(shift, 0), shift)
    high = high + np.where(high > size - 2, np.maximum(shift, 0), shift)
    return np.concatenate([low / reel.scale, high / reel.scale])
