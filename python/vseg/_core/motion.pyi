import numpy as np
from numpy.typing import NDArray

from .tracks import TrackStore

class MotionGroup:
    id: int
    size: int
    age: int
    error: float
    motion: NDArray[np.float32]

class OnlineGrouper:
    def __init__(self, max_groups: int, noise_floor: float) -> None: ...
    def update(self, store: TrackStore) -> None: ...
    def groups(self) -> list[MotionGroup]: ...
    def labels(self) -> NDArray[np.int32]: ...
