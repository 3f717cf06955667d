"""What a model must offer. `Moment`, `Neighbour` and `Estimate` are the engine's own."""

from typing import Protocol, runtime_checkable

from vseg.arrays import Labels
from vseg.engine.moment import Estimate, Moment, Neighbour
from vseg.frames import Preset
from vseg.pipeline.passes import Follower

__all__ = ["Estimate", "Follower", "Moment", "Neighbour", "PropagationModel"]


@runtime_checkable
class PropagationModel(Protocol):
    """A way to follow objects. It holds only settings, so it can be used again."""

    def start(self, moment: Moment, labels: Labels, preset: Preset) -> Follower:
        """Learn the objects of a key frame from its `labels`, which have the input's size."""
