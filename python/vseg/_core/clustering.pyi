from enum import Enum
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from .tracks import TrackStore

_Floats: TypeAlias = NDArray[np.float32]
_Ints: TypeAlias = NDArray[np.int32]

def affine_em(
    before: _Floats, after: _Floats, labels: _Ints, count: int
) -> tuple[_Ints, list[_Floats]]: ...
def divide(before: _Floats, after: _Floats) -> tuple[_Ints, list[_Floats]]: ...

class Reliability(Enum):
    NONE = 0
    MARGIN = 1
    MEAN_MARGIN = 2
    LIKELIHOOD = 3

class MotionGroup:
    id: int
    size: int
    age: int
    error: float
    motion: _Floats

class OnlineGrouper:
    def __init__(self, count: int, reliability: Reliability) -> None: ...
    def update(self, store: TrackStore) -> None: ...
    def groups(self) -> list[MotionGroup]: ...
    def labels(self) -> _Ints: ...
    def confidence(self) -> _Floats: ...

class RigidFit:
    residual: float
    centre: NDArray[np.float64]
    spreads: NDArray[np.float64]
    axes: NDArray[np.float64]
    def __init__(self, tracks: _Floats) -> None: ...
    def residuals(self, tracks: _Floats) -> _Floats: ...

def rigid_inliers(tracks: _Floats, tolerance: float) -> _Ints: ...
def cluster_rigid(tracks: _Floats, count: int) -> tuple[_Ints, _Floats]: ...
