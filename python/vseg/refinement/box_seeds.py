"""From a detector's box to the network's outline of its object."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from vseg.arrays import Labels
from vseg.io.detections import Detections
from vseg.refinement.following import NetworkFollower
from vseg.refinement.prompting import mask_from_box
from vseg.refinement.seeds import Seed
from vseg.results import VideoObject
from vseg.tracking.link_odds import best_links
from vseg.windows import Box, overlaps

LEAST_OVERLAP = 0.3  # Of a box and the box around its object's mask.
CONTACT = 0.05  # The overlap from which one box may hold part of another's object.
SURE = 0.5  # The score from which a neighbour's box counts.


@dataclass(frozen=True, slots=True)
class _BoxedObject:
    """One object in one frame."""

    id: int
    index: int
    name: str | None
    moving: bool
    box: Box
    score: float
    merit: float
    """As a seed: high if the box is sure and large, and its object fills it."""


class BoxSeeds:
    """The boxes that each object of a clip was detected in."""

    def __init__(self) -> None:
        self._by_id: dict[int, list[_BoxedObject]] = defaultdict(list)
        self._by_frame: dict[int, list[_BoxedObject]] = defaultdict(list)
        self.names: dict[int, str | None] = {}
        """The class of each object that has a box."""

    def add(
        self, index: int, objects: Sequence[VideoObject], found: Detections, shape: tuple[int, ...]
    ) -> None:
        """Give each of a frame's boxes to the object that the tracker made of it."""
        corners = found.boxes.round().clip(0, shape[1::-1] * 2).astype(int).tolist()
        boxes = [(left, top, right - left, bottom - top) for left, top, right, bottom in corners]
        fits = overlaps([obj.box for obj in objects], boxes)
        if found.classes:
            fits *= np.equal.outer(
                np.array([obj.name or "" for obj in objects], str), found.classes
            )
        for row, column in best_links((fits > LEAST_OVERLAP) * (fits + found.scores)).items():
            obj, score = objects[row], float(found.scores[column])
            merit = score**2 * fits[row, column] * obj.area**0.25
            boxed = _BoxedObject(obj.id, index, obj.name, obj.moving, boxes[column], score, merit)
            self._by_id[obj.id].append(boxed)
            self._by_frame[index].append(boxed)
            self.names[obj.id] = obj.name

    def rests(self, id: int) -> bool:
        """Whether the object has boxes, and is at rest in most of them."""
        boxes = self._by_id[id]
        return 2 * sum(each.moving for each in boxes) < len(boxes)

    def seed(
        self,
        id: int,
        frames: Collection[int],
        follower: NetworkFollower,
        motion: Callable[[int], Labels],
    ) -> Seed | None:
        """From the object's best box in the `frames`, less what is in front: a rider, say."""
        boxes = (each for each in self._by_id[id] if each.index in frames)
        if (own := max(boxes, key=attrgetter("merit"), default=None)) is None:
            return None
        image, labels = follower.images(own.index), motion(own.index)
        mask, *others = (
            mask_from_box(follower.network, image, each.box, labels == each.id)
            for each in (own, *self._neighbours(own))
        )
        for other in others:
            if other.sum() < mask.sum():
                mask = mask & ~other
        return Seed(own.index, mask, own.merit, parted=True) if mask.any() else None

    def _neighbours(self, own: _BoxedObject) -> Iterable[_BoxedObject]:
        """Of other classes. The network tells two of a kind apart by itself."""
        for other in self._by_frame[own.index]:
            touches = overlaps([own.box], [other.box]).item() > CONTACT
            if touches and other.name != own.name and other.score >= SURE:
                yield other
