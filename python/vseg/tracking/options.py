"""The tracker's tuned numbers.

Lengths are working pixels, and an object's radius is the side of a square of its area.
`python -m bench.ablations` measures what each rule is worth.
"""

from dataclasses import dataclass, field

from vseg._core.engine import ContestOptions


@dataclass(frozen=True, slots=True, kw_only=True)
class LinkOptions:
    """The terms of the log-odds that what is seen now continues what was seen before."""

    ending: float = 3.5
    """Against one object ending and another starting."""
    colour_weight: float = 14.0
    usual_similarity: float = 0.72
    """Of colours that say nothing either way."""
    sure_area: float = 100.0
    """Colours count less where there are fewer pixels to show them."""
    size_weight: float = 4.0
    least_spread: float = 3.0
    drift: float = 0.5
    """An object may be off its course by so many pixels, and by this share of its way..."""
    gate: float = 4.0
    """...and never by more than this many times that."""
    longest_gap: int = 60
    """Frames for which an object may be hidden."""
    overlap: int = 8
    """Frames for which an old track and a new one may be on the same object."""
    continuity: float = 1.2
    """In the whole shot, for a link that the tracker has made itself."""
    return_similarity: float = 0.9
    """Of the colours of what has left the picture and what comes in at the same place."""
    return_frames: int = 15
    """After more, the odds of a return fall: ever more strangers may have come that way."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AssociationOptions:
    flow_weight: float = 8.0
    """Log-odds for a proposal into which the flow carries all of a track."""
    least_support: float = 0.1
    """The share of a track, or of a proposal, that the two must have in common for a claim."""
    least_similarity: float = 0.4
    """Of the colours of a track and a proposal that it takes over by overlap alone."""
    limb_area: float = 0.2
    limb_reach: float = 0.3
    """A piece with less than this share of a body, within so many radii of it, is a limb."""
    weak_odds: float = 3.0
    """Log-odds against a proposal with the score 0. They fall to none at 0.5."""
    renaming_odds: float = 4.0
    """Against a proposal whose class is not the track's."""
    contact: float = 0.15
    """The intersection over union from which two objects' boxes are a crowd."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GroupingOptions:
    """Each frame adds to the log-odds that two neighbouring tracks are two objects."""

    one: float = -1.5
    two: float = 6.0
    most: float = 20.0
    """They are joined below the first, and parted above the second. The third is certainty."""
    apart: float = 0.4
    apart_odds: float = 2.0
    """For a gap of so many radii."""
    flow_error: float = 0.3
    speed_share: float = 0.2
    sway: float = 0.015
    """Parts differ in velocity by so many pixels, shares of the speed and radii, in all."""
    unjoined_odds: float = 0.5
    """For two in different blobs, beside what their velocities say."""
    limb_odds: float = -0.5
    limb_area: float = 0.2
    """For one with less than this share of the other's area, and half of its height."""
    abreast_odds: float = 1.0
    upright: float = 0.42
    """For figures side by side, whose areas are under this share of their heights squared."""
    single_odds: float = -2.0
    single: float = 0.33
    room: float = 1.1
    most_discord: float = 1.2
    """For two in a blob that is as slender as one figure, or under so many times the area of one
    of them, unless their velocities differ by this many times what parts do."""
    growth: float = 3.0
    """Those odds also count if one grows this many times over: it was a fragment."""


@dataclass(frozen=True, slots=True, kw_only=True)
class LifeCycleOptions:
    proving_frames: int = 6
    """A track is an object once it has been seen for this long, look-ahead permitting..."""
    least_travel: float = 3.0
    """...and has got this far from its place, which swaying leaves do not..."""
    least_area: float = 30.0
    """...and has this size. A speck has none, and must go twice as far, plus its length..."""
    steadiness: float = 1.0
    """...and this many times what its steps differ by in all, as flickering leaves do not."""
    sure_score: float = 0.5
    """A proposal with less continues a track, but starts none."""
    patience: int = 15
    """Frames for which a hidden object is expected on its course."""
    brief_frames: int = 10
    brief_reach: float = 1.5
    """In the whole shot, what lives for fewer frames must get so many radii far..."""
    slight: float = 0.1
    slight_reach: float = 4.0
    """...and so much further, if it has less than this share of the usual area in its time."""
    plain_evidence: float = 1.5
    """Log-odds. An object must once reach them, or come within as many of the best in its time."""


@dataclass(frozen=True, slots=True, kw_only=True)
class TrackerConfig:
    link: LinkOptions = LinkOptions()
    association: AssociationOptions = AssociationOptions()
    grouping: GroupingOptions = GroupingOptions()
    life_cycle: LifeCycleOptions = LifeCycleOptions()
    contest: ContestOptions = field(default_factory=ContestOptions)
