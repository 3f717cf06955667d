"""Finding the identities that have spent their lives as parts of another."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

from vseg._core.engine import Track
from vseg.arrays import Labels
from vseg.engine.moment import Moment
from vseg.segmentation.discovery.grouping import are_abreast, move_as_one
from vseg.segmentation.tuning import BLOBS, DISCOVERY, HINDSIGHT
from vseg.windows import gap


class PartFinder:
    """A pole, or a patch of poor contrast, can part a body for long enough to make two objects."""

    def __init__(self) -> None:
        self._frames: Counter[int] = Counter()
        self._attached: Counter[tuple[int, int]] = Counter()
        """Frames in which two clung together, less twice those in which they were apart."""

    def observe(
        self,
        tracks: Iterable[Track],
        contacts: Sequence[Sequence[int]],
        moment: Moment,
        labels: Labels,
    ) -> None:
        in_view = [track for track in tracks if not track.unseen]
        self._frames.update(track.label for track in in_view)
        for pair in combinations(in_view, 2):
            small, large = sorted(pair, key=lambda track: track.last.area)
            boxes = small.last.box, large.last.box
            radii = gap(*boxes) / large.extent.radius
            key = min(small.label, large.label), max(small.label, large.label)
            touch = any(small.label in group and large.label in group for group in contacts)
            is_limb = small.last.area < BLOBS.comparable * large.last.area
            if radii > DISCOVERY.apart or not (touch or is_limb):
                self._attached[key] -= 2
            elif (is_limb or not are_abreast(*boxes)) and move_as_one(small, large, moment, labels):
                self._attached[key] += 1

    def pairs(self) -> list[tuple[int, int]]:
        """The labels that belong together."""
        return [
            pair
            for pair, frames in self._attached.items()
            if frames > HINDSIGHT.attached * min(self._frames[label] for label in pair)
        ]
