"""What the tracker is offered in each frame."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Self

from vseg._core.engine import Sighting
from vseg.arrays import Mask
from vseg.engine.moment import Moment
from vseg.windows import Box


class Kind(Enum):
    BLOB = auto()
    """It may be an object, a part of one, or several."""
    SPECK = auto()
    """A blob too small for the flow to follow."""
    WHOLE = auto()
    """It is exactly one object, whether it moves or not, as a detector's box is."""


@dataclass(frozen=True, slots=True, eq=False)
class Proposal:
    """A region of the moment's image."""

    box: Box
    mask: Mask
    """It fills the box."""
    seen: Sighting
    kind: Kind = Kind.BLOB
    score: float = 1.0
    name: str | None = None
    """Its class."""
    label: int | None = None
    """Of its track, if the proposer knows that."""
    slips: bool = False
    """It slides past the rest of its blob, and so is another object."""
    missed: bool = False
    """A detector has looked for it in vain, and it is offered only for its looks."""

    @property
    def may_be_limb(self) -> bool:
        return self.kind is not Kind.WHOLE and self.label is None and not self.slips

    @classmethod
    def of(cls, moment: Moment, box: Box, mask: Mask, **facts: Any) -> Self:
        return cls(box, mask, Sighting(moment, box, mask), **facts)
