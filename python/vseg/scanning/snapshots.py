"""What moves in the watched parts of a frame."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from vseg.arrays import Mask
from vseg.measuring.shapes import read_zones
from vseg.results import VideoObject
from vseg.scanning.options import EventOptions
from vseg.windows import window


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One frame, and what moves in it."""

    index: int
    time: float
    objects: Sequence[VideoObject]
    shape: tuple[int, ...]
    """Of the picture that the objects lie in, which may be a reduced one."""
    zones: frozenset[str]


class ObjectFilter:
    """Picks the objects that count, in pictures of `shape`. Without zones, all is watched."""

    def __init__(
        self, options: EventOptions, input_shape: tuple[int, ...], shape: tuple[int, ...]
    ) -> None:
        zones = read_zones(options.zones, input_shape)
        shrinkage = shape[0] * shape[1] / (input_shape[0] * input_shape[1])
        self.min_area = None if options.min_area is None else round(shrinkage * options.min_area)
        self._masks = {zone.name: zone.mask(input_shape, shape) for zone in zones}
        self._shape = shape

    @property
    def watched(self) -> Mask | None:
        return np.logical_or.reduce(list(self._masks.values())) if self._masks else None

    def snapshot(self, index: int, time: float, objects: Iterable[VideoObject]) -> Snapshot:
        movers = (obj for obj in objects if obj.moving and obj.area >= (self.min_area or 0))
        touched = {obj: self._zones_of(obj) for obj in movers}
        # The copies hold no mask, so that a snapshot is small enough to keep.
        seen = [replace(obj) for obj, zones in touched.items() if zones or not self._masks]
        zones = frozenset(chain.from_iterable(touched.values()))
        return Snapshot(index, time, seen, self._shape, zones)

    def _zones_of(self, obj: VideoObject) -> list[str]:
        masks = self._masks.items()
        return [
            name for name, mask in masks if mask[window(obj.box)].any() and mask[obj.mask].any()
        ]
