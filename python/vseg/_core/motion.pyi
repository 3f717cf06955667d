import numpy as np
from numpy.typing import NDArray

from vseg.arrays import Field, Flow, Mask, Pixels

from .trajectories import OnlineGrouper, TrackStore

CUE_COUNT: int

class BackgroundMotion:
    speed: float
    followed: float
    def moved(self, point: tuple[float, float]) -> tuple[float, float]: ...

def fit_background(
    grey: Pixels, flow: Flow, reverse: Flow, objects: Mask
) -> tuple[Flow, float]: ...

class BackgroundTracker:
    def __init__(self, grey: Pixels, ignored: Mask, most_groups: int) -> None: ...
    def advance(self, grey: Pixels, forward: Flow, backward: Flow) -> BackgroundMotion: ...
    @property
    def tracks(self) -> TrackStore: ...
    @property
    def grouper(self) -> OnlineGrouper: ...

class Comparison:
    change: float
    flow: Flow
    relative: Flow
    speed: Field
    round_trip: Field
    flow_error: Field

class MotionOdds:
    log_odds: Field
    moving: Field
    travel: Field

class Plate:
    def __init__(self, height: int, width: int) -> None: ...
    def follow(self, background: BackgroundMotion) -> None: ...
    blank: bool
    def picture(self) -> Pixels: ...
    def forget(self, mask: Mask) -> None: ...
    def weigh(self, lab: Pixels, log_odds: Field) -> Field: ...
    def learn(self, lab: Pixels, covered: Mask) -> None: ...

def compare(
    earlier: Pixels, later: Pixels, forward: Flow, backward: Flow, background: BackgroundMotion
) -> tuple[Comparison, Comparison]: ...
def measure_cues(
    previous: Comparison, next: Comparison, sensitivity: float
) -> NDArray[np.float32]: ...
def add_along_flow(
    cues: NDArray[np.float32], neighbour: NDArray[np.float32], link: Comparison
) -> NDArray[np.float32]: ...
def motion_odds(sums: NDArray[np.float32], lab: Pixels) -> MotionOdds: ...
