"""What refinement asks of a promptable video network. Places are in pixels of the image given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from vseg.arrays import Field, Mask, Pixels
from vseg.refinement.crops import Corners

XY: TypeAlias = tuple[float, float]
Embedding: TypeAlias = Any
"""The network's own encoding of one image."""
Memory: TypeAlias = Any
"""What the network keeps of one object in one image. It can be pickled."""


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Prompt:
    """What is known of one object."""

    include: Sequence[XY] = ()
    exclude: Sequence[XY] = ()
    corners: Corners | None = None
    rough: Mask | None = None
    """A mask to improve on."""


@dataclass(frozen=True, slots=True, eq=False)
class MaskPrediction:
    """One answer of the network."""

    log_odds: Field
    """At the image's size."""
    quality: float
    """The J that the network expects of it; 0 if it takes the object to be out of sight."""
    token: Any = None
    """For `remember`."""

    @property
    def mask(self) -> Mask:
        return self.log_odds > 0


class Network(Protocol):
    def encode(self, image: Pixels) -> Embedding:
        """The costly part, which serves any number of prompts."""

    def outline(self, features: Embedding, prompt: Prompt) -> list[MaskPrediction]:
        """The things that the prompt may mean, such as a sleeve, a coat and a person."""

    def follow(self, features: Embedding, key: Memory, recent: Sequence[Memory]) -> MaskPrediction:
        """Find the object of a key frame, which was last seen as in `recent[0]`."""

    def remember(self, features: Embedding, outline: MaskPrediction) -> Memory:
        """The outline may also be the user's, without a token."""
