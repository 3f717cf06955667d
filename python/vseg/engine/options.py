"""The tuned numbers of the engine, in one struct for each stage. Most are in `cpp/engine/`."""

from dataclasses import dataclass

from vseg._core.engine import ContestOptions, OutlineOptions

PATIENCE = 60
"""Frames for which an object of a key frame is sought. Later finds are mostly look-alikes."""


@dataclass(frozen=True, slots=True)
class RemnantOptions:
    """A mask below both shares is background that the object has uncovered."""

    area: float = 0.3
    similarity: float = 0.4


OUTLINE, CONTEST, REMNANT = OutlineOptions(), ContestOptions(), RemnantOptions()
