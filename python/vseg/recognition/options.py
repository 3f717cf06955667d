"""The tuned numbers of recognition, stage by stage. Lengths are in working pixels."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SamplingOptions:
    views: int = 32
    """Of each object, and of each run's background, spread evenly over its frames."""
    most_variety: int = 5
    """A class of many objects gets the views of this many."""
    exemplars: int = 16_000
    """Features of one class, or of one run's background."""
    area_power: float = 0.75
    """Views favour the frames that show much of a class, and so pass over stray fragments."""
    pixels_per_exemplar: int = 4
    """Patches that lie closer together in one view add nothing."""
    zoom_spread: float = 0.22
    """Views are distorted at random, for poses and light never seen. Deviation of the logarithm."""
    gain_spread: float = 0.08
    """The same for the brightness."""
    turn_spread: float = 7.0
    """Degrees."""
    mirrored_share: float = 0.25
    part_shares: tuple[float, float] = (0.4, 0.75)
    """Of an object's area: the range that its second crop in each view shows."""
    patch_radii: tuple[float, float] = (0.025, 0.2)
    """Of the frame's side: the range of the pieces of background that get a crop."""


@dataclass(frozen=True, kw_only=True)
class EvidenceOptions:
    noise: float = 0.05
    """Distances between features differ by this much by chance."""
    tile: int = 40
    own_reach: int = 28
    """Patches this near a point show the same thing, and are no rivals to it."""
    new_scene: tuple[float, float, float] = (3.0, 7.0, -1.3)
    """Log-odds for each unit of the logarithm by which a class is nearer than the learned
    background and than the rest of the picture, and a bias: from logistic regression on DAVIS."""
    known_scene: tuple[float, float, float] = (5.5, 2.5, -0.8)
    familiar_shares: tuple[float, float] = (0.55, 0.85)
    """Of the points that the learned background explains, between which a scene becomes known."""
    most_log_odds: float = 5.0


@dataclass(frozen=True, kw_only=True)
class DetectionOptions:
    scales: tuple[float, ...] = (1.0, 0.6)
    """At which a picture is searched. The second finds objects that are nearer than they were."""
    least_growth: float = 1.25
    """A picture that is this much smaller than the working size is searched enlarged too."""
    least_matches: int = 3
    """That pass the ratio test, in a region that is to be weighed."""
    region_blur: float = 1.2
    region_log_odds: float = -0.5
    """Regions are the points whose log-odds, blurred by so many points, exceed this."""
    agreement: float = 3.0
    agreement_share: float = 0.25
    """Matches agree on the middle within that length plus this share of the radius."""
    least_support: tuple[float, float] = (9.18, 3.34)
    """In a new scene and in a known one, times the fourth root of the object's radius."""
    least_strength: float = 0.45
    """A region is proposed with this share of that support; its crop must then tell."""
    pooled_share: float = 0.6
    """Of the support that counts when all classes may match, as some always do by chance."""
    most_overlap: float = 0.5
    """A region that lies further than this within a better one is a duplicate."""
    same_object_reach: float = 1.5
    """Regions of a class whose middles lie within this many of its radii are one object."""


@dataclass(frozen=True, kw_only=True)
class CutOptions:
    colour_bias: float = 0.5
    most_colour: float = 4.0
    """Log-odds."""
    colour_cell: int = 48
    smoothness: float = 16.0
    remote_penalty: float = 0.1
    """Log-odds for each pixel from the detected region."""
    part_reach: int = 10
    """A piece of a mask that is further from the detected region is something else."""
    strength_weight: float = 3.5
    similarity_weight: float = 11.0
    neutral_similarity: float = 0.54
    """The log-odds of presence come from the log of the strength, and the similarity above this."""


@dataclass(frozen=True, kw_only=True)
class NamingOptions:
    margin_weight: float = 2.5
    similarity_weight: float = 15.0
    """A class's log-odds for each unit of SVM margin, and of similarity to its gallery."""
    unknown_log_odds: float = 9.3
    """Those that it must beat. At 7.5, a quarter of the unlearned objects get a name."""
    first_frames: int = 8
    interval: int = 3
    """An object is scored in each of its first frames, and then in one of so many."""
    fade: float = 0.95
    """The weight that earlier scores keep at each new one."""


@dataclass(frozen=True, kw_only=True)
class FindingConfig:
    """The stages of `find`."""

    evidence: EvidenceOptions = EvidenceOptions()
    detection: DetectionOptions = DetectionOptions()
    cut: CutOptions = CutOptions()
