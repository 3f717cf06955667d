"""The tuned numbers of the engine, in one struct for each stage."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ExtentOptions:
    margin: float = 0.35
    """Of the object's radius: room in its window for limbs, and background to learn from."""
    least_margin: float = 0.02
    """Of the frame's diagonal: room for a small object's change of speed."""
    lost: float = 0.3
    """The visible share below which an object counts as lost."""
    # Shares of the way to the mask's own figure that are gone in one frame. A pair holds the rate
    # for an object that is half hidden, and that for a whole one.
    growing: float = 0.3
    shrinking: tuple[float, float] = (0.06, 0.2)
    retracting: tuple[float, float] = (0.02, 0.12)
    centring: tuple[float, float] = (0.05, 0.5)
    turning: float = 0.25
    recolouring: float = 0.15


@dataclass(frozen=True, slots=True)
class ContestOptions:
    stray_chance: float = 0.15
    """Of a pixel to which the flow carries nothing of the object."""
    colour_weight: float = 1.0
    rare_colour: float = 0.002
    """The share of any colour that a palette lacks."""
    velocity_weight: float = 0.8
    edge_slope: float = 2.5
    """Log-odds lost for each deviation beyond the object's ellipse."""
    growth_weight: float = 2.0
    """Against an object that takes more pixels than its area."""
    rescaling: float = 0.05
    """The share of the way to the size of their blob that a group's members go in one frame."""


@dataclass(frozen=True, slots=True)
class RemnantOptions:
    """A mask below both shares is background that the object has uncovered."""

    area: float = 0.3
    similarity: float = 0.4


EXTENT, CONTEST, REMNANT = ExtentOptions(), ContestOptions(), RemnantOptions()
