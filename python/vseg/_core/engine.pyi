"""The headers in `cpp/engine/` say what each of these means."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Labels, Mask, Palette, Pixels, Point
from vseg.engine.moment import Neighbour
from vseg.windows import Box

WINDOW_SAMPLES: int

class Moment:
    def __init__(
        self, image: Pixels, lab: Pixels, before: Neighbour | None, after: Neighbour | None
    ) -> None: ...
    def camera_shift(self, point: tuple[float, float]) -> Point: ...
    def median_velocity(self, points: Sequence[Point]) -> Point: ...

class _Body:
    low: Point
    high: Point
    area: float
    centre: Point
    spread: NDArray[np.float64]
    velocity: Point

class Sighting(_Body):
    palette: Palette
    def __init__(self, moment: Moment, box: Box, mask: Mask) -> None: ...
    @staticmethod
    def of_label(moment: Moment, labels: Labels, label: int, box: Box) -> Sighting: ...
    @property
    def cropped(self) -> bool: ...
    @property
    def box(self) -> Box: ...

class Extent(_Body):
    @property
    def visible(self) -> float: ...
    @property
    def frames_lost(self) -> int: ...
    @property
    def radius(self) -> float: ...
    @property
    def box(self) -> Box:
        """Around its ellipse."""
    def deviations(self, box: Box) -> Field: ...
    def move(self, offset: Point) -> None: ...
    def predict(self, moment: Moment) -> None: ...

class AppearanceOptions:
    key_weight: float
    lasting_weight: float
    recent_weight: float

class MotionOptions:
    speed_weight: float
    unexplained_weight: float
    uncovered: float
    gain_weight: float
    layer_weight: float
    sway_tolerance: float

class ReferenceOptions:
    half_error: float

class OutlineOptions:
    usual_weight: float
    half_round_trip: float
    doubt: float
    consensus: float
    appearance: AppearanceOptions
    motion: MotionOptions
    reference: ReferenceOptions

class Outline:
    def __init__(
        self,
        moment: Moment,
        box: Box,
        mask: Mask,
        extent: Extent,
        samples: int,
        options: OutlineOptions,
        *,
        is_key: bool,
    ) -> None: ...
    @property
    def confidence(self) -> float: ...
    def paint(self, labels: Labels, label: int) -> None: ...

class Track:
    palette: Palette
    frames: int
    unseen: int
    confirmed: bool
    outline: Outline | None
    def __init__(self, label: int, seen: Sighting) -> None: ...
    @property
    def label(self) -> int: ...
    @property
    def extent(self) -> Extent: ...
    @property
    def last(self) -> Sighting: ...
    def cut(self, moment: Moment, prior: Field | None, appearance: Field | None) -> None: ...
    def learn(self, seen: Sighting | None, in_contact: bool) -> None: ...
    def learn_from_outline(self, moment: Moment, in_contact: bool) -> None: ...
    def start_afresh(self, seen: Sighting) -> None: ...
    def extend_to(self, seen: Sighting) -> None: ...

class ContestOptions:
    colour_weight: float
    velocity_weight: float
    edge_slope: float
    growth_weight: float
    rescaling: float

class View:
    """A window of a frame. The log-odds are learned from the given shares of each sample."""

    def __init__(self, moment: Moment, low: Point, high: Point, samples: int) -> None: ...
    @property
    def lab(self) -> Pixels: ...
    @property
    def box(self) -> Box: ...
    def cover(self, mask: Mask) -> Field:
        """The share of each sample that a mask of the frame's size covers."""
    def take(self, values: Field, source: View) -> Field: ...
    def enlarge(self, mask: Mask, moment: Moment) -> Mask: ...
    def texture_odds(self, object: Field, background: Field) -> Field: ...
    def motion_odds(self, object: Field, background: Field) -> Field: ...

def colour_odds(lab: Pixels, object: Field, background: Field) -> Field: ...
def palette_of(lab: Pixels, mask: Mask) -> Palette: ...
def label_bodies(mask: Mask, options: OutlineOptions) -> Labels: ...
def expected_overlap(log_odds: Field, mask: Mask) -> float: ...
def redetect(moment: Moment, tracks: Sequence[Track]) -> None: ...
def settle(outlined: Sequence[Track]) -> None: ...
def share_out(
    moment: Moment,
    box: Box,
    pixels: Mask,
    residents: Sequence[Track],
    others: Sequence[Track],
    carried: Labels,
    options: ContestOptions,
) -> Labels: ...
