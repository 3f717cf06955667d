import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Flow, Mask, Pixels

from .trajectories import OnlineGrouper, TrackStore

CUE_COUNT: int
PATCH_STRIDE: int

class CameraOptions:
    flow_error: float
    mover_discount: float
    flat_votes: float
    still_share: float
    parallax_ratio: float
    advance_speed: float
    mild_parallax: float

class CueOptions:
    def __copy__(self) -> CueOptions: ...
    sensitivity: float
    nearby_share: float
    plain_speed: float
    steadiness_weight: float
    fade: float

class OddsOptions:
    gain_weight: float
    consistency_weight: float
    barrier_weight: float
    slow_travel: float
    restless_weight: float
    dynamic_consistency: float
    rarity_weight: float

class PlateOptions:
    travel_speed: float
    full_contrast: float
    relit_ratio: float
    shadow_depth: float
    haze_edge: float
    ghost_contrast: float
    stillness_waiver: float

def dense_flow(first: Pixels, second: Pixels, stride: int = ...) -> Flow: ...

class BackgroundMotion:
    heading: tuple[float, float] | None
    speed: float
    def moved(self, point: tuple[float, float]) -> tuple[float, float]: ...
    def flow(self, *, forward: bool) -> Flow: ...

def fit_background(
    grey: Pixels, flow: Flow, reverse: Flow, objects: Mask
) -> tuple[Flow, float]: ...

class BackgroundTracker:
    def __init__(self, grey: Pixels, most_groups: int, options: CameraOptions) -> None: ...
    def advance(
        self, grey: Pixels, forward: Flow, backward: Flow, ignored: Mask
    ) -> BackgroundMotion: ...
    @property
    def tracks(self) -> TrackStore: ...
    @property
    def grouper(self) -> OnlineGrouper: ...

class Comparison:
    change: float
    fastest: float
    changed: Mask
    unlinked: float | None
    speed: Field
    background_error: Field
    flow_error: Field

class Plate:
    def __init__(self, height: int, width: int, options: PlateOptions) -> None: ...
    def follow(self, background: BackgroundMotion, lab: Pixels) -> None: ...
    def trust(self) -> Field: ...
    blank: bool
    def weigh(self, lab: Pixels, log_odds: Field) -> Field: ...
    def learn(self, lab: Pixels, covered: Mask) -> None: ...

def compare(
    earlier: Pixels, later: Pixels, forward: Flow, backward: Flow, background: BackgroundMotion
) -> tuple[Comparison, Comparison]: ...
def measure_cues(
    previous: Comparison, next: Comparison, options: CueOptions
) -> NDArray[np.float32]: ...
def add_along_flow(
    cues: list[NDArray[np.float32]],
    neighbour: NDArray[np.float32],
    link: Comparison,
    options: CueOptions,
) -> list[NDArray[np.float32]]: ...
def motion_odds(
    sums: NDArray[np.float32], lab: Pixels, dynamic: float, options: OddsOptions
) -> tuple[Field, Field, Field, float]: ...
def is_blank(grey: Pixels) -> bool: ...

class ShotOptions:
    dissolve_share: float

class ShotDetector:
    def __init__(self, options: ShotOptions) -> None: ...
    def starts_shot(self, lab: Pixels, grey: Pixels, link: tuple[Flow, Flow] | None) -> bool: ...
