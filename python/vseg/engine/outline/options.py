"""The tuned numbers of an outline, in one struct for each cue.

Weights are log-odds. A radius is the side of a square of the object's area, and a sample is a point
of its window. `python -m bench.ablations` prints what each cue is worth.
"""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class OutlineOptions:
    samples: int = 32_000
    """In the window of a lone object. Twice as many add about one point of J."""
    bias: float = -0.15
    carried_weight: float = 0.1
    usual_weight: float = 0.2
    """Of the last mask, and of those before. More would keep their mistakes from being undone."""
    keep: float = 0.8
    """For each frame, of what is averaged along the flow."""
    half_round_trip: float = 1.5
    """Samples of forward-backward error at which the flow is half reliable."""
    doubt: float = 1.5
    """The familiarity below 0 at which a carried sample counts half as an example of motion."""
    consensus: float = 1 / 3
    """The share of the log-odds that comes from the vote of like samples nearby."""
    smoothness: float = 2.5
    """For each sample of outline."""


@dataclass(frozen=True, slots=True)
class AppearanceOptions:
    colour_bins: tuple[float, ...] = (15, 4.5, 4.5)
    """8-bit Lab."""
    texture_bins: tuple[float, ...] = (25, 6.5, 6.5, 25, 6.5, 6.5, 0.7)
    """The sample's Lab, that of its surroundings, and the logarithm of its contrast."""
    place_bin: float = 1.1
    """Radii."""
    strongest: float = 4.0
    key_weight: float = 0.22
    lasting_weight: float = 0.42
    recent_weight: float = 0.28
    """These are under 1 in all, since they overlap."""
    lasting_keep: float = 0.99
    recent_keep: float = 0.87
    """For each frame."""
    lasting_rate: float = 0.3
    """What a frame's own mask counts for, beside the user's."""
    strategy_weight: float = 0.6
    """Of the key and a model that takes the place of the other two, mixed two to one."""


@dataclass(frozen=True, slots=True)
class MotionOptions:
    flow_noise: float = 0.1
    """Samples a frame, added to what is measured."""
    clear_motion: float = 2.5
    """Times the flow's noise: the speed at which an object half counts as moving."""
    speed_weight: float = 0.5
    unexplained_weight: float = 0.65
    """Of the logarithm of the Lab distance that the camera's motion leaves..."""
    typical_mismatch: float = 1.7
    """...less this."""
    uncovered: float = 20
    """Lab distance that is added where the background's source was under the object."""
    gain_weight: float = 0.9
    """Of how much better the object's motion explains a sample than the camera's..."""
    layer_weight: float = 0.6
    """...and than that of its surroundings."""
    sway_tolerance: float = 4
    """Times the usual spread of the object's flow: how differently a limb may move."""
    other_mover_weight: float = 2.0
    """Against a sample that moves, but not as the object could."""


@dataclass(frozen=True, slots=True)
class ReferenceOptions:
    half_error: float = 8
    """The Lab distance at which a match with the key frame has half a vote."""
    object_weight: float = 4.6
    background_weight: float = 3.0
    """Of a perfect match with each."""


@dataclass(frozen=True, slots=True)
class PartOptions:
    widest_gap: float = 0.3
    """Radii between the parts of one body, as where a pole stands before it."""
    familiar: float = 1.2
    """The mean familiarity that a part needs if the last mask did not lead to it."""
    least_share: float = 0.15
    """Of the object's area, for a body to be taken for it, or for a lost one to be back."""
    remnant_familiarity: float = 0.3
    """That any part of a nearly hidden object needs: what is left is often on what hides it."""


@dataclass(frozen=True, slots=True)
class SearchOptions:
    patience: int = 60
    """Frames for which a lost object is sought. Later finds are mostly look-alikes."""
    interval: int = 6
    """Frames between lessons on the whole frame."""
    convincing: float = 0.5
    """The share of the object's usual score that a place needs..."""
    better: float = 1.5
    """...and how many times the score of the place where it is expected."""
    reach_growth: float = 0.3
    farthest: float = 5
    """Radii from where it was last seen: for each frame, and in all."""


OUTLINE, APPEARANCE, MOTION = OutlineOptions(), AppearanceOptions(), MotionOptions()
REFERENCE, PARTS, SEARCH = ReferenceOptions(), PartOptions(), SearchOptions()
