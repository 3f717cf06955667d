"""All that the engine knows of one object."""

import numpy as np

from vseg.engine.extent import Extent
from vseg.engine.options import EXTENT, REMNANT
from vseg.engine.outline.outline import Outline
from vseg.engine.palette import colour_similarity
from vseg.engine.sighting import Sighting


class Track:
    def __init__(self, label: int, seen: Sighting) -> None:
        self.label = label
        """What its pixels are painted with."""
        self.extent, self.palette, self.last = Extent(seen), seen.palette, seen
        self.frames = 1
        """In which it was seen."""
        self.unseen = 0
        """Frames since the last of those."""
        self.confirmed = False
        """It is known to be an object, and so keeps its claims while it is hidden."""
        self.outline: Outline | None = None
        """With one, it cuts itself out. Without, it has the pixels that its source proposes."""

    def is_background_remnant(self, seen: Sighting) -> bool:
        """Whether all that is left under its label is a scrap of what it has uncovered."""
        is_scrap = seen.area < REMNANT.area * self.extent.area
        return is_scrap and colour_similarity(seen.palette, self.palette) < REMNANT.similarity

    def learn(self, seen: Sighting | None, *, in_contact: bool) -> None:
        self.extent.observe(seen, placed=in_contact and self.confirmed)
        self.unseen = self.unseen + 1 if seen is None else 0
        if seen is not None:
            self.last, self.frames = seen, self.frames + 1
            if not (in_contact and self.confirmed):  # The colours might be the other's.
                rate = max(EXTENT.recolouring, 1 / self.frames) * self.extent.visible**2
                self.palette = self.palette + np.float32(rate) * (seen.palette - self.palette)

    def start_afresh(self, seen: Sighting) -> None:
        """Drop the running means, which hold a part that has just left."""
        self.extent, self.palette, self.last = Extent(seen), seen.palette, seen

    def extend_to(self, seen: Sighting) -> None:
        """Take in a part that has joined it. `seen` shows the two together."""
        extent, self.last = self.extent, seen
        extent.low, extent.high, extent.centre = seen.low, seen.high, seen.centre
        extent.spread, extent.area = seen.spread, max(seen.area, extent.area)
