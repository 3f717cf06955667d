"""The tuned numbers that turn foreground into objects, in one struct for each stage.

Lengths are working pixels, and an object's radius is the side of a square of its area.
"""

from dataclasses import dataclass

from vseg._core.labelling import ShadowOptions
from vseg._core.motion import PlateOptions
from vseg._core.segmentation import ForegroundOptions
from vseg.motion import MotionConfig


@dataclass(frozen=True, slots=True)
class BlobOptions:
    least_claim: float = 0.1
    """A track claims a blob in which this share of the blob, or of its own pixels, is carried."""
    least_similarity: float = 0.55
    """Of the colours of a track and a blob to which the flow does not lead it."""
    comparable: float = 0.3
    """Of an object's area: a smaller piece is a limb at most."""
    limb_reach: float = 0.15
    """Radii within which a new limb joins a body."""
    occluder: float = 0.4
    """Radii across the widest thing that cuts an object in two without parting it."""
    jump: float = 2.0
    """Radii from its predicted place within which a track that flow has lost is found."""


@dataclass(frozen=True, slots=True)
class BoxOptions:
    sure_score: float = 0.5
    """A detection with less continues an object, but starts none."""
    least_overlap: float = 0.2
    """The intersection over union at which boxes match, or at which two objects are in contact."""
    colour_weight: float = 1.0
    """Of the colours' similarity, beside that overlap."""
    resemblance: float = 0.75
    """Of the colours in a missed object's box, for it to have a mask that no motion supports."""
    novel: float = 0.3
    """The share of a box's mask that must lie in no like box for it to start an object."""
    least_visible: float = 0.3
    """Of a missed object's area, for it to be reported."""
    detected: float = 0.4
    """The share of its life in which an object must be detected."""


@dataclass(frozen=True, slots=True)
class DiscoveryOptions:
    proving_frames: int = 6
    """A candidate is an object once it has been seen for this long, look-ahead permitting..."""
    least_travel: float = 3.0
    """...and has got this far from its place, which swaying leaves do not."""
    patience: int = 15
    """Frames for which a hidden object is expected on its course."""
    apart: float = 0.3
    """Radii between two objects that prove them distinct."""
    parting: float = 0.6
    """Radii from its body at which a piece is an object of its own."""
    abreast_frames: int = 3
    """Two upright pieces that are seen side by side this often as they travel are two objects."""
    alike_speed: float = 0.3
    """Touching candidates are one if their velocities differ by less than this many pixels a
    frame, plus this share of the body's speed..."""
    sway: float = 0.015
    """...plus this share of its radius..."""
    joint: float = 0.35
    """...or if they slip by less than this share of that difference where they meet."""


@dataclass(frozen=True, slots=True)
class MemoryOptions:
    sure_travel: float = 10.0
    """Working pixels. An object that has never got this far earns no trust: it may only sway."""
    carried_odds: float = 1.0
    """Log-odds in favour of the pixels that flow carries from such an object."""
    resting_odds: float = 3.0
    """Log-odds of those pixels, whatever motion says, while it rests..."""
    least_active_frames: int = 8
    """...if it has clearly moved for this long."""
    resting_speed: tuple[float, float] = (0.25, 0.6)
    """Working pixels a frame. It rests fully below the first, and not at all above the second."""


@dataclass(frozen=True, slots=True)
class SlipOptions:
    least_tracks: int = 5
    """That have lasted the whole path, in each of the two groups. Limbs keep fewer."""
    nearest_pairs: int = 5
    """Of tracks across the groups' border. A turning body's motion is continuous there."""
    least_slip: float = 14.0
    """Pixels by which the groups slide past each other over the path..."""
    slip_over_spread: float = 4.0
    """...and how many times more that is than their tracks stray within either group."""
    most_similarity: float = 0.8
    """Of the two sides' colours. The head of an animal that turns slides past its own body."""


@dataclass(frozen=True, slots=True)
class ReturnOptions:
    least_area: int = 150
    """Working pixels. Less than about one patch cannot match clearly."""
    least_similarity: float = 0.85
    least_gain: float = 0.08
    """Of its colours and of its patches."""
    similarity_weight: float = 8.0
    least_total: float = 7.75
    """The two must also add up to this..."""
    exit_bonus: float = 0.4
    exit_reach: float = 3.0
    """...with a bonus within so many of its radii from where it was last seen."""
    rivals: int = 4
    least_rival_gain: float = 0.12
    """It must also match better than the other objects whose colours are most alike."""


@dataclass(frozen=True, slots=True)
class LinkOptions:
    """The terms of the log-odds that one tracklet continues another."""

    colour_weight: float = 14.0
    usual_similarity: float = 0.72
    """Of colours that say nothing either way."""
    size_weight: float = 4.0
    drift: float = 0.5
    """The share of the way by which an unseen object may be off its course."""
    ending: float = 4.5
    """Against an object that ends, and another that starts, away from the frame's edge."""
    continuity: float = 1.2
    """For the link that the forward pass made."""
    longest_gap: int = 60
    """Frames."""


@dataclass(frozen=True, slots=True)
class SliverOptions:
    shortest_life: int = 8
    """Frames."""
    stirring: float = 2.0
    """Radii that a leaf or a bystander moves. What is brief or slight must go further still..."""
    lasting: float = 5
    """...unless it has lasted this many of the shortest lives, as a far car does."""
    slight: float = 0.15
    major: float = 0.4
    """Shares of the area of the shot's typical object. One that only stirs needs the first and
    twice the shortest life, or the second and the shortest life..."""
    skirting: float = 0.8
    """...and must touch the frame's edge in less than this share of its frames."""


@dataclass(frozen=True, slots=True)
class HindsightOptions:
    whole: float = 0.6
    """The visible share at which a lone object anchors its identity..."""
    shortest_tracklet: int = 3
    """...if it does for this many frames in a row."""
    attached: float = 0.35
    """The share of its life for which a part clings to its body and moves with it."""
    lead: int = 12
    """Frames after an object is first seen to move by which its mask is whole."""
    camera_speed: float = 0.3
    """Pixels a frame, above which objects cut themselves out: there is no plate to do it."""
    large: float = 25
    """The radius above which a lone object does so under a fixed camera too."""
    samples: int = 16_000
    """In an object's window."""
    taken_odds: float = -4.0
    """For an outline, on the pixels that are proposed for another object."""
    least_agreement: float = 0.4
    """An outline that holds less of its object's foreground has gone astray, and starts anew."""
    grace_frames: int = 3
    """For which an object that nothing guides may be lost."""
    inside_odds: float = 1.0
    outside_odds: float = -1.5
    """Log-odds that the foreground adds to an object's own..."""
    plate_odds: float = 2.0
    """...and those inside it where a plate has helped to find it."""


@dataclass(frozen=True, slots=True)
class IdlingOptions:
    settling_frames: int = 12
    """Quiet frames that are decided before the forward pass sleeps."""
    held_frames: int = 6
    """Those before the first change that it analyses when it wakes."""
    refresh_period: int = 25
    """It analyses one frame in so many while it sleeps."""
    speck_levels: float = 12
    """Above the noise. One pixel that changes by this much wakes it."""


IDLING, SHADOWS = IdlingOptions(), ShadowOptions()
BLOBS, BOXES, DISCOVERY = BlobOptions(), BoxOptions(), DiscoveryOptions()
MEMORY, SLIPS, RETURNS = MemoryOptions(), SlipOptions(), ReturnOptions()
LINKS, SLIVERS, HINDSIGHT = LinkOptions(), SliverOptions(), HindsightOptions()
FOREGROUND, PLATE, MOTION = ForegroundOptions(), PlateOptions(), MotionConfig()
